"""The `vlm` planner, as in the paper: image, odometry and history in, reasoning and an action out."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from industrynav_ros.control.actions import Action
from industrynav_ros.core.camera import Rgb
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.json_files import is_too_deep
from industrynav_ros.models.backend import Reply
from industrynav_ros.models.connect import chooses_by_likelihood
from industrynav_ros.models.reply_text import lone_line
from industrynav_ros.navigation.planners.base import Decision, Observation, Planner, PlannerContext
from industrynav_ros.navigation.planners.prompt import Prompt

_REMINDER = (
    'Your reply must be one JSON object with the keys "reasoning" and "action". '
    f"The action must be exactly one of: {', '.join(Action)}."
)
_ANSWERS = {json.dumps({"action": action.value}): action for action in Action}


class VlmPlanner(Planner):
    def __init__(self, context: PlannerContext) -> None:
        super().__init__(context)
        if context.model is None:
            raise InputError("The planner `vlm` needs a model. Name one with --model.")
        self._model = context.model
        self._prompt = Prompt(context.agent, context.protocol)

    def decide(self, observation: Observation) -> Decision:
        text = self._prompt.render(observation)
        images = [observation.rgb] if self.context.agent.image else []
        if self.context.agent.top_down:
            if observation.top_down is None:
                raise InputError("top_down is set, but there is no top-down view here. Set top_down=false.")
            images.append(observation.top_down)
        if chooses_by_likelihood(self.context.agent):
            return self._likeliest(text, images)
        decision = self._model.ask_until(read_decision, text, images, reminder=_REMINDER)
        last = self._model.calls[-1]
        return decision or Decision(None, last.reasoning, reply=last.text)

    def _likeliest(self, text: str, images: list[Rgb]) -> Decision:
        reply = self._model.choose(text, images, list(_ANSWERS))
        odds = ", ".join(f"{_ANSWERS[answer]} {p:.3f}" for answer, p in (reply.probabilities or {}).items())
        return Decision(
            _ANSWERS[reply.text], f"Chosen by likelihood among the four actions: {odds}.", reply=reply.text
        )


READ_CHARACTERS = 50_000
"""The final answer is at the end, so no more than this is searched."""
_SPELLINGS = {
    Action.FORWARD: r"(move|go|walk|drive|step)?(forwards?|straight(ahead)?|ahead)",
    Action.TURN_LEFT: r"(turn|rotate)?left(turn)?(\d+(deg|degrees)?)?",
    Action.TURN_RIGHT: r"(turn|rotate)?right(turn)?(\d+(deg|degrees)?)?",
    Action.STOP: r"stop",
}
_QUOTES = "\"'`\u201c\u201d\u2018\u2019"
_MARKUP = rf"[{_QUOTES}*\\]*"
_OBJECT = re.compile(r'\{\s*"')
_KEY = r"(?:(?:final|next|chosen)[ _])?action|final answer"
_ACTION_FIELD = re.compile(
    rf"(?:^|[{{,.;>]|(?=[{_QUOTES}]))[ \t#-]{{0,16}}[{_QUOTES}*\\]{{0,4}}(?:{_KEY})(?P<closing>{_MARKUP})"
    r" ?[:=]\**\s*(?=(?P<value>[^\n{}]{1,80}))|<action>(?P<tagged>[^<]{1,80})</action>",
    re.IGNORECASE | re.MULTILINE,
)
_QUOTED = re.compile(rf"\\?[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}](?!\s*(or\b|\||/[^/]))")
_WRAPPING = re.compile(r"^```\w*\n|</?(answer|box)>|\\boxed|\x08oxed")
_REASONING_FIELD = re.compile(rf"reasoning{_MARKUP} ?[:=](.*)", re.IGNORECASE | re.DOTALL)


def read_decision(reply: Reply) -> Decision | None:
    """The reply's final answer, or None if that is not clearly one of the actions. Nothing is guessed."""
    text = reply.answer[-READ_CHARACTERS:]
    action, reasoning = _final_answer(text, reply.cut)
    if not action and (called := _called(reply)):
        action, reasoning = called[0], called[1] or reply.text
    return Decision(action, reasoning or reply.reasoning, reply=reply.answer) if action else None


def _called(reply: Reply) -> tuple[Action, str] | None:
    """The answer in a reply's one call of a tool: in its arguments, or else its name."""
    if reply.cut or not reply.turn or len(reply.turn["tool_calls"]) != 1:
        return None
    function = reply.turn["tool_calls"][0]["function"]
    action, reasoning = _final_answer(function["arguments"][-READ_CHARACTERS:], cut=False)
    action = action or _read_action(function["name"])
    return (action, reasoning) if action else None


def _read_action(words: object) -> Action | None:
    if isinstance(words, list | dict) and len(words) == 1:
        (words,) = words.values() if isinstance(words, dict) else words
    letters = re.sub(r"[\W_]+", "", _WRAPPING.sub("", words).lower()) if isinstance(words, str) else ""
    return next((action for action, spelling in _SPELLINGS.items() if re.fullmatch(spelling, letters)), None)


def _final_answer(text: str, cut: bool) -> tuple[Action | None, str]:
    """The last answer counts, even if it is unreadable and an earlier draft is not."""
    end, answer = max(_answers(text), default=(0, None), key=lambda found: found[0])
    fields = [field for field in _fields(text, end) if not (answer and _is_afterthought(field))]
    if cut and (fields or not answer or text[end:].strip("` \n")):
        return None, ""  # The model was still writing, so what stands here may be a draft.
    if fields:
        return _read_field(fields[-1]), _loose_reasoning(text[end : fields[-1].start()])
    if answer:
        return _read_action(answer["action"]), _as_text(answer.get("reasoning") or "")
    if action := _read_action(text):
        return action, ""
    return lone_line(text, _read_action), text


def _as_text(reasoning: object) -> str:
    if isinstance(reasoning, str):
        return reasoning
    return "" if is_too_deep(reasoning) else json.dumps(reasoning)


def _answers(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each valid JSON object that has an action, with the place where it ends."""
    decoder = json.JSONDecoder(strict=False)
    for opening in list(_OBJECT.finditer(text))[-200:]:
        with suppress(ValueError, RecursionError):
            found, end = decoder.raw_decode(text, opening.start())
            answer = {name.strip().lower(): value for name, value in found.items()}
            if "action" in answer:
                # The last of a list of actions is the end of a plan, not what to do now.
                listed = text[: opening.start()].rstrip().endswith(",") and text[end:].lstrip()[:1] == "]"
                yield end, (answer | {"action": None} if listed else answer)


def _fields(text: str, start: int) -> Iterator[re.Match[str]]:
    """Each "action: ..." outside valid JSON. Within one object, prose does not overrule a quoted key."""
    quoted, last_brace = None, text.rfind("}")
    for field in _ACTION_FIELD.finditer(text, start):
        if (field["closing"] or "").strip("*"):
            quoted = field
        elif quoted and last_brace >= field.end() and text.find("}", quoted.end(), field.start()) < 0:
            continue
        yield field


def _is_afterthought(field: re.Match[str]) -> bool:
    """Prose about a later step, as in "If blocked, action: ..." or "Next action: ...", revises no answer."""
    in_prose = not (field["closing"] or "").strip("*")
    return in_prose and (field[0].startswith((",", ";")) or "next" in field[0].lower())


def _read_field(field: re.Match[str]) -> Action | None:
    value = field["tagged"] or field["value"]
    if quoted := _QUOTED.match(value):
        return _read_action(quoted[1])
    return _read_action(re.split(rf",\s*{_MARKUP}reasoning|\. | \(", value, flags=re.IGNORECASE)[0])


def _loose_reasoning(before: str) -> str:
    named = _REASONING_FIELD.search(before)
    return (named[1] if named else before).strip(f"{_QUOTES}*{{, \n")

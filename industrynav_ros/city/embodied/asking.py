"""What a model is told, and what is read from its replies."""

import re
from collections.abc import Sequence
from typing import get_args

from industrynav_ros.city.embodied.cases import MAX_TEXT, Action, Case
from industrynav_ros.city.embodied.flight import STRIDE, Flight, FlightStep
from industrynav_ros.city.embodied.settings import EmbodiedAgent
from industrynav_ros.city.embodied.views import Views, sheet
from industrynav_ros.core.camera import Rgb
from industrynav_ros.models.backend import Reply
from industrynav_ros.models.client import Model
from industrynav_ros.models.connect import chooses_by_likelihood
from industrynav_ros.models.reply_text import lone_line
from industrynav_ros.render.renderer import Renderer

ACTIONS: tuple[Action, ...] = get_args(Action)
_ROLE = "You are an agent in a city."
_BRIEFLY = "Reply in one short sentence."
_MANNERS = {
    "description": "Reply in one paragraph.",
    "question": _BRIEFLY,
    "dialogue": _BRIEFLY,
    "planning": "Reply with numbered steps, and name the place to go to.",
}
_FLYING = f"""You fly a drone in a city. Follow the instruction, and stop where it ends.
forward, up and down move {STRIDE:g} metres, unless something blocks the way.
left and right turn 90 degrees on the spot. stop ends the flight."""
_CHOOSE = f"Which action comes next? Reply with one word: {', '.join(ACTIONS)}."
_REASON = (
    "Say in one sentence how much of the instruction is done. "
    f'Then end with "Action:" and one word: {", ".join(ACTIONS)}.'
)
PROMPTS = "\n".join((_ROLE, *_MANNERS.values(), _FLYING, _CHOOSE, _REASON))
_ACTION = rf"(?:(?:move|fly|go|turn)[ _-]?)?({'|'.join(ACTIONS)})\b"
_LONGEST_NOTE = 400


def converse(model: Model, case: Case, views: Views, settings: EmbodiedAgent) -> tuple[str, ...]:
    """A reply to each turn. The model is reminded of its own earlier replies, never of the references."""
    legend, images = _shown(views, settings)
    replies: list[str] = []
    for turn in case.turns:
        earlier = [f"User: {t.ask}\nYou: {reply}" for t, reply in zip(case.turns, replies, strict=False)]
        history = "\n".join(["The dialogue so far:", *earlier]) if earlier else ""
        text = _joined(f"{_ROLE} {legend}", history, f"{turn.ask} {_MANNERS[case.task]}")
        replies.append(model.ask(text, images).answer.strip()[-MAX_TEXT:])
    return tuple(replies)


class FlightPolicy:
    """A local model takes its likeliest action. A served one writes a note, which it sees a step later."""

    def __init__(self, model: Model, case: Case, settings: EmbodiedAgent, renderer: Renderer) -> None:
        self._model, self._case, self._settings, self._renderer = model, case, settings, renderer
        self._note = ""

    def __call__(self, flight: Flight) -> Action | None:
        legend, images = _shown(flight.views(self._renderer) if self._settings.image else {}, self._settings)
        instruction = f"Instruction: {self._case.instruction}"
        text = _joined(_FLYING, legend, instruction, self._progress(flight.steps))
        if chooses_by_likelihood(self._settings):
            return read_action(self._model.choose(_joined(text, _CHOOSE), images, ACTIONS))
        action = self._model.ask_until(read_action, _joined(text, _REASON), images, reminder=_CHOOSE)
        self._note = " ".join(self._model.calls[-1].answer.split())[-_LONGEST_NOTE:]
        return action

    def _progress(self, steps: Sequence[FlightStep]) -> str:
        done = ", ".join(f"{step.action or 'nothing'}{' (blocked)' * step.blocked}" for step in steps)
        note = f"\nYour last reply: {self._note}" * bool(self._note)
        left = self._settings.max_steps - len(steps)
        return f"Actions so far: {done or 'none'}. Actions left: {left}.{note}"


def read_action(reply: Reply) -> Action | None:
    """The word after the last "Action", or such a word on a line of its own."""
    text = reply.answer[-MAX_TEXT:].lower()
    if named := re.findall(rf"\baction\W{{1,8}}{_ACTION}", text):
        return ACTIONS[ACTIONS.index(named[-1])]
    return _bare_action(text) or lone_line(text, _bare_action)


def _bare_action(text: str) -> Action | None:
    found = re.fullmatch(rf"\W*{_ACTION}\W*", text)
    return ACTIONS[ACTIONS.index(found[1])] if found else None


def _shown(views: Views, settings: EmbodiedAgent) -> tuple[str, list[Rgb]]:
    if not settings.image:
        return "You cannot see, so give your best guess.", []
    if len(views) == 1:
        return "The image is your view.", list(views.values())
    if settings.sheet:
        return "The image holds your views from one place, each under its name.", [sheet(views)]
    return f"The images are your views from one place, in this order: {', '.join(views)}.", [*views.values()]


def _joined(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))

"""Reads a reply's text: whether it is finished, and which part is thinking and which the answer."""

import re
from collections.abc import Callable
from enum import Enum, auto
from typing import TypeVar

T = TypeVar("T")


class Finish(Enum):
    DONE = auto()
    CAP = auto()
    """The token budget ran out."""
    FILTERED = auto()
    BROKEN = auto()
    UNKNOWN = auto()
    """A word that we do not know, or none. Only the text can tell."""


_WORDS = {
    Finish.FILTERED: r"filter|safety|sensitiv|recitation|block|prohibit|moderat|guardrail|refus|spii|policy",
    Finish.BROKEN: r"abort|error|cancel|interrupt|time.?out|fail|insufficient|incomplete|malformed|pause",
    Finish.CAP: r"length|max.*tokens|token.?limit|context.?window",
    Finish.DONE: r"^(stop(.?sequence)?|end.?turn|eos(.?token)?|tool.?(calls?|use)|function.?call|complete)$",
}
_MARKER = re.compile(r"<[|\uff5c][\w\u2581 /]{1,40}[|\uff5c]>")
_LAST_MARK = re.compile(r"([.!?}\]\u3002][\"')*\u201d]*|\*\*|</\w+>)\Z")
_LAST_VALUE = re.compile(r"(\A|[:=]|answer is)\W{0,4}[\w.-]+( \w+)?[\"'*]*\Z", re.IGNORECASE)
_TAIL = 200


def classify_finish(reason: str | None) -> Finish:
    word = (reason or "").strip().lower()
    return next((finish for finish, words in _WORDS.items() if re.search(words, word)), Finish.UNKNOWN)


def without_markers(text: str) -> str:
    """Some servers let a chat template's control tokens through, such as <|begin_of_box|>."""
    return _MARKER.sub("", text)


def lone_line(text: str, read: Callable[[str], T | None]) -> T | None:
    """The answer that stands alone on the first or last line; None if another line has a different one."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    found = [read(line) if len(line) < _TAIL else None for line in lines]
    if len(answers := set(found) - {None}) != 1:
        return None
    is_given = any(found[at] is not None and not lines[at].rstrip("*").endswith((":", "?")) for at in (0, -1))
    return answers.pop() if is_given else None


def ends_in_object(text: str) -> bool:
    """Whether the last thing in it, but for a fence, is a closed JSON object."""
    return text.rstrip("` \n").endswith("}")


def looks_whole(text: str) -> bool:
    """Whether it ends as an answer does: with an object, a sentence, or a value that stands alone."""
    end = text.rstrip("` \n")[-_TAIL:]
    if text.count("{") > text.count("}") or end.endswith("..."):
        return False
    return bool(_LAST_MARK.search(end) or ("{" not in text and _LAST_VALUE.search(end)))


_TAGS = r"think|thinking|thought"
_OPENING = re.compile(rf"^[ \t]*(?:<(?:{_TAGS})>|\[THINK\]|◁think▷)", re.IGNORECASE | re.MULTILINE)
_CLOSING = re.compile(rf"</(?:{_TAGS})>|\[/THINK\]|◁/think▷", re.IGNORECASE)


def split_thinking(content: str) -> tuple[str, str]:
    """The thinking and the answer. A chat template may have swallowed the opening tag."""
    *thoughts, rest = _CLOSING.split(content)
    answer, *unfinished = _OPENING.split(rest)
    if thoughts and not answer.strip() and _OPENING.search(thoughts[0]):
        answer, *thoughts[:1] = _OPENING.split(thoughts[0])  # The answer came first.
    return _OPENING.sub("", "\n".join(thoughts + unfinished)).strip(), answer.strip()

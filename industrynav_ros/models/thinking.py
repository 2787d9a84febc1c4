"""Thinking that a model wrote into its reply, told apart from the answer."""

import re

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

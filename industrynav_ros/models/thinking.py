"""Thinking that a model wrote into its reply, told apart from the answer."""

import re

_TAGS = r"think|thinking|thought"
_OPENING = re.compile(rf"<(?:{_TAGS})>|\[THINK\]|◁think▷", re.IGNORECASE)
_CLOSING = re.compile(rf"</(?:{_TAGS})>|\[/THINK\]|◁/think▷", re.IGNORECASE)


def split_thinking(content: str) -> tuple[str, str]:
    """The thinking and the answer. A chat template may have swallowed the opening tag."""
    *thoughts, rest = _CLOSING.split(content)
    answer, *unfinished = _OPENING.split(rest)
    if thoughts and not answer.strip():
        answer = _OPENING.split(thoughts[0])[0] if _OPENING.search(thoughts[0]) else ""
    return _OPENING.sub("", "\n".join(thoughts + unfinished)).strip(), answer.strip()

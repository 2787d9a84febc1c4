"""Strict YAML: PyYAML's safe loader, made to refuse duplicate keys, tags and alias bombs.

Text that YAML 1.1 would misread, such as 010, 1:30 or a date, stays text.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from industrynav_ros.core.errors import InputError, not_utf8
from industrynav_ros.core.files import MAX_TEXT_BYTES, read_bytes
from industrynav_ros.core.json_files import MAX_DIGITS, MAX_LEVELS
from industrynav_ros.core.numerals import as_float, unquoted

MAX_VALUES = 2_000_000
"""With aliases expanded. A long text counts once for each 64 characters."""
_TAG = "tag:yaml.org,2002:"
_ALLOWED_TAGS = (None, "!", *(_TAG + name for name in ("str", "int", "float")))
# What pasting from a web page or a chat leaves behind. YAML's own errors would not name it.
_PASTED = (
    (r"(\A\s*|^)```", "this is a Markdown fence. Remove the lines of backticks."),
    (r"^[ -]*(\w[\w.-]*:)?\xa0", "this has a no-break space. Replace it with an ordinary one."),
)
_Parser = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _Loader(_Parser):  # type: ignore[misc, valid-type]
    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        """Check the keys as written, before `<<` adds those that they may override."""
        if not hasattr(node, "checked"):
            self._require_distinct([key for key, _ in node.value])
            vars(node)["checked"] = True
            super().flatten_mapping(node)

    def _require_distinct(self, keys: list[yaml.Node]) -> None:
        seen = set()
        for key in keys:
            if not isinstance(key, yaml.ScalarNode):
                raise _error_at("a key must be a word, not a list or a mapping", key)
            if (name := self.construct_object(key)) in seen:
                raise _error_at(f"the key {key.value!r:.60} appears twice", key)
            seen.add(name)


def _error_at(problem: str, place: yaml.Node | yaml.Event) -> yaml.MarkedYAMLError:
    mark: Any = place.start_mark
    return yaml.MarkedYAMLError(None, None, problem, mark)


def _integer(loader: _Loader, node: yaml.ScalarNode) -> int | str:
    """YAML 1.1 reads 010 as eight and 1:30 as ninety. Such text stays text, for the schema to judge."""
    text: str = loader.construct_scalar(node)
    return int(text) if len(text) <= MAX_DIGITS and re.fullmatch("0|-?[1-9][0-9]*", text) else unquoted(text)


def _float(loader: _Loader, node: yaml.ScalarNode) -> float | str:
    text: str = loader.construct_scalar(node)
    if ":" in text or not text.strip("_"):
        return text
    return as_float(text, float(loader.construct_yaml_float(node)))


def _text(loader: _Loader, node: yaml.ScalarNode) -> str:
    """Outside quotes, a no-break space before or after a value means as little as an ordinary one."""
    text: str = loader.construct_scalar(node)
    return text if node.style else unquoted(text.strip("\xa0"))


_Loader.add_constructor(_TAG + "str", _text)
_Loader.add_constructor(_TAG + "int", _integer)
_Loader.add_constructor(_TAG + "float", _float)
for _name in ("timestamp", "merge", "value"):
    _Loader.add_constructor(_TAG + _name, _Loader.construct_yaml_str)


class _Reader(yaml.reader.Reader):
    def check_printable(self, data: str) -> None:
        """Left to `parse_yaml`, which names the line."""


def read_yaml_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """The text of a YAML file as PyYAML decodes it, the same on whichever system it was saved."""
    content = read_bytes(path, limit)
    try:
        decoded: str = _Reader(content).buffer[:-1]  # The reader ends it with a NUL.
    except yaml.reader.ReaderError as error:
        raise not_utf8(path, content[: error.position]) from None
    return decoded.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_yaml(path: Path, limit: int = MAX_TEXT_BYTES) -> Any:
    return parse_yaml(read_yaml_text(path, limit), str(path))


def parse_yaml(text: str, source: str) -> Any:
    """Parse `text` as plain data, or raise an InputError that names `source`, the line and the cause."""
    for pattern, cause in _PASTED:
        if found := re.search(pattern, text, re.MULTILINE):
            raise InputError(f"{source}, line {_line_at(text, found.end())}: {cause}")
    try:
        _check_size(text, source)
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        raise InputError(f"{source}{_describe(error, text)}") from None
    except yaml.reader.ReaderError as error:
        line = _line_at(text, text.find(chr(error.character)))
        raise InputError(
            f"{source}, line {line}: remove the control character U+{error.character:04X}. "
            "If the file has another encoding, save it as UTF-8."
        ) from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{source}: this is not valid YAML: {str(error).splitlines()[0]:.200}.") from None


def _line_at(text: str, index: int) -> int:
    return text.count("\n", 0, index) + 1


def _describe(error: yaml.MarkedYAMLError, text: str) -> str:
    cause = f"this is not valid YAML: {error.problem!s:.200}."
    if not (mark := error.problem_mark):
        return f": {cause}"
    if re.match(" *\t", "".join(text.splitlines()[mark.line : mark.line + 1])):
        cause = "this is indented with a tab, which YAML forbids. Use spaces."
    return f", line {mark.line + 1}: {cause}"


@dataclass
class _Size:
    """Of a node with its aliases expanded."""

    values: int
    levels: int


_NOTHING, _ENDLESS = _Size(0, 0), _Size(MAX_VALUES, 0)


def _check_size(text: str, source: str) -> None:
    """Refuse tags, and measure what aliases would expand to, before any value is built."""
    total = 0
    anchored: dict[str | None, _Size] = {}
    opened: list[tuple[str | None, _Size]] = []
    for event in yaml.parse(text, _Loader):
        if getattr(event, "tag", None) not in _ALLOWED_TAGS:  # Not quoted, since it may be a password.
            raise _error_at(
                "only plain data is read, so remove the tag. Text that starts with ! needs quotes", event
            )
        size = _NOTHING
        if isinstance(event, yaml.ScalarEvent):
            total += (values := 1 + len(event.value) // 64)
            if event.anchor:
                anchored[event.anchor] = _Size(values, 0)
        elif isinstance(event, yaml.AliasEvent):
            size = anchored.get(event.anchor, _NOTHING)
            total += size.values
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, _Size(total, 0)))
            anchored[event.anchor] = _ENDLESS  # For an alias inside its own anchor.
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            size = anchored[anchor] = _Size(total - before.values, before.levels + 1)
        if size.levels and opened:
            opened[-1][1].levels = max(opened[-1][1].levels, size.levels)
        if total > MAX_VALUES or len(opened) + size.levels > MAX_LEVELS:
            raise InputError(f"{source} is past the limit of {MAX_VALUES:,} values or {MAX_LEVELS} levels.")

"""YAML as plain data: no code, no silently lost keys, no surprising types, no unbounded growth."""

import re
from pathlib import Path
from typing import Any

import yaml

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import read_text

MAX_DEPTH = 40
MAX_VALUES = 5_000_000
# What pasting from a web page or a chat leaves behind. YAML's own errors would not name it.
_PASTED = (
    (r"\A\s*```", "this is a Markdown fence. Remove the lines of backticks."),
    (r"^[ -]*(\w+:)?\xa0", "this has a no-break space. Replace it with an ordinary one."),
)
_Parser = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _Loader(_Parser):  # type: ignore[misc, valid-type]
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                raise yaml.MarkedYAMLError(None, None, f"the key {key.value!r} appears twice", key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def _integer(loader: _Loader, node: yaml.ScalarNode) -> int | str:
    """YAML 1.1 reads 010 as eight and 1:30 as ninety. Such text stays text, for the schema to judge."""
    text: str = node.value
    return int(text) if text.lstrip("-").isdecimal() and len(text) < 40 and str(int(text)) == text else text


_Loader.add_constructor("tag:yaml.org,2002:int", _integer)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", _Loader.construct_yaml_str)


def read_yaml(path: Path) -> Any:
    text = read_text(path)
    for pattern, cause in _PASTED:
        if found := re.search(pattern, text, re.MULTILINE):
            raise InputError(f"{path}, line {text.count(chr(10), 0, found.start()) + 1}: {cause}")
    return parse_yaml(text, str(path))


def parse_yaml(text: str, source: str) -> Any:
    try:
        _check_size(text, source)
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{source}{line}: this is not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{source}: this is not valid YAML: {str(error).splitlines()[0]}.") from None


def _check_size(text: str, source: str) -> None:
    """Count the values that aliases would expand to, without expanding them."""
    total = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
            sizes[event.anchor] = MAX_VALUES  # An alias inside its own anchor is endless.
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if total > MAX_VALUES or len(opened) > MAX_DEPTH:
            raise InputError(f"{source} is past the limit of {MAX_VALUES:,} values or {MAX_DEPTH} levels.")

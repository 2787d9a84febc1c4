"""`--set KEY=VALUE`"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.numerals import unquoted


def gather_settings(pairs: Iterable[str], options: Mapping[str, Any]) -> dict[str, Any]:
    """An option that was given overrides a pair."""
    return dict(map(_setting, pairs)) | {key: value for key, value in options.items() if value is not None}


def _setting(pair: str) -> tuple[str, Any]:
    """Only lists, mappings and null are parsed. The schema reads the rest, so `off` can be a name."""
    from industrynav_ros.core.yaml_files import parse_yaml

    key, equals, value = (part.strip() for part in pair.partition("="))
    if not (key and equals):
        name = re.split(r"[^\w.-]", key)[0]  # What follows may be a credential.
        raise InputError(f"--set {name}: write it as KEY=VALUE, such as seed=3.")
    structured = value.startswith(("[", "{")) or value in ("null", "")
    return key, parse_yaml(value, f"--set {key}") if structured else unquoted(value)

"""The base of every pydantic model that reads input, and its errors put into plain words."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, JsonValue, TypeAdapter, ValidationError, model_validator
from pydantic_core import ErrorDetails

from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.numerals import as_json, require_whole

T = TypeVar("T")
_SHOWN_ERRORS = 5


class Schema(BaseModel):
    """A frozen model with no extra keys. Keys and fixed words may be in any case, and numbers in quotes."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        protected_namespaces=(),
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _normalise(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        types = _field_types(cls)
        data = data if data.keys() <= types.keys() else _respell_keys(types, data)
        return {
            key: types[key].read(key, value) if key in types else value
            for key, value in data.items()
            if not (value is None and key in types and types[key].is_section)
        }


class Handwritten(Schema):
    """A schema in which a key with no value takes its default."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        # An unknown blank key stays, to be refused: YAML reads `{z:1}` as the blank key "z:1".
        known = _field_types(cls)
        return {k: v for k, v in data.items() if v is not None or plain(str(k)) not in known}


def _respell_keys(names: Iterable[str], data: dict[Any, Any]) -> dict[Any, Any]:
    """Replace each key that differs from one of `names` only in case, spaces or hyphens by that name."""
    known, found = {plain(name): name for name in names}, {}
    for key, value in data.items():
        if (name := known.get(plain(key), key) if isinstance(key, str) else key) in found:
            raise ValueError(f"{name} is given twice, in two spellings. Remove one.")
        found[name] = value
    return found


def plain(word: str) -> str:
    """The canonical spelling of a key or a fixed word: `Max-Steps` gives `max_steps`."""
    return word.strip().lower().replace("-", "_").replace(" ", "_")


@dataclass(frozen=True)
class _FieldType:
    """What a field's type says about how people may write its value."""

    words: dict[str, object]
    """The values of a `Literal`, by their plain spelling."""
    is_text: bool
    is_numeric: bool
    is_whole: bool
    is_free_form: bool
    is_section: bool
    """A list or a mapping, which is left blank by deleting its last entry."""

    def read(self, key: str, value: Any) -> Any:
        if self.is_text and isinstance(value, os.PathLike):
            value = os.fspath(value)
        if self.is_numeric and any(isinstance(item, bool) for item in _items(value)):
            raise ValueError(f"{key}: Expected a number, not true or false.")
        try:
            for item in _items(value) if self.is_whole else ():
                require_whole(item)
            value = as_json(value) if self.is_free_form else value
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{key}: {error}") from None
        if not self.words:
            return value
        if isinstance(value, dict):
            return _respell_keys(self.words, value)
        return [*map(self._word, value)] if isinstance(value, list | tuple) else self._word(value)

    def _word(self, value: Any) -> Any:
        return self.words.get(plain(value), value) if isinstance(value, str) else value


def _items(value: Any) -> Iterable[Any]:
    return value if isinstance(value, list | tuple) else (value,)


@cache
def _field_types(schema: type[BaseModel]) -> dict[str, _FieldType]:
    return {field.alias or name: _field_type(field.annotation) for name, field in schema.model_fields.items()}


def _field_type(annotation: Any) -> _FieldType:
    leaves = [*_leaf_types(annotation)]
    return _FieldType(
        words={plain(str(leaf)): leaf for leaf in leaves if isinstance(leaf, str | int)},
        is_text=str in leaves,
        is_numeric=all(leaf in (int, float, type(None), ...) for leaf in leaves),
        is_whole=all(leaf in (int, type(None), ...) for leaf in leaves),
        is_free_form=any(leaf is JsonValue for leaf in leaves),
        is_section=get_origin(annotation) in (tuple, list, dict) or _schema_in(annotation) is annotation,
    )


def _leaf_types(annotation: Any) -> Iterator[Any]:
    """The plain types and literal values that an annotation is built from."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Literal or not arguments:
        yield from arguments or (annotation,)
    else:
        for argument in arguments[:1] if origin is Annotated else arguments:
            yield from _leaf_types(argument)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def to_data(record: object) -> Any:
    """A dataclass or a schema as the dicts and lists of JSON."""
    kind: Any = type(record)
    return _adapter(kind).dump_python(record, mode="json")


def validate(schema: type[T], data: object, source: str) -> T:
    """Read `data` as a schema or a dataclass. An InputError names `source`, the place and the cause."""
    kind: Any = schema
    try:
        record: T = _adapter(kind).validate_python(data)
        return record
    except ValidationError as error:
        faults = _root_causes(error.errors(include_url=False, include_context=False))
        shown = [_describe(schema, fault) for fault in faults[:_SHOWN_ERRORS]]
        more = [f"and {len(faults) - _SHOWN_ERRORS} more."] if len(faults) > _SHOWN_ERRORS else []
        raise InputError(f"{source}: " + "\n  ".join(shown + more)) from None


def _root_causes(faults: list[ErrorDetails]) -> list[ErrorDetails]:
    """Drop "too short" where a list only shrank because one of its items was refused."""
    parents = {fault["loc"][:depth] for fault in faults for depth in range(len(fault["loc"]))}
    return [fault for fault in faults if fault["loc"] not in parents]


def _describe(schema: Any, fault: ErrorDetails) -> str:
    path = fault["loc"]
    if fault["type"] == "extra_forbidden":
        path, cause = path[:-1], _unknown_key(schema, path[:-1], str(path[-1]))
    elif fault["type"] == "value_error":
        cause = fault["msg"].removeprefix("Value error, ")
    elif fault["type"].startswith("missing"):
        cause = "This is required, and missing."
    elif fault["type"] in ("model_type", "dict_type"):
        cause = f"Expected lines of 'key: value', not {_shown(fault['input'])}."
    else:
        cause = f"{fault['msg'].replace('tuple', 'list')}, not {_shown(fault['input'])}."
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part:.60}" for part in path).lstrip(".")
    return f"{place}: {cause}" if place else cause


def _shown(value: object) -> str:
    """Describe a refused value. A mapping or an address is not quoted, since it may hold a credential."""
    if any(isinstance(item, Mapping) for item in _items(value)):
        return "a mapping" if isinstance(value, Mapping) else "a list with a mapping in it"
    if any(isinstance(item, str) and "://" in item for item in _items(value)):
        return "this address" if isinstance(value, str) else "a list with an address in it"
    try:
        return f"{value!r:.60}"
    except (ValueError, RecursionError):
        return "something too large to show"


def _unknown_key(schema: Any, path: tuple[int | str, ...], key: str) -> str:
    """Suggest the section that a misplaced key belongs in, or else the nearest key."""
    for part in path:
        if field := getattr(schema, "model_fields", {}).get(part):
            schema = _schema_in(field.annotation) or schema
    fields = getattr(schema, "model_fields", {})
    sections = {name: type(f.default) for name, f in fields.items() if isinstance(f.default, BaseModel)}
    homes = [repr(f"{name}.{key}") for name, section in sections.items() if key in section.model_fields]
    if homes and not path:
        return f"Unknown key {key!r}. Did you mean {' or '.join(homes)}?"
    return unknown("key", key, fields)


def _schema_in(annotation: Any) -> type[BaseModel] | None:
    if arguments := get_args(annotation):
        return next(filter(None, map(_schema_in, arguments)), None)
    return annotation if isinstance(annotation, type) and issubclass(annotation, BaseModel) else None

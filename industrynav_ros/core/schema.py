"""Typed input: the base of every schema, and validation errors that a person can act on."""

from functools import cache
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from industrynav_ros.core.errors import InputError, unknown

T = TypeVar("T")
_SHOWN_FAULTS = 5


class Schema(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        protected_namespaces=(),
    )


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
        faults = [_describe(schema, fault) for fault in _root_causes(error.errors())]
        more = [f"and {len(faults) - _SHOWN_FAULTS} more."] if len(faults) > _SHOWN_FAULTS else []
        raise InputError(f"{source}: " + "\n  ".join(faults[:_SHOWN_FAULTS] + more)) from None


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
        cause = f"Expected lines of 'key: value', not {fault['input']!r:.60}."
    else:
        cause = f"{fault['msg'].replace('tuple', 'list')}, not {fault['input']!r:.60}."
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")
    return f"{place}: {cause}" if place else cause


def _keys_at(schema: Any, path: tuple[int | str, ...]) -> list[str]:
    for part in path:
        fields = schema.model_fields if _schema_in(schema) else {}
        if part in fields:
            schema = _schema_in(fields[part].annotation) or schema
    return list(getattr(schema, "model_fields", ()))


def _unknown_key(schema: Any, path: tuple[int | str, ...], key: str) -> str:
    keys = _keys_at(schema, path)
    if homes := [f"{name}.{key}" for name in keys if not path and key in _own_keys(schema, name)]:
        return f"Unknown key {key!r}. Did you mean {' or '.join(map(repr, homes))}?"
    return unknown("key", key, keys)


def _own_keys(schema: Any, name: str) -> list[str]:
    nested = schema.model_fields[name].default
    return list(type(nested).model_fields) if isinstance(nested, BaseModel) else []


def _schema_in(annotation: Any) -> type[BaseModel] | None:
    if arguments := get_args(annotation):
        return next(filter(None, map(_schema_in, arguments)), None)
    return annotation if isinstance(annotation, type) and issubclass(annotation, BaseModel) else None

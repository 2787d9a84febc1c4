"""Fields that a record's JSON has only where they apply, so that adding one changes no other stored byte."""

from dataclasses import fields
from typing import Any

from pydantic import SerializerFunctionWrapHandler, model_serializer

OMITTED_IF_NONE = {"omitted_if_none": True}
"""The metadata of a field of a `Sparse` dataclass that is left out of its JSON while it is None."""


class Sparse:
    """The base of a dataclass that has such fields."""

    @model_serializer(mode="wrap")
    def _without_blanks(self: Any, serialize: SerializerFunctionWrapHandler) -> Any:
        data = serialize(self)
        for own in fields(self):
            if own.metadata == OMITTED_IF_NONE and getattr(self, own.name) is None:
                del data[own.name]
        return data

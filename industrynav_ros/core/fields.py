"""Validated types for the settings that several commands share."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from industrynav_ros.core.files import user_path
from industrynav_ros.core.schema import Schema
from industrynav_ros.core.settings_files import listed

LONGEST_WAIT = 86_400.0
"""In seconds, for any timeout."""
Timeout = Annotated[float, Field(gt=0, le=LONGEST_WAIT)]
Name = Annotated[str, Field(max_length=4096)]
"""Of a model, a file or an address."""


def _ros_name(name: str) -> str:
    if len(name) > 100 or not re.fullmatch(r"/?([A-Za-z]\w*(/|$))*", name, re.ASCII):
        raise ValueError(
            f"{name!r:.110} is no ROS name. Use ASCII letters, digits and _, starting with a letter."
        )
    return name


def _split_as(form: str) -> BeforeValidator:
    """Split a value such as `1,2`, which must have as many parts as `form`."""

    def split(value: Any) -> Any:
        if isinstance(parts := listed(value), list) and len(parts) != len(form.split(",")):
            raise ValueError(f"Give {form}, not {value!r:.60}.")
        return parts

    return BeforeValidator(split)


_Coordinate = Annotated[float, Field(ge=-1e7, le=1e7)]
Goal = Annotated[tuple[_Coordinate, _Coordinate], _split_as("X,Y")]
Start = Annotated[tuple[_Coordinate, _Coordinate, _Coordinate], _split_as("X,Y,YAW")]
Seed = Annotated[int, Field(ge=0, lt=2**64)]
Namespace = Annotated[str, AfterValidator(_ros_name)]
Out = Annotated[Path, AfterValidator(user_path)]
Dollars = Annotated[float, Field(ge=0, le=1e9)]
RealTimeFactor = Annotated[float, Field(ge=0.01, le=100)]
Names = Annotated[tuple[Name, ...], Field(max_length=100_000), BeforeValidator(listed)]


class Body(Schema):
    """An upright cylinder."""

    radius: float = Field(0.3, ge=0.01, le=2, description="Of the body, an upright cylinder, in metres.")
    height: float = Field(1.2, ge=0.01, le=3, description="Of the body, in metres.")

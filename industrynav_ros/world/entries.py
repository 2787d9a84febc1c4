"""The lines of a world file that place an asset."""

import math
from typing import Annotated

from pydantic import Field, JsonValue

from industrynav_ros.core.pose import Pose
from industrynav_ros.core.schema import Schema
from industrynav_ros.world.kit.catalog import build_asset
from industrynav_ros.world.model import Thing

FARTHEST = 10_000
Metres = Annotated[float, Field(ge=-FARTHEST, le=FARTHEST)]
Placement = tuple[Metres, Metres, float]
"""x, y and yaw in degrees."""


class ThingEntry(Schema):
    asset: str
    at: Placement = (0.0, 0.0, 0.0)
    z: Metres = 0.0
    options: dict[str, JsonValue] = Field(default={})
    name: str = Field("", max_length=200)


class Traveller(Schema):
    """A mover of a city, whose trip is recorded."""

    asset: str
    options: dict[str, JsonValue] = Field(default={})


def build_thing(entry: ThingEntry, place: str) -> Thing:
    return Thing(build_asset(entry.asset, entry.options, place), pose_of(entry.at), entry.z, entry.name)


def pose_of(placement: Placement) -> Pose:
    x, y, yaw_deg = placement
    return Pose(x, y, math.radians(yaw_deg)).rounded()

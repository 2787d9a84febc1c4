"""Where a city lies on Earth, and what its map calls things."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.pose import Point


@dataclass(frozen=True)
class Origin:
    """The point of WGS 84 at which x and y are zero. From there x runs east and y north, in metres."""

    latitude_deg: float
    longitude_deg: float

    @property
    def projection(self) -> str:
        """The map frame as a PROJ string."""
        return f"+proj=tmerc +lat_0={self.latitude_deg} +lon_0={self.longitude_deg} +datum=WGS84 +units=m"

    def to_map(self, latitude_deg: ArrayLike, longitude_deg: ArrayLike) -> tuple[Floats, Floats]:
        x, y = self._project(longitude_deg, latitude_deg)
        return np.asarray(x), np.asarray(y)

    def to_degrees(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        """Latitude and longitude."""
        longitude, latitude = self._project(x, y, inverse=True)
        return np.asarray(latitude), np.asarray(longitude)

    @cached_property
    def _project(self) -> Any:
        from pyproj import Proj  # It opens a database, which a warehouse has no use for.

        return Proj(self.projection)


class Place(NamedTuple):
    """Something with a name on the map, such as a shop or a park."""

    id: int
    name: str
    category: str
    """OpenStreetMap's word for it, such as "pharmacy"."""
    position: Point
    thing: int | None = None
    """The building that holds it, by its index in the world's things."""
    sign: tuple[float, float, float] | None = None
    """The middle of the sign that shows its name, if it has one."""


@dataclass(frozen=True, eq=False)
class Street:
    """A stretch of road between two junctions. Streets that meet share a number in `ends`."""

    name: str
    """Empty if it has none."""
    category: str
    """OpenStreetMap's `highway` value, such as "residential"."""
    ends: tuple[int, int]
    points: Floats
    """Its centre line, from the middle of one junction to that of the other: rows of x and y."""
    lanes: tuple[Floats, ...]
    """The centre line of each lane for cars, in its direction of travel, outside the junctions."""

"""A robot's outline on the floor, a circle or a polygon: how it is written, and how near things are to it.

Points are complex numbers in the body's frame: ahead + 1j * left, in metres.
"""

import ast
import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
import shapely
from pydantic import BeforeValidator, Field, field_validator, model_validator

from industrynav_ros.core.arrays import Flags, Floats
from industrynav_ros.core.fields import Body
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.world.geometry import Points, place, segments, signed_distance

MAX_CORNERS = 64
_LONGEST_REACH = 2.0
"""Metres from the turning centre, as for a circle's radius."""
_NARROWEST = 0.02
_LONGEST_TEXT = 10_000
_FORM = "Give a list of corners in metres, as in [[0.4, 0.3], [0.4, -0.3], [-0.4, -0.3], [-0.4, 0.3]]."
Corners = tuple[tuple[float, float], ...]


def _read_corners(value: Any) -> Any:
    """Nav2 holds the list in a string, and means by an empty one that the radius counts."""
    if isinstance(value, str):
        try:
            value = ast.literal_eval(value.strip()[:_LONGEST_TEXT] or "[]")
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            raise ValueError(_FORM) from None
    if value is None or value in ([], ()):
        return None
    if not isinstance(value, list | tuple) or not all(map(_is_pair, value)):
        raise ValueError(_FORM)
    if not 3 <= len(value) <= MAX_CORNERS:
        raise ValueError(f"A polygon has 3 to {MAX_CORNERS} corners, not {len(value):,}.")
    return value


def _is_pair(corner: Any) -> bool:
    return isinstance(corner, list | tuple) and len(corner) == 2 and bool not in map(type, corner)


class Footprint(Body):
    """An upright cylinder, or a prism over `polygon`. `radius` is then that of the circle around it."""

    polygon: Annotated[Corners | None, BeforeValidator(_read_corners)] = Field(
        None, description="Corners as [ahead, left] in metres from the turning centre, as in Nav2."
    )

    @model_validator(mode="before")
    @classmethod
    def _from_other_forms(cls, data: Any) -> Any:
        if isinstance(data, Body):
            return data.model_dump()
        return {"polygon": data} if isinstance(data, str | list | tuple) else data

    @field_validator("polygon")
    @classmethod
    def _is_an_outline(cls, corners: Corners | None) -> Corners | None:
        if corners is None:
            return None
        if (reach := _reach(corners)) > _LONGEST_REACH:
            raise ValueError(
                f"A corner is {reach:g} m from the turning centre, past the limit of {_LONGEST_REACH:g} m. "
                "Give the corners in metres."
            )
        shape = shapely.Polygon(corners)
        if shape.convex_hull.buffer(-_NARROWEST / 2).is_empty:
            raise ValueError(f"The corners lie in a line, or within {_NARROWEST:g} m of one.")
        if not shape.is_valid:
            raise ValueError("Its sides cross or touch. List the corners in their order round the robot.")
        if not shape.covers(shapely.Point(0, 0)):
            raise ValueError("The turning centre, [0, 0], is outside it. Measure the corners from there.")
        return corners

    @model_validator(mode="after")
    def _radius_holds_the_polygon(self) -> "Footprint":
        if self.polygon:
            object.__setattr__(self, "radius", math.ceil(round(_reach(self.polygon) * 1000, 6)) / 1000)
        return self

    @property
    def body(self) -> Body:
        """The cylinder around it."""
        return Body(radius=self.radius, height=self.height)


def _reach(corners: Corners) -> float:
    return max(math.hypot(*corner) for corner in corners)


class Outline:
    """The geometry of a circle about the turning centre. `outline_of` gives this, or a polygon's."""

    def __init__(self, radius: float) -> None:
        self.radius = radius
        """Of the smallest circle about the turning centre that holds the body."""
        self.inner_radius = radius
        """Of the largest one that the body holds."""
        self.front = self.back = self.left = self.right = radius
        """How far the body reaches each way."""

    def clearance(self, points: Points) -> Floats:
        """The distance from the body to each point, of an array of any shape; negative inside it."""
        return np.asarray(np.abs(points) - self.radius)

    def contains(self, points: Points, margin: float = 0.0) -> Flags:
        """Whether each point of a row is less than `margin` outside the body."""
        is_near = np.abs(points) < self.radius + margin
        is_near[is_near] = self.clearance(points[is_near]) < margin
        return np.asarray(is_near)

    def free_travel(self, points: Points, side_gap: float = 0.0) -> float:
        """Metres that the body can drive straight ahead before it touches a point; infinite if it never does.

        A point within `side_gap` of its lane counts too, until the body's widest part has passed it.
        """
        in_lane = points[(points.imag < self.left + side_gap) & (points.imag > -self.right - side_gap)]
        return max(float(self._travels(in_lane).min(initial=np.inf)), 0.0)

    def free_turn(self, points: Points, margin: float = 0.0) -> tuple[float, float]:
        """Radians that the body can turn on the spot, to the left and to the right; infinite if all round.

        A polygon's corners keep `margin` from each point that is not already nearer.
        """
        return (0.0, 0.0) if self.contains(points).any() else (math.inf, math.inf)

    def edge(self, bearings: Floats) -> Points:
        """The outermost point of the body in each direction from the turning centre."""
        return np.asarray(self.radius * np.exp(1j * bearings))

    def _travels(self, points: Points) -> Floats:
        ahead = points[points.real > 0]
        return np.asarray(ahead.real - np.sqrt(np.maximum(self.radius**2 - ahead.imag**2, 0)))


_INSIDE = 1e-6
"""Metres by which a point beside the lane is moved into it."""
_GRAIN = 0.01
"""Metres. Of points nearer together, as a wall's at each height are, only one is compared with every side."""


class _PolygonOutline(Outline):
    def __init__(self, shape: shapely.Polygon) -> None:
        self._shape = shapely.orient_polygons(shapely.Polygon(shape.exterior))
        self._tails, self._spans, _ = segments([self._shape])
        super().__init__(float(np.abs(self._tails).max()))
        self.inner_radius = float(self._shape.exterior.distance(shapely.Point(0, 0)))
        west, south, self.front, self.left = self._shape.bounds
        self.back, self.right = -west, -south
        self._grown: dict[float, _PolygonOutline] = {0.0: self}
        leading = self._spans.imag > 0  # The sides run counter-clockwise, so these face forwards.
        self._bow_tails, self._bow_spans = self._tails[leading], self._spans[leading]
        self._strip_edges = np.unique(self._tails.imag)
        middles = (self._strip_edges[:-1] + self._strip_edges[1:]) / 2
        foremost = np.nanargmax(self._bow_crossings(middles), axis=1)
        tails, spans = self._bow_tails[foremost], self._bow_spans[foremost]
        self._slopes = spans.real / spans.imag
        self._offsets = tails.real - self._slopes * tails.imag
        """With `_slopes`, the line of the side that leads in each strip between two `_strip_edges`."""

    def clearance(self, points: Points) -> Floats:
        return signed_distance(np.asarray(points)[..., None], self._tails, self._spans)

    def free_turn(self, points: Points, margin: float = 0.0) -> tuple[float, float]:
        if margin not in self._grown:
            self._grown[margin] = _PolygonOutline(
                self._shape.buffer(margin, quad_segs=2).simplify(_GRAIN / 5)
            )
        grown = self._grown[margin]
        points = _thinned(points[np.abs(points) < grown.radius])
        is_close = grown.clearance(points) <= 0
        if self.contains(points[is_close]).any():
            return 0.0, 0.0
        turns = np.concatenate([self._turns(points[is_close]), grown._turns(points[~is_close])])
        return float(turns.min(initial=np.inf)), float((math.tau - turns).min(initial=np.inf))

    def edge(self, bearings: Floats) -> Points:
        directions = np.exp(1j * bearings)
        tails, spans = self._tails / directions[:, None], self._spans / directions[:, None]
        with np.errstate(divide="ignore", invalid="ignore"):
            shares = -tails.imag / spans.imag
            ranges = np.where(np.abs(shares - 0.5) <= 0.5 + _INSIDE, tails.real + shares * spans.real, 0.0)
        return np.asarray(directions * ranges.max(axis=1))

    def _travels(self, points: Points) -> Floats:
        points = points[points.real > -self.back]
        aside = self._into_lane(points)
        strips = np.searchsorted(self._strip_edges, aside) - 1
        travels = points.real - (self._offsets[strips] + self._slopes[strips] * aside)
        # Only the few points that are not ahead of the whole body are compared with each side.
        abreast = _thinned(points[travels < 0])
        is_inside = self.contains(abreast)
        if (abreast[is_inside].real > 0).any():  # What is inside the rear half stays there, as for a circle.
            return np.zeros(1)
        beside = abreast[~is_inside]
        in_notches = beside.real[:, None] - self._bow_crossings(self._into_lane(beside))
        return np.concatenate([travels[travels >= 0], in_notches[in_notches >= 0]])

    def _into_lane(self, points: Points) -> Floats:
        return np.clip(points.imag, _INSIDE - self.right, self.left - _INSIDE)

    def _bow_crossings(self, aside: Floats) -> Floats:
        """How far ahead each forward-facing side is at each of these offsets; NaN where it is not there."""
        shares = (aside[:, None] - self._bow_tails.imag) / self._bow_spans.imag
        ahead = self._bow_tails.real + shares * self._bow_spans.real
        return np.where((shares >= 0) & (shares <= 1), ahead, np.nan)

    def _turns(self, points: Points) -> Floats:
        """Each turn to the left, from 0 to 2 pi, at which a side meets one of the points."""
        lengths = np.abs(self._spans)
        along = -(self._tails * self._spans.conj()).real / lengths
        feet = self._tails + along * self._spans / lengths
        with np.errstate(invalid="ignore"):
            half_chords = np.sqrt(np.abs(points[:, None]) ** 2 - np.abs(feet) ** 2)
        offsets = np.stack([-half_chords, half_chords])
        meetings = feet + offsets * self._spans / lengths
        on_side = (along + offsets >= -_INSIDE) & (along + offsets <= lengths + _INSIDE)
        return np.asarray(np.angle((points[:, None] * meetings.conj())[on_side]) % math.tau)


def _thinned(points: Points) -> Points:
    cells = np.rint(points.real / _GRAIN) * 2**20 + np.rint(points.imag / _GRAIN)
    return points[np.unique(cells, return_index=True)[1]]


@lru_cache(maxsize=8)
def outline_of(body: Body) -> Outline:
    """The geometry of a simulated body or of a robot's footprint."""
    if isinstance(body, Footprint) and body.polygon:
        return _PolygonOutline(shapely.Polygon(body.polygon))
    return Outline(body.radius)


def as_points(places: Iterable[Point]) -> Points:
    return np.array([place(point) for point in places], complex)


def to_body(pose: Pose, points: Points) -> Points:
    """Points of the frame in which the body has `pose`, in the body's own frame."""
    return np.asarray((points - place(pose)) * complex(math.cos(pose.yaw), -math.sin(pose.yaw)))


def from_body(pose: Pose, points: Points) -> Points:
    """The inverse of `to_body`."""
    return np.asarray(points * complex(math.cos(pose.yaw), math.sin(pose.yaw)) + place(pose))

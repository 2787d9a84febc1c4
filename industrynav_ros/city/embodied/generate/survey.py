"""What can be seen from one place, measured in the depth and the segmentation of its views."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from industrynav_ros.city.embodied.flight import FlightWorld
from industrynav_ros.city.embodied.generate.nouns import NOUNS, Looks
from industrynav_ros.city.embodied.views import AROUND, INTRINSICS, SIZE, Eye
from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.camera import Depth, Rgb
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import per_world
from industrynav_ros.world.traffic import movers_at

SIDES = {"forward": "ahead", "left": "left", "rear": "behind", "right": "right"}
"""These four views show each direction once."""
LEAST_PIXELS = 80
_SQUARELY = math.radians(30)
_ACROSS = (np.arange(SIZE) - INTRINSICS.cx) / INTRINSICS.fx


@dataclass(frozen=True, eq=False)
class SurveyImage:
    rgb: Rgb
    depth: Depth
    instances: NDArray[np.int32]
    optical_to_map: Floats

    @cached_property
    def ranges(self) -> Floats:
        """In a level view, metres on the level."""
        return np.asarray(self.depth * np.hypot(1, _ACROSS))


@dataclass(frozen=True)
class Glimpse:
    """A thing in one view."""

    pixels: int
    left: int
    right: int
    distance: float
    """On the level, to its nearest visible part."""
    is_clear: bool
    """Enough of it shows to tell what it is."""


@dataclass(eq=False)
class Sighting:
    looks: Looks
    xy: complex
    instance: int = 0
    category: str = ""
    """A shop's trade."""
    glimpses: dict[str, Glimpse] = field(default_factory=dict)

    @property
    def distance(self) -> float:
        return min(glimpse.distance for glimpse in self.glimpses.values())

    @property
    def is_clear(self) -> bool:
        return any(glimpse.is_clear for glimpse in self.glimpses.values())

    @property
    def main_view(self) -> str | None:
        """Which of the four sides shows most of it."""
        return max(sorted(SIDES.keys() & self.glimpses.keys()), key=self._pixels, default=None)

    @property
    def side(self) -> str | None:
        """Only where nobody would name another."""
        if (view := self.main_view) is None:
            return None
        glimpse = self.glimpses[view]
        off_axis = (math.atan(_ACROSS[glimpse.left]) + math.atan(_ACROSS[glimpse.right])) / 2
        is_mostly_here = glimpse.pixels >= 0.75 * sum(map(self._pixels, SIDES))
        return SIDES[view] if is_mostly_here and abs(off_axis) < _SQUARELY else None

    def _pixels(self, view: str) -> int:
        return self.glimpses[view].pixels if view in self.glimpses else 0


class Survey:
    def __init__(self, stage: FlightWorld, eye: Eye, time: float, views: Sequence[str] = AROUND) -> None:
        self.world, self.eye, self._stage = stage.world, eye, stage
        self.here, self.movers = complex(eye.x, eye.y), movers_at(stage.world, time)
        self.labels = labels(self.world)
        self._views = views

    def shoot(self, view: str) -> SurveyImage:
        camera = self.eye.optical_to_map(view), INTRINSICS, self.movers
        return SurveyImage(
            *self._stage.renderer.view(*camera), self._stage.renderer.segment(*camera), camera[0]
        )

    @cached_property
    def shots(self) -> dict[str, SurveyImage]:
        return {view: self.shoot(view) for view in self._views}

    @cached_property
    def ground(self) -> str:
        """The class of what is right below."""
        below = self._stage.renderer.segment(self.eye.optical_to_map("down"), INTRINSICS, self.movers)
        return str(self.labels[below[SIZE // 2, SIZE // 2]])

    @cached_property
    def things(self) -> list[Sighting]:
        """Everything with a noun of which even one pixel shows."""
        found: dict[int, Sighting] = {}
        for view, shot in self.shots.items():
            for instance, glimpse in self._glimpses(shot).items():
                if instance not in found:
                    looks = Looks.of(self.world.asset_of(instance))
                    found[instance] = Sighting(looks, complex(self.places[instance]), instance)
                found[instance].glimpses[view] = glimpse
        return sorted(found.values(), key=lambda sighting: sighting.distance)

    @cached_property
    def places(self) -> NDArray[np.complex128]:
        """Of every instance, seen or not. NaN for one that is absent."""
        return np.concatenate([_standing(self.world), self.movers.poses[:, :2] @ (1, 1j)])

    def bearing(self, xy: complex) -> float:
        """Positive is to the left."""
        return cmath.phase((xy - self.here) / cmath.rect(1, self.eye.yaw))

    def _glimpses(self, shot: SurveyImage) -> dict[int, Glimpse]:
        rows, columns = np.nonzero(_has_noun(self.world)[shot.instances])
        owners, count = shot.instances[rows, columns], len(self.labels)
        pixels = np.bincount(owners, minlength=count)
        areas = np.bincount(
            owners, np.nan_to_num(shot.depth[rows, columns] / INTRINSICS.fx, posinf=0) ** 2, count
        )
        left, right, nearest = np.full(count, SIZE), np.zeros(count, int), np.full(count, np.inf)
        np.minimum.at(left, owners, columns)
        np.maximum.at(right, owners, columns)
        np.minimum.at(nearest, owners, shot.ranges[rows, columns])
        return {
            i: Glimpse(
                int(pixels[i]),
                int(left[i]),
                int(right[i]),
                float(nearest[i]),
                bool(pixels[i] >= LEAST_PIXELS and areas[i] >= NOUNS[self.labels[i]].least_area),
            )
            for i in np.flatnonzero(pixels).tolist()
        }


@per_world
def labels(world: World) -> NDArray[np.str_]:
    """The class behind each value of a segmentation image."""
    return np.array(
        ["", *(each.asset.label for each in world.things), *(each.asset.label for each in world.movers)]
    )


@per_world
def _has_noun(world: World) -> NDArray[np.bool_]:
    return np.isin(labels(world), list(NOUNS))


@per_world
def _standing(world: World) -> NDArray[np.complex128]:
    return np.array([math.nan, *(complex(thing.pose.x, thing.pose.y) for thing in world.things)])

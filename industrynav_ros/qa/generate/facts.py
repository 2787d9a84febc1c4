"""Ground truth about a frame, from the world's geometry. Anything ambiguous raises `UnclearError`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import shapely

from industrynav_ros.qa.generate.regions import Kind, PlacedCamera, Subject, SubjectRegion

Place = Literal["left", "middle", "right"]

SIDE_MARGIN = 0.03
"""In frame widths."""
NEARER_BY, NEARER_FACTOR = 0.4, 1.15
"""The runner-up is this many metres and this many times farther than the nearest."""
INSIDE, OUTSIDE = 0.9, 0.02
"""Shares of a footprint. Between them a thing is neither in a buffer nor out of it."""


class UnclearError(Exception):
    """This frame gives the question no single answer."""


@dataclass(frozen=True, eq=False)
class FrameFacts:
    camera: PlacedCamera
    subjects: Sequence[Subject]
    """Seen or not."""
    regions: Sequence[SubjectRegion]

    def all_of(self, kind: Kind, least: int = 1) -> list[SubjectRegion]:
        found = [region for region in self.regions if region.subject.kind == kind]
        require(len(found) >= least)
        return found

    def stored_in(self, buffer: SubjectRegion) -> list[SubjectRegion]:
        """Every pallet in the buffer must be a region, and stand on the floor."""
        stored = [s for s in self.subjects if s.kind == "pallet" and is_inside(s, buffer.subject)]
        shown = [region for region in self.regions if region.subject in stored]
        require(len(shown) == len(stored) and not any(pallet.carried for pallet in stored))
        return shown

    def distance(self, start: SubjectRegion, end: SubjectRegion) -> float:
        """The point of a buffer to which it is measured must be in the frame."""
        solid, other = start.subject, end.subject
        if other.kind == "buffer" and not is_inside(solid, other):
            x, y = shapely.shortest_line(solid.centre, other.footprint).coords[1]
            require(self.camera.frames(self.camera.project((x, y, 0.0))).all())
        return solid.distance_to(other)


def require(condition: object) -> None:
    if not condition:
        raise UnclearError


def is_inside(solid: Subject, buffer: Subject) -> bool:
    share = solid.share_in(buffer)
    require(not OUTSIDE < share < INSIDE)
    return share >= INSIDE


def at_place(regions: Sequence[SubjectRegion], place: Place) -> SubjectRegion:
    """The leftmost, the rightmost or the middle one of three."""
    require(place != "middle" or len(regions) == 3)
    ordered = sorted(regions, key=lambda region: region.sideways)
    index = {"left": 0, "middle": 1, "right": len(ordered) - 1}[place]
    chosen = ordered[index]
    require(all(_clearly_left(other, chosen) for other in ordered[:index]))
    require(all(_clearly_left(chosen, other) for other in ordered[index + 1 :]))
    return chosen


def nearest(start: SubjectRegion, choices: Sequence[SubjectRegion]) -> SubjectRegion:
    """The nearest choice. It must also be the nearest between centres, and between edges."""
    here = start.subject
    ordered = sorted(choices, key=lambda region: here.distance_to(region.subject))
    for first, second in pairwise(here.distance_to(region.subject) for region in ordered[:2]):
        require(second >= max(first + NEARER_BY, first * NEARER_FACTOR))
    require(ordered[0] is min(choices, key=lambda region: here.centre.distance(region.subject.centre)))
    require(ordered[0] is min(choices, key=lambda region: here.footprint.distance(region.subject.footprint)))
    return ordered[0]


def _clearly_left(one: SubjectRegion, other: SubjectRegion) -> bool:
    return all(b - a >= SIDE_MARGIN for a, b in zip(one.sideways, other.sideways, strict=True))

"""Where a place that has not been seen is likely to be, going by the signs that have."""

import cmath
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely

from industrynav_ros.core.arrays import Floats
from industrynav_ros.navigation.planners.searching.explorer import strip
from industrynav_ros.navigation.planners.searching.orders import Sought
from industrynav_ros.navigation.planners.spotter.memory import Memory
from industrynav_ros.world.geometry import Points
from industrynav_ros.world.signage.places import LETTERS

_SIGNPOSTED = {
    "bay_label": ("aisle", "aisle_board"),
    "dock_board": ("dock", "dock_board"),
    "station": ("station", "station"),
}
"""For each kind of place, the trait by which direction signs name it, and the board that bears that name."""
_ARROW_WEIGHT, _ARROW_WIDTH = 3.0, 3.0
"""Floor behind an arrow is e to the minus so much as likely, which sets in over so many metres."""
_NUMBERING_WEIGHT, _NUMBERING_REACH = 2.0, 25.0
"""The same for floor that is so many metres from where the numbering leads."""
_APRON = 8.0
"""The same for floor that is so many metres before a wall with docks, if a dock is sought."""
_MOUTH_WIDTH = 3.4


@dataclass(frozen=True)
class Viewpoint:
    """Somewhere from which the sign that is sought should be legible."""

    area: shapely.Polygon
    heading: float


def viewpoints(sought: Sought, memory: Memory, here: complex) -> Iterator[Viewpoint]:
    """For a bay whose aisle has been found, the most promising first."""
    if "aisle" not in sought.traits or "bay" not in sought.traits:
        return
    aisle = {"aisle": sought.traits["aisle"]}
    labels = memory.matching(Sought("bay_label", aisle))
    bays = {int(label.traits["bay"]): label.middle for label in labels}
    if len(bays) > 1:
        first, last = min(bays), max(bays)
        pitch = (bays[last] - bays[first]) / (last - first)
        # Rounded, so that one more label does not make it another viewpoint.
        expected = complex(np.round(bays[first] + (int(sought.traits["bay"]) - first) * pitch, 1))
        axis = cmath.rect(1, labels[0].yaw) * 1j
        axis *= 1 if ((expected - here) / axis).real > 0 else -1
        for direction, near, far in ((axis, -8, -3), (-axis, -8, -3)):
            yield Viewpoint(strip(expected, direction, near, far, _MOUTH_WIDTH), cmath.phase(direction))
        for direction in (axis * 1j, axis * -1j):
            yield Viewpoint(strip(expected, axis, -1.4, 1.4, _MOUTH_WIDTH), cmath.phase(direction))
    for label in labels[:1]:
        for turn in (np.pi / 2, -np.pi / 2):
            yield Viewpoint(label.outline, label.yaw + turn)
    boards = sorted(memory.matching(Sought("aisle_board", aisle)), key=lambda board: abs(board.middle - here))
    for near, far in ((-4, 3), (4, 8), (10, 14)):
        for board in boards:
            yield Viewpoint(strip(board.middle, cmath.rect(1, board.yaw), near, far, _MOUTH_WIDTH), board.yaw)


def likelihood(sought: Sought, memory: Memory, places: Points) -> Floats:
    """From 0 to 1 at each of the places, by the arrows that name it and the numbering of its neighbours."""
    doubt = np.zeros(len(places))
    if sought.label not in _SIGNPOSTED:
        return doubt + 1
    trait, board = _SIGNPOSTED[sought.label]
    wanted = _rank(sought.traits[trait])
    for sign in memory.matching(Sought("direction_sign", {})):
        for text, yaw in sign.arrows.items():
            if _names(text, trait, wanted):
                ahead = ((places - sign.middle) * cmath.rect(1, -yaw)).real
                doubt += _ARROW_WEIGHT * np.clip(1 - ahead / _ARROW_WIDTH, 0, 1)
    known = {_rank(seen.traits[trait]): seen.middle for seen in memory.matching(Sought(board, {}))}
    if len(known) > 1:
        nearest, second = sorted(known, key=lambda rank: abs(rank - wanted))[:2]
        pitch = (known[second] - known[nearest]) / (second - nearest)
        distances = np.abs(places - known[nearest] - (wanted - nearest) * pitch)
        doubt += _NUMBERING_WEIGHT * np.minimum(distances / _NUMBERING_REACH, 1.5)
    if board == "dock_board" and (docks := memory.matching(Sought(board, {}))):
        from_walls = [np.abs(((places - dock.middle) * cmath.rect(1, -dock.yaw)).real) for dock in docks]
        doubt += _NUMBERING_WEIGHT * np.minimum(np.min(from_walls, axis=0) / _APRON, 1)
    return np.asarray(np.exp(doubt.min() - doubt))


def _names(text: str, trait: str, rank: int) -> bool:
    """Whether a line such as "AISLES A-D, F" takes in the place of this rank."""
    heading, _, names = text.partition(" ")
    ranges = re.findall(r"(\w+)(?:-(\w+))?", names) if heading.startswith(trait.upper()) else []
    return any(_rank(first) <= rank <= _rank(last or first) for first, last in ranges)


def _rank(name: str) -> int:
    """A number's value, or the place of an aisle's letters in their order."""
    if name.isdigit():
        return int(name)
    return sum((LETTERS.find(letter) + 1) * len(LETTERS) ** power for power, letter in enumerate(name[::-1]))

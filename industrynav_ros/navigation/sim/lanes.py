"""How a vehicle chooses its speed: it keeps its lane, and brakes for what it sees in it."""

import numpy as np
import shapely

from industrynav_ros.core.arrays import Floats, Indices
from industrynav_ros.world.geometry import Points
from industrynav_ros.world.traffic import Fleet

REACTION_TIME = 0.7
"""Seconds for which something must be in the lane before the vehicle reacts to it."""
ACCELERATION, BRAKING = 1.0, 2.0
STAND_OFF = 0.5
"""Metres short of a thing at which a vehicle means to stop."""
SIDE_MARGIN = 0.1
"""A lane is the floor that the vehicle will cover, and this much all round."""
_PLANNED_BRAKING = 0.75 * BRAKING
_PITCH = 0.25


class Lanes:
    """The lane ahead of each mover of a fleet. To others and to itself, a mover is its bounding box."""

    def __init__(self, fleet: Fleet, top_speed: float) -> None:
        self._fleet = fleet
        west, south, east, north = np.nan_to_num(shapely.bounds(fleet.shapes).reshape(-1, 4)).T
        self.box_centres: Points = (west + east) / 2 + 1j * (south + north) / 2
        """In each mover's own frame."""
        self.half_lengths, self.half_widths = (east - west) / 2, (north - south) / 2
        self.horizon = STAND_OFF + top_speed * REACTION_TIME + top_speed**2 / (2 * _PLANNED_BRAKING) + _PITCH
        self._ahead = np.arange(0.0, self.horizon + _PITCH, _PITCH)

    def free_distances(
        self, vehicles: Indices, along: Floats, directions: Floats, discs: Points, radii: Floats
    ) -> Floats:
        """How far each vehicle can drive before it meets its row of discs; infinite if it never does."""
        centres, headings = self._fleet.poses(
            vehicles[:, None], along[:, None] + directions[:, None] * self._ahead
        )
        local = (discs[:, None] - centres[..., None]) * np.exp(-1j * headings)[..., None]
        local -= self.box_centres[vehicles, None, None]
        lengthwise = np.maximum(np.abs(local.real) - self.half_lengths[vehicles, None, None], 0.0)
        sideways = np.maximum(np.abs(local.imag) - self.half_widths[vehicles, None, None], 0.0)
        gaps = np.hypot(lengthwise, sideways).min(axis=2) - radii[:, None]
        # What is close beside or behind it comes no nearer, and must not hold it up.
        meets = gaps < np.minimum(SIDE_MARGIN, gaps[:, :1] - 1e-3)
        return np.where(meets.any(axis=1), self._ahead[meets.argmax(axis=1)] - _PITCH, np.inf)


def safe_speeds(free: Floats) -> Floats:
    """From these, vehicles stop in comfort before what is so far ahead."""
    return np.sqrt(2 * _PLANNED_BRAKING * np.maximum(free - STAND_OFF, 0.0))

"""The shops whose signs can be read in a view. No other name is ever used."""

import numpy as np
import shapely

from industrynav_ros.core.arrays import Floats
from industrynav_ros.sim.vehicles.solids import solids
from industrynav_ros.tasks.embodied.generate.nouns import Looks
from industrynav_ros.tasks.embodied.generate.survey import Glimpse, Shot, Sighting, Survey
from industrynav_ros.tasks.embodied.views import INTRINSICS, SIZE
from industrynav_ros.world.geography import Place
from industrynav_ros.world.kit.city.lettering import LONGEST_SHOP_SIGN, can_spell

_FARTHEST = 60.0
_HALF_WIDTH, _SAMPLES = 2.6, 27
_LETTER_PITCH, _PIXELS_A_LETTER = 0.42, 4.0
_HIDDEN_BEHIND = 0.7
"""Metres by which something must be nearer than a sign to hide it. Its own board stands a little proud."""


def shops(survey: Survey) -> list[Sighting]:
    """Each whose sign shows at all, the nearest first. One that is clear can be read."""
    found = []
    for place in survey.world.places:
        xy = complex(*place.sign[:2]) if place.sign else None
        if xy is not None and abs(xy - survey.here) < _FARTHEST:
            line = _lettering(survey, place)
            seen = {view: _glimpse(shot, line, place.name) for view, shot in survey.shots.items()}
            if glimpses := {view: glimpse for view, glimpse in seen.items() if glimpse}:
                found.append(
                    Sighting(Looks("shop", place.name), xy, (place.thing or 0) + 1, place.category, glimpses)
                )
    return sorted(found, key=lambda shop: shop.distance)


def _lettering(survey: Survey, place: Place) -> Floats:
    """Points along the middle of a sign, which runs along the nearest wall."""
    x, y, z = place.sign or (0, 0, 0)
    prisms = solids(survey.world).all
    walls = shapely.get_rings(prisms.outlines[prisms.owners == (place.thing or 0) + 1])
    middle = shapely.Point(x, y)
    wall = walls[shapely.distance(walls, middle).argmin()]
    ends = shapely.line_interpolate_point(wall, (wall.project(middle) + np.array([-0.5, 0.5])) % wall.length)
    along = np.diff(shapely.get_coordinates(ends), axis=0)[0]
    steps = np.linspace(-_HALF_WIDTH, _HALF_WIDTH, _SAMPLES)[:, None] * along / max(np.hypot(*along), 1e-6)
    return np.column_stack([steps + np.array([x, y]), np.full(_SAMPLES, z)])


def _glimpse(shot: Shot, line: Floats, name: str) -> Glimpse | None:
    right, down, depth = ((line - shot.optical_to_map[:3, 3]) @ shot.optical_to_map[:3, :3]).T
    pixels = np.rint(np.c_[right, down] / np.maximum(depth, 1e-3)[:, None] * INTRINSICS.fx + INTRINSICS.cx)
    shows = (depth > 0.5) & ((pixels >= 0) & (pixels < SIZE)).all(axis=1)
    columns, rows = np.clip(pixels, 0, SIZE - 1).astype(int).T
    shows &= shot.depth[rows, columns] > depth - _HIDDEN_BEHIND - 0.02 * depth
    if not shows.any():
        return None
    first, last = int(columns[shows].min()), int(columns[shows].max())
    pitch = min(_LETTER_PITCH, 2.3 * _HALF_WIDTH / len(name)) * (last - first) / (2 * _HALF_WIDTH)
    is_spelt = len(name) <= LONGEST_SHOP_SIGN and can_spell(name)
    distance = float(np.hypot(right, depth)[_SAMPLES // 2])
    return Glimpse(
        int(shows.sum()), first, last, distance, bool(shows.all() and is_spelt and pitch >= _PIXELS_A_LETTER)
    )

"""Unambiguous names for the things in view, such as "the nearest red car". A shop's sign must be legible."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from industrynav_ros.city.embodied.generate.visibility import (
    Appearance,
    Detection,
    Panorama,
    RenderedView,
    SeenThing,
)
from industrynav_ros.city.embodied.views import INTRINSICS, SIZE
from industrynav_ros.city.vehicles.solids import solids
from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.geography import Place
from industrynav_ros.world.kit.city.lettering import LONGEST_SHOP_SIGN, can_spell

_FARTHEST = 60.0
_HALF_WIDTH, _SAMPLES = 2.6, 27
_LETTER_PITCH, _PIXELS_A_LETTER = 0.42, 4.0
_HIDDEN_BEHIND = 0.7
"""Metres by which something must be nearer than a sign to hide it. Its own board stands a little proud."""

MARGIN = 1.5
"""One thing is nearer than another only if the other is this many times as far."""
WHERE = {"ahead": "ahead of you", "behind": "behind you", "left": "on your left", "right": "on your right"}
_LEAST_PIXELS = {"shop": 0, "building": 5000, "bus": 900, "car": 600, "bus_stop": 500, "monument": 300}
_LEAST_PIXELS |= dict.fromkeys(("pedestrian", "bench", "litter_bin"), 150)
"""For a thing to be asked about. Trees and poles reach far from their foot, so they have no one distance."""


def shops(panorama: Panorama) -> list[SeenThing]:
    """The shops whose signs show at all, the nearest first. The sign of a clear one can be read."""
    found = []
    for place in panorama.world.places:
        xy = complex(*place.sign[:2]) if place.sign else None
        if xy is not None and abs(xy - panorama.here) < _FARTHEST:
            line = _lettering(panorama, place)
            seen = {view: _detection(image, line, place.name) for view, image in panorama.images.items()}
            if detections := {view: detection for view, detection in seen.items() if detection}:
                looks, building = Appearance("shop", place.name), (place.thing or 0) + 1
                found.append(SeenThing(looks, xy, building, place.category, detections))
    return sorted(found, key=lambda shop: shop.distance)


def _lettering(panorama: Panorama, place: Place) -> Floats:
    """Points along the middle of a sign, which runs along the nearest wall."""
    x, y, z = place.sign or (0, 0, 0)
    prisms = solids(panorama.world).all
    walls = shapely.get_rings(prisms.outlines[prisms.owners == (place.thing or 0) + 1])
    middle = shapely.Point(x, y)
    wall = walls[shapely.distance(walls, middle).argmin()]
    ends = shapely.line_interpolate_point(wall, (wall.project(middle) + np.array([-0.5, 0.5])) % wall.length)
    along = np.diff(shapely.get_coordinates(ends), axis=0)[0]
    steps = np.linspace(-_HALF_WIDTH, _HALF_WIDTH, _SAMPLES)[:, None] * along / max(np.hypot(*along), 1e-6)
    return np.column_stack([steps + np.array([x, y]), np.full(_SAMPLES, z)])


def _detection(image: RenderedView, line: Floats, name: str) -> Detection | None:
    right, down, depth = ((line - image.optical_to_map[:3, 3]) @ image.optical_to_map[:3, :3]).T
    pixels = np.rint(np.c_[right, down] / np.maximum(depth, 1e-3)[:, None] * INTRINSICS.fx + INTRINSICS.cx)
    shows = (depth > 0.5) & ((pixels >= 0) & (pixels < SIZE)).all(axis=1)
    columns, rows = np.clip(pixels, 0, SIZE - 1).astype(int).T
    shows &= image.depth[rows, columns] > depth - _HIDDEN_BEHIND - 0.02 * depth
    if not shows.any():
        return None
    first, last = int(columns[shows].min()), int(columns[shows].max())
    pitch = min(_LETTER_PITCH, 2.3 * _HALF_WIDTH / len(name)) * (last - first) / (2 * _HALF_WIDTH)
    is_spelt = len(name) <= LONGEST_SHOP_SIGN and can_spell(name)
    distance = float(np.hypot(right, depth)[_SAMPLES // 2])
    is_legible = bool(shows.all() and is_spelt and pitch >= _PIXELS_A_LETTER)
    return Detection(int(shows.sum()), first, last, distance, is_legible)


@dataclass(frozen=True)
class Named:
    target: SeenThing
    name: str
    """Such as "the nearest red car"."""

    @property
    def key(self) -> str:
        """The words by which a reply picks it, such as "red car"."""
        return self.target.looks.words


class NamedThings:
    def __init__(self, panorama: Panorama) -> None:
        self.panorama = panorama

    @cached_property
    def shops(self) -> list[SeenThing]:
        return shops(self.panorama)

    @cached_property
    def named(self) -> list[Named]:
        """The things whose names are unambiguous across all views."""
        found = []
        for each in filter(_is_plain, self._all):
            rivals = self._rivals(each)
            if not (rivals and each.looks.label == "shop") and self._is_nearest(each, rivals):
                found.append(Named(each, _name(each.looks, "nearest " * bool(rivals))))
        return found

    def named_in(self, view: str) -> list[Named]:
        """The things whose names are unambiguous within one view."""
        plain = [e for e in self._all if view in e.detections and _shows_plainly(e.looks, e.detections[view])]
        alone = [each for each in plain if not any(view in rival.detections for rival in self._rivals(each))]
        return [Named(each, _name(each.looks)) for each in alone]

    def nearest(self, label: str) -> SeenThing | None:
        """The one of its class that is plainly the nearest."""
        found = [each for each in self._all if each.looks.label == label]
        return found[0] if found and _is_plain(found[0]) and self._is_nearest(found[0], found[1:]) else None

    @cached_property
    def _all(self) -> list[SeenThing]:
        return [*self.shops, *self.panorama.things]

    def _rivals(self, target: SeenThing) -> list[SeenThing]:
        return [other for other in self._all if other is not target and target.looks.fits(other.looks)]

    def _is_nearest(self, target: SeenThing, rivals: list[SeenThing]) -> bool:
        """One of its class that is hidden from here counts too, since the top-down view may show it."""
        panorama, reach = self.panorama, MARGIN * target.distance + 1
        near = (panorama.labels == target.looks.label) & (abs(panorama.places - panorama.here) < reach)
        hidden = set(np.flatnonzero(near).tolist()) - {each.instance for each in panorama.things}
        return not hidden and all(rival.distance > reach for rival in rivals)


def _is_plain(target: SeenThing) -> bool:
    return any(_shows_plainly(target.looks, detection) for detection in target.detections.values())


def _shows_plainly(looks: Appearance, detection: Detection) -> bool:
    is_large = detection.pixels >= _LEAST_PIXELS.get(looks.label, np.inf)
    return is_large and detection.is_clear and detection.distance < _FARTHEST


def _name(looks: Appearance, nearest: str = "") -> str:
    return f"the sign of {looks.noun}" if looks.label == "shop" else f"the {nearest}{looks.words}"

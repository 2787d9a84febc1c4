"""The things of a survey that can be spoken of, each with words that fit no other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from industrynav_ros.tasks.embodied.generate.nouns import Looks
from industrynav_ros.tasks.embodied.generate.signs import shops
from industrynav_ros.tasks.embodied.generate.survey import Glimpse, Sighting, Survey

MARGIN = 1.5
"""One thing is nearer than another only if the other is this many times as far."""
WHERE = {"ahead": "ahead of you", "behind": "behind you", "left": "on your left", "right": "on your right"}
_FARTHEST = 60.0
_LEAST_PIXELS = {"shop": 0, "building": 5000, "bus": 900, "car": 600, "bus_stop": 500, "monument": 300}
_LEAST_PIXELS |= dict.fromkeys(("pedestrian", "bench", "litter_bin"), 150)
"""For a thing to be asked about. Trees and poles reach far from their foot, so they have no one distance."""


@dataclass(frozen=True)
class Named:
    sighting: Sighting
    name: str
    """Such as "the nearest red car"."""

    @property
    def key(self) -> str:
        """The words by which a reply picks it, such as "red car"."""
        return self.sighting.looks.words


class Scene:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey

    @cached_property
    def shops(self) -> list[Sighting]:
        return shops(self.survey)

    @cached_property
    def named(self) -> list[Named]:
        """With names that hold all around."""
        found = []
        for each in filter(_is_plain, self._all):
            rivals = self._rivals(each)
            if not (rivals and each.looks.label == "shop") and self._is_nearest(each, rivals):
                found.append(Named(each, _name(each.looks, "nearest " * bool(rivals))))
        return found

    def named_in(self, view: str) -> list[Named]:
        """With names that hold within one view."""
        plain = [e for e in self._all if view in e.glimpses and _shows_plainly(e.looks, e.glimpses[view])]
        alone = [each for each in plain if not any(view in rival.glimpses for rival in self._rivals(each))]
        return [Named(each, _name(each.looks)) for each in alone]

    def nearest(self, label: str) -> Sighting | None:
        """The one of its class that is plainly the nearest."""
        found = [each for each in self._all if each.looks.label == label]
        return found[0] if found and _is_plain(found[0]) and self._is_nearest(found[0], found[1:]) else None

    @cached_property
    def _all(self) -> list[Sighting]:
        return [*self.shops, *self.survey.things]

    def _rivals(self, sighting: Sighting) -> list[Sighting]:
        return [other for other in self._all if other is not sighting and sighting.looks.fits(other.looks)]

    def _is_nearest(self, sighting: Sighting, rivals: list[Sighting]) -> bool:
        """One of its class that is hidden from here counts too, since the top-down view may show it."""
        survey, reach = self.survey, MARGIN * sighting.distance + 1
        near = (survey.labels == sighting.looks.label) & (abs(survey.places - survey.here) < reach)
        hidden = set(np.flatnonzero(near).tolist()) - {each.instance for each in survey.things}
        return not hidden and all(rival.distance > reach for rival in rivals)


def _is_plain(sighting: Sighting) -> bool:
    return any(_shows_plainly(sighting.looks, glimpse) for glimpse in sighting.glimpses.values())


def _shows_plainly(looks: Looks, glimpse: Glimpse) -> bool:
    is_large = glimpse.pixels >= _LEAST_PIXELS.get(looks.label, np.inf)
    return is_large and glimpse.is_clear and glimpse.distance < _FARTHEST


def _name(looks: Looks, nearest: str = "") -> str:
    return f"the sign of {looks.noun}" if looks.label == "shop" else f"the {nearest}{looks.words}"

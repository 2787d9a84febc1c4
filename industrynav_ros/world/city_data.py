"""The bulk of a city, in a NumPy archive beside its world file: JSON and numbers, nothing that can run."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from industrynav_ros.core.schema import Schema, validate
from industrynav_ros.world.archive import (
    contents_array,
    pack_arrays,
    read_archive,
    read_array,
    read_contents,
    refusing_damage,
)
from industrynav_ros.world.entries import FARTHEST, Metres, ThingEntry, Traveller
from industrynav_ros.world.geography import Place, Street
from industrynav_ros.world.trips import Trips

FORMAT = 1
MAX_THINGS, MAX_MOVERS = 300_000, 100_000
_ARRAYS = {"contents": "u1", "steps": "<i4", "timetable": "<f8"}
_SHORTEST_TRIP, _LATEST = 0.1, 1e6
"""In seconds. Beyond them, rounding would pick the wrong sample."""
_UNITS = np.array([100.0, 100.0, 200.0])
"""Poses are stored as whole numbers of centimetres and of 5 milliradians, each less the one before."""
_Line = Annotated[list[tuple[Metres, Metres]], Field(min_length=2)]


@dataclass(frozen=True, eq=False)
class CityData:
    things: tuple[ThingEntry, ...]
    movers: tuple[Traveller, ...]
    places: tuple[Place, ...]
    streets: tuple[Street, ...]
    trips: Trips


class _StreetEntry(Schema):
    name: str
    category: str
    ends: tuple[int, int]
    points: _Line
    lanes: list[_Line]


class _Contents(Schema):
    format: int = Field(ge=1)
    things: tuple[ThingEntry, ...] = Field(max_length=MAX_THINGS)
    movers: tuple[Traveller, ...] = Field(max_length=MAX_MOVERS)
    places: tuple[Place, ...] = Field(max_length=MAX_THINGS)
    streets: tuple[_StreetEntry, ...] = Field(max_length=MAX_THINGS)

    @model_validator(mode="after")
    def _has_its_places(self) -> "_Contents":
        for index, place in enumerate(self.places):
            if place.thing is not None and not 0 <= place.thing < len(self.things):
                raise ValueError(f"places[{index}]: It is in a thing that does not exist.")
            if max(map(abs, (*place.position, *(place.sign or ())))) > FARTHEST:
                raise ValueError(f"places[{index}]: It lies over {FARTHEST:,} m from the origin.")
        return self


def as_stored(trips: Trips) -> Trips:
    return replace(trips, samples=(np.rint(trips.samples * _UNITS) / _UNITS).astype(np.float32))


def pack(city: CityData, path: Path) -> bytes:
    """The archive's bytes, which are the same for equal cities. Raises InputError if it is past a limit."""
    streets = []
    for street in city.streets:
        lines = {"points": street.points.round(2).tolist(), "lanes": [lane.tolist() for lane in street.lanes]}
        streets.append(vars(street) | lines)
    fields = {"format": FORMAT, "things": city.things, "movers": city.movers, "places": city.places}
    contents, trips = validate(_Contents, fields | {"streets": streets}, str(path)), city.trips
    arrays = {
        "contents": contents_array(contents),
        "steps": np.diff(np.rint(trips.samples * _UNITS), axis=0, prepend=0).T,
        "timetable": np.c_[trips.firsts, trips.counts, trips.starts, trips.durations, trips.periods],
    }
    packed = pack_arrays(arrays, _ARRAYS)
    _unpack(packed, path)
    return packed


def read_city_data(path: Path, sha256: str) -> CityData:
    return _unpack(read_archive(path, sha256), path)


def _unpack(content: bytes, path: Path) -> CityData:
    with refusing_damage(path, "a city's data", "Make the city again."):
        contents = read_contents(content, _Contents, FORMAT, path)
        steps, timetable = (read_array(content, name, _ARRAYS) for name in ("steps", "timetable"))
        trips = _trips(steps, timetable, len(contents.movers))
    streets = (
        Street(s.name, s.category, s.ends, np.array(s.points), tuple(map(np.array, s.lanes)))
        for s in contents.streets
    )
    return CityData(contents.things, contents.movers, contents.places, tuple(streets), trips)


def _trips(steps: NDArray[Any], timetable: NDArray[Any], movers: int) -> Trips:
    samples = (np.cumsum(steps.reshape(3, -1).T, axis=0, dtype=float) / _UNITS).astype(np.float32)
    if np.abs(samples).max(initial=0) > FARTHEST:
        raise ValueError(f"a trip leads over {FARTHEST:,} m from the origin")
    firsts, counts, starts, durations, periods = timetable.reshape(movers, 5).T
    has_rows = (firsts >= 0) & (counts >= 2) & (firsts <= len(samples) - counts)
    is_timed = (durations >= _SHORTEST_TRIP) & (durations <= periods) & (periods <= _LATEST)
    if not (has_rows & is_timed & (np.abs(starts) <= _LATEST)).all():
        raise ValueError("its timetable does not fit its trips")
    return Trips(samples, firsts.astype(np.int64), counts.astype(np.int64), starts, durations, periods)

"""The bulk of a city, in a NumPy archive beside its world file: JSON and numbers, nothing that can run."""

import hashlib
import io
import json
import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import require_format
from industrynav_ros.core.schema import Schema, validate
from industrynav_ros.world.entries import Metres, ThingEntry, Traveller
from industrynav_ros.world.geography import Place, Street
from industrynav_ros.world.trips import Trips

FORMAT = 1
MOST_BYTES = 512 * 2**20
"""Packed or unpacked."""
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
    format: int
    things: tuple[ThingEntry, ...] = Field(max_length=300_000)
    movers: tuple[Traveller, ...] = Field(max_length=100_000)
    places: tuple[Place, ...]
    streets: tuple[_StreetEntry, ...]


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def as_stored(trips: Trips) -> Trips:
    return replace(trips, samples=(np.rint(trips.samples * _UNITS) / _UNITS).astype(np.float32))


def pack(city: CityData) -> bytes:
    """Equal cities give equal bytes."""
    streets = [
        _StreetEntry(
            name=s.name,
            category=s.category,
            ends=s.ends,
            points=s.points.round(2).tolist(),
            lanes=[lane.tolist() for lane in s.lanes],
        )
        for s in city.streets
    ]
    contents = _Contents(
        format=FORMAT, things=city.things, movers=city.movers, places=city.places, streets=tuple(streets)
    )
    trips = city.trips
    arrays = {
        "contents": np.frombuffer(contents.model_dump_json(exclude_defaults=True).encode(), np.uint8),
        "steps": np.diff(np.rint(trips.samples * _UNITS), axis=0, prepend=0).T.astype("<i4", order="C"),
        "timetable": np.column_stack(
            [trips.firsts, trips.counts, trips.starts, trips.durations, trips.periods]
        ),
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, array in arrays.items():
            np.save(member := io.BytesIO(), array, allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), member.getvalue(), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def read_city_data(path: Path, sha256: str) -> CityData:
    content = _content(path)
    if digest(content) != sha256.lower():
        raise InputError(f"{path} is damaged, or belongs to another city. Copy or make both files again.")
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as archive:
            if sum(member.file_size for member in archive.zip.infolist()) > MOST_BYTES:
                raise ValueError(f"it unpacks to more than {MOST_BYTES // 2**20} MB")
            data = json.loads(archive["contents"].tobytes())
            require_format(data, FORMAT, path)
            contents = validate(_Contents, data, str(path))
            trips = _trips(archive["steps"], archive["timetable"], len(contents.movers))
        if any(
            not 0 <= place.thing < len(contents.things)
            for place in contents.places
            if place.thing is not None
        ):
            raise ValueError("a place is in a thing that does not exist")
    except (
        ValueError,
        TypeError,
        KeyError,
        EOFError,
        MemoryError,
        RecursionError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(
            f"{path} is not a city's data: {str(error).rstrip('.')}. Make the city again."
        ) from None
    streets = (
        Street(s.name, s.category, s.ends, np.array(s.points), tuple(map(np.array, s.lanes)))
        for s in contents.streets
    )
    return CityData(contents.things, contents.movers, contents.places, tuple(streets), trips)


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(min(path.stat().st_size, MOST_BYTES) + 1)
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. A city is two files; keep them in one folder."
        ) from None
    if len(content) > MOST_BYTES:
        raise InputError(f"{path} is larger than the limit of {MOST_BYTES // 2**20} MB.")
    return content


def _trips(steps: NDArray[Any], timetable: NDArray[Any], movers: int) -> Trips:
    samples = (np.cumsum(steps.reshape(3, -1).T, axis=0, dtype=float) / _UNITS).astype(np.float32)
    firsts, counts, starts, durations, periods = table = timetable.astype(float).reshape(movers, 5).T
    fits = (
        (firsts >= 0)
        & (counts >= 2)
        & (firsts + counts <= len(samples))
        & (durations > 0)
        & (periods >= durations)
    )
    if not (fits.all() and np.isfinite(table).all() and np.isfinite(samples).all()):
        raise ValueError("its timetable does not fit its trips")
    return Trips(samples, firsts.astype(np.int64), counts.astype(np.int64), starts, durations, periods)

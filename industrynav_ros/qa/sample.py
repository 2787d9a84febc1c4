"""The records that a `limit` takes."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from industrynav_ros.core.errors import InputError
from industrynav_ros.harness.sampling import first, scattered, spread
from industrynav_ros.qa.answers import read_steps
from industrynav_ros.qa.records import BadRecord, Record, read_named, read_records

SAMPLED_RECORDS = 20_000
"""A lower limit chooses among so many at the start of a file, so that a huge one need not be read through."""


def sample(questions: Path, limit: int | None, out: Path) -> Iterator[Record | BadRecord]:
    """So many records of each category in turn, from all over the file, since neighbours share a frame.

    They come in the file's order. Those that the submission `out` has begun are taken first.
    """
    if limit is None:
        return read_records(questions)
    by_category = defaultdict(list)
    for place, (name, data) in enumerate(islice(read_named(questions), max(limit, SAMPLED_RECORDS))):
        by_category[str(data.get("category"))[:60]].append((place, name))
    order = spread(map(scattered, by_category.values()), lambda _: None)
    places = {place for place, _ in first(order, limit, _begun(out), lambda entry: entry[1])}
    records = islice(read_records(questions), max(places, default=-1) + 1)
    return (record for place, record in enumerate(records) if place in places)


def _begun(out: Path) -> list[str]:
    with suppress(InputError):  # Steps that cannot be read are about to be replaced.
        return [name for name, _ in read_steps(out)]
    return []

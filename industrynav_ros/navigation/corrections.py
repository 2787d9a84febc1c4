"""A run's attempts as they are scored today, whichever version stored them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.schema import plain
from industrynav_ros.navigation.metrics import overlooks_standing
from industrynav_ros.navigation.records import Attempt
from industrynav_ros.navigation.run_folder import RunFolder
from industrynav_ros.world.contacts import contact_kind
from industrynav_ros.world.file import read_world_file


def corrected_attempts(run: RunFolder) -> Iterator[Attempt]:
    """Version 0.1.0 measured nearness to movers alone. That is all of it in a world where nobody stands."""
    nobody_stands = cache(partial(_nobody_stands, run))
    for attempt in run.each_attempt():
        is_whole = overlooks_standing(attempt) and nobody_stands(attempt.episode.world)
        yield _counting_standing(attempt) if is_whole else attempt


def _nobody_stands(run: RunFolder, world: str) -> bool:
    try:
        things = read_world_file(run.world_file(world)).things
    except InputError:
        return False
    labels = (str(thing.options.get("label", plain(thing.asset))) for thing in things)
    return all(contact_kind(label) == "structure" for label in labels)


def _counting_standing(attempt: Attempt) -> Attempt:
    steps = (replace(s, truth=s.truth and replace(s.truth, counts_standing=True)) for s in attempt.steps)
    return replace(attempt, steps=tuple(steps))

"""What a reader of a row's scores must be told beside them."""

from collections.abc import Iterable, Mapping, Sequence

from industrynav_ros.core.records import Attempt, Episode
from industrynav_ros.scoring.conduct import overlooks_standing
from industrynav_ros.scoring.contacts import succeeded_safely

ONE_WORLD = "The scored episodes are all of one world, and say nothing of other worlds."
UNSEEN_CONTACTS = (
    "There is no safe_SR, since a contact could have gone unrecorded. "
    "A robot needs a bumper for it, and a run by a version after 0.1.0."
)
ODOMETRY_ALONE = (
    "Judged by odometry alone in at least one episode: no localisation was on TF, "
    "so the robot may have ended elsewhere than it reckoned."
)
STANDING_OVERLOOKED = (
    "Version 0.1.0 took people who stand and parked vehicles for structure. The contacts that it stored are "
    "corrected. Its clearance, time near people and time to collision cannot be, and are left out: "
    "run those episodes again in a new folder."
)


def episode_notes(attempt: Attempt) -> list[str]:
    """Of a scored episode."""
    holds = {
        UNSEEN_CONTACTS: succeeded_safely(attempt) is None,
        ODOMETRY_ALONE: attempt.episode.localized is False,
        STANDING_OVERLOOKED: overlooks_standing(attempt),
    }
    return [note for note, is_so in holds.items() if is_so]


def row_notes(scored: Iterable[Episode], of_episodes: Iterable[Sequence[str]]) -> tuple[str, ...]:
    """From the scored episodes and the notes of each. A robot's floor is no sample of worlds."""
    own = [ONE_WORLD] if len({episode.world for episode in scored if not episode.camera}) == 1 else []
    return tuple(dict.fromkeys([*own, *(note for notes in of_episodes for note in notes)]))


def table_notes(rows: Mapping[str, Sequence[str]]) -> list[str]:
    """From the notes of each row, by its label. One that holds for only some rows names them."""
    told = []
    for note in dict.fromkeys(note for notes in rows.values() for note in notes):
        labels = [label for label, notes in rows.items() if note in notes]
        told.append(note if len(labels) == len(rows) else f"{', '.join(labels)}: {note}")
    return told

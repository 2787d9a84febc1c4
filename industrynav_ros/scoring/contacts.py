"""What a step touched, whether a simulator or a robot recorded it."""

from dataclasses import replace

from industrynav_ros.core.records import Attempt, StepRecord
from industrynav_ros.core.truth import Contact, contact_kind
from industrynav_ros.scoring.paper import succeeded


def named_contacts(step: StepRecord) -> list[Contact]:
    """Those that a simulator saw. Version 0.1.0 stored whatever stood still as structure."""
    stored = step.truth.contacts if step.truth else ()
    return [replace(c, kind=contact_kind(c.label)) if c.kind == "structure" else c for c in stored]


def recorded_contacts(step: StepRecord) -> int:
    """Contacts of any kind. A robot feels them, and cannot tell what it touched."""
    return len(step.truth.contacts) if step.truth else step.collision + (step.touches or 0)


def contact_count(attempt: Attempt) -> int | None:
    """None if a contact could have gone unrecorded, as on a robot without a bumper."""
    is_known = all(step.truth or step.touches is not None for step in attempt.steps)
    return sum(map(recorded_contacts, attempt.steps)) if is_known else None


def succeeded_safely(attempt: Attempt) -> bool | None:
    """Success with no contact of any kind. None for a success that may have had an unrecorded one."""
    if not succeeded(attempt) or any(map(recorded_contacts, attempt.steps)):
        return False
    return None if contact_count(attempt) is None else True

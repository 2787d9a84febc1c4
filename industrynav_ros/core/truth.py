"""What only a simulator can know about a step. No planner sees it."""

from dataclasses import dataclass
from typing import Literal

ContactKind = Literal["structure", "person", "vehicle"]

INTIMATE_SPACE = 0.45
PERSONAL_SPACE = 1.2
_KINDS: dict[str, ContactKind] = {
    **dict.fromkeys(("worker", "pedestrian", "person"), "person"),
    **dict.fromkeys(("forklift", "reach_truck", "cargo_robot", "transporter", "car", "bus"), "vehicle"),
}


def contact_kind(label: str) -> ContactKind:
    """What a thing of this class is, whether it moves or stands. Stored contacts name only the class."""
    return _KINDS.get(label, "structure")


@dataclass(frozen=True)
class Contact:
    """The body touched a thing of class `label`. `moving` names whose motion closed the gap."""

    kind: ContactKind
    label: str
    moving: Literal["agent", "mover", "both"]


@dataclass(frozen=True)
class Truth:
    """Distances run from the body's surface to the other's. None means that there was nothing to measure."""

    duration: float
    contacts: tuple[Contact, ...] = ()
    person_clearance: float | None = None
    intimate_time: float = 0.0
    """Seconds within INTIMATE_SPACE of a person."""
    personal_time: float = 0.0
    """Seconds within PERSONAL_SPACE of a person."""
    time_to_collision: float | None = None
    """The least time in which a person or a vehicle would have been touched, at unchanged velocities."""
    counts_standing: bool = False
    """Whether the measures above take in people who stand and parked vehicles. Those of 0.1.0 do not."""

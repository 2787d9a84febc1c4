"""Contacts, as the simulator reports them. No planner sees them."""

from dataclasses import dataclass, field
from typing import Literal

from industrynav_ros.core.sparse import OMITTED_IF_NONE, Sparse

ContactKind = Literal["structure", "person", "vehicle"]

_KINDS: dict[str, ContactKind] = {
    **dict.fromkeys(("worker", "pedestrian", "person"), "person"),
    **dict.fromkeys(("forklift", "reach_truck", "cargo_robot", "transporter", "car", "bus"), "vehicle"),
}


def contact_kind(label: str) -> ContactKind:
    """What a thing of this class is, whether it moves or stands. Stored contacts name only the class."""
    return _KINDS.get(label, "structure")


@dataclass(frozen=True)
class Contact(Sparse):
    """The body touched a thing of class `label`. `moving` names whose motion closed the gap."""

    kind: ContactKind
    label: str
    moving: Literal["agent", "mover", "both"]
    at_fault: bool | None = field(default=None, metadata=OMITTED_IF_NONE)
    """Whether the body's own velocity towards it was over 0.1 m/s. Only continuous time judges that."""

"""The poses in a bag, from an odometry topic or from a link of TF."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from transforms3d.euler import quat2euler

from industrynav_ros.core.pose import Pose, is_near
from industrynav_ros.messages.spatial import frame_of, upright
from industrynav_ros.messages.types import stamp_of

_BODIES = ("base_footprint", "base_link")


class PoseSource(NamedTuple):
    topic: str
    body: str | None = None
    """On TF, the child frame of the link that carries the odometry."""

    def __str__(self) -> str:
        return f"{self.topic}:{self.body}" if self.body else self.topic


class RecordedPose(NamedTuple):
    stamp: int
    frames: tuple[str, str]
    """The fixed frame and the body's."""
    pose: Pose | None
    """None for a message that holds none: numbers that are not finite, or the null pose of a lost tracker."""
    z: float = 0.0
    is_upright: bool = True


def read_pose(message: Any, source: PoseSource) -> RecordedPose | None:
    """None for a TF message that is about other links."""
    if source.body is None:
        return _recorded(message, message.pose.pose.position, message.pose.pose.orientation)
    for link in message.transforms:
        if link.child_frame_id.lstrip("/") == source.body:
            return _recorded(link, link.transform.translation, link.transform.rotation)
    return None


def body_frames(links: Iterable[tuple[str, str]]) -> list[str]:
    """Of TF's moving links, each a parent and a child, the children that are a robot by REP 105's names."""
    named = [(parent.rpartition("/")[2], child.rpartition("/")[2], child) for parent, child in links]
    bases = {child for above, name, child in named if name in _BODIES and above not in _BODIES}
    on_odom = {child for above, name, child in named if "odom" in above and "odom" not in name}
    return sorted(bases & on_odom or on_odom or bases)


def _recorded(stamped: Any, position: Any, q: Any) -> RecordedPose:
    stamp, frames = stamp_of(stamped), (frame_of(stamped), stamped.child_frame_id.lstrip("/") or "base_link")
    # Some simple odometry leaves the orientation empty all the time. Its positions still count.
    numbers = (position.x, position.y, q.w, q.x, q.y, q.z)
    if not (is_near(numbers) and any(numbers)):
        return RecordedPose(stamp, frames, None)
    pose = Pose(position.x, position.y, quat2euler((q.w, q.x, q.y, q.z))[2]).rounded()
    return RecordedPose(stamp, frames, pose, position.z if is_near([position.z]) else 0.0, upright(q) > 0.9)

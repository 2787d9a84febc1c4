"""The drives in anybody's bag, which has no steps: one for each new goal or reset."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from industrynav_ros.control.floor import measured_mount
from industrynav_ros.core.camera import Mount
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Point, is_near
from industrynav_ros.core.readings import DepthView, Odometry, Sample
from industrynav_ros.core.transforms import TransformTree
from industrynav_ros.messages.bags.poses import RecordedPose, read_in_order
from industrynav_ros.messages.bags.track import Track
from industrynav_ros.messages.images import read_depth
from industrynav_ros.messages.sensors import fitted_intrinsics, mount_on, place_in_odom, read_hazards
from industrynav_ros.messages.spatial import frame_of, read_links
from industrynav_ros.navigation.bags.contents import BagContents, Sources
from industrynav_ros.navigation.drives import PRESS_LASTS, STILL, DriveScore
from industrynav_ros.navigation.monitor import SafetyMonitor
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.topics import GOAL

_PAPER = Protocol()
_FIT_EVERY = 30
"""Frames between attempts to fit the floor. One fit costs as much as scoring that many frames."""


class RecordedCamera:
    """Applies the paper's warning rule to recorded depth images."""

    def __init__(self) -> None:
        self.info: Any = None
        self.problem: str | None = None
        """Why the last unusable frame could not be scored."""
        self._measured: Mount | None = None
        self._unplaced = 0

    def is_warning(self, image: Any, mount: Mount | None) -> bool | None:
        """None for a frame that cannot be read. Without a `mount`, the floor is looked for in the images."""
        if self.info is None:
            self.problem = "CameraInfo comes only after the last depth image"
            return None
        try:
            depth = read_depth(image)[1]
            view = DepthView(depth, fitted_intrinsics(self.info, depth.shape[1], depth.shape[0]), Mount())
        except InputError as error:
            self.problem = str(error).partition(". ")[0].rstrip(".")
            return None
        if not mount:
            if not self._measured and self._unplaced % _FIT_EVERY == 0:
                self._measured = measured_mount(view)
            self._unplaced += 1
        return SafetyMonitor(_PAPER, mount or self._measured).warning(depth, view.intrinsics)[0]


@dataclass
class RecordedDrive(DriveScore):
    goal: Point | None
    frame: str = ""
    """The goal's frame. Empty means the odometry's frame."""
    by_reset: bool = False
    """Whether a reset began or ended it."""


class Drives:
    """The drives in a bag. A given `goal` is in the odometry's frame, and replaces the bag's goals."""

    def __init__(
        self, contents: BagContents, sources: Sources, track: Track | None, goal: Point | None
    ) -> None:
        self.camera = RecordedCamera()
        self._drives, self._tree = [RecordedDrive(goal)], TransformTree()
        self._odom: Sample[Odometry] | None = None
        self._last_goal: tuple[Point, str] | None = None
        self._travelled = 0.0
        self._pressed_until: dict[str, float] = {}
        """For each bumper that is pressed, the length of the whole path at which that lapses."""
        roles: list[tuple[Sequence[str | None], Callable[[str, Any], None]]] = [
            ([] if goal else [sources.goal], self._on_goal),
            ([sources.depth], self._on_depth),
            ([sources.info], self._on_camera_info),
            (sources.transforms, self._on_tf),
            (sources.bumpers, self._on_bumper),
        ]
        readers = {topic: reader for topics, reader in roles for topic in topics if topic}
        wanted = [*readers, *([sources.odom.topic] if sources.odom else [])]
        types = {topic: contents.types[topic] for topic in wanted if topic in contents.types}
        for message in read_in_order(contents.path, types, sources.odom, decoders=sources.decoders):
            if message.topic in readers:
                readers[message.topic](message.topic, message.value)
            if track and message.pose and (step := track.step_to(message.order)):
                self._on_pose(message.pose, *step)
        if track and track.ends_lost:
            self._drives[-1].initial = None

    def attempts(self) -> list[RecordedDrive]:
        """The drives to score: not the motion before the first goal, nor standing still round a reset."""
        drives = [d for d in self._drives if d.length is not None or (d.frames and not self._odom)]
        drives = [drive for drive in drives if drive.goal] or drives
        return [d for d in drives if not d.by_reset or (d.length or 0) > STILL] or drives[:1]

    def _on_tf(self, _: str, transforms: Any) -> None:
        self._tree.add(link for link in read_links(transforms) if is_near(link.translation))

    def _on_camera_info(self, _: str, info: Any) -> None:
        self.camera.info = info

    def _on_goal(self, topic: str, goal: Any) -> None:
        """A repeated goal begins no drive, except on our own topic, where it is a repeated task."""
        place, frame = Point(goal.pose.position.x, goal.pose.position.y), frame_of(goal)
        is_new = topic.endswith(GOAL.name) or (place, frame) != self._last_goal
        self._last_goal = place, frame
        if not (is_new and is_near(place)):
            return
        # A goal in one of the body's frames stays where it was when it was given.
        if self._odom and self._tree.joint(frame, body := self._odom.value.body_frame) == body:
            place, frame = place_in_odom(self._tree, self._odom, frame, place) or place, ""
        self._drives.append(RecordedDrive(place, frame))

    def _on_pose(self, recorded: RecordedPose, length: float, is_reset: bool) -> None:
        assert recorded.pose, "A track has no step to a message without a pose."
        fixed, body = recorded.frames
        odom = self._odom = Sample(Odometry(recorded.pose, 0.0, 0.0, body), recorded.stamp, fixed, 0.0)
        drive = self._drives[-1]
        self._travelled += length
        if is_reset:
            drive.by_reset = True
            self._drives.append(drive := RecordedDrive(drive.goal, drive.frame, by_reset=True))
        drive.length = 0.0 if drive.length is None else drive.length + length
        goal = drive.goal and place_in_odom(self._tree, odom, drive.frame, drive.goal)
        if goal and is_near(goal):
            drive.note_distance(odom.value.pose.distance_to(goal))

    def _on_depth(self, _: str, image: Any) -> None:
        mount = mount_on(self._tree, self._odom, frame_of(image)) if self._odom else None
        is_warning = self.camera.is_warning(image, mount if mount and mount.z > 0 else None)
        if is_warning is not None:
            self._drives[-1].note_frame(is_warning)

    def _on_bumper(self, topic: str, message: Any) -> None:
        """A contact counts once, however long it lasts and however much the switch chatters."""
        touches = message.data if hasattr(message, "data") else read_hazards(message) & {"bump", "stall"}
        if not touches:
            self._pressed_until.pop(topic, None)
            return
        if all(until < self._travelled for until in self._pressed_until.values()):
            self._drives[-1].note_bump()
        self._pressed_until[topic] = self._travelled + PRESS_LASTS

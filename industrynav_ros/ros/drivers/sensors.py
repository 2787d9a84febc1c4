"""A real robot's drivers as decoded samples: the newest only, so that no backlog can form."""

import logging
import math
import time
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from industrynav_ros.control.deck import without_deck
from industrynav_ros.core.camera import Mount, Rgb
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.readings import Contacts, DepthView, Frame, Odometry, Sample, Scan
from industrynav_ros.core.transforms import TransformTree
from industrynav_ros.messages.scans import LASER_SCAN
from industrynav_ros.messages.sensors import (
    Stream,
    fitted_intrinsics,
    info_beside,
    lateness,
    mount_on,
    read_measured_depth,
    read_motion,
)
from industrynav_ros.messages.spatial import frame_of
from industrynav_ros.robot.drivers import Drivers, resolve
from industrynav_ros.robot.localization import localization_frame
from industrynav_ros.robot.simulated_time import is_by_the_clock
from industrynav_ros.ros.drivers import clock
from industrynav_ros.ros.drivers.driver_topic import (
    CAMERA_INFO,
    DriverTopic,
    image_candidates,
    info_candidates,
)
from industrynav_ros.ros.drivers.lidar import Lidar
from industrynav_ros.ros.drivers.switches import SwitchListener
from industrynav_ros.ros.drivers.tf import TfListener
from industrynav_ros.ros.messaging.node_io import read_any_rgb, steady_timer

log = logging.getLogger(__name__)

STREAMS = ("odom", "depth", "color", "scan", "contacts", "tf")
REFRESH = 0.2
"""Seconds between two looks at who publishes."""
_PATIENCE = 2.0
"""Seconds from the first depth image, after which a missing transform or CameraInfo is stood in for."""
_LONGEST_LATENCY = 1.0
"""A stamp that is older on arrival tells of another clock, not of a slow camera."""


class Sensors:
    """The drivers' subscriptions, on the caller's node. `on_sample` gets the name of a stream with news."""

    def __init__(
        self,
        node: Any,
        drivers: Drivers,
        streams: Collection[str] = STREAMS,
        on_sample: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._node, self._drivers, self._on_sample = node, drivers, on_sample
        self._odom, self._depth = Stream(read_motion), Stream(self._view)
        self._color = Stream(lambda image: read_any_rgb(image)[1])
        self._scan = Stream(self._placed_scan)
        self.streams: dict[str, Stream[Any]] = {
            "odom": self._odom,
            "depth": self._depth,
            "color": self._color,
            "scan": self._scan,
        }
        base = drivers.base
        # The node that checks depth does the warning, so that it is not repeated by each.
        self.lidar = Lidar(base, base.scan, "depth" in streams) if base.scan and "scan" in streams else None
        self._info: Any = None
        self._color_info: Any = None
        self._spare_inputs: list[DriverTopic] = []
        self._first_depth: float | None = None
        self._uses_file_pose = False
        self.inputs = self._subscribe(streams)
        is_placed = "depth" in streams or self.lidar is not None
        self.tf = TfListener(node, base.tf, is_wanted="tf" in streams or is_placed)
        self.switches = None
        if "contacts" in streams:
            self.switches = SwitchListener(node, drivers.base, partial(on_sample, "contacts"))
        steady_timer(node, REFRESH, self._refresh)

    def odom(self) -> Sample[Odometry] | None:
        return self._odom.newest()

    def depth(self) -> Sample[DepthView] | None:
        """None until an image has come whose CameraInfo and camera pose were known."""
        return self._depth.newest()

    def color(self) -> Sample[Rgb] | None:
        return self._color.newest()

    def scan(self) -> Sample[Scan] | None:
        """Without the robot's own parts. None until one has come from a lidar whose pose was known."""
        return self._scan.newest()

    def age(self, stream: str) -> float:
        """Seconds since the newest readable sample arrived, plus how late it was. Infinite before one."""
        if stream == "odom" and self.wrong_clock():
            return math.inf
        return max(self.streams[stream].age(clock.now()), self.lateness(stream))

    def wrong_clock(self) -> str | None:
        """What to tell the user if we go by simulated time and the base does not."""
        odom, timeout = self._odom.received, self._drivers.base.timeout
        if not (odom and clock.is_simulated()) or is_by_the_clock(odom.stamp, odom.skew, timeout):
            return None
        return (
            f"{self.inputs['odom'].topic} is not stamped by the simulated time. For a real robot, unset "
            "use_sim_time and base.clock."
        )

    def lateness(self, stream: str) -> float:
        """Seconds by which depth's or the scan's stamps are too old on arrival; else 0, as for the others."""
        driver = self._drivers.base.scan if stream == "scan" else self._drivers.camera
        if not (stream in ("depth", "scan") and driver and (sample := self.streams[stream].received)):
            return 0.0
        return lateness(sample, self._odom.received, driver.timeout)

    def offset(self, stream: str) -> float:
        """Its newest stamp minus `clock.stamp`, in seconds; 0 before the first."""
        sample = self.streams[stream].received
        return -sample.skew if sample else 0.0

    @property
    def tree(self) -> TransformTree:
        return self.tf.tree

    def localization_frame(self) -> str | None:
        """The frame in which something keeps placing odometry's. A static link alone corrects nothing."""
        odom = self.odom()
        return localization_frame(self.tree, odom.frame, self.tf.live_frames()) if odom else None

    def contacts(self) -> Contacts:
        return self.switches.read() if self.switches else Contacts()

    def frame(self, after: float) -> Frame | None:
        """The newest odometry, depth and colour, once all were taken after an instant of `clock.now`."""
        streams: list[Stream[Any]] = [self._odom, self._depth, self._color]
        if not all(stream.received and _taken(stream.received) > after for stream in streams):
            return None
        odom, depth, color = self.odom(), self.depth(), self.color()
        if not (odom and depth and color) or min(_taken(odom), _taken(depth), _taken(color)) <= after:
            return None
        return Frame(odom.value.pose, color.value, depth.value.depth, depth.value.intrinsics)

    def missing(self) -> list[str]:
        """What has not come yet, cannot be read, comes too late or has two sources."""
        lacks = [self.lack(name) for name in self.streams if name in self.inputs and self._is_needed(name)]
        if (odom := self.inputs.get("odom")) and len(odom.publishers) > 1:
            fix = "Stop all but one, or set base.odom to a topic of its own."
            lacks.append(f"{odom.topic} has {len(odom.publishers)} publishers. {fix}")
        pending = self.switches.pending() if self.switches else []
        lacks.append(clock.lack() or self.wrong_clock())
        return [*filter(None, lacks), *(f"The latched state of {topic} has not come." for topic in pending)]

    def lack(self, stream: str) -> str | None:
        """Why a stream is unusable, as a sentence for the user, or None."""
        topic = self.inputs[stream].topic
        if not self.streams[stream].newest():
            if problem := self.streams[stream].problem:
                return f"{topic}: {problem}"
            return (
                f"Nothing has come on {topic}."
                if self.inputs[stream].offered
                else f"Nobody publishes {topic}."
            )
        if late := self.lateness(stream):
            return (
                f"{topic} is {late:.1f} s old when it arrives. If its clock is behind, synchronise it "
                "(chrony). If the network is slow, lower the resolution or run on the robot's own computer."
            )
        return None

    def body_frame(self) -> str | None:
        odom = self.odom()
        return self._drivers.base.frame or (odom.value.body_frame if odom else None)

    def mount_from_tf(self, optical_frame: str) -> Mount | None:
        odom, base = self.odom(), self._drivers.base
        return mount_on(self.tree, odom, optical_frame, base.frame, base.frame_height) if odom else None

    def _is_needed(self, stream: str) -> bool:
        if stream != "scan" or not self.lidar or self.scan():
            return True
        return self.lidar.is_awaited(bool(self.inputs["scan"].offered))

    def _subscribe(self, streams: Collection[str]) -> dict[str, DriverTopic]:
        full, camera = partial(resolve, self._node.get_namespace()), self._drivers.camera
        candidates = {
            "odom": {full(self._drivers.base.odom): "nav_msgs/Odometry"},
            "depth": image_candidates(self._node, full(camera.depth), "compressedDepth"),
            "color": image_candidates(self._node, full(camera.color), "compressed"),
        }
        if self.lidar and (scan := self._drivers.base.scan):
            candidates["scan"] = {full(scan.topic): LASER_SCAN}
        needs_odom = "depth" in streams or "scan" in candidates
        wanted = [name for name in candidates if name in streams or (name == "odom" and needs_odom)]
        inputs = {
            name: DriverTopic(self._node, candidates[name], partial(self._receive, name)) for name in wanted
        }
        if "depth" in streams:
            inputs["info"] = self._info_input(camera.info, camera.depth, "_info")
        return inputs

    def _info_input(self, topic: str, image: str, attribute: str) -> DriverTopic:
        """One that a driver file names elsewhere than beside its image does not move with that image."""
        full = partial(resolve, self._node.get_namespace())
        candidates = {full(topic): CAMERA_INFO}
        if topic == info_beside(image):
            candidates = info_candidates(self._node, full(topic), full(image))
        return DriverTopic(self._node, candidates, partial(setattr, self, attribute), "all")

    def _has_waited(self) -> bool:
        return self._first_depth is not None and clock.now() > self._first_depth + _PATIENCE

    def _refresh(self) -> None:
        if self._info is None and self._has_waited() and not self._spare_inputs:
            color = self._drivers.camera.color
            self._spare_inputs = [self._info_input(info_beside(color), color, "_color_info")]
        for source in (*self.inputs.values(), *self._spare_inputs, *self.tf.inputs):
            source.refresh()
        if self.switches:
            self.switches.refresh()
        if self.lidar and self._has_waited() and not self._is_needed("scan"):
            self.lidar.warn_of_absence(self.lack("scan") or "")

    def _receive(self, name: str, message: Any) -> None:
        if name == "depth":
            self._first_depth = self._first_depth or clock.now()
        now, stamp = clock.read()
        if self.streams[name].put(message, now, stamp if clock.is_simulated() else None):
            self._on_sample(name)

    def _view(self, image: Any) -> DepthView:
        depth, frame = read_measured_depth(image), frame_of(image)
        intrinsics = fitted_intrinsics(self._info_for(frame), depth.shape[1], depth.shape[0])
        view = DepthView(depth, intrinsics, self._mount(self._drivers.camera.frame or frame))
        base = self._drivers.base
        return without_deck(view, base.footprint, base.deck_height) if base.deck_height else view

    def _placed_scan(self, laser: Any) -> Scan:
        assert self.lidar
        return self.lidar.read(laser, self.tree, self.odom())

    def _info_for(self, frame: str) -> Any:
        """Depth that is aligned to colour shares its lens."""
        if self._info is not None:
            return self._info
        color, is_aligned = self._color_info, "aligned_depth_to_color" in self._drivers.camera.depth
        if color is not None and (is_aligned or frame_of(color) == frame):
            return color
        raise InputError(
            f"No CameraInfo has come on {self.inputs['info'].topic}. Set camera.depth_info to its topic, "
            "which is colour's if depth is aligned to colour."
        )

    def _mount(self, frame: str) -> Mount:
        if not self.odom():
            raise InputError("The camera cannot be placed until odometry has named the body's frame.")
        if (mount := self.mount_from_tf(frame)) and mount.z > 0:
            return mount
        gap = f"TF does not place {frame!r} above the floor under {self.body_frame()!r}"
        pose = self._drivers.camera.pose
        if not (pose and self._has_waited()):
            raise InputError(f"{gap}. Publish that transform, or set camera.pose in a driver file.")
        if not self._uses_file_pose:
            log.warning("%s, so camera.pose is used: %g m high. Check it with `doctor`.", gap, pose.z)
        self._uses_file_pose = True
        return pose.mount


def _taken(sample: Sample[Any]) -> float:
    """When it was measured, as far as the clocks tell."""
    return sample.arrived - (sample.skew if 0 < sample.skew < _LONGEST_LATENCY else sample.lag)


_UNITS = ((86400, "days"), (3600, "hours"), (60, "minutes"))
_WORTH_NAMING = 1.0
_CALENDAR = 1e9


def ahead_or_behind(offset: float) -> str:
    """As in "90.0 days behind", for a clock that is `offset` seconds ahead."""
    size, unit = next(((size, unit) for size, unit in _UNITS if abs(offset) >= 2 * size), (1, "s"))
    return f"{abs(offset) / size:.1f} {unit} {'ahead of' if offset > 0 else 'behind'}"


def tell_offset(device: str, offset: float) -> None:
    if clock.is_simulated():
        return
    if time.time() + offset < _CALENDAR:
        log.info(
            "The %s's stamps are no dates. If that is simulated time, set base.clock to its topic, or the "
            "robot steers by the wall clock.",
            device,
        )
    elif abs(offset) > _WORTH_NAMING:
        log.info(
            "The %s's clock is %s this computer's. That is allowed for.", device, ahead_or_behind(offset)
        )

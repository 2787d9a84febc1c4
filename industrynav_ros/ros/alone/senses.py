"""The frame that a planner decides on, from any drivers' colour, depth and odometry."""

from typing import NamedTuple

from industrynav_ros.core.camera import Mount
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.readings import Frame
from industrynav_ros.messages.sensors import read_measured_depth
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.payloads import Stamps
from industrynav_ros.robot.alone.goals import PlacedGoal
from industrynav_ros.robot.alone.settings import PlannerParameters
from industrynav_ros.ros.alone.camera import DepthCamera
from industrynav_ros.ros.alone.course import Course
from industrynav_ros.ros.alone.inputs import Feed, Inputs
from industrynav_ros.ros.drivers.driver_topic import image_candidates
from industrynav_ros.ros.messaging.node_io import read_any_rgb


class PlannerFrame(NamedTuple):
    frame: Frame
    stamps: Stamps
    mount: Mount | None


class PlannerSensors:
    """The camera and odometry, which give a frame only while all of them are fresh."""

    def __init__(self, inputs: Inputs, settings: PlannerParameters) -> None:
        self.course, self._camera = Course(inputs, settings.sensor_timeout), DepthCamera(inputs, settings)
        colour = image_candidates(inputs.io.node, topics.RGB.name, "compressed")
        self._colour = Feed(inputs, colour, lambda image: image, settings.sensor_timeout)
        self.problem: str | None = None
        """Why the last images could not be read. They are decoded only for a decision."""

    @property
    def missing(self) -> list[str]:
        return [*self.course.odom.missing, *self._colour.missing, *self._camera.missing]

    def fault(self) -> str | None:
        odometry = self.course.odom.newest()
        return self.course.fault() or self._colour.fault(odometry) or self._camera.images.fault(odometry)

    def awaited(self, after: float, stamp: int | None) -> list[str]:
        """The topics with nothing that was taken after an instant, or that has this stamp."""
        feeds = (self.course.odom, self._colour, self._camera.images)
        return [feed.topic for feed in feeds if not feed.is_newer(after, stamp)]

    def look(self, goal: PlacedGoal) -> PlannerFrame | None:
        odom, colour, image = self.course.odom.newest(), self._colour.newest(), self._camera.images.newest()
        pose = self.course.pose(goal)
        if self.missing or self.fault() or not (odom and colour and image and pose):
            return None
        try:
            rgb, depth = read_any_rgb(colour.value)[1], read_measured_depth(image.value)
            intrinsics, self.problem = self._camera.calibration.intrinsics(depth), None
        except InputError as error:
            self.problem = str(error)
            return None
        assert intrinsics, "Nothing is missing."
        mount = self._camera.mount(image.value, depth, intrinsics)
        return PlannerFrame(
            Frame(pose, rgb, depth, intrinsics), Stamps(colour.stamp, image.stamp, odom.stamp), mount
        )

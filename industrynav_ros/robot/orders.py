"""What passes from the planner's intent down to the base: an order, a request, and the steering for it."""

import math
from dataclasses import dataclass, replace

from industrynav_ros.control.actions import Action
from industrynav_ros.control.intents import Intent, IntentStatus, Target, locate
from industrynav_ros.control.motion import Velocity
from industrynav_ros.control.stops import Stop
from industrynav_ros.core.camera import Intrinsics, Mount
from industrynav_ros.core.pose import Point, Pose, wrap
from industrynav_ros.core.readings import DepthView
from industrynav_ros.messages import images
from industrynav_ros.messages.topic import Topic, json_topic
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.payloads import Command
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.robot.drivers import Limits

_STRIDE_TOLERANCE, _SHORTFALL = 0.025, 0.015
"""Metres before its target at which a stride is over, and at which the base then comes to rest."""
_WIDEST_TURN = math.radians(179.5)
"""A target has only a heading, which at half a turn would not say which way round."""


@dataclass(frozen=True)
class Order:
    """A step's command, with its places in odometry's frame. One without a command withdraws the goal."""

    command: Command | None
    pose: Pose = Pose(0.0, 0.0, 0.0)  # noqa: RUF009
    """Of the frame that the planner saw."""
    target: Target | IntentStatus | None = None
    """Or why there is none. With None, the robot stands."""
    keep_out: tuple[Point, ...] = ()
    """Places at which the robot has driven into something."""
    goal: Point | None = None
    """The robot stops there, even if its intent leads on."""
    is_last: bool = False
    """The robot comes to rest before this step is reported."""
    voided_by: Stop | None = None
    """A stop that has come and gone since that frame. It is reported, and the order is not driven."""


@dataclass(frozen=True)
class Request:
    """What the gate asks of the controller. Without a target, it cancels the last one."""

    number: int
    target: Target | None = None
    keep_out: tuple[Point, ...] = ()


@dataclass(frozen=True)
class Steering:
    """What the controller wants at one tick. `number` is that of the last request that it has heard."""

    number: int
    velocity: Velocity
    status: IntentStatus
    """Of the target in force, which is an earlier one if that request was refused."""
    refusal: IntentStatus | None = None
    stop: Stop | None = None
    """The controller's own stop rule that cut the velocity."""


@dataclass(frozen=True)
class ViewFacts:
    """What the monitor sends the controller with a small depth image. Its stamp says when that was taken."""

    intrinsics: Intrinsics
    mount: Mount
    hazards: tuple[Point, ...]
    """Drops, and obstacles close by, which the monitor remembers though no sensor may show them."""


ORDER = json_topic("step/order", Order)
REQUEST = json_topic("step/request", Request)
STEERING = json_topic("step/steering", Steering)
VIEW_FACTS = json_topic("step/view", ViewFacts)
VIEW_DEPTH = Topic("step/view_depth", topics.DEPTH.type, images.depth_message, images.read_depth)
STEP_SCAN = replace(topics.SCAN, name="step/scan")


def target_of(
    intent: Intent, pose: Pose, view: DepthView | None, protocol: Protocol, limits: Limits
) -> Target | IntentStatus | None:
    """An intent as an order's target. One of the four actions gets all the time that a slow base needs."""
    if intent is Action.STOP:
        return None
    stride, turn = protocol.stride, min(protocol.turn, _WIDEST_TURN)
    found = locate(intent, pose, view, body=protocol.body, stride=stride, turn=turn, rules=protocol.intents)
    if isinstance(found, IntentStatus) or not isinstance(intent, Action):
        return found
    if intent is Action.FORWARD:
        lapse = found.lapse + 2 * stride / limits.speed
        return Target(pose.moved(stride + _SHORTFALL).point, pose.yaw, lapse, _STRIDE_TOLERANCE)
    assert found.heading is not None
    return _turn_to(found.heading, protocol, limits)


def final_turn(
    heading: float | None, pose: Pose, odometry: Pose, protocol: Protocol, limits: Limits
) -> Target | None:
    """The turn to a goal's heading, if it has one. That is in the frame in which the robot has `pose`."""
    return None if heading is None else _turn_to(wrap(heading + odometry.yaw - pose.yaw), protocol, limits)


def _turn_to(heading: float, protocol: Protocol, limits: Limits) -> Target:
    return Target(None, heading, protocol.intents.lapse + math.tau / limits.turn_speed)

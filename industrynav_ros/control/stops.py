"""A robot's safety stops: their margins, their causes, and what follows from each."""

from pydantic import Field

from industrynav_ros.control.actions import Word
from industrynav_ros.core.schema import Schema


class Safety(Schema):
    gap: float = Field(0.25, ge=0.05, le=2, description="Metres kept free ahead of the footprint.")
    side_gap: float = Field(0.05, ge=0, le=1, description="Metres kept free beside and above it.")
    floor: float = Field(0.04, ge=0.01, le=0.3, description="Lower points are floor, in metres.")
    blind_share: float = Field(0.6, ge=0.1, le=0.95, description="More invalid depth ahead is blindness.")
    node_timeout: float = Field(0.5, ge=0.1, le=5, description="A node that is silent so long is lost.")
    patience: float = Field(10.0, ge=1, le=600, description="Seconds to stand and wait for a fault to pass.")

    @property
    def heartbeat_period(self) -> float:
        """Seconds between two heartbeats of a node, several of which may be lost before it is."""
        return self.node_timeout / 5


class Stop(Word):
    OBSTACLE = "obstacle"
    BLIND = "blind"
    STALE_DEPTH = "stale_depth"
    CAMERA_POSE = "camera_pose"
    STALE_COLOR = "stale_color"
    STALE_SCAN = "stale_scan"
    STALE_ODOMETRY = "stale_odometry"
    STALE_SWITCH = "stale_switch"
    ODOMETRY_JUMP = "odometry_jump"
    BUMPER = "bumper"
    STALL = "stall"
    PAST_CONTACT = "past_contact"
    ESTOP = "estop"
    CLIFF = "cliff"
    WHEEL_DROP = "wheel_drop"
    DOCKED = "docked"
    NODE_LOST = "node_lost"
    NO_BASE = "no_base"
    RIVAL = "rival"
    MOVED = "moved"
    OFF_COURSE = "off_course"
    DRY_RUN = "dry_run"

    @property
    def is_contact(self) -> bool:
        return self in (Stop.BUMPER, Stop.STALL)

    @property
    def is_final(self) -> bool:
        """It ends the episode even if it goes away: only a person may set the robot going again."""
        return self in _FINAL

    def explained(self) -> str:
        return f"{self}: {_MEANINGS[self]}"


_FINAL = {
    Stop.STALL,
    Stop.ESTOP,
    Stop.CLIFF,
    Stop.WHEEL_DROP,
    Stop.DOCKED,
    Stop.ODOMETRY_JUMP,
    Stop.OFF_COURSE,
    Stop.RIVAL,
}
_MEANINGS = {
    Stop.OBSTACLE: "Something is in the way, or the floor is missing there.",
    Stop.BLIND: (
        "Most of the depth ahead is invalid. Clear the lens, and check that it faces the way ahead and sees "
        "some floor."
    ),
    Stop.CAMERA_POSE: (
        "The floor in view contradicts the camera's pose. Correct its transform or camera.pose, as `doctor` "
        "shows. If the robot faces a drop, turn it to open floor."
    ),
    Stop.STALE_DEPTH: (
        "Depth is late, has ceased, or repeats one picture while the wheels turn. Check the camera and the "
        "network."
    ),
    Stop.STALE_COLOR: (
        "No new colour image has come, or one picture repeats while the robot moves. Check the camera and "
        "the network."
    ),
    Stop.STALE_SCAN: (
        "The scan is late, has ceased, cannot be read, or repeats while the robot moves. Check the lidar and "
        "the network, or set base.scan to null to drive by depth alone."
    ),
    Stop.STALE_ODOMETRY: "Odometry is late or has ceased. Check the base and the network.",
    Stop.STALE_SWITCH: (
        "An emergency stop, bumper or other switch that repeated its state has fallen silent. Check its "
        "driver and the network."
    ),
    Stop.ODOMETRY_JUMP: (
        "Odometry jumped, so the goal may no longer be where it was. Check that it was not reset, and that "
        "only one node publishes it."
    ),
    Stop.BUMPER: "The bumper was pressed.",
    Stop.STALL: (
        "The wheels are driven, and odometry or the view shows that the robot does not move. Free it or "
        "release its hardware stop, then give a goal again."
    ),
    Stop.PAST_CONTACT: "It drove into something there before. A new --out forgets such places.",
    Stop.ESTOP: "The emergency stop is set. Release it, then give the goal again.",
    Stop.CLIFF: "The base sees a drop. Move the robot away from it.",
    Stop.WHEEL_DROP: "A wheel is off the floor.",
    Stop.DOCKED: "The robot is on its dock. Undock it, then give the goal again.",
    Stop.NODE_LOST: "A node fell silent, or the controller was late.",
    Stop.NO_BASE: "No base subscribes to the velocity topic. Check its driver, and `base.cmd_vel`.",
    Stop.RIVAL: "Another `industrynav robot` runs in this namespace. End one of the two.",
    Stop.MOVED: "The robot was moved after the planner's frame was taken.",
    Stop.OFF_COURSE: (
        "The robot does not move as it is told. Check that nothing else drives it, and that its odometry has "
        "one publisher, with x forward and z up."
    ),
    Stop.DRY_RUN: "This is a dry run.",
}

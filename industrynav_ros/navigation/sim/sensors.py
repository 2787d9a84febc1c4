"""The body's cameras, and the clock that stamps their frames."""

import typing
from collections.abc import Sequence

import numpy as np

from industrynav_ros.core.camera import Intrinsics, Mount, quantised
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.readings import Frame
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.model import World
from industrynav_ros.world.states import MoverState

_NO_COLOUR = np.empty((0, 0, 3), np.uint8)


class Scene(typing.Protocol):
    """A simulator of either preset, at one instant."""

    world: World
    protocol: Protocol

    @property
    def pose(self) -> Pose: ...
    @property
    def movers(self) -> Sequence[MoverState]: ...


def sense(simulator: Scene, renderer: Renderer, top_down: bool = False) -> Frame:
    protocol, pose, movers = simulator.protocol, simulator.pose, simulator.movers
    intrinsics, size = protocol.intrinsics, protocol.image_size
    camera = protocol.mount.optical_to_map(pose)
    rgb, depth = renderer.view(camera, intrinsics, movers, protocol.is_antialiased)
    plan = renderer.top_down(movers, pose, (size, size // 2)) if top_down else None
    return Frame(pose, rgb, quantised(depth), intrinsics, plan)


class DepthCamera:
    """Gives frames whose colour image has no pixels."""

    def __init__(self, renderer: Renderer, mount: Mount, intrinsics: Intrinsics) -> None:
        self._depth_at, self._intrinsics = renderer.depth_camera(mount, intrinsics), intrinsics

    def sense(self, scene: Scene) -> Frame:
        pose = scene.pose
        return Frame(pose, _NO_COLOUR, self._depth_at(pose, scene.movers), self._intrinsics)


class WorldClock:
    """Nanoseconds that only ever rise, across episodes too, since ROS tools discard all on a rewind."""

    def __init__(self) -> None:
        self._now = 0

    def start_episode(self) -> int:
        return self.advance(1.0)

    def advance(self, seconds: float) -> int:
        self._now += round(seconds * 1e9)
        return self._now

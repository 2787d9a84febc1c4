"""What a stream needs of a body, whatever its kind, and of whoever carries its messages."""

import typing
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from industrynav_ros.render.arrays import Matrix
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.runs.wire.displays import Box
from industrynav_ros.runs.wire.topics import Post, Topic
from industrynav_ros.world.states import MoverState

Draw = Callable[[Renderer], list[Post]]
Sensor = tuple[tuple[Topic[Any], ...], Draw]


class Shot(NamedTuple):
    """All that a frame is drawn from. It must not change afterwards, since another thread draws."""

    optical_to_map: Matrix
    movers: Sequence[MoverState]
    extras: Sequence[Sensor] = ()
    """Other sensors that draw: their topics, and how. Each is drawn only while it is watched."""


class Plant(typing.Protocol):
    """A body in its world. It gets its commands by methods of its own."""

    def advance(self, dt: float) -> None: ...

    def fixtures(self) -> list[Post]:
        """What is published once, latched."""

    def posts(self) -> list[Post]:
        """What every sensor but the camera reads now."""

    def shot(self) -> Shot: ...

    def boxes(self) -> Sequence[Box] | None:
        """The movers in outline, for viewers. None where they have no place to be drawn in."""


class Outlet(typing.Protocol):
    def publish(self, stamp: int, posts: Iterable[Post]) -> None: ...
    def is_watched(self, topic: Topic[Any]) -> bool: ...

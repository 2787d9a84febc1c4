"""Choosing views that together show what a world is full of, its movers, and many kinds of thing."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.camera import Intrinsics
from industrynav_ros.core.pose import Pose
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.render.top_down import Size
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import obstacles
from industrynav_ros.world.states import MoverState

_DRAWS = 900
_THUMBNAIL = 96
_ROOM = 1.0
"""Metres between a viewpoint and the structure."""
_PLAINLY_SEEN = 0.008
"""The share of a picture at which a thing is recognised at a glance."""
_FILLS_THE_VIEW = 0.2


class Scout:
    """Looks about a world once, and then offers the view that adds most to what was shown before."""

    def __init__(self, world: World, renderer: Renderer, movers: Sequence[MoverState], size: Size) -> None:
        rules = world.rules()
        height = round(_THUMBNAIL * size[1] / size[0])
        camera = Intrinsics.from_fov(_THUMBNAIL, height, math.radians(rules.camera.fov_deg))
        self._moving = {mover.asset.label for mover in world.movers}
        solid = [thing.asset.label for thing in world.things if thing.asset.colliders]
        self._typical = {label: count / len(solid) for label, count in Counter(solid).items()}
        self._sights = {
            pose: _sight(world, renderer.segment(rules.mount.optical_to_map(pose), camera, movers))
            for pose in _candidates(world, movers)
        }

    def best(self, shown: Counter[str]) -> Pose | None:
        """`shown` counts how often each class was plainly seen so far. This view is added to it."""
        pose = max(self._sights, key=lambda pose: self._worth(self._sights[pose], shown), default=None)
        if pose is not None:
            shown.update(label for label, share in self._sights[pose].items() if share >= _PLAINLY_SEEN)
            self._sights = {
                other: sight for other, sight in self._sights.items() if other.distance_to(pose) > 3
            }
        return pose

    def _worth(self, sight: dict[str, float], shown: Counter[str]) -> float:
        seen = {label: min(share / _PLAINLY_SEEN, 1) ** 2 for label, share in sight.items()}
        novelty = sum(amount / (1 + 3 * shown[label]) for label, amount in seen.items())
        life = max((min(sight.get(label, 0) / _PLAINLY_SEEN / 3, 1) for label in self._moving), default=0)
        crowding = sum(max(share - _FILLS_THE_VIEW, 0) for label, share in sight.items() if label != "floor")
        character = sum(
            self._typical.get(label, 0) * min(share / _PLAINLY_SEEN / 2, 1) for label, share in sight.items()
        )
        return novelty + life + 5 * character - 15 * crowding


def _candidates(world: World, movers: Sequence[MoverState]) -> list[Pose]:
    west, south, east, north = world.bounds
    drawn = np.random.default_rng(0).uniform((west, south, 0), (east, north, math.tau), (_DRAWS, 3))
    roomy = obstacles(world, world.rules().body.height).clearance(drawn[:, :2]) >= _ROOM
    poses = (Pose(*row) for row in drawn[roomy].tolist())
    return [pose for pose in poses if all(pose.distance_to(mover.pose) > 2.6 for mover in movers)]


def _sight(world: World, instances: NDArray[np.int32]) -> dict[str, float]:
    """For each class, the share of the picture that its most prominent thing takes."""
    values, counts = np.unique(instances[instances > 0], return_counts=True)
    order = counts.argsort()
    return {str(world.label_of(values[i])): float(counts[i] / instances.size) for i in order}

"""How far things may depart from a traced floor: what must stay open, and what must not."""

from collections.abc import Sequence

import shapely
from shapely import Polygon

from industrynav_ros.core.protocol import Protocol
from industrynav_ros.world.floor_plan.grid import TOLERANCE
from industrynav_ros.world.floor_plan.outline import Floor, parts, without_necks

_RESERVE = 0.05
"""Of the tolerance, for the painted faces of walls, for rounding, and for arcs that are drawn as chords."""
_CRACK = 0.002
"""Half the width of a joint between two things that counts as shut."""
_BODY = Protocol().body.radius
_DOORS = {0.9: 0.03, 1.2: 0.1}
"""What each side may take of a passage under this width. More would shut it, and the room behind it."""


class Leeway:
    """What is left of the tolerance once the floor is traced. Blur takes floor, but opens no wall."""

    def __init__(self, traced: Floor) -> None:
        floor = self._floor = traced.shape
        self._slack = TOLERANCE - _RESERVE - traced.smoothing
        overhang = max(self._slack - traced.blur, 0.01)
        self._open, centres = floor.buffer(-overhang, 4), floor.buffer(-_BODY, 4)
        for width, allowed in _DOORS.items():
            doorways = centres.difference(without_necks(floor, width))
            self._open |= doorways.buffer(_BODY - allowed, 4)
        shapely.prepare(self._open)

    def allows(self, footprint: Polygon) -> bool:
        return not self._open.intersects(footprint)

    def trimmed(self, shape: Polygon) -> Polygon:
        return shape.difference(self._open)

    def gaps(self, plot: Polygon, footprints: Sequence[Polygon]) -> list[Polygon]:
        """The bare parts of obstacles that lie too far from the floor, or from any footprint."""
        built = shapely.union_all(shapely.buffer(footprints, _CRACK, join_style="mitre"))
        bare = plot.difference(self._floor).difference(built)
        deep = bare.difference(self._floor.buffer(self._slack, 4))
        alone = bare.difference(built.buffer(self._slack, 4))
        around = shapely.union_all([deep, alone]).buffer(self._slack, join_style="bevel")
        return [gap.buffer(_CRACK, join_style="bevel").simplify(_CRACK / 2) for gap in parts(bare & around)]

"""What questions are about, as the world knows it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import shapely
from shapely import Polygon

from industrynav_ros.core.pose import Pose
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.obstacles import placed

Kind = Literal["pallet", "transporter", "shelf", "buffer"]


@dataclass(frozen=True, eq=False)
class Subject:
    kind: Kind
    pose: Pose
    footprint: Polygon
    asset: Asset | None = None
    """A buffer has none."""
    instance: int = 0
    """Its value in a segmentation image."""
    load: "Subject | None" = None
    """The pallet on a transporter."""
    carried: bool = False

    @property
    def centre(self) -> shapely.Point:
        return shapely.Point(self.pose.point)

    def distance_to(self, other: "Subject") -> float:
        """Along the floor, from its centre to the other's centre or to a buffer's nearest point."""
        return float(self.centre.distance(other.footprint if other.kind == "buffer" else other.centre))

    def share_in(self, buffer: "Subject") -> float:
        return float((self.footprint & buffer.footprint).area / self.footprint.area)


def footprint_at(asset: Asset, pose: Pose) -> Polygon:
    outline = np.array([Polygon(asset.colliders[0].outline)], dtype=object)
    return placed(outline, np.array(pose))[0]

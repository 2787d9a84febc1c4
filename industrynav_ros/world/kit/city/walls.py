"""The walls round a footprint, cut into panels so that shadows can fall across them."""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.arrays import enumerated
from industrynav_ros.world.kit.mesh import Look, Mesh, Patch
from industrynav_ros.world.polygons import polygons_of, segments_of

BAY = 3.2
"""The usual width of a window with its share of wall."""
_MOST_PANELS = 32


@dataclass(frozen=True, eq=False)
class Walls:
    """Each runs from its start to its end, with the outside on its right."""

    starts: Floats
    ends: Floats

    @classmethod
    def round(cls, shape: shapely.Geometry) -> "Walls":
        rings = shapely.get_rings(shapely.orient_polygons(polygons_of(shape)))
        return cls(*segments_of([shapely.get_coordinates(ring) for ring in rings]))

    @property
    def lengths(self) -> Floats:
        return np.asarray(np.hypot(*(self.ends - self.starts).T))

    @property
    def normals(self) -> Floats:
        return np.asarray((self.ends - self.starts)[:, ::-1] * (1, -1) / self.lengths[:, None])

    def where(self, chosen: NDArray[np.bool_]) -> "Walls":
        return Walls(self.starts[chosen], self.ends[chosen])

    def band(self, bottom: float, top: float, look: Look, repeats: float, panel: float) -> Mesh:
        """The texture spans two bays, and `repeats` times the height. No window is cut by a corner."""
        if not len(self.starts) or top <= bottom:
            return Mesh()
        lengths = self.lengths
        counts = np.clip(np.rint(lengths / panel), 1, _MOST_PANELS).astype(np.int32) + 1
        wall, column = enumerated(counts)
        share = column / (counts[wall] - 1)
        up = np.linspace(0, 1, min(math.ceil((top - bottom) / panel), _MOST_PANELS) + 1)
        vertices = np.zeros((len(wall), len(up), 8))
        vertices[..., :2] = (self.starts[wall] * (1 - share[:, None]) + self.ends[wall] * share[:, None])[
            :, None
        ]
        vertices[..., 2], vertices[..., 3:5] = bottom + up * (top - bottom), self.normals[wall, None]
        vertices[..., 6] = (share * np.maximum(np.rint(lengths / BAY), 1)[wall] / 2)[:, None]
        vertices[..., 7] = up * repeats
        rows = len(up)
        firsts = (np.flatnonzero(share < 1)[:, None] * rows + np.arange(rows - 1)).reshape(-1, 1)
        faces = firsts + np.array([0, rows, rows + 1, 0, rows + 1, 1])
        return Mesh((Patch(look, vertices.reshape(-1, 8), faces.reshape(-1, 3).astype(np.int32)),))

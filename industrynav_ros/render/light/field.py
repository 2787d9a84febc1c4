"""The light everywhere in a world: lamps, their shadows, and the ambient light that fills those in."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from industrynav_ros.render.arrays import Floats
from industrynav_ros.render.light.grid import LightGrid
from industrynav_ros.render.light.transport import FACINGS, UP, blurred, clearness, lamplight, openness
from industrynav_ros.world.asset import Light

_DIRECT = 0.95
"""What lamps add on open floor. A brightness of 1 shows a colour as it is given."""
_AMBIENT = (0.98, 0.72, 0.36, 0.88, 0.66, 0.88)
"""By facing. The sides differ, so that the corners of a box can be seen in any light."""
_DEEPEST_SHADE = 0.16
"""The share of ambient light that reaches even an enclosed place."""
_BOUNCE_SHARE = 0.35
"""The share of ambient light that follows the brightness of the floor nearby."""
_BOUNCE_REACH = 2.5
_TINT_REACH = 4.0


@dataclass(frozen=True, eq=False)
class Field:
    grid: LightGrid
    light: Floats
    """Linear brightness, by facing and voxel."""
    tint: Floats
    """The colour of the nearby lamps: rows x columns x 3."""

    @classmethod
    def solve(cls, grid: LightGrid, corners: Floats, lamps: Sequence[Light]) -> "Field":
        clear = clearness(grid, corners)
        light = lamplight(grid, clear, lamps)
        # Like a camera, expose for the floor, however many lamps there are.
        light /= max(float(np.percentile(light[UP, 0], 85)), float(light[UP, 0].max()) / 2, 1e-12)
        bounce = np.minimum(blurred(light[UP, 0], _BOUNCE_REACH / grid.cell), 1)
        fill = 1 - _BOUNCE_SHARE + _BOUNCE_SHARE * bounce
        light *= _DIRECT
        for facing, strength in enumerate(_AMBIENT):
            share = _DEEPEST_SHADE + (1 - _DEEPEST_SHADE) * openness(grid, clear, facing)
            light[facing] += share * (fill * strength)
        return cls(grid, light, _tint(grid, lamps))

    def on(self, points: Floats, normals: Floats) -> Floats:
        """The brightness of surfaces. It is read a voxel in front of them, clear of their own shade."""
        from scipy.ndimage import map_coordinates  # Slow to load, and a cached bake does without.

        places = self.grid.coordinates((points + normals * np.float32(self.grid.cell)).T)
        total = np.zeros(len(points), np.float32)
        for facing, direction in enumerate(FACINGS):
            share = normals[:, facing % 3] * direction.sum()
            lit = np.flatnonzero(share > 0.01)
            light = map_coordinates(self.light[facing], places[:, lit], order=1, mode="nearest")
            total[lit] += light * share[lit] ** 2
        return total

    def tint_at(self, points: Floats) -> Floats:
        return np.asarray(self.tint.reshape(-1, 3)[self.grid.cells(points.T) % self.tint[..., 0].size])


def _tint(grid: LightGrid, lamps: Sequence[Light]) -> Floats:
    sums = np.zeros((*grid.shape[1:], 4), np.float32)
    for lamp in lamps:
        _, row, column = np.unravel_index(grid.cells(np.array([lamp.position], np.float32).T), grid.shape)
        sums[row, column] += lamp.power * np.array([*lamp.color, 1])
    # Far from every lamp, this faint white is all that is left.
    sums = blurred(sums, _TINT_REACH / grid.cell) + np.float32(grid.cell**2 / 2000)
    return sums[..., :3] / sums[..., 3:]

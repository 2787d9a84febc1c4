"""A camera on a mast sees the robot's own deck, which is no obstacle."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from industrynav_ros.control.footprint import outline_of
from industrynav_ros.control.scan_guard import OWN_MARGIN
from industrynav_ros.core.arrays import Floats, Indices
from industrynav_ros.core.camera import Intrinsics, Mount
from industrynav_ros.core.fields import Body
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.readings import DepthView

_FARTHEST_FLOOR = 3.0
"""Metres. On a ray that meets the floor farther off, invalid depth can clear a remembered obstacle."""
_LOWEST = 0.08
"""Metres. Lower points may be the floor under the camera."""
_LEAST_SHARE = 0.002
"""Of the image. Fewer pixels inside the footprint are speckle."""


def without_deck(view: DepthView, body: Body, height: float) -> DepthView:
    """The view with NaN for each pixel that ends inside the footprint, no higher than `height`."""
    pixels, _ = _on_the_body(view, body, height + OWN_MARGIN)
    depth = view.depth.copy()
    depth.put(pixels, np.nan)
    return replace(view, depth=depth)


def deck_in_view(view: DepthView, body: Body) -> str | None:
    """What to tell the user if depth shows something inside the footprint, below the camera."""
    _, heights = _on_the_body(view, body, view.mount.z)
    if len(heights := heights[heights > _LOWEST]) < _LEAST_SHARE * view.depth.size:
        return None
    height = math.ceil(round(100 * float(np.percentile(heights, 99)), 1)) / 100
    return (
        "Depth shows something inside the footprint, so the robot will not move. Take it away, or if it is "
        f"the robot itself, set base.deck_height to {height:g}."
    )


def _on_the_body(view: DepthView, body: Body, top: float) -> tuple[Indices, Floats]:
    """The pixels that end inside the footprint and below `top`, and how high."""
    pixels, rays = _rays_at_the_body(view.intrinsics, view.mount, body, top)
    depths, mount = view.depth.take(pixels), view.mount
    x, y, z = rays * np.where(np.isfinite(depths), depths, np.nan) + [[mount.x], [mount.y], [mount.z]]
    is_own = outline_of(body).contains(x + 1j * y, OWN_MARGIN) & (z < top)
    return pixels[is_own], z[is_own]


@lru_cache(maxsize=2)
def _rays_at_the_body(lens: Intrinsics, mount: Mount, body: Body, top: float) -> tuple[Indices, Floats]:
    """The pixels that are still above the footprint when they have sunk to `top`, and their 3 x N rays."""
    rows, columns = np.mgrid[: lens.height, : lens.width]
    rays = mount.optical_to_map(Pose(0.0, 0.0, 0.0))[:3, :3] @ lens.rays(columns, rows).reshape(-1, 3).T
    pixels = np.flatnonzero(-rays[2] * _FARTHEST_FLOOR > mount.z)
    x, y, z = rays[:, pixels]
    places = complex(mount.x, mount.y) + (x + 1j * y) * max(mount.z - top, 0.0) / -z
    pixels = pixels[outline_of(body).contains(places, OWN_MARGIN)]
    return pixels, rays[:, pixels]

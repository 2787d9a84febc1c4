"""The warning rule for a real camera's frame, which may be blind or hold things too close to measure."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from industrynav_ros.control.warning import WarningRegion
from industrynav_ros.core.camera import Depth, Intrinsics, Mount
from industrynav_ros.robot.alone.settings import MonitorParameters


@dataclass(frozen=True)
class DepthStatus:
    """What `safety/status` says of one frame. A run reads it as a `Verdict`."""

    warning: bool
    nearest: float | None
    """The least range in the region, in metres. It is 0 for what is too close to measure."""
    blind: bool = False
    """Too much of the region is invalid to call it clear, which is a warning too."""


UNREADABLE = DepthStatus(warning=True, nearest=None, blind=True)
_region = lru_cache(maxsize=2)(WarningRegion)


def judge(
    settings: MonitorParameters, depth: Depth, intrinsics: Intrinsics, mount: Mount | None
) -> DepthStatus:
    """Depth follows REP-117. Without a `mount`, the floor counts as any other surface."""
    region = _region(settings.warning, intrinsics, mount)
    values = region.values(depth)
    if np.any(values == -np.inf):
        return DepthStatus(warning=True, nearest=0.0)
    invalid = len(values) - int(np.count_nonzero(values > 0))
    is_blind = not len(values) or invalid > settings.blind_share * len(values)
    if (nearest := region.nearest(depth)) is None:
        return DepthStatus(is_blind, None, is_blind)
    return DepthStatus(is_blind or nearest < settings.warning.distance, round(nearest, 4), is_blind)

"""The colours and finishes that several assets share."""

from industrynav_ros.world.asset import Color
from industrynav_ros.world.kit.mesh import Look

WHITE: Color = (1.0, 1.0, 1.0)
YELLOW: Color = (0.96, 0.76, 0.08)
ORANGE: Color = (0.93, 0.4, 0.08)
RED: Color = (0.78, 0.12, 0.1)
BLUE: Color = (0.1, 0.33, 0.66)
GREEN: Color = (0.12, 0.48, 0.28)
GREY: Color = (0.5, 0.52, 0.55)


def painted(color: Color) -> Look:
    """Paint with some wear, and darker edges that set one face off from the next."""
    return Look("paint", color)


SAFETY = painted(YELLOW)
STEEL = painted((0.7, 0.72, 0.75))
IRON = painted((0.27, 0.28, 0.3))
BLACK = painted((0.14, 0.14, 0.15))
HAZARD = Look("hazard")

CLOSE = 9.0
"""Metres beyond which small parts are left out."""
DISTANT = 18.0
"""Metres beyond which only the outline of a thing is kept."""

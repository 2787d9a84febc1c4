"""A flat robot that drives under a pallet and lifts it."""

from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from industrynav_ros.world.asset import Asset, Color
from industrynav_ros.world.kit.blueprint import block
from industrynav_ros.world.kit.mesh import Look
from industrynav_ros.world.kit.palette import BLACK, HAZARD, STEEL, painted
from industrynav_ros.world.kit.shapes import SIDES, box, cylinder

_LENGTH, _WIDTH, _DECK = 1.44, 0.68, 0.3


@cache
def transporter(color: Color) -> Asset:
    skirt = box(_LENGTH, _WIDTH, (0.02, 0.1), HAZARD, SIDES, 0.3)
    body = box(_LENGTH, _WIDTH, (0.1, 0.25), painted(color))
    deck = box(1.0, 0.56, (0.25, _DECK), STEEL)
    panel = box((-0.68, -0.55), 0.3, (0.25, 0.27), Look(color=(0.2, 0.8, 1.0), glows=True))
    scanners = cylinder(0.06, (0.25, _DECK), BLACK, 8).at(0.62, 0.22).paired()
    mesh = skirt + body + deck + panel + scanners
    return Asset("transporter", mesh.surfaces(), (block(_LENGTH, _WIDTH, _DECK),), gait="robot")


@lru_cache(maxsize=64)
def lifted(pallet: Asset) -> Asset:
    """The pallet at the height of a transporter's deck."""
    lift = np.array([0, 0, _DECK], np.float32)
    mesh = tuple(replace(surface, positions=surface.positions + lift) for surface in pallet.mesh)
    colliders = tuple(replace(c, bottom=c.bottom + _DECK, top=c.top + _DECK) for c in pallet.colliders)
    return replace(pallet, mesh=mesh, colliders=colliders)

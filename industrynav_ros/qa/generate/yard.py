"""A generated warehouse with a staging yard: three buffer zones between two shelves."""

import math
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np

from industrynav_ros.core.pose import Pose
from industrynav_ros.qa.generate.subjects import Subject
from industrynav_ros.world.asset import Asset, Color
from industrynav_ros.world.file import FORMAT, WorldFile, build_world
from industrynav_ros.world.generate.area import Area
from industrynav_ros.world.generate.dressing import dress_walls
from industrynav_ros.world.generate.layouts import LAYOUTS
from industrynav_ros.world.generate.shell import WALL, build_floor_and_roof, build_walls, raise_columns
from industrynav_ros.world.generate.site import Site, outline, rounded
from industrynav_ros.world.generate.stock import GOODS, Item, item, pallet, varied
from industrynav_ros.world.kit.blueprint import block
from industrynav_ros.world.kit.mesh import Look
from industrynav_ros.world.kit.palette import (
    BLACK,
    BLUE,
    GREEN,
    HAZARD,
    ORANGE,
    RED,
    STEEL,
    WHITE,
    YELLOW,
    painted,
)
from industrynav_ros.world.kit.shapes import SIDES, box, cylinder
from industrynav_ros.world.model import Mover, World
from industrynav_ros.world.rng import Rng
from industrynav_ros.world.route import Route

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


_HALL = Area(30.0, 40.0)
_STORE = 20.0
"""The depth that the layout furnishes. The yard has the rest."""
_PALLETS, _TRANSPORTERS, _WORKERS = 15, 3, 2


@dataclass(frozen=True, eq=False)
class Yard:
    """Whatever changes from frame to frame is one of the world's movers, so that light is baked once."""

    world: World
    floor: Area
    """Where cameras may stand."""
    stage: Area
    """Where pallets, transporters and workers may stand."""
    lanes: tuple[Area, ...]
    buffers: tuple[Subject, ...]
    shelves: tuple[Subject, ...]


def build_yard(name: str, layout: str) -> Yard:
    """The name seeds it."""
    chosen, dice = LAYOUTS[layout], Rng(f"yard/{name}")
    site = Site(_HALL, chosen.finish.height, dice)
    store, rest = _HALL.peel(_STORE)
    floor = rest.inset(1.6, 1.6, 0.6, 1.6)
    build_floor_and_roof(site, chosen.finish)
    build_walls(site, chosen.finish)
    chosen.plan(site, store)
    stage, lanes = _paint(site, floor)
    shelves = tuple(_shelve(site, end) for end in (stage.crosswise, stage.crosswise.from_back))
    site.keep_clear(floor)
    raise_columns(site)
    dress_walls(site, chosen.signs)
    buffers = tuple(Subject("buffer", pose_of(lane.centre), lane.polygon) for lane in lanes)
    return Yard(_world(name, site), floor, stage, lanes, buffers, shelves)


def pose_of(at: tuple[float, float, float]) -> Pose:
    x, y, yaw_deg = rounded(at)
    return Pose(x, y, math.radians(yaw_deg))


def _paint(site: Site, floor: Area) -> tuple[Area, tuple[Area, ...]]:
    dice = site.dice
    length, gap = round(dice.between(5.8, 7.0), 1), dice.between(1.7, 2.7)
    widths = [round(dice.between(1.6, 2.3), 2) for _ in range(3)]
    across = sum(widths) + 2 * gap
    field = floor.part((floor.length - across) / 2, (floor.depth - length) / 2, across, length)
    starts = (0, widths[0] + gap, across - widths[2])
    lanes = tuple(field.part(u, 0, width, length).crosswise for u, width in zip(starts, widths, strict=True))
    color = dice.pick((YELLOW, YELLOW, BLUE, WHITE, GREEN, RED))
    for lane in lanes:
        site.mark("bay", lane, color=color)
    return field.shrunk(-2.0), lanes


def _shelve(site: Site, end: Area) -> Subject:
    """A shelf or a rack beyond one end of the stage."""
    dice = site.dice
    rack = item("pallet_rack", bays=1, levels=2, fill=1.0, seed=dice.integer(0, 99))
    shelf: Item = dice.pick((rack, item("shelf", bays=dice.integer(2, 3), seed=dice.integer(0, 99))))
    at = end.at(dice.between(0.25, 0.75) * end.length, -dice.between(0.7, 1.4))
    site.put(shelf, at)
    return Subject("shelf", pose_of(at), outline(shelf, at), shelf.asset, len(site.things))


def _world(name: str, site: Site) -> World:
    bounds = (-WALL, -WALL, _HALL.length + WALL, _HALL.depth + WALL)
    still = build_world(WorldFile(format=FORMAT, name=name, bounds=bounds, things=tuple(site.things)))
    unused = Route(((0, 0), (1, 0)), closed=False)
    return replace(still, movers=tuple(Mover(asset, unused) for asset in _cast(site.dice)))


def _cast(dice: Rng) -> list[Asset]:
    """Each transporter is followed by the pallet that it may carry."""
    colors = (YELLOW, ORANGE, (0.92, 0.93, 0.95))
    pairs = [(transporter(dice.pick(colors)), lifted(pallet(dice).asset)) for _ in range(_TRANSPORTERS)]
    return [
        *(pallet(dice, dice.pick((*GOODS, "cartons", "ibc"))).asset for _ in range(_PALLETS)),
        *(asset for pair in pairs for asset in pair),
        *(varied("worker", dice).asset for _ in range(_WORKERS)),
    ]

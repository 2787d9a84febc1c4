"""The scene of the questions: a warehouse with three buffer zones between two shelves.

It is built once for a world. Each frame then arranges its pallets and transporters, and places a camera.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np
import shapely
from shapely import Polygon

from industrynav_ros.core.camera import Intrinsics, Mount
from industrynav_ros.core.pose import Pose
from industrynav_ros.qa.generate.facts import CameraKind, Kind, PlacedCamera, Subject, footprint_at
from industrynav_ros.world.asset import Asset, Color
from industrynav_ros.world.file import FORMAT, WorldFile, build_world
from industrynav_ros.world.generate.area import Area
from industrynav_ros.world.generate.dressing import dress_walls
from industrynav_ros.world.generate.layouts import LAYOUTS
from industrynav_ros.world.generate.shell import WALL, build_floor_and_roof, build_walls, place_columns
from industrynav_ros.world.generate.site import GOODS, Item, Site, item, outline, pallet, rounded, varied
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
from industrynav_ros.world.states import MoverState

_LENGTH, _WIDTH, _DECK = 1.44, 0.68, 0.3

_HALL = Area(30.0, 40.0)
_STORE = 20.0
"""The depth that the layout furnishes. The staging area has the rest."""
_PALLETS, _TRANSPORTERS, _WORKERS = 15, 3, 2

MOST_IN_BUFFER = 4
_OUT_OF_SIGHT = MoverState(Pose(-50.0, -50.0, 0.0), 0.0)
"""Beyond the walls."""
_CLEARANCE = 0.04
_TRIES = 12

Size = tuple[int, int]
"""Width and height."""
_ROOM = 1.5
"""Metres between a robot's camera and anything that stands on the floor."""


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


@dataclass(frozen=True, eq=False)
class StagingArea:
    """Whatever changes from frame to frame is one of the world's movers, so that light is baked once."""

    world: World
    floor: Area
    """Where cameras may stand."""
    work_area: Area
    """Where pallets, transporters and workers may stand."""
    lanes: tuple[Area, ...]
    buffers: tuple[Subject, ...]
    shelves: tuple[Subject, ...]


def build_staging_area(name: str, layout: str) -> StagingArea:
    """The name seeds it."""
    chosen, rng = LAYOUTS[layout], Rng(f"yard/{name}")
    site = Site(_HALL, chosen.finish.height, rng)
    store, rest = _HALL.peel(_STORE)
    floor = rest.inset(1.6, 1.6, 0.6, 1.6)
    build_floor_and_roof(site, chosen.finish)
    build_walls(site, chosen.finish)
    chosen.plan(site, store)
    work_area, lanes = _paint(site, floor)
    shelves = tuple(_shelve(site, end) for end in (work_area.crosswise, work_area.crosswise.from_back))
    site.keep_clear(floor)
    place_columns(site)
    dress_walls(site, chosen.signs)
    buffers = tuple(Subject("buffer", pose_of(lane.centre), lane.polygon) for lane in lanes)
    return StagingArea(_world(name, site), floor, work_area, lanes, buffers, shelves)


def pose_of(at: tuple[float, float, float]) -> Pose:
    x, y, yaw_deg = rounded(at)
    return Pose(x, y, math.radians(yaw_deg))


def _paint(site: Site, floor: Area) -> tuple[Area, tuple[Area, ...]]:
    rng = site.rng
    length, gap = round(rng.between(5.8, 7.0), 1), rng.between(1.7, 2.7)
    widths = [round(rng.between(1.6, 2.3), 2) for _ in range(3)]
    across = sum(widths) + 2 * gap
    field = floor.part((floor.length - across) / 2, (floor.depth - length) / 2, across, length)
    starts = (0, widths[0] + gap, across - widths[2])
    lanes = tuple(field.part(u, 0, width, length).crosswise for u, width in zip(starts, widths, strict=True))
    color = rng.pick((YELLOW, YELLOW, BLUE, WHITE, GREEN, RED))
    for lane in lanes:
        site.mark("bay", lane, color=color)
    return field.shrunk(-2.0), lanes


def _shelve(site: Site, end: Area) -> Subject:
    """A shelf or a rack beyond one end of the work area."""
    rng = site.rng
    rack = item("pallet_rack", bays=1, levels=2, fill=1.0, seed=rng.integer(0, 99))
    shelf: Item = rng.pick((rack, item("shelf", bays=rng.integer(2, 3), seed=rng.integer(0, 99))))
    at = end.at(rng.between(0.25, 0.75) * end.length, -rng.between(0.7, 1.4))
    site.put(shelf, at)
    return Subject("shelf", pose_of(at), outline(shelf, at), shelf.asset, len(site.things))


def _world(name: str, site: Site) -> World:
    bounds = (-WALL, -WALL, _HALL.length + WALL, _HALL.depth + WALL)
    still = build_world(WorldFile(format=FORMAT, name=name, bounds=bounds, things=tuple(site.things)))
    unused = Route(((0, 0), (1, 0)), closed=False)
    return replace(still, movers=tuple(Mover(asset, unused) for asset in _mover_assets(site.rng)))


def _mover_assets(rng: Rng) -> list[Asset]:
    """Each transporter is followed by the pallet that it may carry."""
    colors = (YELLOW, ORANGE, (0.92, 0.93, 0.95))
    pairs = [(transporter(rng.pick(colors)), lifted(pallet(rng).asset)) for _ in range(_TRANSPORTERS)]
    return [
        *(pallet(rng, rng.pick((*GOODS, "cartons", "ibc"))).asset for _ in range(_PALLETS)),
        *(asset for pair in pairs for asset in pair),
        *(varied("worker", rng).asset for _ in range(_WORKERS)),
    ]


class Arrangement:
    """Where the pallets, transporters and workers stand in one frame."""

    def __init__(self, staging: StagingArea, rng: Rng, fullness: float = 1.0) -> None:
        """Below a `fullness` of 1, some of the pallets that were drawn for the buffers stay away."""
        self._staging, self._rng = staging, rng
        self._assets = [mover.asset for mover in staging.world.movers]
        self.states = [_OUT_OF_SIGHT] * len(self._assets)
        self.subjects: list[Subject] = [*staging.buffers, *staging.shelves]
        self.taken: list[Polygon] = [shelf.footprint for shelf in staging.shelves]
        self._set_pallets(fullness)
        for index in self._movers("transporter")[: rng.integer(1, 3)]:
            self._set_transporter(index)
        for index in self._movers("worker")[: rng.integer(0, 2)]:
            self._anywhere(index, staging.work_area)

    def _movers(self, label: str) -> list[int]:
        """The movers of a class that stand on the floor, in a random order."""
        standing = (i for i, asset in enumerate(self._assets) if not asset.colliders[0].bottom)
        return self._rng.shuffled(i for i in standing if self._assets[i].label == label)

    def _set_pallets(self, fullness: float) -> None:
        rng, spare = self._rng, self._movers("pallet")
        for pose in (pose for lane in self._staging.lanes for pose in self._places_in(lane)):
            if rng.chance(fullness) and self._set(spare[-1], pose):
                self.subjects.append(self._subject("pallet", spare.pop()))
        for index in spare[: rng.integer(0, 3)]:
            if self._anywhere(index, self._staging.work_area):
                self.subjects.append(self._subject("pallet", index))

    def _places_in(self, lane: Area) -> Iterator[Pose]:
        rng = self._rng
        slots = rng.shuffled(lane.pieces(lane.length / MOST_IN_BUFFER))
        for slot in slots[: rng.integer(0, MOST_IN_BUFFER)]:
            along, across = (slot.length - 1.25) / 2, (slot.depth - 1.2) / 2
            u = slot.length / 2 + rng.between(-along, along)
            v = slot.depth / 2 + rng.between(-across, across)
            yield pose_of(slot.at(u, v, rng.pick((0, 90)) + rng.between(-8, 8)))

    def _set_transporter(self, index: int) -> None:
        rng, staging = self._rng, self._staging
        loaded = any(s.kind == "transporter" for s in self.subjects) and rng.chance(0.7)
        area = rng.pick(staging.lanes).shrunk(0.7) if rng.chance(0.2) else staging.work_area
        if not self._anywhere(index + loaded, area):
            return
        self.states[index] = self.states[index + loaded]
        load = replace(self._subject("pallet", index + 1), carried=True) if loaded else None
        self.subjects += [replace(self._subject("transporter", index), load=load), *filter(None, [load])]
        self.taken.append(footprint_at(self._assets[index], self.states[index].pose))

    def _anywhere(self, index: int, area: Area) -> bool:
        between = self._rng.between
        spots = (
            area.at(between(0, area.length), between(0, area.depth), between(0, 360)) for _ in range(_TRIES)
        )
        return any(self._set(index, pose_of(spot)) for spot in spots)

    def _set(self, index: int, pose: Pose) -> bool:
        """Put a mover down if there is room. A lifted pallet needs room for its transporter too."""
        asset = self._assets[index]
        shape, room = footprint_at(asset, pose), _CLEARANCE + 0.15 * (asset.colliders[0].bottom > 0)
        if any(shape.distance(other) < room for other in self.taken):
            return False
        self.taken.append(shape)
        self.states[index] = MoverState(pose, 0.0)
        return True

    def _subject(self, kind: Kind, index: int) -> Subject:
        asset, pose = self._assets[index], self.states[index].pose
        return Subject(
            kind, pose, footprint_at(asset, pose), asset, len(self._staging.world.things) + 1 + index
        )


def place_camera(
    kind: CameraKind, staging: StagingArea, taken: Sequence[shapely.Polygon], size: Size, rng: Rng
) -> PlacedCamera:
    floor = staging.floor.polygon
    while True:
        camera = _raised(staging, size, rng) if kind == "raised" else _robot(staging, size, rng)
        foot = shapely.Point(camera.pose.point)
        if floor.contains(foot) and (kind == "raised" or shapely.distance(foot, taken).min() > _ROOM):
            return camera


def _raised(staging: StagingArea, size: Size, rng: Rng) -> PlacedCamera:
    height, reach = rng.between(4.5, 6.3), rng.between(6.5, 10.0)
    pitch = math.atan2(height, reach) + math.radians(rng.between(-1, 7))
    intrinsics = Intrinsics.from_fov(*size, math.radians(rng.between(75, 100)))
    return PlacedCamera("raised", _facing(staging, reach, 10, rng), Mount(z=height, pitch=pitch), intrinsics)


def _robot(staging: StagingArea, size: Size, rng: Rng) -> PlacedCamera:
    mount = Mount(z=rng.between(0.8, 1.6), pitch=math.radians(rng.between(0, 12)))
    intrinsics = Intrinsics.from_fov(*size, math.radians(rng.between(80, 100)))
    return PlacedCamera("robot", _facing(staging, rng.between(6.5, 10.0), 20, rng), mount, intrinsics)


def _facing(staging: StagingArea, reach: float, stray_deg: float, rng: Rng) -> Pose:
    """A place `reach` metres from the work area's centre that faces it, most often down the lanes."""
    x, y, _ = staging.work_area.centre
    yaw_deg = rng.pick((90, -90)) + rng.between(-1, 1) * rng.pick((25, 45, 90))
    stray = math.radians(rng.between(-stray_deg, stray_deg))
    return Pose(x, y, math.radians(yaw_deg)).moved(-reach).turned(stray)

"""The simulated lidar: a level scan all round, cast against the colliders of things and movers."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from industrynav_ros.core.arrays import Floats, Indices
from industrynav_ros.core.camera import Mount
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.readings import Scan
from industrynav_ros.core.transforms import FrameLink
from industrynav_ros.messages.spatial import BASE, LIDAR, camera_links
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.geometry import Points, place, segments
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import per_world, placed
from industrynav_ros.world.states import MoverState, MoverStates

HEIGHT = 0.2
"""Of the scan's plane above the floor, in metres. The lidar is on the body's axis, and faces ahead."""
BEAMS = 720
RANGE_MIN, RANGE_MAX = 0.05, 20.0
_INCREMENT = math.tau / BEAMS
_DIRECTIONS = np.tile(np.exp(1j * (_INCREMENT * np.arange(BEAMS) - math.pi)), 2)
"""Twice round, so that a run of beams can pass the last one without a remainder being taken."""
_OVERLAP = 1e-9
"""Of a beam's spacing. Without it, rounding could let a beam slip through a corner."""


class Scanner:
    """One world's outlines at the scan's height. Only those within range cost any time."""

    def __init__(self, world: World) -> None:
        kinds = {(thing.asset, thing.z) for thing in world.things}
        sections = {(asset, z): _section(asset, HEIGHT - z) for asset, z in kinds}
        shapes = np.array([sections[thing.asset, thing.z] for thing in world.things], dtype=object)
        shapes = placed(shapes, np.array([thing.pose for thing in world.things]))
        # The bounds stop the body as a wall does. They are seen from inside, so they run the other way round.
        self._tails, self._spans, _ = segments([*shapes, shapely.box(*world.bounds, ccw=True)])
        heads = self._tails + self._spans
        self._tree = shapely.STRtree(shapely.box(self._tails.real, self._tails.imag, heads.real, heads.imag))
        outlines = {asset: _section(asset, HEIGHT) for asset in {mover.asset for mover in world.movers}}
        movers = np.array([outlines[mover.asset] for mover in world.movers], dtype=object)
        self._mover_tails, self._mover_spans, self._mover_of_side = segments(movers)
        self._mover_reach = float(np.abs(self._mover_tails).max(initial=0.0))

    def scan(self, pose: Pose, movers: Sequence[MoverState]) -> Scan:
        """What a body at `pose` measures, to the millimetre. `movers` are in the world's order."""
        x, y, _ = pose
        near = self._tree.query(shapely.box(x - RANGE_MAX, y - RANGE_MAX, x + RANGE_MAX, y + RANGE_MAX))
        mover_tails, mover_spans = self._mover_sides(place(pose), MoverStates.of(movers).poses)
        to_body = complex(math.cos(pose.yaw), -math.sin(pose.yaw))
        tails = (np.concatenate([self._tails[near], mover_tails]) - place(pose)) * to_body
        spans = np.concatenate([self._spans[near], mover_spans]) * to_body
        ranges = _cast(tails, spans).round(3).astype(np.float32)
        ranges[ranges > RANGE_MAX] = np.inf
        ranges[ranges < RANGE_MIN] = -np.inf
        return Scan(ranges, -math.pi, _INCREMENT, RANGE_MIN, RANGE_MAX)

    def _mover_sides(self, sensor: complex, poses: Floats) -> tuple[Points, Points]:
        centres, headings = poses[:, 0] + 1j * poses[:, 1], np.exp(1j * poses[:, 2])
        in_range = np.abs(centres - sensor) < RANGE_MAX + self._mover_reach
        sides = np.flatnonzero(in_range[self._mover_of_side])
        owners = self._mover_of_side[sides]
        tails = centres[owners] + self._mover_tails[sides] * headings[owners]
        return tails, self._mover_spans[sides] * headings[owners]


scanner = per_world(Scanner)


def sensor_links(camera: Mount) -> list[FrameLink]:
    """Where the simulated body has its camera and its lidar, for `tf_static` and `robot_description`."""
    return [*camera_links(camera), FrameLink(BASE, LIDAR, (0.0, 0.0, HEIGHT), (1.0, 0.0, 0.0, 0.0))]


def _section(asset: Asset, height: float) -> shapely.Geometry:
    """Where a level plane cuts an asset. Its sides run clockwise, with the outside on their left."""
    cut = [shapely.Polygon(part.outline) for part in asset.colliders if part.bottom <= height < part.top]
    merged = shapely.simplify(shapely.union_all(shapely.make_valid(cut)), 1e-6)
    return shapely.orient_polygons(merged, exterior_cw=True)


def _cast(tails: Points, spans: Points) -> Floats:
    """The range along each beam from the origin. Each side is met only with the beams that it covers."""
    moments = (tails.conj() * spans).imag
    faces_us = moments > 0
    tails, spans, moments = tails[faces_us], spans[faces_us], moments[faces_us]
    begins = (np.angle(tails) + math.pi) / _INCREMENT
    ends = begins + np.angle((tails + spans) * tails.conj()) / _INCREMENT
    firsts = np.ceil(begins - _OVERLAP).astype(np.intp)
    counts = np.floor(ends + _OVERLAP).astype(np.intp) - firsts + 1
    beams = _runs(firsts, counts)
    slants = (_DIRECTIONS[beams].conj() * np.repeat(spans, counts)).imag
    ranges = np.full(2 * BEAMS, np.inf)
    np.minimum.at(ranges, beams, np.repeat(moments, counts) / np.maximum(slants, 1e-30))
    return np.asarray(np.minimum(ranges[:BEAMS], ranges[BEAMS:]))


def _runs(firsts: Indices, counts: Indices) -> Indices:
    """`counts[i]` whole numbers from `firsts[i]` on, for each i in turn."""
    offsets = np.cumsum(counts) - counts
    return np.asarray(np.repeat(firsts - offsets, counts) + np.arange(counts.sum()))

"""Checking that movers, which the simulator lets pass through things, never need to."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import shapely
from numpy.typing import NDArray

from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.protocol import Protocol
from industrynav_ros.sim.encounter import ticks
from industrynav_ros.sim.geometry import Points
from industrynav_ros.sim.traffic import SHUFFLE_SPAN, Traffic
from industrynav_ros.world.city.conflicts import conflicts
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import footprint, obstacles, placed

_PITCH = 0.1
"""Metres between the poses that are compared."""
_LONGEST_EPISODE = 1200.0
_TRACKS_KEPT = 256


def route_problems(world: World, protocol: Protocol) -> Iterator[str]:
    moving = protocol.model_copy(update={"movers": protocol.movers.model_copy(update={"frozen": False})})
    traffic = Traffic(world, moving)
    horizon = SHUFFLE_SPAN + min(protocol.max_steps * protocol.step_duration, _LONGEST_EPISODE)
    yield from filter(None, (_scrape(world, traffic, mover) for mover in range(len(world.movers))))
    yield from _meetings(world, traffic, horizon)


def trip_problems(world: World) -> Iterator[str]:
    """Where a city's recorded movers first run into each thing, and into each other."""
    met = set()
    for time, mover, other, (x, y) in conflicts(world):
        if (mover, other) in met:
            continue
        met.add((mover, other))
        beyond = other - 1 - len(world.things)
        victim = f"things[{other - 1}] ({world.label_of(other)})" if beyond < 0 else _name(world, beyond)
        yield f"{_name(world, mover)} runs into {victim} at {time:g} s {_near(complex(x, y))}."


def _scrape(world: World, traffic: Traffic, mover: int) -> str | None:
    """Where a mover, at its own height, first leaves the floor or runs into a thing."""
    asset, route = world.movers[mover].asset, traffic.fleet.routes[mover]
    centres, headings = traffic.fleet.poses(np.array([mover]), ticks(0.0, route.length, _PITCH))
    shapes = _placed(footprint(asset, math.inf), centres, headings)
    found = obstacles(world, max((part.top for part in asset.colliders), default=0.0))
    outside = np.flatnonzero(~shapely.covers(shapely.box(*world.bounds), shapes) & ~shapely.is_empty(shapes))
    poses, hits = found.tree.query(shapes, "intersects")
    if len(poses):
        label = world.things[thing := found.things[hits[0]]].asset.label
        return f"{_name(world, mover)} runs into things[{thing}] ({label}) {_near(centres[poses[0]])}."
    return f"{_name(world, mover)} leaves the floor {_near(centres[outside[0]])}." if len(outside) else None


def _meetings(world: World, traffic: Traffic, horizon: float) -> Iterator[str]:
    shapes = [footprint(mover.asset, math.inf) for mover in world.movers]
    reach = [np.hypot(*shapely.get_coordinates(shape).T).max(initial=0.0) for shape in shapes]
    lanes = [shapely.LineString(route.points) for route in traffic.fleet.routes]
    times = ticks(0.0, horizon, 2 * _PITCH / traffic.speeds.max(initial=1.0))
    track = lru_cache(_TRACKS_KEPT)(lambda mover: traffic.poses(np.array([mover]), times))
    for a, b in _neighbours(lanes, reach):
        near = np.flatnonzero(np.abs(track(a)[0] - track(b)[0]) < reach[a] + reach[b])
        first, second = (_placed(shapes[i], track(i)[0][near], track(i)[1][near]) for i in (a, b))
        for tick in near[shapely.intersects(first, second)][:1]:
            pair = f"{_name(world, a)} and {_name(world, b)}"
            yield f"{pair} overlap at {times[tick]:.1f} s {_near(track(a)[0][tick])}."


def _neighbours(lanes: list[shapely.LineString], reach: list[float]) -> Iterator[tuple[int, int]]:
    """In order, the pairs of movers whose lanes come near enough for them to touch."""
    tree, longest = shapely.STRtree(lanes), max(reach, default=0.0)
    for a, lane in enumerate(lanes):
        for b in sorted(tree.query(lane, "dwithin", reach[a] + longest).tolist()):
            if a < b and shapely.dwithin(lane, lanes[b], reach[a] + reach[b]):
                yield a, b


def _placed(shape: shapely.Geometry, centres: Points, headings: Floats) -> NDArray[np.object_]:
    return placed(np.full(len(centres), shape), np.c_[centres.real, centres.imag, headings])


def _name(world: World, mover: int) -> str:
    return f"movers[{mover}] ({world.movers[mover].asset.label})"


def _near(point: complex) -> str:
    return f"near ({point.real:.1f}, {point.imag:.1f})"

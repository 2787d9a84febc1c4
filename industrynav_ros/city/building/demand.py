"""Traffic demand: the departure time and the route of each drive and walk."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random
from typing import Any

import shapely

from industrynav_ros.city.building.furniture import pick_car
from industrynav_ros.city.building.network import Edge, RoadNetwork
from industrynav_ros.world.rng import Rng
from industrynav_ros.world.trips import PERIOD

_CARS_PER_KM, _PEOPLE_PER_KM = 8.0, 26.0
"""Of lane and of pavement, at any one time."""
_MOST_CARS, _MOST_PEOPLE = 1_200, 3_000
_LONGEST_DRIVE, _LONGEST_WALK = 1_200.0, 260.0
_LONGEST_WAY_OUT = 500.0
"""A drive goes on by up to this much, to end where its road does and not in mid-street."""
_RIM = 35.0
"""A road that ends this near the bounds leads out of the district."""
_DRIVING, _WALKING = 5.0, 1.1
"""Mean speeds, with the waits at signals."""
_BUS_SHARE = 0.1
_OUTFITS = 21
_EDGE_OF_TOWN = 1_000.0
"""A road into the district brings as many cars as set off along this much of one inside it."""


@dataclass(frozen=True)
class Journey:
    asset: str
    options: dict[str, Any]
    depart: int
    edges: tuple[str, ...]
    pace: float
    """Its share of the speed limit, or of a walker's speed."""
    along: tuple[float, float] = (0.0, 0.0)
    """Where a walk starts on its first edge and ends on its last."""


def journeys(network: RoadNetwork, frame: shapely.Geometry, seed: int, car_share: float) -> list[Journey]:
    """The drives and walks of one period, in order of departure."""
    random = Random(seed)
    return sorted(
        [
            *_drives(_without_dead_ends(network, frame), random, Rng(seed), car_share),
            *_walks(network, random),
        ],
        key=lambda each: each.depart,
    )


def _without_dead_ends(network: RoadNetwork, frame: shapely.Geometry) -> RoadNetwork:
    """Only the roads that lead out of the district, if any do. A car would vanish where another ends."""
    before, inside = defaultdict(list), frame.buffer(-_RIM)
    for edge in network.edges.values():
        for name in edge.onward:
            before[name].append(edge.id)
    last = (edge for edge in network.edges.values() if edge.of("car") and not edge.onward)
    found = [edge.id for edge in last if not shapely.contains_xy(inside, *edge.lanes[0].line[-1])]
    kept = set()
    while found:
        if (name := found.pop()) not in kept:
            kept.add(name)
            found += before[name]
    edges = {
        name: replace(edge, onward={onto: turn for onto, turn in edge.onward.items() if onto in kept})
        for name, edge in network.edges.items()
        if name in kept
    }
    return RoadNetwork(edges) if edges else network


def _drives(network: RoadNetwork, random: Random, rng: Rng, share: float) -> Iterator[Journey]:
    edges = [edge for edge in network.edges.values() if edge.of("car")]
    entered = {name for edge in edges for name in edge.onward}
    starts = [edge for edge in edges if edge.length > 15]
    weights = [_importance(edge) * (edge.length if edge.id in entered else _EDGE_OF_TOWN) for edge in starts]
    wanted = min(sum(edge.length * len(edge.of("car")) for edge in edges) / 1000 * _CARS_PER_KM, _MOST_CARS)
    wanted *= share
    while wanted > 0 and starts:
        route = random.choices(starts, weights)
        is_bus = route[0].road.profile.rank > 2 and random.random() < _BUS_SHARE
        while route[-1].onward and sum(edge.length for edge in route) < _LONGEST_DRIVE and len(route) < 200:
            turns = [(network.edges[name], turn) for name, turn in route[-1].onward.items()]
            odds = [
                _importance(edge) * {"s": 4, "r": 1}.get(turn, 0.4) ** (1 + 2 * is_bus)
                for edge, turn in turns
            ]
            route += random.choices([edge for edge, _ in turns], odds)
        route += _way_out(network, route[-1])
        asset, options = ("bus", {"color": rng.pick(("blue", "red"))}) if is_bus else ("car", pick_car(rng))
        yield Journey(
            asset,
            options,
            random.randrange(PERIOD),
            tuple(edge.id for edge in route),
            random.uniform(0.85, 1),
        )
        wanted -= (sum(edge.length for edge in route) + 30) / _DRIVING / PERIOD


def _way_out(network: RoadNetwork, last: Edge) -> list[Edge]:
    """The shortest, or none."""
    queue, seen = [(0.0, [last.id])], {last.id}
    while queue and queue[0][0] <= _LONGEST_WAY_OUT:
        length, way = heapq.heappop(queue)
        if not (onward := network.edges[way[-1]].onward):
            return [network.edges[name] for name in way[1:]]
        for name in onward.keys() - seen:
            heapq.heappush(queue, (length + network.edges[name].length, [*way, name]))
        seen.update(onward)
    return []


def _walks(network: RoadNetwork, random: Random) -> Iterator[Journey]:
    edges, meeting = [edge for edge in network.edges.values() if edge.of("walk")], defaultdict(list)
    for edge in edges:
        for end in edge.ends:
            meeting[end].append(edge)
    weights = [edge.length * (1 + edge.road.profile.rank / 2) for edge in edges]
    wanted = min(sum(edge.length for edge in edges) / 1000 * _PEOPLE_PER_KM, _MOST_PEOPLE)
    while wanted > 0:
        route = random.choices(edges, weights)
        corner = random.choice(route[0].ends)
        while sum(edge.length for edge in route) < _LONGEST_WALK:
            if not (
                onward := [
                    edge for edge in meeting[corner] if all(edge.road is not past.road for past in route)
                ]
            ):
                break
            route.append(random.choice(onward))
            corner = route[-1].ends[route[-1].ends[0] == corner]
        along = (random.random() * route[0].length, random.random() * route[-1].length)
        options, ends = {"seed": random.randrange(_OUTFITS)}, (route[0].id, route[-1].id)
        yield Journey("pedestrian", options, random.randrange(PERIOD), ends, random.uniform(0.8, 1.1), along)
        wanted -= (0.6 * sum(edge.length for edge in route) + 10) / _WALKING / PERIOD


def _importance(edge: Edge) -> float:
    return math.sqrt(edge.road.profile.rank) * len(edge.of("car"))

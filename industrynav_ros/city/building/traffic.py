"""The drives and walks of a city, and recording them with SUMO so that they loop.

The same journeys set off in every period. Those of one late period are recorded to their ends, among the
copies before and after them, so they fit together when they are played over and over.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any
from xml.etree import ElementTree as ET

import numpy as np
import shapely

from industrynav_ros.city.building.furniture import pick_car
from industrynav_ros.city.building.lines import length_of
from industrynav_ros.city.building.network import NET_FILE, Edge, RoadNetwork, element, run_sumo, write_xml
from industrynav_ros.city.building.recording import Recording
from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.kit.city.traffic import BUILDS, BUS_LENGTH, BUS_WIDTH, RADIUS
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
_TURN_ODDS = {"s": 4, "r": 1}
_OUTFITS = 21
_EDGE_OF_TOWN = 1_000.0
"""A road into the district brings as many cars as set off along this much of one inside it."""

_RECORDED, _PERIODS = 2, 5
_CAR_SHARES = (1.0, 0.7, 0.45)
_JAMMED = 3.5
"""Traffic whose mean speed is lower, in metres a second."""
_OPTIONS: dict[str, object] = {
    "net-file": NET_FILE,
    "route-files": "journeys.xml",
    "additional-files": "signals.xml",
    "end": _PERIODS * PERIOD,
    "fcd-output": "poses.xml",
    "fcd-output.attributes": "x,y,angle",
    "device.fcd.probability": 0,
    "person-device.fcd.probability": 0,
    "xml-validation.net": "never",
    "xml-validation.routes": "never",
    "ignore-route-errors": True,
    "lanechange.duration": 3,
    "pedestrian.striping.dawdling": 0,
    "pedestrian.striping.jamtime": 20,
    "time-to-teleport": 90,
    "time-to-teleport.remove": True,
    "max-depart-delay": 20,
    "no-step-log": True,
}
_DRIVER = {"sigma": 0, "speedDev": 0, "jmStoplineGap": 1.5, "lcSpeedGain": 0.3}
"""Nobody dawdles at random, which would make one period unlike the next."""
_SIZES: dict[str, tuple[float, float]] = {name: (build.length, build.width) for name, build in BUILDS.items()}
_SIZES["bus"] = (BUS_LENGTH, BUS_WIDTH)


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
    drives = list(_drives(_without_dead_ends(network, frame), random, Rng(seed), car_share))
    return sorted([*drives, *_walks(network, random)], key=lambda each: each.depart)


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
            onward = [network.edges[name] for name in route[-1].onward]
            liking = [_TURN_ODDS.get(turn, 0.4) ** (1 + 2 * is_bus) for turn in route[-1].onward.values()]
            odds = [_importance(edge) * liked for edge, liked in zip(onward, liking, strict=True)]
            route += random.choices(onward, odds)
        route += _way_out(network, route[-1])
        asset, options = ("bus", {"color": rng.pick(("blue", "red"))}) if is_bus else ("car", pick_car(rng))
        names = tuple(edge.id for edge in route)
        yield Journey(asset, options, random.randrange(PERIOD), names, random.uniform(0.85, 1))
        wanted -= (sum(edge.length for edge in route) + 30) / _DRIVING / PERIOD


def _way_out(network: RoadNetwork, last: Edge) -> list[Edge]:
    """The shortest way on to a road's end, or no edge at all if that is too far."""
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
            onward = [edge for edge in meeting[corner] if all(edge.road is not past.road for past in route)]
            if not onward:
                break
            route.append(random.choice(onward))
            corner = route[-1].ends[route[-1].ends[0] == corner]
        along = (random.random() * route[0].length, random.random() * route[-1].length)
        options, ends = {"seed": random.randrange(_OUTFITS)}, (route[0].id, route[-1].id)
        yield Journey("pedestrian", options, random.randrange(PERIOD), ends, random.uniform(0.8, 1.1), along)
        wanted -= (0.6 * sum(edge.length for edge in route) + 10) / _WALKING / PERIOD


def _importance(edge: Edge) -> float:
    return math.sqrt(edge.road.profile.rank) * len(edge.of("car"))


def record_traffic(network: RoadNetwork, frame: shapely.Geometry, folder: Path, seed: int) -> list[Recording]:
    """`folder` holds the network's file. A jam grows from one period to the next, so it means fewer cars."""
    for share in _CAR_SHARES:
        recordings = _recorded(journeys(network, frame, seed, share), network, folder)
        drives = [each for each in recordings if each.asset != "pedestrian"]
        if sum(length_of(each.poses[:, :2]) - _JAMMED * each.duration for each in drives) >= 0:
            break
    return recordings


def _recorded(planned: list[Journey], network: RoadNetwork, folder: Path) -> list[Recording]:
    if not planned:
        return []
    copies = []
    for period in range(_PERIODS):
        copies += [_copy(index, journey, period) for index, journey in enumerate(planned)]
    write_xml(folder / "journeys.xml", "routes", [*_types(), *copies])
    write_xml(folder / "signals.xml", "additional", _programs(network))
    run_sumo("sumo", _OPTIONS, folder)
    tracks = sorted(_poses(folder / "poses.xml").items())
    return [_recording(planned[index], np.array(rows)) for index, rows in tracks if len(rows) > 1]


def _poses(path: Path) -> dict[int, list[tuple[float, ...]]]:
    """For each journey, rows of time, x, y and bearing."""
    rows = defaultdict(list)
    for _, step in ET.iterparse(path):
        if step.tag == "timestep":
            for mover in step:
                pose = (float(mover.attrib[key]) for key in ("x", "y", "angle"))
                rows[int(mover.attrib["id"].partition(".")[0])].append((float(step.attrib["time"]), *pose))
            step.clear()
    return rows


def _types() -> Iterator[ET.Element]:
    for name, (length, width) in _SIZES.items():
        kind = "bus" if name == "bus" else "passenger"
        yield element("vType", (), id=name, vClass=kind, length=length, width=width, **_DRIVER)
    side = 2 * RADIUS
    yield element("vType", id="pedestrian", vClass="pedestrian", length=side, width=side, speedDev=0)


def _copy(index: int, journey: Journey, period: int) -> ET.Element:
    shared = {
        "id": f"{index}.{period}",
        "type": journey.options.get("body", journey.asset),
        "depart": journey.depart + period * PERIOD,
        "speedFactor": round(journey.pace, 2),
    }
    flag = element("param", key="has.fcd.device", value=str(period == _RECORDED).lower())
    if journey.asset == "pedestrian":
        (first, last), (start, end) = journey.edges, (round(0.95 * each, 1) for each in journey.along)
        walk = element("walk", (), arrivalPos=end, **{"from": first, "to": last})
        return element("person", [flag, walk], departPos=start, **shared)
    route = element("route", edges=" ".join(journey.edges))
    return element("vehicle", [route, flag], departLane="best", departSpeed="max", **shared)


def _programs(network: RoadNetwork) -> Iterator[ET.Element]:
    for name, program in network.programs.items():
        phases = [element("phase", duration=seconds, state=state) for seconds, state in program]
        yield element("tlLogic", phases, id=name, type="static", programID="looping", offset=0)


def _recording(journey: Journey, rows: Floats) -> Recording:
    """SUMO gives a vehicle's front bumper, and degrees clockwise from north."""
    times, x, y, bearings = rows.T
    yaw = np.radians(90 - bearings)
    back = _SIZES.get(journey.options.get("body", journey.asset), (0, 0))[0] / 2
    poses = np.c_[x - back * np.cos(yaw), y - back * np.sin(yaw), yaw]
    return Recording(journey.asset, journey.options, poses, times[0] % PERIOD, len(poses) - 1)

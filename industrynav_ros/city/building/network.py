"""The road network, as SUMO's netconvert lays it out: lanes, junctions, crossings and signals.

Streets are drawn from it, so the traffic keeps to the lanes that show.
"""

import os
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import cast
from xml.etree import ElementTree as ET

import numpy as np
import shapely

from industrynav_ros.city.building.lines import Corner, corners_of, length_of, shifted
from industrynav_ros.city.building.roads import WIDTHS, Road, Use
from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.world.geography import Street
from industrynav_ros.world.polygons import mended
from industrynav_ros.world.trips import PERIOD

_KERB_RADIUS = 3.0

Program = list[tuple[int, str]]
"""A signal's phases: seconds, and a letter for each link."""

_TIMEOUT = 3_600
NET_FILE = "net.xml"
_CYCLE, _SHORTEST_GREEN = 60, 6
_ALLOWED = {"car": {"allow": "passenger bus"}, "cycle": {"allow": "bicycle"}, "walk": {"allow": "pedestrian"}}
_NETCONVERT: dict[str, object] = {
    "node-files": "nodes.xml",
    "edge-files": "edges.xml",
    "output-file": NET_FILE,
    "offset.disable-normalization": True,
    "junctions.join": True,
    "junctions.join-dist": 14,
    "no-turnarounds": True,
    "crossings.guess": True,
    "walkingareas": True,
    "default.crossing-width": 3,
    "default.junctions.radius": 5,
    "tls.cycle.time": _CYCLE,
    "tls.left-green.time": 0,
    "tls.allred.time": 2,
}


@dataclass(frozen=True, eq=False)
class Lane:
    use: Use
    line: Floats
    width: float
    turns: set[str] = field(default_factory=set)
    """Where it leads, in SUMO's letters: s for straight on, l for left and r for right."""

    @property
    def strip(self) -> shapely.Geometry:
        return shapely.LineString(self.line).buffer(self.width / 2 + 0.02, cap_style="flat", quad_segs=2)


@dataclass(eq=False)
class Edge:
    """One side of a road."""

    id: str
    road: Road
    ends: tuple[str, str]
    lanes: list[Lane]
    """From the outside inwards."""
    onward: dict[str, str] = field(default_factory=dict)
    """The edges that a car can take next, and the turn to each."""
    signal: str = ""
    links: list[int] = field(default_factory=list)
    """Which letters of its signal's states are for its cars."""

    def of(self, *uses: Use) -> list[Lane]:
        return [lane for lane in self.lanes if lane.use in uses]

    @cached_property
    def length(self) -> float:
        return length_of(self.lanes[0].line)


@dataclass(eq=False)
class RoadNetwork:
    edges: dict[str, Edge] = field(default_factory=dict)
    junctions: dict[str, Corner] = field(default_factory=dict)
    turnings: list[Lane] = field(default_factory=list)
    """The cars' ways through the junctions."""
    crossings: list[Lane] = field(default_factory=list)
    corners: list[shapely.Geometry] = field(default_factory=list)
    """The pavement where streets meet."""
    programs: dict[str, Program] = field(default_factory=dict)
    tracks: list[shapely.Geometry] = field(default_factory=list)
    """Tram lines, which are paved where they run along a road."""

    def lanes(self, *uses: Use, footways: bool = True) -> list[Lane]:
        edges = (edge for edge in self.edges.values() if footways or edge.road.profile.rank)
        return [lane for edge in edges for lane in edge.of(*uses)]

    @cached_property
    def asphalt(self) -> shapely.Geometry:
        """The road surface, with the gaps between lanes filled, which also rounds the kerb at corners."""
        lanes = [*self.lanes("car", "cycle", "parking"), *self.turnings, *self.crossings]
        grown = shapely.union_all(shapely.buffer([lane.strip for lane in lanes], _KERB_RADIUS, quad_segs=3))
        if self.tracks:
            paved = shapely.union_all(self.tracks) & grown.buffer(_KERB_RADIUS, quad_segs=2)
            grown |= paved.buffer(_KERB_RADIUS, quad_segs=3)
        return grown.buffer(-_KERB_RADIUS, quad_segs=3).simplify(0.06)

    def streets(self) -> list[Street]:
        numbers, streets = {name: number for number, name in enumerate(self.junctions)}, []
        for edge in (edge for edge in self.edges.values() if edge.of("car") and edge.id[0] != "-"):
            (first, last), profile, back = edge.ends, edge.road.profile, self.edges.get(f"-{edge.id}")
            points = np.vstack([self.junctions[first], edge.road.line[1:-1], self.junctions[last]])
            lanes = tuple(lane.line for lane in edge.of("car") + (back.of("car") if back else []))
            ends = (numbers[first], numbers[last])
            streets.append(Street(profile.name, profile.category, ends, points, lanes))
        return streets


def element(tag: str, children: Iterable[ET.Element] = (), **attributes: object) -> ET.Element:
    made = ET.Element(tag, {key: str(value) for key, value in attributes.items()})
    made.extend(list(children))
    return made


def write_xml(path: Path, root: str, children: Iterable[ET.Element]) -> None:
    ET.ElementTree(element(root, children)).write(path, "utf-8")


def run_sumo(program: str, options: dict[str, object], folder: Path) -> None:
    """Run one of SUMO's programs on files in `folder`. Validation would look for schemas online."""
    spec = find_spec("sumo")  # Importing it would point PROJ at another version's data.
    assert spec is not None
    home = Path(str(spec.origin)).parent
    chosen = {"xml-validation": "never", "no-warnings": True, **options}
    flags = [f"--{key}={str(value).lower()}" for key, value in chosen.items()]
    command = [str(home / "bin" / program), *flags]
    environment = {**os.environ, "SUMO_HOME": str(home), "PROJ_DATA": str(home / "data" / "proj")}
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, timeout=_TIMEOUT, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise IndustryNavError(f"SUMO's {program} did not run: {error}") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip()[-600:]
        raise IndustryNavError(f"SUMO's {program} failed: {cause}")


def build_network(roads: Sequence[Road], signals: set[Corner], folder: Path) -> RoadNetwork:
    """Run netconvert on the roads and parse its network. `NET_FILE` stays in `folder` for the traffic."""
    if not roads:
        return RoadNetwork()
    nodes: dict[tuple[Corner, bool], str] = defaultdict(lambda: str(len(nodes)))
    edges = []
    for index, road in enumerate(roads):
        ends = [nodes[corner, bool(road.profile.rank)] for corner in corners_of(road.line[[0, -1]])]
        middle = shifted(road.line, road.profile.offset if road.profile.rank else -WIDTHS["walk"] / 2)
        edges += _edge(str(index), road, ends, middle, road.profile.right)
        edges += _edge(f"-{index}", road, ends[::-1], middle[::-1], road.profile.left)
    write_xml(folder / "edges.xml", "edges", edges)
    points = [
        element("node", id=name, x=x, y=y, type="traffic_light" if (x, y) in signals else "priority")
        for ((x, y), _), name in nodes.items()
    ]
    write_xml(folder / "nodes.xml", "nodes", points)
    run_sumo("netconvert", _NETCONVERT, folder)
    return _parsed(ET.parse(folder / NET_FILE).getroot(), roads)


def _edge(name: str, road: Road, ends: list[str], line: Floats, uses: tuple[Use, ...]) -> list[ET.Element]:
    lanes = []
    for index, use in enumerate(reversed(uses)):
        allowed = _ALLOWED.get(use, {"disallow": "all"})
        lanes.append(element("lane", (), index=index, width=WIDTHS[use], type=use, **allowed))
    shape = " ".join(f"{x:.2f},{y:.2f}" for x, y in line)
    speed, rank = round(road.profile.speed, 2), road.profile.rank
    between = {"from": ends[0], "to": ends[1], "speed": speed, "priority": rank}
    return [element("edge", lanes, id=name, numLanes=len(lanes), shape=shape, **between)] if lanes else []


def _parsed(root: ET.Element, roads: Sequence[Road]) -> RoadNetwork:
    network = RoadNetwork()
    for item in root.iterfind("edge"):
        _add_edge(network, item, roads)
    for item in root.iterfind("junction"):
        network.junctions[item.attrib["id"]] = (float(item.attrib["x"]), float(item.attrib["y"]))
    for item in root.iterfind("connection"):
        _add_connection(network, item.attrib)
    for item in root.iterfind("tlLogic"):
        network.programs[item.attrib["id"]] = _retimed(item.findall("phase"))
    return network


def _retimed(phases: list[ET.Element]) -> Program:
    """With its longest phases stretched or cut, so that whole cycles fit into the traffic's period."""
    seconds = [max(round(float(phase.attrib["duration"])), 1) for phase in phases]
    least = sum(min(duration, _SHORTEST_GREEN) for duration in seconds)
    cycle = next((cycle for cycle in (_CYCLE, PERIOD // 2) if cycle >= least), PERIOD)
    while missing := cycle - sum(seconds):
        seconds[seconds.index(max(seconds))] += missing if missing > 0 else -1
    return [(duration, phase.attrib["state"]) for duration, phase in zip(seconds, phases, strict=True)]


def _add_edge(network: RoadNetwork, item: ET.Element, roads: Sequence[Road]) -> None:
    name, function, found = item.attrib["id"], item.get("function"), item.findall("lane")
    lanes = [_lane(lane) for lane in found]
    if function is None:
        ends = (item.attrib["from"], item.attrib["to"])
        network.edges[name] = Edge(name, roads[abs(int(name))], ends, lanes)
    elif function == "crossing":
        network.crossings += lanes
    elif function == "walkingarea":
        network.corners += [mended(lane.line) for lane in lanes if len(lane.line) > 2]
    else:
        for lane, each in zip(lanes, found, strict=True):
            if each.get("disallow") != "all" and each.get("allow") != "pedestrian":
                network.turnings.append(lane)


def _lane(item: ET.Element) -> Lane:
    line = np.array([point.split(",")[:2] for point in item.attrib["shape"].split()], dtype=float)
    return Lane(cast(Use, item.get("type", "car")), line, float(item.get("width", WIDTHS["car"])))


def _add_connection(network: RoadNetwork, link: dict[str, str]) -> None:
    edge, onto = network.edges.get(link["from"]), network.edges.get(link["to"])
    if not edge or not onto:
        return
    lane = edge.lanes[int(link["fromLane"])]
    if lane.use == onto.lanes[int(link["toLane"])].use == "car":
        edge.onward[onto.id] = link["dir"].lower()
        lane.turns.add(link["dir"].lower())
        if "tl" in link:
            edge.signal = link["tl"]
            edge.links.append(int(link["linkIndex"]))

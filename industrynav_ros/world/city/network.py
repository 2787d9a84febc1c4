"""SUMO's network of the roads. The streets are drawn from it, so its traffic keeps to the lanes that are seen."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import cast
from xml.etree import ElementTree as ET

import numpy as np
import shapely

from industrynav_ros.world.city.extra import run_sumo
from industrynav_ros.world.city.lines import Corner, Floats, corners_of, length_of, shifted
from industrynav_ros.world.city.roads import WIDTHS, Road, Use
from industrynav_ros.world.geography import Street
from industrynav_ros.world.kit.city.faces import mended

NET_FILE = "net.xml"
CYCLE = 60
_ALLOWED = {"car": {"allow": "passenger bus"}, "cycle": {"allow": "bicycle"}, "walk": {"allow": "pedestrian"}}
_OPTIONS: dict[str, object] = {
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
    "tls.cycle.time": CYCLE,
    "tls.left-green.time": 0,
    "tls.allred.time": 2,
}
_KERB_RADIUS = 3.0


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


Program = list[tuple[int, str]]
"""A signal's phases: seconds, and a letter for each link."""


@dataclass(eq=False)
class Network:
    edges: dict[str, Edge] = field(default_factory=dict)
    junctions: dict[str, Corner] = field(default_factory=dict)
    turnings: list[Lane] = field(default_factory=list)
    """The cars' ways through the junctions."""
    crossings: list[Lane] = field(default_factory=list)
    corners: list[shapely.Geometry] = field(default_factory=list)
    """The pavement where streets meet."""
    programs: dict[str, Program] = field(default_factory=dict)

    def lanes(self, *uses: Use, footways: bool = True) -> list[Lane]:
        edges = (edge for edge in self.edges.values() if footways or edge.road.profile.rank)
        return [lane for edge in edges for lane in edge.of(*uses)]

    @cached_property
    def asphalt(self) -> shapely.Geometry:
        """With the gaps between lanes filled, which also rounds the kerb at each corner."""
        lanes = [*self.lanes("car", "cycle", "parking"), *self.turnings, *self.crossings]
        grown = shapely.union_all(shapely.buffer([lane.strip for lane in lanes], _KERB_RADIUS, quad_segs=3))
        return grown.buffer(-_KERB_RADIUS, quad_segs=3).simplify(0.06)

    def streets(self) -> list[Street]:
        numbers, streets = {name: number for number, name in enumerate(self.junctions)}, []
        for edge in (edge for edge in self.edges.values() if edge.of("car") and edge.id[0] != "-"):
            (first, last), profile, back = edge.ends, edge.road.profile, self.edges.get(f"-{edge.id}")
            points = np.vstack([self.junctions[first], edge.road.line[1:-1], self.junctions[last]])
            lanes = tuple(lane.line for lane in edge.of("car") + (back.of("car") if back else []))
            streets.append(
                Street(profile.name, profile.category, (numbers[first], numbers[last]), points, lanes)
            )
        return streets


def build_network(roads: Sequence[Road], signals: set[Corner], folder: Path) -> Network:
    """It leaves `NET_FILE` in `folder`."""
    if not roads:
        return Network()
    nodes: dict[tuple[Corner, bool], str] = defaultdict(lambda: str(len(nodes)))
    edges = []
    for index, road in enumerate(roads):
        ends = [nodes[corner, bool(road.profile.rank)] for corner in corners_of(road.line[[0, -1]])]
        middle = shifted(road.line, road.profile.offset if road.profile.rank else -WIDTHS["walk"] / 2)
        edges += _edge(str(index), road, ends, middle, road.profile.right)
        edges += _edge(f"-{index}", road, ends[::-1], middle[::-1], road.profile.left)
    write_xml(folder / "edges.xml", "edges", edges)
    write_xml(
        folder / "nodes.xml", "nodes", (_node(name, corner, signals) for (corner, _), name in nodes.items())
    )
    run_sumo("netconvert", _OPTIONS, folder)
    return _parsed(ET.parse(folder / NET_FILE).getroot(), roads)


def element(tag: str, children: Iterable[ET.Element] = (), **attributes: object) -> ET.Element:
    made = ET.Element(tag, {key: str(value) for key, value in attributes.items()})
    made.extend(list(children))
    return made


def write_xml(path: Path, root: str, children: Iterable[ET.Element]) -> None:
    ET.ElementTree(element(root, children)).write(path, "utf-8")


def _node(name: str, corner: Corner, signals: set[Corner]) -> ET.Element:
    return element(
        "node", id=name, x=corner[0], y=corner[1], type="traffic_light" if corner in signals else "priority"
    )


def _edge(name: str, road: Road, ends: list[str], line: Floats, uses: tuple[Use, ...]) -> list[ET.Element]:
    lanes = [
        element(
            "lane", (), index=index, width=WIDTHS[use], type=use, **_ALLOWED.get(use, {"disallow": "all"})
        )
        for index, use in enumerate(reversed(uses))
    ]
    shape = " ".join(f"{x:.2f},{y:.2f}" for x, y in line)
    between = {
        "from": ends[0],
        "to": ends[1],
        "speed": round(road.profile.speed, 2),
        "priority": road.profile.rank,
    }
    return [element("edge", lanes, id=name, numLanes=len(lanes), shape=shape, **between)] if lanes else []


def _parsed(root: ET.Element, roads: Sequence[Road]) -> Network:
    network = Network()
    for item in root.iterfind("edge"):
        _add_edge(network, item, roads)
    for item in root.iterfind("junction"):
        network.junctions[item.attrib["id"]] = (float(item.attrib["x"]), float(item.attrib["y"]))
    for item in root.iterfind("connection"):
        _add_connection(network, item.attrib)
    for item in root.iterfind("tlLogic"):
        phases = [
            (round(float(phase.attrib["duration"])), phase.attrib["state"])
            for phase in item.iterfind("phase")
        ]
        network.programs[item.attrib["id"]] = phases
    return network


def _add_edge(network: Network, item: ET.Element, roads: Sequence[Road]) -> None:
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
        network.turnings += [
            lane
            for lane, each in zip(lanes, found, strict=True)
            if each.get("disallow") != "all" and each.get("allow") != "pedestrian"
        ]


def _lane(item: ET.Element) -> Lane:
    line = np.array([point.split(",")[:2] for point in item.attrib["shape"].split()], dtype=float)
    return Lane(cast(Use, item.get("type", "car")), line, float(item.get("width", WIDTHS["car"])))


def _add_connection(network: Network, link: dict[str, str]) -> None:
    edge, onto = network.edges.get(link["from"]), network.edges.get(link["to"])
    if (
        edge
        and onto
        and edge.lanes[int(link["fromLane"])].use == onto.lanes[int(link["toLane"])].use == "car"
    ):
        edge.onward[onto.id] = link["dir"].lower()
        edge.lanes[int(link["fromLane"])].turns.add(link["dir"].lower())
        if "tl" in link:
            edge.signal = link["tl"]
            edge.links.append(int(link["linkIndex"]))

"""Running SUMO's programs, and having its netconvert lay out lanes, junctions, crossings and signals."""

import os
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import cast
from xml.etree import ElementTree as ET

import numpy as np

from industrynav_ros.city.building.lines import Corner, corners_of, shifted
from industrynav_ros.city.building.network import Edge, Lane, RoadNetwork
from industrynav_ros.city.building.roads import WIDTHS, Road, Use
from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.world.polygons import mended

_TIMEOUT = 3_600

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
    command = [
        str(home / "bin" / program),
        *(f"--{key}={str(value).lower()}" for key, value in chosen.items()),
    ]
    environment = {**os.environ, "SUMO_HOME": str(home), "PROJ_DATA": str(home / "data" / "proj")}
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, timeout=_TIMEOUT, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise IndustryNavError(f"SUMO's {program} did not run: {error}") from None
    if done.returncode:
        raise IndustryNavError(
            f"SUMO's {program} failed: {done.stderr.decode(errors='replace').strip()[-600:]}"
        )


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
    write_xml(
        folder / "nodes.xml", "nodes", (_node(name, corner, signals) for (corner, _), name in nodes.items())
    )
    run_sumo("netconvert", _OPTIONS, folder)
    return _parsed(ET.parse(folder / NET_FILE).getroot(), roads)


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


def _parsed(root: ET.Element, roads: Sequence[Road]) -> RoadNetwork:
    network = RoadNetwork()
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
        network.turnings += [
            lane
            for lane, each in zip(lanes, found, strict=True)
            if each.get("disallow") != "all" and each.get("allow") != "pedestrian"
        ]


def _lane(item: ET.Element) -> Lane:
    line = np.array([point.split(",")[:2] for point in item.attrib["shape"].split()], dtype=float)
    return Lane(cast(Use, item.get("type", "car")), line, float(item.get("width", WIDTHS["car"])))


def _add_connection(network: RoadNetwork, link: dict[str, str]) -> None:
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

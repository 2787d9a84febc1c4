"""Recording SUMO's traffic so that it loops.

The same journeys set off in every period. Those of one late period are recorded to their ends, among the
copies before and after them, so they fit together when they are played over and over.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree as ET

import numpy as np
import shapely

from industrynav_ros.city.building.demand import Journey, journeys
from industrynav_ros.city.building.lines import length_of
from industrynav_ros.city.building.network import RoadNetwork
from industrynav_ros.city.building.recording import Recording
from industrynav_ros.city.building.signals import retimed
from industrynav_ros.city.building.sumo import NET_FILE, element, run_sumo, write_xml
from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.kit.city.traffic import BUILDS, BUS_LENGTH, BUS_WIDTH, RADIUS
from industrynav_ros.world.trips import PERIOD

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
_SIZES = {name: (build.length, build.width) for name, build in BUILDS.items()} | {
    "bus": (BUS_LENGTH, BUS_WIDTH)
}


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
    copies = (
        _copy(index, journey, period) for period in range(_PERIODS) for index, journey in enumerate(planned)
    )
    write_xml(folder / "journeys.xml", "routes", [*_types(), *copies])
    write_xml(folder / "signals.xml", "additional", _programs(network))
    run_sumo("sumo", _OPTIONS, folder)
    rows = _poses(folder / "poses.xml")
    return [
        _recording(planned[index], np.array(rows[index])) for index in sorted(rows) if len(rows[index]) > 1
    ]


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
    """Nobody dawdles at random, which would make one period unlike the next."""
    for name, (length, width) in _SIZES.items():
        kind = "bus" if name == "bus" else "passenger"
        yield element(
            "vType",
            id=name,
            vClass=kind,
            length=length,
            width=width,
            sigma=0,
            speedDev=0,
            jmStoplineGap=1.5,
            lcSpeedGain=0.3,
        )
    yield element(
        "vType", id="pedestrian", vClass="pedestrian", length=2 * RADIUS, width=2 * RADIUS, speedDev=0
    )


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
        phases = [element("phase", duration=seconds, state=state) for seconds, state in retimed(program)]
        yield element("tlLogic", phases, id=name, type="static", programID="looping", offset=0)


def _recording(journey: Journey, rows: Floats) -> Recording:
    """SUMO gives a vehicle's front bumper, and degrees clockwise from north."""
    times, x, y, bearings = rows.T
    yaw = np.radians(90 - bearings)
    back = _SIZES.get(journey.options.get("body", journey.asset), (0, 0))[0] / 2
    poses = np.c_[x - back * np.cos(yaw), y - back * np.sin(yaw), yaw]
    return Recording(journey.asset, journey.options, poses, times[0] % PERIOD, len(poses) - 1)

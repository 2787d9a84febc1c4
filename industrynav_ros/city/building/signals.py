"""Traffic lights: their programs, their poles, and their lamps, which are movers that come and go."""

import math
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from industrynav_ros.city.building.furniture import Placer
from industrynav_ros.city.building.lines import length_of, poses_along, shifted
from industrynav_ros.city.building.network import Edge, Program, RoadNetwork
from industrynav_ros.city.building.recording import Recording
from industrynav_ros.city.building.sumo import CYCLE
from industrynav_ros.world.entries import ThingEntry
from industrynav_ros.world.trips import PERIOD

_SHORTEST_GREEN = 6


def retimed(program: Program) -> Program:
    """The program with its longest phases stretched or cut, so that whole cycles fit into the period."""
    seconds = [max(duration, 1) for duration, _ in program]
    least = sum(min(duration, _SHORTEST_GREEN) for duration in seconds)
    cycle = next((cycle for cycle in (CYCLE, PERIOD // 2) if cycle >= least), PERIOD)
    while missing := cycle - sum(seconds):
        seconds[seconds.index(max(seconds))] += missing if missing > 0 else -1
    return [(duration, state) for duration, (_, state) in zip(seconds, program, strict=True)]


def place_signals(network: RoadNetwork, placer: Placer) -> Iterator[Recording]:
    """Place a traffic light on the right of each stop line, and yield the recordings of its lamps."""
    for edge in network.edges.values():
        if edge.signal and (pole := _pole(edge, placer)):
            yield from _lamps(pole, edge.links, retimed(network.programs[edge.signal]))


def _pole(edge: Edge, placer: Placer) -> ThingEntry | None:
    kerbside = edge.of("parking", "cycle", "car")[0]
    for right, back in ((0.45, 0.5), (0.6, 2), (0.8, 4), (2.3, 0.5), (2.3, 3)):
        line = shifted(kerbside.line, kerbside.width / 2 + right)
        x, y, heading = poses_along(line, length_of(line) - back)[0]
        if pole := placer.at("traffic_light", (x, y, heading + math.pi)):
            return pole
    return None


def _lamps(pole: ThingEntry, links: list[int], program: Program) -> Iterator[Recording]:
    """One head serves every lane, and shows green while any of them may go."""
    x, y, yaw_deg = pole.at
    letters = [
        "".join(state[link] for link in links).lower() for seconds, state in program for _ in range(seconds)
    ]
    colors = ["green" if "g" in each else "amber" if "y" in each else "red" for each in letters]
    start = 0
    for color, run in groupby(colors):
        seconds, poses = len(list(run)), np.array([[x, y, math.radians(yaw_deg)]] * 2)
        yield Recording("signal_lamp", {"color": color}, poses, start, seconds, len(colors))
        start += seconds

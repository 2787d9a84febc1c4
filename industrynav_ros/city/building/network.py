"""SUMO's network of the roads. Streets are drawn from it, so its traffic keeps to the lanes that show."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import shapely

from industrynav_ros.city.building.lines import Corner, length_of
from industrynav_ros.city.building.roads import Road, Use
from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.geography import Street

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
            streets.append(
                Street(profile.name, profile.category, (numbers[first], numbers[last]), points, lanes)
            )
        return streets

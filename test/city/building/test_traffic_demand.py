import numpy as np
import shapely

from industrynav_ros.city.building.network import Edge, Lane, RoadNetwork
from industrynav_ros.city.building.roads import Profile, Road
from industrynav_ros.city.building.traffic import journeys


def edge(name, start, end, **onward):
    line = np.array([start, end], float)
    road = Road(line, Profile("", "residential", 8, ("car",) * 6, ()))
    return Edge(name, road, ("", ""), [Lane("car", line, 3.2)] * 6, onward)


def routes_within(half):
    edges = [
        edge("way_in", (-300, 0), (0, 0), garage="s", way_out="l"),
        edge("garage", (0, 0), (100, 0)),
        edge("way_out", (0, 0), (0, 300)),
    ]
    network = RoadNetwork({each.id: each for each in edges})
    return {each.edges for each in journeys(network, shapely.box(-half, -half, half, half), 0, 1.0)}


def test_no_drive_ends_in_a_dead_end_unless_no_road_leads_out():
    assert routes_within(300) == {("way_in", "way_out"), ("way_out",)}
    assert ("way_in", "garage") in routes_within(900)

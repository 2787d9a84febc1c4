"""Every asset of a city by name."""

from collections.abc import Mapping

from industrynav_ros.world.kit.blueprint import Blueprint
from industrynav_ros.world.kit.city import building, furniture, ground, pedestrians, trees, vehicles

CITY_BLUEPRINTS: Mapping[str, type[Blueprint]] = {
    "building": building.Building,
    "canopy": building.Canopy,
    "ground": ground.Ground,
    "road_paint": ground.RoadPaint,
    "kerb": ground.Kerb,
    "barrier": ground.Barrier,
    "tree": trees.Tree,
    "street_lamp": furniture.StreetLamp,
    "bench": furniture.Bench,
    "litter_bin": furniture.LitterBin,
    "monument": furniture.Monument,
    "bus_stop": furniture.BusStop,
    "street_sign": furniture.StreetSign,
    "traffic_light": furniture.TrafficLight,
    "signal_lamp": furniture.SignalLamp,
    "car": vehicles.Car,
    "bus": vehicles.Bus,
    "pedestrian": pedestrians.Pedestrian,
}

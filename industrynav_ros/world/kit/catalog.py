"""Every asset by name."""

from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType

from pydantic import JsonValue
from shapely.errors import GEOSException

from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.schema import plain, validate
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.kit import (
    barriers,
    fixtures,
    goods,
    hall,
    markings,
    people,
    primitives,
    racks,
    trucks,
)
from industrynav_ros.world.kit.blueprint import Blueprint
from industrynav_ros.world.kit.city import building, furniture, ground, traffic, trees
from industrynav_ros.world.polygons import ShapeError

KIT_VERSION = 1
"""Rises when a look or a collider changes, since either can move a score."""

BLUEPRINTS: Mapping[str, type[Blueprint]] = {
    "box": primitives.Box,
    "prism": primitives.Prism,
    "floor": hall.Floor,
    "wall": hall.Wall,
    "roof": hall.Roof,
    "truss": hall.Truss,
    "lamp": hall.Lamp,
    "column": hall.Column,
    "dock_door": hall.DockDoor,
    "exit_door": hall.ExitDoor,
    "stairs": hall.Stairs,
    "office": hall.Office,
    "floor_marking": markings.FloorMarking,
    "bollard": barriers.Bollard,
    "guard_rail": barriers.GuardRail,
    "fence": barriers.Fence,
    "cone": barriers.Cone,
    "pallet_rack": racks.PalletRack,
    "shelf": racks.Shelf,
    "pallet": goods.Pallet,
    "carton": goods.Carton,
    "barrel": goods.Barrel,
    "container": goods.Container,
    "ibc": goods.Ibc,
    "crate": goods.Crate,
    "conveyor": fixtures.Conveyor,
    "workbench": fixtures.Workbench,
    "forklift": trucks.Forklift,
    "reach_truck": trucks.ReachTruck,
    "cargo_robot": trucks.CargoRobot,
    "hand_truck": trucks.HandTruck,
    "pallet_jack": trucks.PalletJack,
    "worker": people.Worker,
    "chair": fixtures.Chair,
    "sign": fixtures.Sign,
    "bin": fixtures.Bin,
    "extinguisher": fixtures.Extinguisher,
}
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
    "car": traffic.PassengerCar,
    "bus": traffic.Bus,
    "pedestrian": traffic.Pedestrian,
}
_ALL_BLUEPRINTS = {**BLUEPRINTS, **CITY_BLUEPRINTS}


def build_asset(name: str, options: Mapping[str, JsonValue] = MappingProxyType({}), place: str = "") -> Asset:
    """Build an asset, or take it from the cache. Raises an InputError that starts with `place`."""
    prefix, name = f"{place}: " if place else "", plain(name)
    if name not in _ALL_BLUEPRINTS:
        raise InputError(prefix + unknown("asset", name, _ALL_BLUEPRINTS))
    if options and not _ALL_BLUEPRINTS[name].model_fields:
        raise InputError(f"{prefix}A {name} takes no options. Remove them.")
    source = f"{prefix}options of {name}"
    try:
        return _built(validate(_ALL_BLUEPRINTS[name], dict(options), source))
    except (ShapeError, GEOSException) as error:
        raise InputError(f"{source}: {error}") from None


# Bounded, because training generates worlds without end.
@lru_cache(maxsize=2048)
def _built(blueprint: Blueprint) -> Asset:
    return blueprint.build()

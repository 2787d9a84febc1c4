"""Assets of the kit with their options and footprints, and the variants that a warehouse draws from."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from shapely import Polygon

from industrynav_ros.world.asset import Asset
from industrynav_ros.world.kit.catalog import build_asset
from industrynav_ros.world.obstacles import footprint
from industrynav_ros.world.rng import Rng

GOODS = ("cartons", "cartons", "cartons", "wrapped", "wrapped", "sacks", "crate", "barrels")
SAFETY_SIGNS = ("helmet", "vest", "forklifts", "pedestrians", "no_smoking", "speed_limit", "first_aid")
_CARRIED = {
    "forklift": ("cartons", "wrapped", "crate", "barrels"),
    "reach_truck": ("cartons", "wrapped"),
    "cargo_robot": ("totes", "totes", "cartons"),
}


@dataclass(frozen=True, eq=False)
class Item:
    name: str
    options: dict[str, Any]
    asset: Asset

    @property
    def footprint(self) -> Polygon:
        return _footprint(self.asset)

    @property
    def length(self) -> float:
        west, _, east, _ = self.footprint.bounds
        return round(float(east - west), 3)

    @property
    def width(self) -> float:
        _, south, _, north = self.footprint.bounds
        return round(float(north - south), 3)

    @property
    def height(self) -> float:
        return max(collider.top for collider in self.asset.colliders)


@lru_cache(maxsize=1024)
def _footprint(asset: Asset) -> Polygon:
    return footprint(asset, math.inf)


def item(name: str, **options: Any) -> Item:
    """Lengths are kept to the millimetre, and options that are None are left to the kit."""
    plain = {key: _plain(value) for key, value in options.items() if value is not None}
    return Item(name, plain, build_asset(name, plain))


def _plain(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [_plain(part) for part in value]
    return millimetres(value) if isinstance(value, float) else value


def millimetres(metres: float) -> float:
    """The nudge settles a tie the same way whatever the last bits are. It also keeps -0.0 away."""
    return round(metres + 1e-7, 3) + 0.0


def varied(name: str, dice: Rng, **options: Any) -> Item:
    """One of a few looks. There are few, because equal options share one mesh."""
    return item(name, **options, seed=dice.integer(0, 11 if name == "worker" else 3))


def pallet(dice: Rng, load: str | None = None, stack: int = 1) -> Item:
    return varied("pallet", dice, load=load or dice.pick(GOODS), stack=stack if stack > 1 else None)


def mover_item(name: str, dice: Rng) -> Item:
    return varied(name, dice, load=dice.pick(_CARRIED[name]) if name in _CARRIED else None)


def parked(name: str, dice: Rng) -> Item:
    return varied(name, dice, driver=False, load=dice.pick(("cartons", "wrapped")))

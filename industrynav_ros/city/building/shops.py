"""A map's named places, and the shop fronts that carry their names."""

from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from industrynav_ros.city.building.buildings import MappedBuilding
from industrynav_ros.city.building.street_map import Feature, StreetMap
from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.pose import Point
from industrynav_ros.world.geography import Place
from industrynav_ros.world.kit.city.building import SHOP_HEIGHT, SIGN_HEIGHT
from industrynav_ros.world.kit.city.faces import Walls, enumerated
from industrynav_ros.world.kit.city.lettering import LONGEST_SHOP_SIGN, can_spell

_TRADES = ("shop", "amenity", "tourism", "healthcare", "craft", "leisure", "office")
"""In the order in which they get a shop front, where there are too few."""
_CATEGORIES = (*_TRADES, "historic", "railway", "highway", "place", "natural", "building")

_SHOP_WIDTH, _FARTHEST_SIGN, _FARTHEST_STREET = 7.0, 45.0, 22.0


def assign_shops(street_map: StreetMap, buildings: Sequence[MappedBuilding], seed: int) -> list[Place]:
    """Give named places the shop fronts nearest to them. Building i must become thing i."""
    solids = shapely.STRtree([building.feature.shape for building in buildings])
    ways = [way for way in street_map.lines if way.has("highway") and way["highway"] != "service"]
    streets = shapely.STRtree([way.shape for way in ways])
    free = [_fronts(building, solids, streets) for building in buildings]
    places: list[Place] = []
    for feature, key in sorted(_named(street_map), key=lambda pair: _CATEGORIES.index(pair[1])):
        point, sign = feature.shape.representative_point(), None
        holder = next(iter(solids.query_nearest(point, 2).tolist()), None)
        category = key if feature[key] == "yes" else feature[key].split(";")[0]
        if holder is not None and key in (*_TRADES, "building") and len(fronts := free[holder]):
            away = np.hypot(fronts[:, 0] - point.x, fronts[:, 1] - point.y)
            if away.min() < _FARTHEST_SIGN:
                front, free[holder] = fronts[away.argmin()], np.delete(fronts, away.argmin(), axis=0)
                trade = "office" if key == "office" else category
                buildings[holder].shops.append((front, _sign_text(feature, category), trade))
                sign = (round(float(front[0]), 2), round(float(front[1]), 2), SIGN_HEIGHT)
        position = Point(round(point.x, 2), round(point.y, 2))
        places.append(Place(len(places), feature.name, category, position, holder, sign))
    for building, fronts in zip(buildings, free, strict=True):
        if building.shops or building.feature["building"] in ("retail", "commercial"):
            rng = building.feature.rng(seed + 2)
            building.shops += [(front, "", "") for front in fronts if rng.chance(0.6)]
    return places


def _named(street_map: StreetMap) -> Iterator[tuple[Feature, str]]:
    for feature in (*street_map.points, *street_map.areas):
        key = next(filter(feature.has, _CATEGORIES), None)
        name = feature.name.strip()
        if key and name and street_map.frame.contains(feature.shape.representative_point()):
            yield feature, key


def _sign_text(feature: Feature, category: str) -> str:
    """Signs have Latin letters only. A shop with no name in those shows its trade."""
    text = feature.name if can_spell(feature.name) else category.replace("_", " ")
    if len(text) <= LONGEST_SHOP_SIGN:
        return text
    return text[: LONGEST_SHOP_SIGN + 1].rsplit(" ", 1)[0][:LONGEST_SHOP_SIGN]


def _fronts(building: MappedBuilding, solids: shapely.STRtree, streets: shapely.STRtree) -> Floats:
    """The stretches of its ground floor that face a street: rows of x, y, yaw and width."""
    shapes = [
        shape
        for shape, design in building.parts
        if not design.base and design.height > SHOP_HEIGHT and design.style != "arched"
    ]
    if not shapes:
        return np.empty((0, 4))
    walls = Walls.round(shapely.GeometryCollection(shapes))
    counts = np.where(walls.lengths > 3.5, np.maximum(np.rint(walls.lengths / _SHOP_WIDTH), 1), 0).astype(int)
    wall, front = enumerated(counts)
    share = (front + 0.5) / counts[wall]
    middles = walls.starts[wall] + (walls.ends - walls.starts)[wall] * share[:, None]
    normals, widths = walls.normals[wall], walls.lengths[wall] / counts[wall] - 0.1
    ends = np.stack([middles + normals * 0.5, middles + normals * _FARTHEST_STREET], axis=1)
    faces_street = np.isin(np.arange(len(wall)), streets.query(shapely.linestrings(ends), "intersects")[0])
    faces_street[solids.query(shapely.points(middles + normals * 2.5), "within")[0]] = False
    fronts = np.c_[middles, np.arctan2(normals[:, 1], normals[:, 0]), widths]
    return np.asarray(fronts[faces_street])

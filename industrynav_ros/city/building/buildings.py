"""The buildings of a map, each with its parts and its shops, and the map's named places."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, get_args

import numpy as np
import shapely

from industrynav_ros.city.building.designs import BuildingDesigner, Design
from industrynav_ros.city.building.lines import entry, listed, rings_of
from industrynav_ros.city.building.street_map import Feature, StreetMap
from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.pose import Point
from industrynav_ros.world.entries import ThingEntry
from industrynav_ros.world.geography import Place
from industrynav_ros.world.kit.art.facades import Display
from industrynav_ros.world.kit.city.building import SHOP_HEIGHT, SIGN_HEIGHT
from industrynav_ros.world.kit.city.faces import Walls, enumerated
from industrynav_ros.world.kit.city.lettering import LONGEST_SHOP_SIGN, can_spell
from industrynav_ros.world.polygons import polygons_of

_TRADES = ("shop", "amenity", "tourism", "healthcare", "craft", "leisure", "office")
"""In the order in which they get a shop front, where there are too few."""
_CATEGORIES = (*_TRADES, "historic", "railway", "highway", "place", "natural", "building")
_WINDOWS: dict[str, Display] = {
    **dict.fromkeys(("cafe", "restaurant", "fast_food", "pub", "bar", "hotel", "nightclub"), "tables"),
    **dict.fromkeys(("clothes", "shoes", "bag", "boutique", "sports", "department_store"), "mannequins"),
    **dict.fromkeys(
        ("office", "bank", "cinema", "theatre", "clinic", "post_office", "hairdresser"), "posters"
    ),
}
_SHOP_WIDTH, _FARTHEST_SIGN, _FARTHEST_STREET = 7.0, 45.0, 22.0
_THINNEST = 0.5
"""Of a building at the edge of an extract, only a blade along one wall may be left."""


@dataclass(eq=False)
class MappedBuilding:
    feature: Feature
    parts: list[tuple[shapely.Geometry, Design]]
    shops: list[tuple[Floats, str, str]] = field(default_factory=list)
    """A front's x, y, yaw and width, the text of its sign, and its trade."""

    def entry(self, seed: int) -> ThingEntry:
        """Its world file entry, in a frame along its longest wall, so that most faces cull by direction."""
        walls, rng = Walls.round(self.feature.shape), self.feature.rng(seed + 1)
        along = (walls.ends - walls.starts)[walls.lengths.argmax()]
        origin, yaw = (
            walls.starts[0].round(2),
            math.radians(round(math.degrees(math.atan2(along[1], along[0])), 1)),
        )
        turn = np.array([[math.cos(yaw), -math.sin(yaw)], [math.sin(yaw), math.cos(yaw)]])
        parts = [
            _part(shapely.transform(shape, lambda xy: (xy - origin) @ turn), design)
            for shape, design in self.parts
        ]
        shops = [
            {
                "at": listed([*((front[:2] - origin) @ turn), math.degrees(front[2] - yaw)]),
                "width": listed(front[3]),
                "text": text,
                "window": _WINDOWS.get(trade, "shelves") if trade else rng.pick(get_args(Display)),
                "look": int(rng.between(0, 15)),
            }
            for front, text, trade in self.shops
        ]
        return entry("building", (*origin, yaw), self.feature["name"], parts=parts[:500], shops=shops[:500])


def footprints(street_map: StreetMap) -> list[Feature]:
    """The outlines of buildings that reach into the bounds, with open roofs and stray parts."""
    areas = [
        area for area in street_map.areas if not area.is_hidden and area.shape.intersects(street_map.frame)
    ]
    whole = [area for area in areas if area.has("building")]
    outlines = shapely.STRtree([area.shape for area in whole])
    parts = (area for area in areas if area.has("building:part"))
    found = whole + [
        part for part in parts if not len(outlines.query(part.shape.representative_point(), "within"))
    ]
    kept = [area for area in found if _solid(area.shape) and area.shape.buffer(-_THINNEST / 2).area]
    street_map.notes["buildings are mere slivers, and are left out"] += len(found) - len(kept)
    return kept


def design_buildings(street_map: StreetMap, outlines: list[Feature], seed: int) -> list[MappedBuilding]:
    designer = BuildingDesigner(street_map, outlines, seed)
    parts = [area for area in street_map.areas if area.has("building:part") and not area.is_hidden]
    middles = shapely.STRtree([part.shape.representative_point() for part in parts])
    return [
        _building(designer, outline, [parts[i] for i in sorted(middles.query(outline.shape, "contains"))])
        for outline in outlines
    ]


def _building(designer: BuildingDesigner, outline: Feature, parts: list[Feature]) -> MappedBuilding:
    """What its parts leave of the outline is raised too. A height on the outline is the highest part's."""
    parts = [part for part in parts if part is not outline]
    tags = {key: value for key, value in outline.tags.items() if not (parts and key == "height")}
    whole, rest = designer.of_building(replace(outline, tags=tags)), outline.shape
    designs = [(part.shape, designer.of_part(part, replace(whole, roof="flat", base=0))) for part in parts]
    if tall := [shape for shape, design in designs if design.height > 3]:
        rest = (
            (rest - shapely.union_all(tall)).buffer(-0.1, join_style="mitre").buffer(0.1, join_style="mitre")
        )
    shapes = [(polygon, design) for shape, design in [(rest, whole), *designs] for polygon in _solid(shape)]
    return MappedBuilding(outline, shapes or [(polygon, whole) for polygon in _solid(outline.shape)])


def canopy(street_map: StreetMap, roof: Feature, ways: shapely.Geometry) -> Iterator[ThingEntry]:
    for polygon in _solid(roof.shape):
        corners = shapely.get_coordinates(polygon.buffer(-0.4, join_style="mitre").simplify(1).segmentize(12))
        posts = corners[~shapely.dwithin(ways, shapely.points(corners), 0.5)][:500]
        height = max(street_map.number(roof, "height", 0, 100) or 4.5, 4.0)
        yield entry(
            "canopy", name=roof["name"], outline=rings_of(polygon)[0], height=height, posts=listed(posts)
        )


def assign_shops(street_map: StreetMap, buildings: Sequence[MappedBuilding], seed: int) -> list[Place]:
    """Give named places the shop fronts nearest to them. Building i must become thing i."""
    solids = shapely.STRtree([building.feature.shape for building in buildings])
    streets = shapely.STRtree(
        [way.shape for way in street_map.lines if way.has("highway") and way["highway"] != "service"]
    )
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
                buildings[holder].shops.append(
                    (front, _sign_text(feature, category), "office" if key == "office" else category)
                )
                sign = (round(float(front[0]), 2), round(float(front[1]), 2), SIGN_HEIGHT)
        position = Point(round(point.x, 2), round(point.y, 2))
        places.append(Place(len(places), feature["name"], category, position, holder, sign))
    for building, fronts in zip(buildings, free, strict=True):
        if building.shops or building.feature["building"] in ("retail", "commercial"):
            rng = building.feature.rng(seed + 2)
            building.shops += [(front, "", "") for front in fronts if rng.chance(0.6)]
    return places


def _named(street_map: StreetMap) -> Iterator[tuple[Feature, str]]:
    for feature in (*street_map.points, *street_map.areas):
        key = next(filter(feature.has, _CATEGORIES), None)
        if (
            feature["name"].strip()
            and key
            and street_map.frame.contains(feature.shape.representative_point())
        ):
            yield feature, key


def _sign_text(feature: Feature, category: str) -> str:
    """Signs have Latin letters only. A name in another script gives way to its English one, or its trade."""
    names = (feature[key] for key in ("name", "name:en", "int_name"))
    text = next(filter(can_spell, names), category.replace("_", " "))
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
    middles, normals = (
        walls.starts[wall] + (walls.ends - walls.starts)[wall] * share[:, None],
        walls.normals[wall],
    )
    rays = shapely.linestrings(
        np.stack([middles + normals * 0.5, middles + normals * _FARTHEST_STREET], axis=1)
    )
    faces_street = np.isin(np.arange(len(wall)), streets.query(rays, "intersects")[0])
    faces_street[solids.query(shapely.points(middles + normals * 2.5), "within")[0]] = False
    fronts = np.c_[
        middles, np.arctan2(normals[:, 1], normals[:, 0]), walls.lengths[wall] / counts[wall] - 0.1
    ]
    return np.asarray(fronts[faces_street])


def _solid(shape: shapely.Geometry) -> list[shapely.Geometry]:
    """Without slivers, and without corners that change nothing."""
    polygons = polygons_of(shape.simplify(0.12))
    return [polygon for polygon in polygons if polygon.area > max(0.5, polygon.length / 20)]


def _part(polygon: shapely.Geometry, design: Design) -> dict[str, Any]:
    outline, *holes = rings_of(polygon)
    return {"outline": outline, "holes": holes[:200], **asdict(design)}

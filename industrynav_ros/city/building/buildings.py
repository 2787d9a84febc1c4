"""The buildings of a map: their outlines, parts, heights and looks.

A design follows the building's tags, or else its kind, its size and its neighbours.
"""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any, TypeVar, get_args

import numpy as np
import shapely
from PIL import ImageColor

from industrynav_ros.city.building.lines import entry, listed, rings_of
from industrynav_ros.city.building.street_map import Feature, StreetMap
from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.asset import Color
from industrynav_ros.world.entries import ThingEntry
from industrynav_ros.world.kit.art.facades import WALL_COLORS, Display, Style, WallColor
from industrynav_ros.world.kit.city.faces import Walls
from industrynav_ros.world.kit.city.roofs import ROOF_COLORS, RoofColor, RoofShape
from industrynav_ros.world.polygons import polygons_of
from industrynav_ros.world.rng import Rng

Name = TypeVar("Name", bound=str)
STOREY, _EXTRA = 3.3, 1.3
"""A building is as high as its storeys, and a little more for a tall ground floor and a cornice."""
_NEIGHBOURHOOD = 120.0
_SHEDS = ("shed", "garage", "garages", "kiosk", "hut", "carport", "service", "toilets", "greenhouse")
_HALLS = ("industrial", "warehouse", "hangar", "factory", "parking", "sports_hall")
_HOUSES = ("house", "detached", "semidetached_house", "terrace", "bungalow", "cabin")
_GRAND = (
    "church",
    "cathedral",
    "chapel",
    "mosque",
    "temple",
    "synagogue",
    "train_station",
    "museum",
    "civic",
)
_MATERIALS: dict[str, Style] = {
    "glass": "glass",
    "mirror": "glass",
    "brick": "brick",
    "wood": "house",
    "metal": "industrial",
}
_PALETTES: dict[Style, tuple[WallColor, ...]] = {
    "classic": ("cream", "cream", "yellow", "yellow", "white", "pink", "orange", "green", "grey", "blue"),
    "brick": ("red", "red", "brown", "orange"),
    "apartments": ("white", "cream", "grey", "orange", "pink", "yellow"),
    "office": ("white", "grey", "cream", "brown"),
    "glass": ("blue", "blue", "green", "grey", "brown"),
    "house": ("white", "cream", "yellow", "blue", "green", "red", "grey"),
    "industrial": ("grey", "white", "blue", "brown"),
    "arched": ("white", "cream", "yellow"),
}
_ROOFS: dict[str, RoofShape] = {
    "flat": "flat",
    "dome": "dome",
    "onion": "dome",
    "pyramidal": "pointed",
    "cone": "pointed",
}
_SLOPING = ("gabled", "hipped", "half-hipped", "gambrel", "mansard", "round", "skillion", "saltbox")
_SLOPING_COLORS: tuple[RoofColor, ...] = ("black", "black", "grey", "grey", "red", "red", "brown", "green")
_FLAT_COLORS: tuple[RoofColor, ...] = ("grey", "black", "grey", "white")

_WINDOWS: dict[str, Display] = {
    **dict.fromkeys(("cafe", "restaurant", "fast_food", "pub", "bar", "hotel", "nightclub"), "tables"),
    **dict.fromkeys(("clothes", "shoes", "bag", "boutique", "sports", "department_store"), "mannequins"),
    **dict.fromkeys(
        ("office", "bank", "cinema", "theatre", "clinic", "post_office", "hairdresser"), "posters"
    ),
}
_THINNEST = 0.5
"""Of a building at the edge of an extract, only a blade along one wall may be left."""


@dataclass(frozen=True)
class Design:
    height: float
    base: float
    floors: int
    style: Style
    color: WallColor
    roof: RoofShape
    roof_color: RoofColor
    roof_height: float | None = None


class BuildingDesigner:
    def __init__(self, street_map: StreetMap, buildings: list[Feature], seed: int) -> None:
        self._map, self._seed = street_map, seed
        known = [each for each in buildings if each["building:levels"].isdecimal() and each.shape.area > 200]
        self._known = shapely.STRtree([each.shape for each in known])
        self._floors = np.array([float(each["building:levels"]) for each in known])

    def of_building(self, building: Feature) -> Design:
        rng = building.rng(self._seed)
        floors = self._guessed_floors(building, rng)
        height = floors * STOREY + _EXTRA + rng.between(-0.3, 0.6)
        guess = Design(height, 0, floors, "classic", "cream", "flat", "grey")
        style = _style(building, self._sized(building, guess).floors, rng)
        sloping = style in ("classic", "brick", "house", "arched") and rng.chance(0.85)
        roofs = _SLOPING_COLORS if sloping else _FLAT_COLORS
        guess = replace(guess, style=style, color=rng.pick(_PALETTES[style]), roof_color=rng.pick(roofs))
        return self.of_part(building, replace(guess, roof="pitched" if sloping else "flat"))

    def of_part(self, part: Feature, whole: Design) -> Design:
        """The design of a building's part, from its own tags, or else from `whole`."""
        shape = part["roof:shape"]
        if shape and shape not in _ROOFS and shape not in _SLOPING:
            self._map.note_odd(part, "roof:shape")
        design = replace(
            whole,
            style=_MATERIALS.get(part["building:material"], whole.style),
            color=self._nearest(part, "building:colour", WALL_COLORS) or whole.color,
            roof_color=self._nearest(part, "roof:colour", ROOF_COLORS) or whole.roof_color,
            roof="pitched" if shape in _SLOPING else _ROOFS.get(shape, whole.roof),
        )
        return self._sized(part, design)

    def _sized(self, feature: Feature, design: Design) -> Design:
        def number(key: str, high: float) -> float | None:
            return self._map.number(feature, key, 0, high)

        floors, height = number("building:levels", 200), number("height", 850)
        base = number("min_height", 800) or (number("building:min_level", 200) or 0) * STOREY
        rise = None
        if design.roof in ("dome", "pointed"):
            rise = number("roof:height", 200) or round(min(float(np.sqrt(feature.shape.area / np.pi)), 60), 1)
        if height:
            rise = rise and min(rise, max(height - base, 0.2) * 0.9)
            eaves = height - (rise or (min(2.0, height / 5) if design.roof == "pitched" else 0))
        else:
            eaves = floors * STOREY + _EXTRA if floors else design.height
        eaves = round(max(eaves, base + 0.1), 2)
        storey = 2.2 * STOREY if design.style == "arched" else STOREY
        fitting = max(round((eaves - base - _EXTRA / 2) / storey), 1) if eaves - base > 2.4 else 0
        counted = 0
        if floors and not base and 2.4 < eaves / floors < 6 and design.style != "arched":
            counted = round(floors)
        return replace(design, height=eaves, base=base, floors=min(counted or fitting, 250), roof_height=rise)

    def _guessed_floors(self, building: Feature, rng: Rng) -> int:
        kind, area = building["building"], building.shape.area
        if kind in _SHEDS or area < 60:
            return 1
        if kind in _HOUSES or kind in _HALLS or area < 160:
            return 2
        nearby = self._floors[self._known.query(building.shape, "dwithin", _NEIGHBOURHOOD)]
        usual = min(round(float(np.median(nearby))), 9) if len(nearby) > 2 else 3
        return max(usual + rng.pick((-1, 0, 0, 0)), 2)

    def _nearest(self, feature: Feature, key: str, colors: dict[Name, Color]) -> Name | None:
        if not feature[key] or feature[key] in colors:
            return next((name for name in colors if name == feature[key]), None)
        try:
            wanted = np.array(ImageColor.getrgb(feature[key].replace("_", "").replace(" ", ""))[:3]) / 255
        except ValueError:
            self._map.note_odd(feature, key)
            return None
        # Hue counts for more than brightness: a black house is better grey than brown.
        return min(
            colors, key=lambda name: 8 * np.var(wanted - colors[name]) + np.mean(wanted - colors[name]) ** 2
        )


def _style(building: Feature, floors: int, rng: Rng) -> Style:
    kind = building["building"]
    if building["building:material"] in _MATERIALS:
        return _MATERIALS[building["building:material"]]
    if kind in _GRAND or building["amenity"] in ("place_of_worship", "theatre", "townhall"):
        return "arched"
    if kind in _HALLS or kind in _SHEDS:
        return "industrial"
    if kind in _HOUSES or (floors < 3 and building.shape.area < 250):
        return "house"
    if kind in ("office", "commercial", "hospital") or (floors > 12 and kind != "apartments"):
        return rng.pick(("glass", "office") if floors > 8 else ("glass", "office", "office"))
    if floors > 8:
        return "apartments" if kind == "apartments" else rng.pick(("office", "brick", "apartments"))
    return rng.pick(("classic",) * 5 + ("brick", "brick", "apartments" if kind == "apartments" else "office"))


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
        origin = walls.starts[0].round(2)
        yaw = math.radians(round(math.degrees(math.atan2(along[1], along[0])), 1))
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
        return entry("building", (*origin, yaw), self.feature.name, parts=parts[:500], shops=shops[:500])


def footprints(street_map: StreetMap) -> list[Feature]:
    """The outlines of buildings that reach into the bounds, with open roofs and stray parts."""
    visible = [area for area in street_map.areas if not area.is_hidden]
    areas = [area for area in visible if area.shape.intersects(street_map.frame)]
    whole = [area for area in areas if area.has("building")]
    outlines = shapely.STRtree([area.shape for area in whole])
    parts = [area for area in areas if area.has("building:part")]
    strays = [part for part in parts if not len(outlines.query(part.shape.representative_point(), "within"))]
    found = whole + strays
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
        rest -= shapely.union_all(tall)
        rest = rest.buffer(-0.1, join_style="mitre").buffer(0.1, join_style="mitre")
    shapes = [(polygon, design) for shape, design in [(rest, whole), *designs] for polygon in _solid(shape)]
    return MappedBuilding(outline, shapes or [(polygon, whole) for polygon in _solid(outline.shape)])


def canopy(street_map: StreetMap, roof: Feature, ways: shapely.Geometry) -> Iterator[ThingEntry]:
    for polygon in _solid(roof.shape):
        corners = shapely.get_coordinates(polygon.buffer(-0.4, join_style="mitre").simplify(1).segmentize(12))
        posts = corners[~shapely.dwithin(ways, shapely.points(corners), 0.5)][:500]
        height = max(street_map.number(roof, "height", 0, 100) or 4.5, 4.0)
        outline = rings_of(polygon)[0]
        yield entry("canopy", name=roof.name, outline=outline, height=height, posts=listed(posts))


def _solid(shape: shapely.Geometry) -> list[shapely.Geometry]:
    """Without slivers, and without corners that change nothing."""
    polygons = polygons_of(shape.simplify(0.12))
    return [polygon for polygon in polygons if polygon.area > max(0.5, polygon.length / 20)]


def _part(polygon: shapely.Geometry, design: Design) -> dict[str, Any]:
    outline, *holes = rings_of(polygon)
    return {"outline": outline, "holes": holes[:200], **asdict(design)}

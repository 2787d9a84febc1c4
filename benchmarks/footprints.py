"""How far the buildings of a city's top-down view are from the footprints of its map."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import shapely
from scipy.ndimage import distance_transform_edt

from industrynav_ros.city.building.street_map import StreetMap
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.render.top_down import to_pixels
from industrynav_ros.world.model import World

_PIXEL = 0.25


def footprint_error(world: World, street_map: StreetMap) -> float:
    """The farthest that a pixel of a footprint is from a roof, or a pixel of a roof from a footprint."""
    roofs = roof_mask(world)
    size = roofs.shape[::-1]
    standing = [area for area in street_map.areas if not area.is_hidden and area["building"] != "roof"]
    shapes = [area.shape for area in standing if area.has("building") or area.has("building:part")]
    mapped = shapely.transform(
        shapely.union_all(shapes), lambda points: to_pixels(world.bounds, size, points)
    )
    return _PIXEL * max(_uncovered(mapped, roofs), _overhang(mapped, roofs))


def _uncovered(mapped: shapely.Geometry, roofs: np.ndarray) -> float:
    """Clipping leaves slivers under 0.5 m wide, which are no buildings."""
    rows, columns = np.ogrid[: roofs.shape[0], : roofs.shape[1]]
    broad = shapely.contains_xy(mapped.buffer(-1).buffer(1), columns, rows)
    return float(distance_transform_edt(~roofs)[broad].max(initial=0))


def _overhang(mapped: shapely.Geometry, roofs: np.ndarray) -> float:
    """From the outlines themselves, since the tip of a wedge may hold no pixel's centre for metres."""
    points = np.argwhere(roofs)[:, ::-1]
    outside = shapely.points(points[~shapely.contains_xy(mapped, points)])
    _, distances = shapely.STRtree(shapely.get_parts(mapped)).query_nearest(outside, return_distance=True)
    return float(distances.max(initial=0))


def roof_mask(world: World) -> np.ndarray:
    """Where `top_down` shows a building, when they alone are drawn, in black. Awnings are taken down."""
    things = []
    for thing in (thing for thing in world.things if thing.asset.label == "building"):
        mesh = [replace(each, color=(0, 0, 0)) for each in thing.asset.mesh if each.texture != "boards"]
        things.append(replace(thing, asset=replace(thing.asset, mesh=tuple(mesh))))
    west, south, east, north = world.bounds
    size = (round((east - west) / _PIXEL), round((north - south) / _PIXEL))
    with closing(Renderer(replace(world, things=tuple(things), movers=()))) as renderer:
        return renderer.top_down((), None, size).max(axis=2) < 20

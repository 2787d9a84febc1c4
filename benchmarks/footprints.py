"""How far the buildings of a city's top-down view are from the footprints of its map."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import shapely
from scipy.ndimage import distance_transform_edt

from industrynav_ros.render.renderer import Renderer
from industrynav_ros.render.top_down import to_pixels
from industrynav_ros.world.city.street_map import StreetMap
from industrynav_ros.world.model import World

_PIXEL = 0.25


def footprint_errors(world: World, street_map: StreetMap) -> list[float]:
    """For each mapped building: how far its pixels are from a roof, or roofs near it from a footprint."""
    roofs = roof_mask(world)
    size = roofs.shape[::-1]
    standing = [area for area in street_map.areas if not area.is_hidden and area["building"] != "roof"]
    shapes = [area.shape for area in standing if area.has("building") or area.has("building:part")]
    mapped = shapely.transform(
        shapely.union_all(shapes), lambda points: to_pixels(world.bounds, size, points)
    )
    pixels = np.arange(size[0])[None], np.arange(size[1])[:, None]
    inside = shapely.contains_xy(mapped, *pixels)
    broad = shapely.contains_xy(
        mapped.buffer(-1).buffer(1), *pixels
    )  # Clipping leaves slivers under 0.5 m wide.
    errors = (
        np.maximum(distance_transform_edt(~roofs) * broad, distance_transform_edt(~inside) * roofs) * _PIXEL
    )
    boxes = [to_pixels(world.bounds, size, np.reshape(shape.buffer(5).bounds, (2, 2))) for shape in shapes]
    windows = [
        errors[top:bottom, left:right] for (left, bottom), (right, top) in np.maximum(boxes, 0).astype(int)
    ]
    return [float(window.max()) for window in windows if window.size]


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

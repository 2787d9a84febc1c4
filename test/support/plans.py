"""Floor plans as a robot maps them, and how far an imported world lies from its plan."""

import cmath
import math
from typing import NamedTuple

import numpy as np
import shapely
import yaml
from PIL import Image
from scipy import ndimage
from shapely import affinity

from industrynav_ros.world.obstacles import obstacles
from support.maps import FREE, OCCUPIED, UNKNOWN

BODY = 0.3


def scanned(floor, resolution=0.05, noise=0.0, seed=0):
    """Greys of a shape that lies near (0, 0): black round it, and grey beyond. Noise frays the walls."""
    _, _, east, north = floor.bounds
    y, x = (np.indices((round((north + 1) / resolution), round((east + 1) / resolution))) + 0.5) * resolution
    free = shapely.contains_xy(floor, x, y)
    wall = ndimage.binary_dilation(free, np.ones((3, 3))) & ~free
    chance = np.random.default_rng(seed).random(free.shape)
    wall |= ndimage.binary_dilation(wall, iterations=2) & (chance < noise)
    return np.where(wall, OCCUPIED, np.where(free, FREE, UNKNOWN)).astype(np.uint8)[::-1]


def cluttered_site(chance):
    """Rooms, bays and round halls at any angle, with blocks, drums and thin walls in them."""

    def shape(x, y, length, width):
        plain = shapely.box(-length / 2, -width / 2, length / 2, width / 2)
        if chance.random() < 0.25:
            plain = affinity.scale(shapely.Point(0, 0).buffer(0.5), length, width)
        return affinity.translate(
            affinity.rotate(plain, chance.choice([0, 90, chance.uniform(0, 180)])), x, y
        )

    def scattered(count, lengths, widths):
        places = [(chance.uniform(6, 16), chance.uniform(6, 13)) for _ in range(count)]
        return [shape(*place, chance.uniform(*lengths), chance.uniform(*widths)) for place in places]

    rooms = shapely.union_all([shape(11, 9.5, 12, 9), *scattered(5, (3, 9), (0.8, 6))])
    clutter = [*scattered(4, (0.3, 5), (0.3, 2.6)), *scattered(3, (0.5, 4), (0.06, 0.2))]
    return rooms.difference(shapely.union_all([*clutter, *scattered(4, (0.08, 0.3), (0.08, 0.3))]))


class Departure(NamedTuple):
    lost: float
    """The farthest from any obstacle that the plan's floor is built on."""
    opened: float
    """The deepest that an obstacle is open, or the farthest that it lies from anything solid."""
    pieces: int
    """Into how many the floor falls for a body, of what it reaches in the plan with 0.1 m a side to spare."""


def departure(world, path, reach=BODY):
    """It reads the plan by itself, and asks the world's colliders about a point every 5 cm or less.

    The floor is the largest that a disc of radius `reach` gets round. With 0, any crack joins more to it.
    """
    keys = yaml.safe_load(path.read_text())
    grey = np.asarray(Image.open(path.parent / keys["image"]).convert("RGB")).mean(axis=2)[::-1]
    darkness = grey / 255 if keys["negate"] else 1 - grey / 255
    split = math.ceil(keys["resolution"] / 0.05)
    free, black = (
        np.pad(np.kron(cells, np.ones((split, split), bool)), 12)
        for cells in (
            (darkness < keys["free_thresh"]) & (grey != UNKNOWN),
            darkness > keys["occupied_thresh"],
        )
    )
    cell, (x, y, yaw) = keys["resolution"] / split, keys["origin"]
    rows, columns = np.indices(free.shape) - 11.5
    points = complex(x, y) + (columns + 1j * rows) * cmath.rect(cell, yaw)
    # Things meet to the millimetre.
    built = shapely.union_all(shapely.buffer(obstacles(world, 1.2).shapes, 0.002, quad_segs=1))
    is_open = shapely.contains_xy(shapely.box(*world.bounds).difference(built), points.real, points.imag)

    def inside(cells):
        return ndimage.distance_transform_edt(cells) * cell - cell / 2

    def largest(cells):
        labels = ndimage.label(cells)[0]
        return labels == np.bincount(labels[cells]).argmax()

    room, clearance = inside(free), inside(is_open)
    reached = largest(room > reach)
    islands = ndimage.label(~free, np.ones((3, 3)))[0]
    walls = ~free & (black | (np.bincount(islands.ravel())[islands] * cell**2 > 0.05))
    pieces = ndimage.label(clearance > BODY, np.ones((3, 3)))[0][largest(room > BODY + 0.1) & (room > 0.6)]
    return Departure(
        float(room[~is_open & (inside(~reached) < BODY)].max(initial=0)),
        float(np.maximum(inside(~free), clearance)[is_open & walls].max(initial=0)),
        len(np.unique(pieces)),
    )

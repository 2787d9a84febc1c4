"""A street with a few things at known places, and cases written as a user would write them."""

import numpy as np
import yaml
from PIL import Image

from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.world.geography import Origin, Place, Street
from industrynav_ros.world.kit.catalog import build_asset
from industrynav_ros.world.model import Bounds, Thing, World


def thing(asset, x, y, **options):
    return Thing(build_asset(asset, options), Pose(x, y, 0))


def block(west, south, east, north, color, shops=()):
    outline = [(west, south), (east, south), (east, north), (west, north)]
    part = {"outline": outline, "height": 14, "floors": 4, "color": color}
    return thing("building", 0, 0, parts=[part], shops=list(shops))


def street():
    """The street runs east. A blue block with two shops stands north of it, and hides a bench and a car."""
    shops = [{"at": (0, 12, -90), "text": "Oak Bakery"}, {"at": (0, 22, 90), "text": "Back Bank"}]
    square = [[(-150, -150), (150, -150), (150, 150), (-150, 150)]]
    things = (
        block(-9, 12, 9, 22, "blue", shops),
        block(-9, -45, 9, -35, "red"),
        thing("ground", 0, 0, cover="pavement", polygons=[square]),
        thing("car", 22, 0, color="yellow"),
        thing("car", 0, 27, color="green"),
        thing("bench", -8, 2),
        thing("bench", -9, -3),
        thing("bench", 0, 24),
    )
    places = (
        Place(0, "Oak Bakery", "bakery", Point(0, 14), 0, (0, 12, 3.45)),
        Place(1, "Back Bank", "bank", Point(0, 20), 0, (0, 22, 3.45)),
    )
    road = Street("High Street", "residential", (0, 1), np.array([(-100.0, 6), (100, 6)]), ())
    bounds = Bounds(-150, -150, 150, 150)
    return World("street", bounds, things, kind="city", origin=Origin(0, 0), places=places, streets=(road,))


def write_own(folder, name, **case):
    """A case with one photograph, unless `case` says otherwise."""
    folder.mkdir(exist_ok=True)
    Image.new("RGB", (64, 48), "red").save(folder / "photo.png")
    (folder / f"{name}.yaml").write_text(
        yaml.safe_dump({"task": "question", "images": ["photo.png"], **case})
    )


def counting(count, things="cars"):
    ask, reference = f"How many {things} are there?", f"There are {count} {things} in the street."
    return [{"ask": ask, "references": reference, "category": "counting", "answer": count}]


def write_flight(folder, name, **changes):
    """In an empty field: 30 m east, and then 40 m north."""
    folder.mkdir(exist_ok=True)
    (folder / "worlds").mkdir(exist_ok=True)
    wall = {"outline": [[45, -20], [50, -20], [50, 20], [45, 20]], "height": 15}
    field = {"format": 1, "name": "field", "kind": "city", "origin": [0, 0], "bounds": [-99, -99, 99, 99]}
    things = [{"asset": "building", "options": {"parts": [wall]}}]
    (folder / "worlds" / "field.yaml").write_text(yaml.safe_dump(field | {"things": things}))
    case = {
        "task": "navigation",
        "world": "worlds/field.yaml",
        "start": [0, 0, 9, 0],
        "instruction": "Fly towards the wall, turn left before it, and pass its end.",
        "goal": [30, 40, 9],
        "route": 3 * ["forward"] + ["left"] + 4 * ["forward"] + ["stop"],
    }
    (folder / f"{name}.yaml").write_text(yaml.safe_dump(case | changes))

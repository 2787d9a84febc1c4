"""Cars, vans, buses and pedestrians. The origin is under the middle of the body."""

from typing import Literal, NamedTuple

import numpy as np

from industrynav_ros.world.asset import Asset, Color
from industrynav_ros.world.kit.blueprint import Blueprint, Seed, block, pillar
from industrynav_ros.world.kit.city.faces import facets, outdoor
from industrynav_ros.world.kit.city.lettering import signboard
from industrynav_ros.world.kit.mesh import Look, Mesh, join
from industrynav_ros.world.kit.palette import DISTANT
from industrynav_ros.world.kit.people import head, limbs, pick_outfit
from industrynav_ros.world.kit.shapes import SIDES, box, disc, lathe, loft, plate, slab
from industrynav_ros.world.rng import Rng

Paintwork = Literal["white", "black", "silver", "red", "blue", "green", "yellow"]
Body = Literal["saloon", "hatchback", "van"]
PAINTWORK: dict[Paintwork, Color] = {
    "white": (0.93, 0.93, 0.93),
    "black": (0.17, 0.18, 0.2),
    "silver": (0.66, 0.68, 0.71),
    "red": (0.75, 0.13, 0.12),
    "blue": (0.16, 0.36, 0.72),
    "green": (0.18, 0.48, 0.3),
    "yellow": (0.95, 0.76, 0.14),
}
_TRIM = Look(color=(0.09, 0.09, 0.1))
_CLOSE, _FAR = 60.0, 380.0
BUS_LENGTH, BUS_WIDTH, _BUS_HEIGHT = 11.0, 2.5, 3.1

RADIUS = 0.25
_HAIR: tuple[Color, ...] = ((0.1, 0.08, 0.07), (0.3, 0.19, 0.1), (0.72, 0.58, 0.32), (0.62, 0.62, 0.62))
_SEEN = 220.0


class Build(NamedTuple):
    length: float
    width: float
    waist: float
    height: float
    cabin: tuple[float, float, float, float]
    """Along x: the foot of the rear window, the two ends of the roof, and the foot of the windscreen."""


BUILDS: dict[Body, Build] = {
    "saloon": Build(4.4, 1.8, 0.92, 1.44, (-1.6, -0.95, 0.3, 1.05)),
    "hatchback": Build(4.0, 1.76, 0.95, 1.52, (-1.93, -1.5, 0.25, 1.0)),
    "van": Build(4.9, 1.9, 1.15, 1.98, (-2.4, -2.3, 1.0, 1.65)),
}


class Car(Blueprint):
    body: Body = "saloon"
    color: Paintwork = "silver"

    def build(self) -> Asset:
        build, paint = BUILDS[self.body], Look(color=PAINTWORK[self.color])
        nose, waist = build.length / 2, build.waist
        rear = [(-nose + 0.1, 0.22), (nose - 0.1, 0.22), (nose, 0.4), (nose, waist - 0.24)]
        top = [(nose - 0.3, waist - 0.1), (build.cabin[3], waist), (-nose + 0.05, waist), (-nose, 0.4)]
        near = slab([*rear, *top], build.width, paint) + _ends(nose, build.width, waist - 0.26)
        near += _wheels((-nose + 0.85, nose - 0.85), build.width, 0.33)
        far = box(build.length, build.width, (0.15, waist), paint)
        mesh = (near.until(_CLOSE, far) + _cabin(build, paint)).within(_FAR)
        solid = block(build.length, build.width, build.height)
        return outdoor("car", mesh, (solid,), {"color": self.color, "body": self.body})


class Bus(Blueprint):
    color: Paintwork = "blue"

    def build(self) -> Asset:
        paint, nose, tall = PAINTWORK[self.color], BUS_LENGTH / 2, (0.35, _BUS_HEIGHT)
        mesh = box(BUS_LENGTH, BUS_WIDTH, tall, Look("bus_windows", paint), "yY")
        mesh += box(BUS_LENGTH, BUS_WIDTH, (0.35, 1.3), Look(color=paint), "xX")
        mesh += box(BUS_LENGTH, BUS_WIDTH, (1.3, _BUS_HEIGHT), Look("car_window", paint), "xX")
        mesh += box(BUS_LENGTH, BUS_WIDTH, tall, Look("paint", (0.88, 0.88, 0.88)), "Z")
        details = _wheels((-nose + 2.6, nose - 2.3), BUS_WIDTH, 0.5) + _ends(nose, BUS_WIDTH, 0.9)
        details += signboard("City bus", 1.9, 0.32, (1.0, 0.75, 0.25)).at(nose + 0.02, 0, 2.8)
        for x in (-1, 4):
            details += plate("y", -1.265, (x, x + 1.2), (0.4, 2.7), Look("car_windows", (0.6, 0.6, 0.6)))
        mesh = (mesh + details.within(2 * _CLOSE)).within(2 * _FAR)
        return outdoor("bus", mesh, (block(BUS_LENGTH, BUS_WIDTH, _BUS_HEIGHT),), {"color": self.color})


def _cabin(build: Build, paint: Look) -> Mesh:
    back, rear, front, screen = build.cabin
    foot, roof = (
        np.array([(west, -half, z), (east, -half, z), (east, half, z), (west, half, z)])
        for west, east, half, z in (
            (back, screen, build.width / 2 - 0.03, build.waist),
            (rear, front, build.width / 2 - 0.2, build.height),
        )
    )
    faces = np.stack([foot, np.roll(foot, -1, 0), np.roll(roof, -1, 0), roof], axis=1)
    sides = facets(faces[::2], paint._replace(texture="car_windows"))
    return sides + facets(faces[1::2], paint._replace(texture="car_window")) + facets([roof], paint)


def _wheels(axles: tuple[float, float], width: float, radius: float) -> Mesh:
    wheel = disc(radius, 0.012, Look("car_wheel"), 10) + lathe([(radius, -0.25), (radius, 0.012)], _TRIM, 5)
    return join(wheel.rolled(-90).at(x, width / 2, radius) for x in axles).paired()


def _ends(nose: float, width: float, z: float) -> Mesh:
    """Lamps, grille and number plates, with the top of the lamps at `z`."""
    x, side, white = nose + 0.01, (width / 2 - 0.45, width / 2 - 0.06), Look(color=(1.0, 1.0, 0.95))
    lamps = plate("X", x, side, (z - 0.14, z), white)
    lamps += plate("x", -x, side, (z - 0.05, z + 0.1), Look(color=(0.8, 0.08, 0.06)))
    plates = box(2 * x + 0.01, 0.5, (z - 0.27, z - 0.16), white, SIDES[:2])
    return lamps.paired() + plates + plate("X", x, width - 1.0, (z - 0.14, z - 0.02), _TRIM)


class Pedestrian(Blueprint):
    seed: Seed = 0

    def build(self) -> Asset:
        rng = Rng(self.seed)
        color = list(PAINTWORK)[self.seed % len(PAINTWORK)]
        outfit = pick_outfit(rng)._replace(shirt=PAINTWORK[color])
        cloth, hem = Look("cloth", outfit.shirt), (0, rng.pick((0.62, 0.84, 0.84)), 0.14, 0.2)
        shoulders, neck = (-0.005, 1.45, 0.095, 0.205), (0, 1.53, 0.045, 0.055)
        coat = loft([hem, (0.005, 1.12, 0.12, 0.172), (0.01, 1.32, 0.135, 0.195), shoulders, neck], cloth, 10)
        nape = (-0.05, rng.pick((1.48, 1.62)), 0.06, 0.08)
        crown = [
            (-0.012, 1.7, 0.1, 0.09),
            (0.008, 1.735, 0.103, 0.087),
            (0, 1.78, 0.07, 0.06),
            (0, 1.8, 0, 0),
        ]
        mesh = coat.until(DISTANT, loft([hem, shoulders, neck], cloth, 4)) + head(outfit.skin) + limbs(outfit)
        mesh += loft([nape, *crown], Look(color=rng.pick(_HAIR)), 7)
        traits = {"color": color.replace("silver", "grey")}
        return outdoor("pedestrian", mesh.within(_SEEN), (pillar(RADIUS, 1.8, 8),), traits, "worker")

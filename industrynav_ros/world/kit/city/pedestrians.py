"""People in everyday clothes."""

from industrynav_ros.world.asset import Asset, Color
from industrynav_ros.world.kit.blueprint import Blueprint, Seed, pillar
from industrynav_ros.world.kit.city.faces import outdoor
from industrynav_ros.world.kit.city.vehicles import PAINTWORK
from industrynav_ros.world.kit.mesh import Look
from industrynav_ros.world.kit.palette import DISTANT
from industrynav_ros.world.kit.people import head, limbs, pick_outfit
from industrynav_ros.world.kit.shapes import loft
from industrynav_ros.world.rng import Rng

RADIUS = 0.25
_HAIR: tuple[Color, ...] = ((0.1, 0.08, 0.07), (0.3, 0.19, 0.1), (0.72, 0.58, 0.32), (0.62, 0.62, 0.62))
_SEEN = 220.0


class Pedestrian(Blueprint):
    seed: Seed = 0

    def build(self) -> Asset:
        dice = Rng(self.seed)
        color = list(PAINTWORK)[self.seed % len(PAINTWORK)]
        outfit = pick_outfit(dice)._replace(shirt=PAINTWORK[color])
        cloth, hem = Look("cloth", outfit.shirt), (0, dice.pick((0.62, 0.84, 0.84)), 0.14, 0.2)
        shoulders, neck = (-0.005, 1.45, 0.095, 0.205), (0, 1.53, 0.045, 0.055)
        coat = loft([hem, (0.005, 1.12, 0.12, 0.172), (0.01, 1.32, 0.135, 0.195), shoulders, neck], cloth, 10)
        nape = (-0.05, dice.pick((1.48, 1.62)), 0.06, 0.08)
        hair = [
            nape,
            (-0.012, 1.7, 0.1, 0.09),
            (0.008, 1.735, 0.103, 0.087),
            (0, 1.78, 0.07, 0.06),
            (0, 1.8, 0, 0),
        ]
        mesh = coat.until(DISTANT, loft([hem, shoulders, neck], cloth, 4)) + head(outfit.skin) + limbs(outfit)
        mesh += loft(hair, Look(color=dice.pick(_HAIR)), 7)
        traits = {"color": color.replace("silver", "grey")}
        return outdoor("pedestrian", mesh.within(_SEEN), (pillar(RADIUS, 1.8, 8),), traits, "worker")

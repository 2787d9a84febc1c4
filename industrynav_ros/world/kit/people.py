"""Workers, on foot and at the wheel."""

from functools import cache
from typing import NamedTuple

from industrynav_ros.world.asset import Asset, Color, Swing
from industrynav_ros.world.kit.blueprint import Blueprint, Seed, pillar
from industrynav_ros.world.kit.mesh import Look, Mesh
from industrynav_ros.world.kit.palette import DISTANT, YELLOW
from industrynav_ros.world.kit.shapes import lathe, loft
from industrynav_ros.world.rng import Rng

_HIP, _SHOULDER, _STRIDE = 0.9, 1.43, 1.3
_SKINS = ((0.95, 0.77, 0.65), (0.82, 0.62, 0.46), (0.62, 0.43, 0.3), (0.44, 0.3, 0.22))
_SHIRTS = ((0.16, 0.22, 0.38), (0.45, 0.47, 0.5), (0.3, 0.45, 0.65), (0.5, 0.17, 0.15))
_TROUSERS = ((0.17, 0.23, 0.38), (0.22, 0.23, 0.25), (0.27, 0.36, 0.52))
_HELMETS = ((0.97, 0.97, 0.97), YELLOW, YELLOW, (0.15, 0.42, 0.85))
_BOOT = Look(color=(0.2, 0.14, 0.1))


class Outfit(NamedTuple):
    skin: Color
    shirt: Color
    trousers: Color
    helmet: Color
    vest: str


def pick_outfit(rng: Rng) -> Outfit:
    colors = map(rng.pick, (_SKINS, _SHIRTS, _TROUSERS, _HELMETS))
    return Outfit._make((*colors, rng.pick(("vest_yellow", "vest_orange"))))


class Worker(Blueprint):
    seed: Seed = 0

    def build(self) -> Asset:
        outfit = pick_outfit(Rng(self.seed))
        mesh = _trunk(outfit) + limbs(outfit)
        return Asset("worker", mesh.surfaces(), (pillar(0.4, 1.85),), gait="worker")


def limbs(outfit: Outfit) -> Mesh:
    """Legs and arms that swing."""
    mesh = Mesh()
    for side in (-1, 1):
        mesh += _leg(outfit.trousers).at(0, side * 0.095, _HIP).swinging(Swing(0, _HIP, side * 0.27, _STRIDE))
        arm = _arm(outfit.shirt, outfit.skin).rolled(side * 6).at(0, side * 0.2, _SHOULDER)
        mesh += arm.swinging(Swing(0, _SHOULDER, -side * 0.3, _STRIDE))
    return mesh


def seated(outfit: Outfit) -> Mesh:
    """A driver with hands forward. The origin is between the hips."""
    cloth = Look("cloth", outfit.trousers)
    thigh = lathe([(0.06, -0.46), (0.09, 0.02)], cloth, 6).pitched(-88)
    shin = lathe([(0.05, -0.42), (0.068, 0), (0, 0.07)], cloth, 6).pitched(-12).at(0.43)
    arm = _arm(outfit.shirt, outfit.skin).pitched(-48).at(0, 0.2, _SHOULDER - _HIP)
    left = ((thigh + shin).at(y=0.12) + arm).within(DISTANT)
    return _trunk(outfit).at(z=-_HIP) + left.paired()


def _trunk(outfit: Outfit) -> Mesh:
    return _torso(outfit.vest, outfit.trousers) + head(outfit.skin) + _helmet(outfit.helmet)


@cache
def _torso(vest: str, trousers: Color) -> Mesh:
    waist, shoulders, neck = (0, 0.96, 0.125, 0.185), (-0.005, 1.45, 0.095, 0.205), (0, 1.53, 0.045, 0.055)
    chest = [waist, (0.005, 1.12, 0.12, 0.172), (0.01, 1.32, 0.135, 0.195), shoulders, neck]
    hips = [(0, 0.8, 0, 0), (-0.005, 0.86, 0.11, 0.175), (0, 0.97, 0.115, 0.175)]
    far = loft([(0, 0.88, 0.125, 0.185), shoulders, neck], Look(vest), 4)
    return (loft(chest, Look(vest), 10) + loft(hips, Look("cloth", trousers))).until(DISTANT, far)


@cache
def head(skin: Color) -> Mesh:
    neck, brow = (0, 1.5, 0.05, 0.05), (0.01, 1.74, 0.095, 0.08)
    jaw = [(0.005, 1.555, 0.052, 0.05), (0.025, 1.575, 0.078, 0.058), (0.015, 1.65, 0.098, 0.078)]
    look = Look("face", skin)
    return loft([neck, *jaw, brow], look, 10).until(DISTANT, loft([neck, brow], look, 4))


@cache
def _helmet(color: Color) -> Mesh:
    look, top = Look(color=color), (0.005, 1.845, 0, 0)
    brim = loft([(0.01, 1.725, 0, 0), (0.03, 1.72, 0.15, 0.112)], look, 10)
    dome = [(0.03, 1.72, 0.15, 0.112), (0.01, 1.737, 0.115, 0.098), (0.005, 1.81, 0.085, 0.073), top]
    far = loft([(0.01, 1.72, 0.14, 0.12), (0.005, 1.82, 0.08, 0.08), top], look, 4)
    return (brim + loft(dome, look, 10)).until(DISTANT, far)


@cache
def _leg(trousers: Color) -> Mesh:
    """It hangs from the origin."""
    look, hip = Look("cloth", trousers), (0, 0.04, 0.1, 0.088)
    rings = [(-0.025, -0.79, 0.058, 0.052), (-0.02, -0.58, 0.068, 0.06), (0.015, -0.42, 0.068, 0.064), hip]
    boot = [(0.025, -0.9, 0.125, 0.058), (0.025, -0.845, 0.12, 0.055), (-0.02, -0.78, 0.055, 0.048)]
    far = loft([(0, -0.9, 0.07, 0.06), hip], look, 4)
    return (loft(rings, look, 8) + loft(boot, _BOOT, 8)).until(DISTANT, far)


@cache
def _arm(shirt: Color, skin: Color) -> Mesh:
    """It hangs from the origin, a little bent."""
    look, wrist, shoulder = Look("cloth", shirt), (0.055, -0.53, 0.036, 0.034), (0, -0.03, 0.064, 0.06)
    sleeve = [wrist, (-0.015, -0.29, 0.05, 0.046), shoulder, (0, 0.025, 0.045, 0.04), (0, 0.04, 0, 0)]
    hand = loft([(0.085, -0.67, 0, 0), (0.075, -0.61, 0.046, 0.026), wrist], Look(color=skin), 7)
    return (loft(sleeve, look, 7) + hand).until(DISTANT, loft([wrist, shoulder], look, 4))

"""Pallets and what stands on them. Each variant is built once, and shared by racks, trucks and the floor."""

from collections.abc import Callable
from functools import cache
from typing import Literal, NamedTuple

from industrynav_ros.world.asset import Color
from industrynav_ros.world.kit.dice import Dice
from industrynav_ros.world.kit.mesh import Look, Mesh, join
from industrynav_ros.world.kit.palette import BLUE, CLOSE, DISTANT, GREEN, GREY, IRON, RED, WHITE, YELLOW
from industrynav_ros.world.kit.shapes import SIDES, Span, box, disc, lathe, plate

LoadKind = Literal["cartons", "wrapped", "barrels", "hazardous", "sacks", "crate", "ibc", "mixed", "empty"]
PALLET_HEIGHT = 0.144
CARD_TINTS: tuple[Color, ...] = (WHITE, (0.88, 0.84, 0.8))
DRUM_COLORS = (BLUE, BLUE, GREEN, GREY)
HAZARD_COLORS = (RED, YELLOW)
_VARIANTS = range(12)
_MIX: tuple[LoadKind, ...] = (*5 * ("cartons",), *3 * ("wrapped",), "barrels", "sacks", "crate", "ibc")
_WOOD = Look("wood")


class Load(NamedTuple):
    """Goods that start at z = 0. `height` is that of their flat top, or of the highest part."""

    mesh: Mesh
    height: float


def carton(x: Span, y: Span, z: Span, print_: int = 0, tint: Color = WHITE) -> Mesh:
    """The texture's quarters are two printed sides, an end and a top."""
    look, left = Look("carton", tint), print_ % 2 / 2
    return (
        box(x, y, z, look, "yY", window=(left, 0.5, left + 0.5, 1))
        + box(x, y, z, look, "xX", window=(0, 0, 0.5, 0.5))
        + box(x, y, z, look, "Z", window=(0.5, 0, 1, 0.5))
    )


@cache
def drum(color: Color, hazardous: bool, radius: float = 0.3) -> Mesh:
    side, lid = Look("drum", color), Look("drum_lid", color)
    near, far = (lathe([(radius, 0), (radius, 0.88)], side, n) + disc(radius, 0.88, lid, n) for n in (12, 6))
    mesh = near.within(CLOSE) + far.beyond(CLOSE)
    if hazardous:
        labels = Look("drum_labels")
        band = [(radius + 0.004, 0.32), (radius + 0.004, 0.56)]
        mesh += lathe(band, labels, 12).within(CLOSE) + lathe(band, labels, 6).beyond(CLOSE)
    return mesh.merged()


def crate(length: float, width: float, height: float) -> Mesh:
    return box(length, width, (0, height), Look("crate"))


@cache
def ibc() -> Mesh:
    tank = box(1.18, 0.98, (0, 0.98), Look("ibc"), SIDES) + box(1.18, 0.98, (0, 0.98), Look("paint"), "Z")
    cap = lathe([(0.11, 0.98), (0.11, 1.016), (0, 1.016)], IRON, 6)
    return tank + cap.within(CLOSE)


@cache
def bare_pallet() -> Mesh:
    """1.2 by 1 m. Close by it has boards and blocks; further off a picture of them."""
    deck = box(1.2, 1.0, (0.1, PALLET_HEIGHT), _WOOD, SIDES)
    blocks = join(box(0.14, 1.0, (0, 0.1), _WOOD, SIDES).at(x) for x in (-0.53, 0, 0.53))
    far = box(1.2, 1.0, (0, PALLET_HEIGHT), Look("pallet_side"), SIDES)
    top = plate("Z", PALLET_HEIGHT, 1.2, 1.0, Look("pallet_deck"))
    return ((deck + blocks).within(CLOSE) + far.beyond(CLOSE) + top).merged()


def pick_load(kind: LoadKind, dice: Dice) -> Load:
    return _load(dice.pick(_MIX) if kind == "mixed" else kind, dice.pick(_VARIANTS))


@cache
def _load(kind: str, variant: int) -> Load:
    mesh, height = _BUILDERS[kind](Dice(variant))
    return Load(mesh.merged(), height)


def _cartons(dice: Dice) -> Load:
    """Whole layers are one box. The textures hold four cartons each way, so a window picks how many show."""
    tint, across, layers = dice.pick(CARD_TINTS), dice.pick((2, 3, 3)), dice.pick((2, 3, 3))
    layer, left = dice.between(0.34, 0.4), dice.pick((0, 0.25, 0.5, 0.75))
    z, side = (0, layers * layer), Look("cartons", tint)
    mesh = box(1.16, 0.96, z, side, "yY", window=(left, 0, left + across / 4, layers / 4))
    mesh += box(1.16, 0.96, z, side, "xX", window=(left, 0.25, left + 0.5, 0.25 + layers / 4))
    mesh += box(1.16, 0.96, z, Look("carton_tops", tint), "Z", window=(0, 0, across / 2, 1))
    if layers == 3:
        return Load(mesh, z[1])
    loose = carton(0.5, 0.42, (z[1], z[1] + layer), across, tint)
    spots = [(-0.28, -0.2), (0.28, 0.2), (-0.28, 0.25)][: dice.pick((1, 2, 2))]
    return Load(mesh + join(loose.yawed(dice.between(-9, 9)).at(*spot) for spot in spots), z[1] + layer)


def _wrapped(dice: Dice) -> Load:
    look = Look("wrap", dice.pick((WHITE, WHITE, (0.62, 0.78, 1.0))))
    height = dice.between(0.95, 1.24)
    sides = box(1.16, 0.96, (0, height), look, SIDES)
    return Load(sides + plate("Z", height, 1.16, 0.96, look, (0, 0.7, 1, 1)), height)


def _drums(color: Color, hazardous: bool) -> Load:
    one = drum(color, hazardous, 0.245)
    four = join(one.at(x, y) for x in (-0.29, 0.29) for y in (-0.25, 0.25))
    far = box(1.06, 0.96, (0, 0.88), Look("drum", color), tile=(0.53, 0))
    return Load(four.within(DISTANT) + far.beyond(DISTANT), 0.88)


def _sacks(dice: Dice) -> Load:
    look, layers = Look("sacks", dice.pick((WHITE, (0.9, 0.8, 0.62)))), dice.pick((5, 6))
    height = layers * 0.17
    sides = box(1.14, 0.94, (0, height), look, SIDES, window=(0, 0, 1, layers / 6))
    return Load(sides + plate("Z", height, 1.14, 0.94, look, (0, 0, 1, 0.5)), height)


def _crate(dice: Dice) -> Load:
    height = dice.between(0.8, 1.15)
    return Load(crate(1.16, 0.96, height), height)


_BUILDERS: dict[str, Callable[[Dice], Load]] = {
    "cartons": _cartons,
    "wrapped": _wrapped,
    "barrels": lambda dice: _drums(dice.pick(DRUM_COLORS), False),
    "hazardous": lambda dice: _drums(dice.pick(HAZARD_COLORS), True),
    "sacks": _sacks,
    "crate": _crate,
    "ibc": lambda _: Load(ibc(), 1.016),
    "empty": lambda _: Load(Mesh(), 0.0),
}

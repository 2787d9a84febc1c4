"""Pallets and what stands on them. Each variant is built once, and shared by racks, trucks and the floor."""

from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import Literal, NamedTuple

from industrynav_ros.world.asset import Color
from industrynav_ros.world.kit.blueprint import spread
from industrynav_ros.world.kit.mesh import Look, Mesh, join
from industrynav_ros.world.kit.palette import (
    BLUE,
    CLOSE,
    DISTANT,
    GREEN,
    GREY,
    IRON,
    REACH,
    RED,
    REMOTE,
    WHITE,
    YELLOW,
)
from industrynav_ros.world.kit.shapes import ALL, SIDES, STANDING, Span, box, disc, lathe, plate
from industrynav_ros.world.rng import Rng

LoadKind = Literal["cartons", "wrapped", "barrels", "hazardous", "sacks", "crate", "ibc", "mixed", "empty"]
PALLET_HEIGHT = 0.144
CARD_TINTS: tuple[Color, ...] = (WHITE, (0.88, 0.84, 0.8))
DRUM_COLORS = (BLUE, BLUE, GREEN, GREY)
HAZARD_COLORS = (RED, YELLOW)
_VARIANTS = range(12)
_MIX: tuple[LoadKind, ...] = (*5 * ("cartons",), *3 * ("wrapped",), "barrels", "sacks", "crate", "ibc")
_WOOD = Look("wood")


class Load(NamedTuple):
    """Goods that start at z = 0."""

    mesh: Mesh
    height: float
    look: Look
    """Of the one box that can stand in for it."""
    fine: Mesh = Mesh()
    """A costlier version for arm's length, if it has one."""

    def on_pallet(self) -> Mesh:
        goods = self.fine.until(REACH, self.mesh) if self.fine.patches else self.mesh
        mesh = bare_pallet() + goods.at(z=PALLET_HEIGHT)
        return mesh.until(REMOTE, box(1.16, 0.96, (0, PALLET_HEIGHT + self.height), self.look))


def carton(x: Span, y: Span, z: Span, print_: int = 0, tint: Color = WHITE, faces: str = STANDING) -> Mesh:
    """The texture's quarters are two printed sides, an end and a top."""
    corners = {"x": (0.0, 0.0), "y": (print_ % 2 / 2, 0.5), "z": (0.5, 0.0)}
    quarters = ((face, *corners[face.lower()]) for face in faces)
    look = Look("carton", tint)
    return join(box(x, y, z, look, face, window=(u, v, u + 0.5, v + 0.5)) for face, u, v in quarters)


@cache
def drum(color: Color, hazardous: bool, radius: float = 0.3) -> Mesh:
    def solid(sides: int) -> Mesh:
        wall = lathe([(radius, 0), (radius, 0.88)], Look("drum", color), sides)
        label = lathe([(radius + 0.006, 0.32), (radius + 0.006, 0.56)], Look("drum_label"), sides).tiled(4, 1)
        return wall + disc(radius, 0.88, Look("drum_lid", color), sides) + (label if hazardous else Mesh())

    return solid(12).until(CLOSE, solid(6)).merged()


def crate(length: float, width: float, height: float) -> Mesh:
    return box(length, width, (0, height), Look("crate"))


def _ibc() -> Mesh:
    tank = box(1.18, 0.98, (0, 0.98), Look("ibc"), SIDES) + box(1.18, 0.98, (0, 0.98), Look("paint"), "Z")
    cap = lathe([(0.11, 0.98), (0.11, 1.016), (0, 1.016)], IRON, 6)
    return tank + cap.within(CLOSE)


def pallet_pile(count: int) -> Mesh:
    """The sides of empty pallets, as a picture."""
    return box(1.2, 1.0, (0, count * PALLET_HEIGHT), Look("pallet_side"), SIDES).tiled(1, count / 8)


@cache
def bare_pallet() -> Mesh:
    """1.2 by 1 m."""
    deck = box(1.2, 1.0, (0.1, PALLET_HEIGHT), _WOOD, SIDES + "z").tiled(1, 0.25)
    blocks = join(
        box(0.14, 0.14, (0.022, 0.1), _WOOD, SIDES).at(x, y) for x in (-0.53, 0, 0.53) for y in (-0.43, 0.43)
    )
    runners = join(box(1.2, 0.14, (0, 0.022), _WOOD, ALL).at(y=y) for y in (-0.43, 0.43))
    middle = box(1.2, 0.14, (0, 0.1), _WOOD, SIDES + "z")
    top = plate("Z", PALLET_HEIGHT, 1.2, 1.0, Look("pallet_deck"))
    far = pallet_pile(1) + plate("z", 0, 1.2, 1.0, Look("pallet_deck"))
    return ((deck + blocks + runners + middle).until(REACH, far) + top).merged()


def pick_load(kind: LoadKind, dice: Rng, flat: bool = False) -> Load:
    """A `flat` load can bear another pallet."""
    kind = dice.pick(_MIX) if kind == "mixed" else kind
    variant = dice.pick(_VARIANTS)
    return _load("loose" if kind == "cartons" and not flat and variant % 3 == 0 else kind, variant)


@cache
def _load(kind: str, variant: int) -> Load:
    load = _BUILDERS[kind](Rng(variant))
    return load._replace(mesh=load.mesh.merged(), fine=load.fine.merged())


def _cartons(dice: Rng, layers: int = 3) -> Load:
    """Whole layers are one box. The texture holds four cartons each way, so a window picks how many show."""
    tint, across = dice.pick(CARD_TINTS), dice.pick((2, 3, 3))
    layer, left = dice.between(0.34, 0.4), dice.pick((0, 0.25, 0.5, 0.75))
    z, side = (0, layers * layer), Look("cartons", tint)
    mesh = box(1.16, 0.96, z, side, "yY", window=(left, 0, left + across / 4, layers / 4))
    mesh += box(1.16, 0.96, z, side, "xX", window=(left, 0.25, left + 0.5, 0.25 + layers / 4))
    mesh += box(1.16, 0.96, z, Look("carton_tops", tint), "Z", window=(0, 0, across / 2, 1))
    fine = join(_layer(across, layer, tint, dice).at(z=i * layer) for i in range(layers))
    return Load(mesh, z[1], side, fine)


def _layer(across: int, height: float, tint: Color, dice: Rng) -> Mesh:
    """The outward faces of single cartons, a little out of line with the layer below."""
    z, columns = (0, height), pairwise(spread(1.16, 1.16 / across))
    half = join(carton(x, (0, 0.48), z, dice.pick((0, 0, 1)), tint, "Y") for x in columns)
    half += carton(1.16, (0, 0.48), z, 0, tint, "xX")
    lids = box(1.16, 0.96, z, Look("carton_tops", tint), "zZ", window=(0, 0, across / 2, 1))
    return (half + half.yawed(180) + lids).yawed(dice.between(-1.5, 1.5)).at(dice.between(-0.012, 0.012))


def _loose_cartons(dice: Rng) -> Load:
    """A pallet that is being picked from."""
    base = _cartons(dice, 2)
    one = carton(0.5, 0.42, (0, 0.36), dice.pick((0, 1)), base.look.color).at(z=base.height)
    spots = [(-0.28, -0.2), (0.28, 0.2)][: dice.pick((1, 2, 2))]
    loose = join(one.yawed(dice.between(-9, 9)).at(*spot) for spot in spots)
    return Load(base.mesh + loose, base.height + 0.36, base.look, base.fine + loose)


def _wrapped(dice: Rng) -> Load:
    look = Look("wrap", dice.pick((WHITE, WHITE, (0.62, 0.78, 1.0))))
    height = dice.between(0.95, 1.24)
    return Load(box(1.16, 0.96, (0, height), look), height, look)


def _drums(color: Color, hazardous: bool) -> Load:
    one = drum(color, hazardous, 0.245)
    four = join(one.at(x, y) for x in (-0.29, 0.29) for y in (-0.25, 0.25))
    picture = Look("drum_pair", color)
    far = box(1.06, 0.96, (0, 0.88), picture)
    return Load(four.until(DISTANT, far), 0.88, picture)


def _sacks(dice: Rng) -> Load:
    look, layers = Look("sacks", dice.pick((WHITE, (0.9, 0.8, 0.62)))), dice.pick((5, 6))
    height = layers * 0.17
    sides = box(1.14, 0.94, (0, height), look, SIDES, window=(0, 0, 1, layers / 6))
    return Load(sides + plate("Z", height, 1.14, 0.94, look, (0, 0, 1, 0.5)), height, look)


def _crate(dice: Rng) -> Load:
    height = dice.between(0.8, 1.15)
    return Load(crate(1.16, 0.96, height), height, Look("crate"))


_BUILDERS: dict[str, Callable[[Rng], Load]] = {
    "cartons": _cartons,
    "loose": _loose_cartons,
    "wrapped": _wrapped,
    "barrels": lambda dice: _drums(dice.pick(DRUM_COLORS), False),
    "hazardous": lambda dice: _drums(dice.pick(HAZARD_COLORS), True),
    "sacks": _sacks,
    "crate": _crate,
    "ibc": lambda _: Load(_ibc(), 1.016, Look("ibc")),
    "empty": lambda _: Load(Mesh(), 0.0, _WOOD),
}

"""Goods and pallet loads. Each load is built once, and shared by racks, trucks and the floor."""

from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from industrynav_ros.world.asset import Asset, Color
from industrynav_ros.world.kit.blueprint import Blueprint, Rgb, Seed, block, pillar, spread
from industrynav_ros.world.kit.mesh import Look, Mesh, join
from industrynav_ros.world.kit.palette import (
    BLUE,
    CLOSE,
    DISTANT,
    GREEN,
    GREY,
    IRON,
    ORANGE,
    REACH,
    RED,
    REMOTE,
    STEEL,
    WHITE,
    YELLOW,
    painted,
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

Side = Annotated[float, Field(ge=0.1, le=6)]
Stack = Annotated[int, Field(ge=1, le=20)]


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


def _ibc(_: Rng) -> Load:
    tank = box(1.18, 0.98, (0, 0.98), Look("ibc"), SIDES) + box(1.18, 0.98, (0, 0.98), Look("paint"), "Z")
    cap = lathe([(0.11, 0.98), (0.11, 1.016), (0, 1.016)], IRON, 6)
    return Load(tank + cap.within(CLOSE), 1.016, Look("ibc"))


def pallet_pile(count: int) -> Mesh:
    """The sides of empty pallets, as a picture."""
    return box(1.2, 1.0, (0, count * PALLET_HEIGHT), Look("pallet_side"), SIDES).tiled(1, count / 8)


@cache
def bare_pallet() -> Mesh:
    """1.2 by 1 m."""
    deck = box(1.2, 1.0, (0.1, PALLET_HEIGHT), _WOOD, SIDES + "z").tiled(1, 0.25)
    foot = box(0.14, 0.14, (0.022, 0.1), _WOOD, SIDES)
    blocks = join(foot.at(x, y) for x in (-0.53, 0, 0.53) for y in (-0.43, 0.43))
    runners = join(box(1.2, 0.14, (0, 0.022), _WOOD, ALL).at(y=y) for y in (-0.43, 0.43))
    middle = box(1.2, 0.14, (0, 0.1), _WOOD, SIDES + "z")
    top = plate("Z", PALLET_HEIGHT, 1.2, 1.0, Look("pallet_deck"))
    far = pallet_pile(1) + plate("z", 0, 1.2, 1.0, Look("pallet_deck"))
    return ((deck + blocks + runners + middle).until(REACH, far) + top).merged()


def pick_load(kind: LoadKind, rng: Rng, flat: bool = False) -> Load:
    """A `flat` load can bear another pallet."""
    kind = rng.pick(_MIX) if kind == "mixed" else kind
    variant = rng.pick(_VARIANTS)
    return _load("loose" if kind == "cartons" and not flat and variant % 3 == 0 else kind, variant)


@cache
def _load(kind: str, variant: int) -> Load:
    load = _BUILDERS[kind](Rng(variant))
    return load._replace(mesh=load.mesh.merged(), fine=load.fine.merged())


def _cartons(rng: Rng, layers: int = 3) -> Load:
    """Whole layers are one box. The texture holds four cartons each way, so a window picks how many show."""
    tint, across = rng.pick(CARD_TINTS), rng.pick((2, 3, 3))
    layer, left = rng.between(0.34, 0.4), rng.pick((0, 0.25, 0.5, 0.75))
    z, side = (0, layers * layer), Look("cartons", tint)
    mesh = box(1.16, 0.96, z, side, "yY", window=(left, 0, left + across / 4, layers / 4))
    mesh += box(1.16, 0.96, z, side, "xX", window=(left, 0.25, left + 0.5, 0.25 + layers / 4))
    mesh += box(1.16, 0.96, z, Look("carton_tops", tint), "Z", window=(0, 0, across / 2, 1))
    fine = join(_layer(across, layer, tint, rng).at(z=i * layer) for i in range(layers))
    return Load(mesh, z[1], side, fine)


def _layer(across: int, height: float, tint: Color, rng: Rng) -> Mesh:
    """The outward faces of single cartons, a little out of line with the layer below."""
    z, columns = (0, height), pairwise(spread(1.16, 1.16 / across))
    half = join(carton(x, (0, 0.48), z, rng.pick((0, 0, 1)), tint, "Y") for x in columns)
    half += carton(1.16, (0, 0.48), z, 0, tint, "xX")
    lids = box(1.16, 0.96, z, Look("carton_tops", tint), "zZ", window=(0, 0, across / 2, 1))
    return (half + half.yawed(180) + lids).yawed(rng.between(-1.5, 1.5)).at(rng.between(-0.012, 0.012))


def _loose_cartons(rng: Rng) -> Load:
    """A pallet that is being picked from."""
    base = _cartons(rng, 2)
    one = carton(0.5, 0.42, (0, 0.36), rng.pick((0, 1)), base.look.color).at(z=base.height)
    spots = [(-0.28, -0.2), (0.28, 0.2)][: rng.pick((1, 2, 2))]
    loose = join(one.yawed(rng.between(-9, 9)).at(*spot) for spot in spots)
    return Load(base.mesh + loose, base.height + 0.36, base.look, base.fine + loose)


def _wrapped(rng: Rng) -> Load:
    look = Look("wrap", rng.pick((WHITE, WHITE, (0.62, 0.78, 1.0))))
    height = rng.between(0.95, 1.24)
    return Load(box(1.16, 0.96, (0, height), look), height, look)


def _drums(color: Color, hazardous: bool) -> Load:
    one = drum(color, hazardous, 0.245)
    four = join(one.at(x, y) for x in (-0.29, 0.29) for y in (-0.25, 0.25))
    picture = Look("drum_pair", color)
    far = box(1.06, 0.96, (0, 0.88), picture)
    return Load(four.until(DISTANT, far), 0.88, picture)


def _sacks(rng: Rng) -> Load:
    look, layers = Look("sacks", rng.pick((WHITE, (0.9, 0.8, 0.62)))), rng.pick((5, 6))
    height = layers * 0.17
    sides = box(1.14, 0.94, (0, height), look, SIDES, window=(0, 0, 1, layers / 6))
    return Load(sides + plate("Z", height, 1.14, 0.94, look, (0, 0, 1, 0.5)), height, look)


def _crate(rng: Rng) -> Load:
    height = rng.between(0.8, 1.15)
    return Load(box(1.16, 0.96, (0, height), Look("crate")), height, Look("crate"))


_BUILDERS: dict[str, Callable[[Rng], Load]] = {
    "cartons": _cartons,
    "loose": _loose_cartons,
    "wrapped": _wrapped,
    "barrels": lambda rng: _drums(rng.pick(DRUM_COLORS), False),
    "hazardous": lambda rng: _drums(rng.pick(HAZARD_COLORS), True),
    "sacks": _sacks,
    "crate": _crate,
    "ibc": _ibc,
    "empty": lambda _: Load(Mesh(), 0.0, _WOOD),
}


class Pallet(Blueprint):
    load: LoadKind = "cartons"
    stack: Stack = 1
    seed: Seed = 0

    def build(self) -> Asset:
        rng, mesh, height = Rng(self.seed), Mesh(), 0.0
        if self.load == "empty":
            below = (self.stack - 1) * PALLET_HEIGHT
            if below:
                mesh = pallet_pile(self.stack - 1) + plate("Z", below, 1.2, 1.0, Look("pallet_deck"))
            mesh += bare_pallet().at(z=below)
            height = below + PALLET_HEIGHT
        else:
            for above in reversed(range(self.stack)):
                load = pick_load(self.load, rng, flat=above > 0)
                mesh += load.on_pallet().at(z=height)
                height += PALLET_HEIGHT + load.height
        return Asset("pallet", mesh.surfaces(), (block(1.2, 1.0, height),))


class Carton(Blueprint):
    size: tuple[Side, Side, Side] = (0.6, 0.4, 0.4)
    stack: Stack = 1
    seed: Seed = 0

    def build(self) -> Asset:
        (length, width, height), rng, mesh = self.size, Rng(self.seed), Mesh()
        for i in range(self.stack):
            scale = rng.between(0.84, 0.94) if i else 1.0
            z, shift = (i * height, (i + 1) * height), rng.between(-0.5, 0.5) * (1 - scale)
            one = carton(length * scale, width * scale, z, self.seed + i, rng.pick(CARD_TINTS))
            mesh += one.at(shift * length, -shift * width)
        return Asset("carton", mesh.surfaces(), (block(length, width, height * self.stack),))


class Barrel(Blueprint):
    hazardous: bool = False
    color: Rgb | None = None
    seed: Seed = 0

    def build(self) -> Asset:
        color = self.color or Rng(self.seed).pick(HAZARD_COLORS if self.hazardous else DRUM_COLORS)
        return Asset("barrel", drum(color, self.hazardous).surfaces(), (pillar(0.3, 0.88),))


class Ibc(Blueprint):
    def build(self) -> Asset:
        mesh = pick_load("ibc", Rng(0)).on_pallet()
        return Asset("ibc", mesh.surfaces(), (block(1.2, 1.0, 1.16),))


class Crate(Blueprint):
    size: tuple[Side, Side, Side] = (1.2, 1.0, 1.0)

    def build(self) -> Asset:
        length, width, height = self.size
        return Asset("crate", box(length, width, (0, height), Look("crate")).surfaces(), (block(*self.size),))


class Container(Blueprint):
    length: Annotated[float, Field(ge=2, le=14)] = 6.06
    color: Rgb | None = None
    seed: Seed = 0

    def build(self) -> Asset:
        color = self.color or Rng(self.seed).pick(((0.62, 0.2, 0.14), BLUE, GREEN, ORANGE))
        end, paint, z = self.length / 2, painted(color), (0.16, 2.47)
        mesh = box(self.length - 0.12, 2.36, (0.16, 2.55), Look("container", color), "xyYZ", (2.2, 0))
        mesh += plate("X", end - 0.06, 2.36, z, Look("container_doors", color))
        rails = join(box(self.length - 0.3, (1.1, 1.21), h, paint, "yYzZ") for h in ((0, 0.16), (2.47, 2.58)))
        posts = join(box(x, (1.06, 1.22), (0, 2.59), paint) for x in ((-end, 0.16 - end), (end - 0.16, end)))
        sills = join(box(self.length - 0.02, 2.12, h, paint, "xXz") for h in ((0.02, 0.16), (2.47, 2.57)))
        rods = join(box((end - 0.06, end - 0.02), 0.04, z, STEEL, "XyY").at(y=y) for y in (0.25, 0.8))
        mesh += sills + (rails + posts + rods.within(DISTANT)).paired()
        name = Look("container_name")
        mesh += plate("y", -1.2, 1.6, (1.5, 2.1), name) + plate("Y", 1.2, 1.6, (1.5, 2.1), name)
        return Asset("container", mesh.surfaces(), (block(self.length, 2.44, 2.59),))

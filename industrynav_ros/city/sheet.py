"""A picture of a city: its plan with the streets' names, two views from the air and four from the street."""

import math
from collections.abc import Iterator
from contextlib import closing

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from industrynav_ros.city.building.lines import length_of, poses_along
from industrynav_ros.core.camera import Intrinsics, Mount
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.text import one_line
from industrynav_ros.render.pictures import (
    GAP,
    OVERSAMPLING,
    PAPER,
    WIDTH,
    captioned,
    draw_axes,
    plan_size,
    rows_of,
    stacked,
)
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.render.top_down import to_pixels
from industrynav_ros.world.kit.city.lettering import spelt
from industrynav_ros.world.model import World
from industrynav_ros.world.states import MoverStates
from industrynav_ros.world.traffic import movers_at

Shot = tuple[str, Pose, Mount]
_TILE = ((WIDTH - GAP) // 2, 480)
_FOV = math.radians(75)
_STREET_VIEWS, _EYE_HEIGHT, _ROOM = 4, 1.7, 9.0
_NAMED_STREETS = 40


def city_sheet(world: World) -> Image.Image:
    movers = movers_at(world, 0.0)
    with closing(Renderer(world)) as renderer:
        shots = [*from_the_air(world), *from_the_street(world, movers)]
        views = [city_view(renderer, movers, shot) for shot in shots]
        plan = _plan(renderer, world, movers)
    return stacked([_heading(world), plan, *rows_of(views, 2)])


def city_view(renderer: Renderer, movers: MoverStates, shot: Shot) -> Image.Image:
    caption, pose, mount = shot
    camera = Intrinsics.from_fov(_TILE[0] * OVERSAMPLING, _TILE[1] * OVERSAMPLING, _FOV)
    rgb, _ = renderer.view(mount.optical_to_map(pose), camera, movers)
    where = f"x {pose.x:.0f}, y {pose.y:.0f}, z {mount.z:.0f}, yaw {math.degrees(pose.yaw):.0f}"
    return captioned(Image.fromarray(rgb).reduce(OVERSAMPLING), f"{caption}: {where}")


def from_the_air(world: World) -> Iterator[Shot]:
    """Two aerial viewpoints that look at the middle, with the sun to one side."""
    west, south, east, north = world.bounds
    middle, reach = Pose((west + east) / 2, (south + north) / 2, 0), min(east - west, north - south, 1200) / 2
    for yaw, distance, height, pitch in ((2.1, 1.15, 0.75, 0.56), (0.5, 1.1, 0.33, 0.36)):
        pose = middle.turned(yaw).moved(-reach * distance)
        yield "from the air", pose, Mount(z=reach * height, pitch=pitch)


def from_the_street(world: World, movers: MoverStates) -> Iterator[Shot]:
    """Viewpoints on the lanes with the most signs and traffic ahead, each on another street."""
    signs = np.array([place.sign[:2] for place in world.places if place.sign]).reshape(-1, 2)
    solid = np.array([bool(mover.asset.colliders) for mover in world.movers], dtype=bool)
    crowd = movers.poses[movers.present & solid, :2]
    best: dict[str, tuple[float, Pose]] = {}
    for name, lane in ((street.name, lane) for street in world.streets for lane in street.lanes):
        pose = Pose(*poses_along(lane, max(length_of(lane) - 40, 0))[0].tolist())
        if np.hypot(*(crowd - pose[:2]).T).min(initial=_ROOM) >= _ROOM:
            worth = math.sqrt((0.2 + _ahead(pose, signs)) * (0.5 + _ahead(pose, crowd)))
            best[name] = max(best.get(name, (0, pose)), (worth, pose))
    for name in sorted(best, key=best.__getitem__, reverse=True)[:_STREET_VIEWS]:
        yield _printable(name) or "a street", best[name][1].turned(-0.15), Mount(z=_EYE_HEIGHT, pitch=-0.08)


def _ahead(pose: Pose, points: NDArray[np.float64]) -> int:
    local = (points[:, 0] - pose.x + 1j * (points[:, 1] - pose.y)) * np.exp(-1j * pose.yaw)
    is_ahead = (local.real > 8) & (local.real < 45) & (np.abs(local.imag) < np.minimum(local.real, 14))
    return int(is_ahead.sum())


def _plan(renderer: Renderer, world: World, movers: MoverStates) -> Image.Image:
    size = plan_size(world, 1600)
    image = Image.fromarray(renderer.top_down(movers, None, size))
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(28)
    by_length = sorted(world.streets, key=lambda street: length_of(street.points))
    longest = {street.name: street.points for street in by_length}
    taken: list[tuple[float, float, float, float]] = []
    for name in sorted(longest, key=lambda name: -length_of(longest[name]))[:_NAMED_STREETS]:
        halfway = poses_along(longest[name], length_of(longest[name]) / 2)[0]
        middle = tuple(to_pixels(world.bounds, size, halfway))
        left, top, right, bottom = box = pen.textbbox(middle, _printable(name), font, "mm")
        overlaps = (left < x1 and x0 < right and top < y1 and y0 < bottom for x0, y0, x1, y1 in taken)
        if not any(overlaps):
            pen.text(middle, _printable(name), "white", font, "mm", stroke_width=4, stroke_fill=PAPER)
            taken.append(box)
    draw_axes(pen, world, size)
    plan = image.reduce(OVERSAMPLING)
    return captioned(plan, world.credit) if world.credit else plan


def _heading(world: World) -> Image.Image:
    image = Image.new("RGB", (WIDTH, 44), PAPER)
    text = one_line(f"{world.name}: {world.description} {world.credit}")
    ImageDraw.Draw(image).text((12, 22), text, "white", ImageFont.load_default(22), "lm")
    return image


def _printable(name: str) -> str:
    """The font has no accents."""
    return name if name.isascii() else spelt(name).translate(str.maketrans("ÄÖÜÅÁÉÍÓÚ", "AOUAAEIOU")).title()

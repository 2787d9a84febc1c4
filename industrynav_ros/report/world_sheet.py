"""Pictures of worlds: one world's plan, routes, tasks and views, and a contact sheet of many."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing

import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFont

from industrynav_ros.core.camera import Intrinsics
from industrynav_ros.core.pose import Pose
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.render.top_down import Size, pixels_per_metre, to_pixels
from industrynav_ros.report.world_views import Scout
from industrynav_ros.sim.traffic import Traffic
from industrynav_ros.world.model import Task, World
from industrynav_ros.world.obstacles import obstacles
from industrynav_ros.world.states import MoverState

WIDTH = 1600
_COLUMNS = 4
GAP = 4
PAPER = "#16191d"
_ROUTE_COLORS = {"worker": "#b6ff3c", "forklift": "#ff9d1c", "robot": "#3ce0ff"}
_TASK_COLORS = ("#1faa59", "#2f7df6", "#b44cf0", "#ee3344")
_OVERSAMPLING = 2


def world_sheet(world: World) -> Image.Image:
    """The plan at time zero, above the views from the tasks' starts and some others."""
    side, shown = (WIDTH - GAP * (_COLUMNS - 1)) // _COLUMNS, Counter[str]()
    scenes = [(f"start of {task.id}", task.start) for task in world.tasks[:_COLUMNS]]
    with closing(Renderer(world)) as renderer:
        scout = Scout(world, renderer, _movers(world), (side, side))
        while len(scenes) < 2 * _COLUMNS and (pose := scout.best(shown)):
            scenes.append((f"x {pose.x:.1f}, y {pose.y:.1f}, yaw {math.degrees(pose.yaw):.0f}", pose))
        views = [captioned(_view(renderer, world, pose, (side, side)), text) for text, pose in scenes]
        plan = _plan(renderer, world)
    return stacked([_legend(world), plan, *rows_of(views, _COLUMNS)])


def contact_sheet(worlds: Iterable[World], columns: int = 3, tile: Size = (640, 400)) -> Image.Image:
    """A first-person view of each world."""
    views, shown = [], Counter[str]()
    for world in worlds:
        with closing(Renderer(world)) as renderer:
            pose = Scout(world, renderer, _movers(world), tile).best(shown) or world.tasks[0].start
            views.append(captioned(_view(renderer, world, pose, tile), world.name))
    return stacked(rows_of(views, columns))


def _movers(world: World) -> tuple[MoverState, ...]:
    return Traffic(world, world.rules()).states(0.0)


def _view(renderer: Renderer, world: World, pose: Pose, size: Size) -> Image.Image:
    rules = world.rules()
    width, height = (side * _OVERSAMPLING for side in size)
    camera = Intrinsics.from_fov(width, height, math.radians(rules.camera.fov_deg))
    rgb, _ = renderer.view(rules.mount.optical_to_map(pose), camera, _movers(world))
    return Image.fromarray(rgb).reduce(_OVERSAMPLING)


def _plan(renderer: Renderer, world: World) -> Image.Image:
    west, south, east, north = world.bounds
    height = min(max(round(WIDTH * (north - south) / (east - west)), 200), 1200)
    size = (WIDTH * _OVERSAMPLING, height * _OVERSAMPLING)
    image = Image.fromarray(renderer.top_down(_movers(world), None, size))
    pen = ImageDraw.Draw(image)
    for ring in shapely.get_rings(shapely.get_parts(obstacles(world, world.rules().body.height).shapes)):
        pen.line(to_pixels(world.bounds, size, ring.coords).ravel().tolist(), "#f0f0f0", 2)
    for mover, route in zip(world.movers, Traffic(world, world.rules()).fleet.routes, strict=True):
        line = to_pixels(world.bounds, size, route.points).ravel().tolist()
        pen.line(line, PAPER, 10)
        pen.line(line, _ROUTE_COLORS[str(mover.asset.gait)], 5)
    for index, task in enumerate(world.tasks):
        _draw_task(pen, world, size, task, _TASK_COLORS[index % len(_TASK_COLORS)])
    draw_axes(pen, world, size)
    return image.reduce(_OVERSAMPLING)


def _draw_task(pen: ImageDraw.ImageDraw, world: World, size: Size, task: Task, color: str) -> None:
    scale = pixels_per_metre(world.bounds, size)
    arrow = [
        task.start.turned(turn).moved(pixels / scale) for turn, pixels in ((0, 48), (2.4, 34), (-2.4, 34))
    ]
    start, goal = to_pixels(world.bounds, size, [task.start.point, task.goal])
    radius = world.rules().goal_radius * scale
    pen.line([*start, *goal], color, 4)
    pen.ellipse([*(goal - radius), *(goal + radius)], None, color, 10)
    pen.polygon(to_pixels(world.bounds, size, arrow).ravel().tolist(), color, "white", 4)
    pen.text(
        tuple(goal), task.id, "white", ImageFont.load_default(34), "mm", stroke_width=4, stroke_fill=color
    )


def draw_axes(pen: ImageDraw.ImageDraw, world: World, size: Size) -> None:
    """Coordinates along the edges, from which to read a `--start` and a `--goal`."""
    west, south, east, north = world.bounds
    longest = max(east - west, north - south)
    step = next(step for step in (1, 2, 5, 10, 20, 50, 100, 500, 2000) if longest / step <= 16)
    xs, ys = (
        range(int(low // step + 1) * step, int(high), step) for low, high in ((west, east), (south, north))
    )
    marks = [(f"x {x}", (x, south), "md") for x in xs] + [(f"y {y}", (west, y), "lm") for y in ys]
    for text, point, anchor in marks:
        pixel = tuple(to_pixels(world.bounds, size, point))
        pen.text(pixel, text, "white", ImageFont.load_default(28), anchor, stroke_width=4, stroke_fill=PAPER)


def _legend(world: World) -> Image.Image:
    image = Image.new("RGB", (WIDTH, 76), PAPER)
    pen, x = ImageDraw.Draw(image), 12.0
    pen.text(
        (x, 8), " ".join(f"{world.name}: {world.description}".split()), "white", ImageFont.load_default(24)
    )
    steps = [f"{task.id}: {task.optimal_steps or '?'} steps" for task in world.tasks]
    routes = [(f"{gait} routes", color) for gait, color in _ROUTE_COLORS.items()]
    for text, color in [*zip(steps, _TASK_COLORS, strict=False), *routes]:
        pen.rectangle((x, 48, x + 16, 64), color)
        pen.text((x + 24, 45), text, "white", ImageFont.load_default(18))
        x += pen.textlength(text, ImageFont.load_default(18)) + 52
    return image


def captioned(image: Image.Image, caption: str) -> Image.Image:
    pen, font = ImageDraw.Draw(image, "RGBA"), ImageFont.load_default(17)
    pen.rectangle((0, image.height - 28, pen.textlength(caption, font) + 16, image.height), PAPER + "c0")
    pen.text((8, image.height - 14), caption, "white", font, "lm")
    return image


def rows_of(tiles: Sequence[Image.Image], columns: int) -> list[Image.Image]:
    turned = [tile.transpose(Image.Transpose.TRANSPOSE) for tile in tiles]
    rows = [stacked(turned[first : first + columns]) for first in range(0, len(tiles), columns)]
    return [row.transpose(Image.Transpose.TRANSPOSE) for row in rows]


def stacked(images: Sequence[Image.Image]) -> Image.Image:
    tops = np.cumsum([0, *(image.height + GAP for image in images)]).tolist()
    sheet = Image.new("RGB", (max(image.width for image in images), tops[-1] - GAP), PAPER)
    for image, top in zip(images, tops, strict=False):
        sheet.paste(image, (0, top))
    return sheet

"""Pictures of worlds: one world's plan, routes, tasks and views, and a contact sheet of many."""

import math
from collections import Counter
from collections.abc import Iterable
from contextlib import closing

import shapely
from PIL import Image, ImageDraw, ImageFont

from industrynav_ros.core.camera import Intrinsics
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.text import one_line
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.render.top_down import Size, pixels_per_metre, to_pixels
from industrynav_ros.report.sheets import (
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
from industrynav_ros.report.world_views import Scout
from industrynav_ros.sim.traffic import Traffic
from industrynav_ros.world.model import Task, World
from industrynav_ros.world.obstacles import obstacles
from industrynav_ros.world.states import MoverState

_COLUMNS = 4
_ROUTE_COLOURS = {"worker": "#b6ff3c", "forklift": "#ff9d1c", "robot": "#3ce0ff"}
_TASK_COLOURS = ("#1faa59", "#2f7df6", "#b44cf0", "#ee3344")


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
    width, height = (side * OVERSAMPLING for side in size)
    camera = Intrinsics.from_fov(width, height, math.radians(rules.camera.fov_deg))
    rgb, _ = renderer.view(rules.mount.optical_to_map(pose), camera, _movers(world))
    return Image.fromarray(rgb).reduce(OVERSAMPLING)


def _plan(renderer: Renderer, world: World) -> Image.Image:
    size = plan_size(world, 1200)
    image = Image.fromarray(renderer.top_down(_movers(world), None, size))
    pen = ImageDraw.Draw(image)
    for ring in shapely.get_rings(shapely.get_parts(obstacles(world, world.rules().body.height).shapes)):
        pen.line(to_pixels(world.bounds, size, ring.coords).ravel().tolist(), "#f0f0f0", 2)
    for mover, route in zip(world.movers, Traffic(world, world.rules()).fleet.routes, strict=True):
        line = to_pixels(world.bounds, size, route.points).ravel().tolist()
        pen.line(line, PAPER, 10)
        pen.line(line, _ROUTE_COLOURS[str(mover.asset.gait)], 5)
    for index, task in enumerate(world.tasks):
        _draw_task(pen, world, size, task, _TASK_COLOURS[index % len(_TASK_COLOURS)])
    draw_axes(pen, world, size)
    return image.reduce(OVERSAMPLING)


def _draw_task(pen: ImageDraw.ImageDraw, world: World, size: Size, task: Task, colour: str) -> None:
    scale = pixels_per_metre(world.bounds, size)
    arrow = [
        task.start.turned(turn).moved(pixels / scale) for turn, pixels in ((0, 48), (2.4, 34), (-2.4, 34))
    ]
    start, goal = to_pixels(world.bounds, size, [task.start.point, task.goal])
    radius = world.rules().goal_radius * scale
    pen.line([*start, *goal], colour, 4)
    pen.ellipse([*(goal - radius), *(goal + radius)], None, colour, 10)
    pen.polygon(to_pixels(world.bounds, size, arrow).ravel().tolist(), colour, "white", 4)
    pen.text(
        tuple(goal), task.id, "white", ImageFont.load_default(34), "mm", stroke_width=4, stroke_fill=colour
    )


def _legend(world: World) -> Image.Image:
    image = Image.new("RGB", (WIDTH, 76), PAPER)
    pen, x = ImageDraw.Draw(image), 12.0
    pen.text((x, 8), one_line(f"{world.name}: {world.description}"), "white", ImageFont.load_default(24))
    steps = [f"{task.id}: {task.optimal_steps or '?'} steps" for task in world.tasks]
    routes = [(f"{gait} routes", colour) for gait, colour in _ROUTE_COLOURS.items()]
    for text, colour in [*zip(steps, _TASK_COLOURS, strict=False), *routes]:
        pen.rectangle((x, 48, x + 16, 64), colour)
        pen.text((x + 24, 45), text, "white", ImageFont.load_default(18))
        x += pen.textlength(text, ImageFont.load_default(18)) + 52
    return image

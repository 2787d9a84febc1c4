"""trajectory.png: an episode's path, drawn on its world's plan."""

import io
import math
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from industrynav_ros.core.camera import Rgb
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import write_atomically
from industrynav_ros.core.json_files import numbered_lines
from industrynav_ros.core.pose import Point, Pose, is_near
from industrynav_ros.core.schema import validate
from industrynav_ros.navigation.metrics import recorded_contacts, warned
from industrynav_ros.navigation.outcomes import outcome_of
from industrynav_ros.navigation.records import Attempt, Episode
from industrynav_ros.navigation.report.floors import extent
from industrynav_ros.navigation.report.previews import PLAN_SIZE, Plan, draw_plan, previews
from industrynav_ros.navigation.run_folder import EpisodeFolder, NavigationRun
from industrynav_ros.render.pool import shared_world
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.render.top_down import draw_agent, pixels_per_metre, to_pixels
from industrynav_ros.world.model import Bounds

_BLUE, _GREEN, _RED, _AMBER, _WHITE = (0, 90, 255), (0, 170, 60), (225, 0, 0), (255, 170, 0), (255, 255, 255)
_CAPTION_HEIGHT = 34
_OFF_THE_EDGE = 30_000
"""Pixels. OpenCV cannot draw much further out."""


def draw_trajectories(runs: list[NavigationRun], seconds: float = math.inf) -> None:
    """Write the picture of each ended episode that has none, and its world's plan. Needs a renderer.

    None is begun after `seconds`.
    """
    deadline = time.monotonic() + seconds
    plans = dict(previews.plans)  # By the hash of their world.
    for run in runs:
        manifest = run.manifest()
        for attempt in run.attempts():
            if time.monotonic() > deadline:
                return
            if (path := run.episode(attempt.episode.id).trajectory).exists():
                continue
            if manifest.robot:
                plan = _grid(bounds := extent([attempt]))
            else:
                world = attempt.episode.world
                if (content := manifest.worlds[world].sha256) not in plans:
                    plans[content] = _top_down(run.world_file(world))
                plan, bounds = plans[content]
                if not run.plan_file(world).exists():
                    write_atomically(run.plan_file(world), _jpeg(plan))
            course = _course(attempt, run.episode(attempt.episode.id))
            write_atomically(path, _small_png(draw_trajectory(attempt, course, plan, bounds)))


@dataclass(frozen=True)
class Course:
    """Where the body went, and where it touched something."""

    path: Sequence[Pose]
    contacts: Sequence[Point]


@dataclass(frozen=True)
class _TracedContact:
    at: Point


@dataclass(frozen=True)
class _TraceLine:
    pose: Pose
    contacts: tuple[_TracedContact, ...] = ()


def _course(attempt: Attempt, folder: EpisodeFolder) -> Course:
    """The steps tell it where each is a straight line. One in continuous time may be a long curve."""
    if attempt.episode.protocol.is_continuous:
        with suppress(InputError):  # A damaged trace changes no score, and the steps still give a picture.
            lines = [validate(_TraceLine, data, "") for _, data in numbered_lines(folder.trace)]
            contacts = [contact.at for line in lines for contact in line.contacts]
            if lines and all(map(is_near, (*contacts, *(line.pose for line in lines)))):
                return Course([line.pose for line in lines], contacts)
    path = [attempt.episode.start, *(step.pose_after for step in attempt.steps)]
    return Course(path, [step.pose_after.point for step in filter(recorded_contacts, attempt.steps)])


def _top_down(world_file: Path) -> Plan:
    world = replace(shared_world(world_file), movers=())
    with closing(Renderer(world)) as renderer:
        return draw_plan(renderer, world)


def draw_trajectory(attempt: Attempt, course: Course, plan: Rgb, bounds: Bounds) -> Rgb:
    """Each mark has a white edge that sets it off from any floor."""
    episode, steps = attempt.episode, attempt.steps
    image, size = plan.copy(), (plan.shape[1], plan.shape[0])

    def pixels(places: ArrayLike) -> Any:
        return np.rint(to_pixels(bounds, size, places)).clip(-_OFF_THE_EDGE, _OFF_THE_EDGE).astype(np.int32)

    def dot(place: ArrayLike, colour: tuple[int, int, int], radius: int) -> None:
        for shade, reach in ((_WHITE, radius + 2), (colour, radius)):
            cv2.circle(image, pixels(place).tolist(), reach, shade, -1, cv2.LINE_AA)

    path = course.path
    for colour, thickness in ((_WHITE, 6), (_BLUE, 3)):
        cv2.polylines(image, [pixels(path)], False, colour, thickness, cv2.LINE_AA)
    goal_radius = round(min(episode.protocol.goal_radius * pixels_per_metre(bounds, size), _OFF_THE_EDGE))
    _draw_goal(image, episode, pixels, goal_radius)
    if episode.goal and not episode.key:
        dot(episode.goal, _GREEN, 5)
    dot(episode.start, _BLUE, 9)
    if np.abs(pixels(path[-1])).max() < _OFF_THE_EDGE:
        draw_agent(image, bounds, path[-1])
    for step in filter(warned, steps):
        dot(step.pose, _AMBER, 6)
    for place in course.contacts:
        at = pixels(place).tolist()
        for colour, thickness in ((_WHITE, 5), (_RED, 3)):
            cv2.drawMarker(image, at, colour, cv2.MARKER_TILTED_CROSS, 16, thickness, cv2.LINE_AA)
    return np.vstack([image, _caption(attempt, plan.shape[1])])


def _draw_goal(image: Rgb, episode: Episode, pixels: Callable[[ArrayLike], Any], radius: int) -> None:
    for colour, thickness in ((_WHITE, 5), (_GREEN, 3)):
        if episode.key:
            outlines = [pixels(area.outline) for area in episode.key.destinations]
            cv2.polylines(image, outlines, True, colour, thickness, cv2.LINE_AA)
        elif episode.goal:
            cv2.circle(image, pixels(episode.goal).tolist(), radius, colour, thickness, cv2.LINE_AA)


def _grid(bounds: Bounds) -> Rgb:
    """A robot's floor is unknown. Lines lie a metre apart, or ten on a long way."""
    plan: Rgb = np.full((*PLAN_SIZE[::-1], 3), 226, np.uint8)
    scale = pixels_per_metre(bounds, PLAN_SIZE)
    spacing = scale * 10 ** max(math.ceil(math.log10(12 / scale)), 0)
    column, row = to_pixels(bounds, PLAN_SIZE, (0.0, 0.0)) % spacing
    plan[:, np.arange(column, PLAN_SIZE[0], spacing).astype(int)] = 190
    plan[np.arange(row, PLAN_SIZE[1], spacing).astype(int)] = 190
    return plan


def _jpeg(picture: Rgb) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes()


def _small_png(picture: Rgb) -> bytes:
    """With a palette, since a textured floor in full colour takes 1.4 MB. The marks keep their colours."""
    marks = (_BLUE, _GREEN, _RED, _AMBER, _WHITE)
    reduced = Image.fromarray(picture).quantize(256 - len(marks), Image.Quantize.FASTOCTREE)
    indices, palette = np.array(reduced), reduced.getpalette() or []
    # With a pixel's four bytes as one number, a colour is found much sooner.
    pixels = cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA).view(np.uint32)[..., 0]
    for colour in marks:
        indices[pixels == np.array([*colour, 255], np.uint8).view(np.uint32)] = len(palette) // 3
        palette += colour
    image, file = Image.fromarray(indices), io.BytesIO()
    image.putpalette(palette)
    image.save(file, "PNG", compress_level=4)
    return file.getvalue()


def _caption(attempt: Attempt, width: int) -> Rgb:
    strip = np.full((_CAPTION_HEIGHT, width, 3), 255, np.uint8)
    parts = [
        (f"{attempt.episode.id}: {outcome_of(attempt)}, {len(attempt.steps)} steps", (0, 0, 0)),
        *(("path", _BLUE), ("goal", _GREEN), ("warning", (200, 120, 0)), ("x contact", _RED)),
    ]
    left = 10
    for text, colour in parts:
        cv2.putText(strip, text, (left, 23), cv2.FONT_HERSHEY_SIMPLEX, 0.6, colour, 1, cv2.LINE_AA)
        left += cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.6, 1)[0][0] + 28
    return strip

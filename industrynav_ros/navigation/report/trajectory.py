"""Each episode's path, drawn on the top-down view of its world."""

import math
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from industrynav_ros.core.camera import Rgb
from industrynav_ros.core.files import write_atomically
from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.episode_folder import outcome_of
from industrynav_ros.navigation.metrics import recorded_contacts, warned
from industrynav_ros.navigation.records import Attempt, Episode
from industrynav_ros.navigation.report.floors import extent
from industrynav_ros.navigation.run_folder import NavigationManifest, NavigationRun
from industrynav_ros.render.pool import shared_world
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.render.top_down import draw_agent, pixels_per_metre, to_pixels
from industrynav_ros.world.model import Bounds

PLAN_SIZE = (1280, 768)
_BLUE, _GREEN, _RED, _AMBER, _WHITE = (0, 90, 255), (0, 170, 60), (225, 0, 0), (255, 170, 0), (255, 255, 255)
_CAPTION_HEIGHT = 34
_OFF_THE_EDGE = 30_000
"""Pixels. OpenCV cannot draw much further out."""
_Plan = tuple[Rgb, Bounds]


def draw_trajectories(runs: list[NavigationRun], seconds: float = math.inf) -> None:
    """Write the picture of each ended episode that has none, and its world's plan. Needs a renderer.

    None is begun after `seconds`.
    """
    deadline = time.monotonic() + seconds
    plans: dict[str, _Plan] = {}
    for run in runs:
        manifest = run.manifest()
        for attempt in run.attempts():
            if time.monotonic() > deadline:
                return
            if not (path := run.episode(attempt.episode.id).trajectory).exists():
                _save(draw_trajectory(attempt, *_ground(run, manifest, attempt, plans)), path)


def _ground(
    run: NavigationRun, manifest: NavigationManifest, attempt: Attempt, plans: dict[str, _Plan]
) -> _Plan:
    """`plans` has those drawn so far, by the hash of their world."""
    if manifest.robot:
        bounds = extent([attempt])
        return _grid(bounds), bounds
    world = attempt.episode.world
    content = manifest.worlds[world].sha256
    plan = plans[content] = plans.get(content) or _plan(run.world_file(world))
    if not run.plan_file(world).exists():
        _save(plan[0], run.plan_file(world))
    return plan


def draw_trajectory(attempt: Attempt, plan: Rgb, bounds: Bounds) -> Rgb:
    episode, steps = attempt.episode, attempt.steps
    canvas = MapCanvas(plan.copy(), bounds)
    canvas.route([episode.start, *(step.pose_after for step in steps)], episode)
    for step in steps:
        if warned(step):
            canvas.dot(step.pose, _AMBER, 6)
    for step in steps:
        if recorded_contacts(step):
            canvas.cross(step.pose_after)
    return np.vstack([canvas.image, _caption(attempt, plan.shape[1])])


def _plan(world_file: Path) -> _Plan:
    """Without the movers, whose place holds for one instant only."""
    world = replace(shared_world(world_file), movers=())
    with closing(Renderer(world)) as renderer:
        return renderer.top_down((), None, PLAN_SIZE), world.bounds


def _grid(bounds: Bounds) -> Rgb:
    """A robot's floor is unknown. Lines lie a metre apart, or ten on a long way."""
    plan: Rgb = np.full((*PLAN_SIZE[::-1], 3), 226, np.uint8)
    scale = pixels_per_metre(bounds, PLAN_SIZE)
    spacing = scale * 10 ** max(math.ceil(math.log10(12 / scale)), 0)
    column, row = to_pixels(bounds, PLAN_SIZE, (0.0, 0.0)) % spacing
    plan[:, np.arange(column, PLAN_SIZE[0], spacing).astype(int)] = 190
    plan[np.arange(row, PLAN_SIZE[1], spacing).astype(int)] = 190
    return plan


def _save(picture: Rgb, path: Path) -> None:
    write_atomically(path, cv2.imencode(path.suffix, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes())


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


class MapCanvas:
    """Marks at places in the world, each with a white edge that sets it off from any floor."""

    def __init__(self, image: Rgb, bounds: Bounds) -> None:
        self.image, self._bounds, self._size = image, bounds, (image.shape[1], image.shape[0])

    def route(self, poses: Sequence[Pose], episode: Episode) -> None:
        """The path so far, its goal, and the agent at its end."""
        self.line(poses)
        self.ring(episode.goal, episode.protocol.goal_radius, _GREEN)
        self.dot(episode.goal, _GREEN, 5)
        self.dot(poses[0], _BLUE, 9)
        if max(map(abs, self._pixel(poses[-1]))) < _OFF_THE_EDGE:
            draw_agent(self.image, self._bounds, poses[-1])

    def line(self, places: ArrayLike) -> None:
        corners = self._pixels(places)
        for colour, thickness in ((_WHITE, 6), (_BLUE, 3)):
            cv2.polylines(self.image, [corners], False, colour, thickness, cv2.LINE_AA)

    def ring(self, place: ArrayLike, metres: float, colour: tuple[int, int, int]) -> None:
        radius = round(min(metres * pixels_per_metre(self._bounds, self._size), _OFF_THE_EDGE))
        for shade, thickness in ((_WHITE, 5), (colour, 3)):
            cv2.circle(self.image, self._pixel(place), radius, shade, thickness, cv2.LINE_AA)

    def dot(self, place: ArrayLike, colour: tuple[int, int, int], radius: int) -> None:
        for shade, size in ((_WHITE, radius + 2), (colour, radius)):
            cv2.circle(self.image, self._pixel(place), size, shade, -1, cv2.LINE_AA)

    def cross(self, place: ArrayLike) -> None:
        for colour, thickness in ((_WHITE, 5), (_RED, 3)):
            cv2.drawMarker(
                self.image, self._pixel(place), colour, cv2.MARKER_TILTED_CROSS, 16, thickness, cv2.LINE_AA
            )

    def _pixel(self, place: ArrayLike) -> tuple[int, int]:
        column, row = self._pixels(place).tolist()
        return column, row

    def _pixels(self, places: ArrayLike) -> NDArray[np.int32]:
        pixels = np.rint(to_pixels(self._bounds, self._size, places))
        return np.asarray(pixels.clip(-_OFF_THE_EDGE, _OFF_THE_EDGE), np.int32)

"""Drawing what moves: lit by the bake where it stands, with swinging limbs and a shadow at its feet."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import moderngl
import numpy as np

from industrynav_ros.core.pose import Pose
from industrynav_ros.render import shaders
from industrynav_ros.render.arrays import Bytes, Floats
from industrynav_ros.render.light.grid import Grid
from industrynav_ros.render.mesh import POSITION, SWING, Mesh
from industrynav_ros.render.patches import GROUND_HEIGHT
from industrynav_ros.render.resources import Resources, aim, assign
from industrynav_ros.render.viewpoint import Viewpoint
from industrynav_ros.render.window import Window
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.model import MoverState, World

_LAYOUT = ("3f 3f 2f 3f f f 4f", "position", "normal", "uv", "color", "layer", "glows", "swing")
_SHADOW_REACH = 0.45


class _Level(NamedTuple):
    """A run of indices, and the distances between which it is drawn."""

    near: float
    far: float
    first: int
    length: int


@dataclass(frozen=True)
class _Figure:
    """An asset, ready to draw."""

    colored: moderngl.VertexArray
    numbered: moderngl.VertexArray
    levels: tuple[_Level, ...]
    footprint: tuple[float, ...]
    box: tuple[float, ...]
    """A centre and half the size, which hold it and its shadow at any heading and stride."""


class Sighting(NamedTuple):
    figure: _Figure
    state: MoverState
    instance: int
    distance: float


class Movers:
    def __init__(
        self, resources: Resources, world: World, layers: Mapping[str, int], probes: Bytes, grid: Grid
    ) -> None:
        self._resources, self._probes, self._grid = resources, probes, grid
        assets = [mover.asset for mover in world.movers]
        figures = {asset: self._figure(asset, layers) for asset in dict.fromkeys(assets)}
        self._figures = [figures[asset] for asset in assets]
        self._boxes = np.array([figure.box for figure in self._figures], np.float32).reshape(-1, 6).T.copy()
        self._first_instance = len(world.things) + 1
        program = resources.program(shaders.SHADOW_VERTEX, shaders.SHADOW_FRAGMENT)
        self._shadow = resources.own(resources.gl.vertex_array(program, []))

    def visible(self, states: Sequence[MoverState], viewpoint: Viewpoint, window: Window) -> list[Sighting]:
        if len(states) != len(self._figures):
            raise ValueError(f"This world has {len(self._figures)} movers, not {len(states)}.")
        boxes = self._boxes.copy()
        boxes[:2] = np.reshape([state.pose[:2] for state in states], (-1, 2)).T
        away = np.linalg.norm(boxes[:3] - window.eye[:, None], axis=0) * (not viewpoint.is_plan)
        return [
            Sighting(self._figures[index], states[index], self._first_instance + index, float(away[index]))
            for index in np.flatnonzero(window.shows(window.outlines(boxes))).tolist()
        ]

    def draw(self, sightings: Sequence[Sighting], viewpoint: Viewpoint) -> None:
        for sighting in sightings:
            light = self._light_at(sighting.state.pose).ravel().tolist()
            assign(sighting.figure.colored.program, light_ahead=light[:9], light_behind=light[9:])
            _draw(sighting.figure.colored, sighting, viewpoint)

    def draw_instances(self, sightings: Sequence[Sighting], viewpoint: Viewpoint) -> None:
        for sighting in sightings:
            assign(sighting.figure.numbered.program, instance=sighting.instance)
            _draw(sighting.figure.numbered, sighting, viewpoint)

    def draw_shadows(self, sightings: Sequence[Sighting], viewpoint: Viewpoint) -> None:
        aim(self._shadow.program, viewpoint)
        for figure, state, _, _ in sightings:
            assign(self._shadow.program, pose=_uniform(state.pose), footprint=figure.footprint)
            self._shadow.render(moderngl.TRIANGLE_STRIP, vertices=4)

    def _light_at(self, pose: Pose) -> Floats:
        row, column = (
            min(max(int((place - low) / self._grid.cell), 0), count - 1)
            for place, low, count in zip(
                (pose.y, pose.x), self._grid.low[1::-1], self._probes.shape, strict=False
            )
        )
        light: Floats = self._probes[row, column] / np.float32(255)
        return light

    def _figure(self, asset: Asset, layers: Mapping[str, int]) -> _Figure:
        gl, own = self._resources.gl, self._resources.own
        mesh = Mesh.of(asset, layers)
        spans, members, counts = np.unique(mesh.spans, axis=0, return_inverse=True, return_counts=True)
        indices = own(gl.buffer(mesh.faces[np.argsort(members.ravel(), kind="stable")]))
        content = [(own(gl.buffer(mesh.vertices)), *_LAYOUT)]
        colored, numbered = (
            own(
                gl.vertex_array(
                    self._resources.program(shaders.MOVER_VERTEX, fragment),
                    content,
                    indices,
                    skip_errors=True,
                )
            )
            for fragment in (shaders.SURFACE_FRAGMENT, shaders.INSTANCE_FRAGMENT)
        )
        runs = zip(
            spans.tolist(), (3 * (np.cumsum(counts) - counts)).tolist(), (3 * counts).tolist(), strict=True
        )
        levels = tuple(_Level(near, far, first, length) for (near, far), first, length in runs)
        return _Figure(colored, numbered, levels, _footprint(mesh), _box(mesh))


def _footprint(mesh: Mesh) -> tuple[float, ...]:
    outline = mesh.vertices[:, POSITION][:, :2]
    low, high = outline.min(axis=0), outline.max(axis=0)
    return (*((low + high) / 2).tolist(), *((high - low) / 2).tolist())


def _box(mesh: Mesh) -> tuple[float, ...]:
    points, (x, z, amplitude, _) = mesh.vertices[:, POSITION], mesh.vertices[:, SWING].T
    sway = float((np.hypot(points[:, 0] - x, points[:, 2] - z) * np.abs(amplitude)).max())
    reach = math.hypot(*np.abs(points[:, :2]).max(axis=0)) + max(sway, _SHADOW_REACH)
    low, high = min(float(points[:, 2].min()), 0) - sway, max(float(points[:, 2].max()), GROUND_HEIGHT) + sway
    return 0, 0, (low + high) / 2, reach, reach, (high - low) / 2


def _uniform(pose: Pose) -> tuple[float, ...]:
    return pose.x, pose.y, math.cos(pose.yaw), math.sin(pose.yaw)


def _draw(array: moderngl.VertexArray, sighting: Sighting, viewpoint: Viewpoint) -> None:
    aim(array.program, viewpoint)
    assign(array.program, pose=_uniform(sighting.state.pose), walked=sighting.state.walked)
    for level in sighting.figure.levels:
        if level.near <= sighting.distance < level.far:
            array.render(vertices=level.length, first=level.first)

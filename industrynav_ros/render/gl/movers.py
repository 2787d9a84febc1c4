"""Drawing what moves: lit by the bake where it stands, with swinging limbs and a shadow at its feet."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import moderngl
import numpy as np

from industrynav_ros.core.pose import Pose
from industrynav_ros.render.arrays import Floats
from industrynav_ros.render.drawing import Drawing
from industrynav_ros.render.figures import SHADOW_LIFT, Figure
from industrynav_ros.render.gl import shaders
from industrynav_ros.render.gl.resources import Resources, aim, assign
from industrynav_ros.render.gl.window import ImageWindow
from industrynav_ros.render.viewpoint import Viewpoint
from industrynav_ros.world.states import MoverState, MoverStates

_LAYOUT = ("3f 3f 2f 3f f f 4f", "position", "normal", "uv", "color", "layer", "glows", "swing")


class _Arrays(NamedTuple):
    colored: moderngl.VertexArray
    numbered: moderngl.VertexArray


class VisibleMover(NamedTuple):
    figure: Figure
    state: MoverState
    instance: int
    distance: float


class Movers:
    def __init__(self, resources: Resources, drawing: Drawing) -> None:
        self._probes, self._grid = drawing.light.probes, drawing.volume
        self._arrays = {figure: _uploaded(resources, figure) for figure in drawing.figures}
        self._figures = [drawing.figures[index] for index in drawing.figure_of]
        self._boxes = np.array([figure.box for figure in self._figures], np.float32).reshape(-1, 6).T.copy()
        self._reaches = np.array([figure.reach for figure in drawing.figures])[drawing.figure_of]
        self._first_instance = drawing.first_mover_instance
        program = resources.program(shaders.SHADOW_VERTEX, shaders.SHADOW_FRAGMENT)
        self._shadow = resources.own(resources.gl.vertex_array(program, []))

    def visible(self, states: MoverStates, viewpoint: Viewpoint, window: ImageWindow) -> list[VisibleMover]:
        boxes = self._boxes.copy()
        boxes[:2], boxes[2] = np.nan_to_num(states.poses[:, :2].T), boxes[2] + np.nan_to_num(states.z)
        away = np.linalg.norm(boxes[:3] - window.eye[:, None], axis=0) * (not viewpoint.is_plan)
        shown = states.present & (away < self._reaches) & window.shows(window.outlines(boxes))
        return [
            VisibleMover(
                self._figures[index], states[index], self._first_instance + index, float(away[index])
            )
            for index in np.flatnonzero(shown).tolist()
        ]

    def draw(self, sightings: Sequence[VisibleMover], viewpoint: Viewpoint) -> None:
        for sighting in sightings:
            array, light = self._arrays[sighting.figure].colored, self._light_at(sighting.state.pose).ravel()
            assign(array.program, light_ahead=light[:9].tolist(), light_behind=light[9:].tolist())
            _draw(array, sighting, viewpoint)

    def draw_instances(self, sightings: Sequence[VisibleMover], viewpoint: Viewpoint) -> None:
        for sighting in sightings:
            array = self._arrays[sighting.figure].numbered
            assign(array.program, instance=sighting.instance)
            _draw(array, sighting, viewpoint)

    def draw_shadows(self, sightings: Sequence[VisibleMover], viewpoint: Viewpoint) -> None:
        aim(self._shadow.program, viewpoint)
        for figure, state, _, _ in sightings:
            if figure.casts_shadow and state.z < SHADOW_LIFT:
                _place(self._shadow.program, state)
                assign(self._shadow.program, footprint=figure.footprint)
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


def _uploaded(resources: Resources, figure: Figure) -> _Arrays:
    gl, own = resources.gl, resources.own
    content, indices = [(own(gl.buffer(figure.vertices)), *_LAYOUT)], own(gl.buffer(figure.faces))
    fragments = (shaders.SURFACE_FRAGMENT, shaders.INSTANCE_FRAGMENT)
    programs = (resources.program(shaders.MOVER_VERTEX, fragment) for fragment in fragments)
    return _Arrays(*(own(gl.vertex_array(each, content, indices, skip_errors=True)) for each in programs))


def _place(program: moderngl.Program, state: MoverState) -> None:
    x, y, yaw = state.pose
    assign(program, place=(x, y, state.z), heading=(math.cos(yaw), math.sin(yaw)), walked=state.walked)


def _draw(array: moderngl.VertexArray, sighting: VisibleMover, viewpoint: Viewpoint) -> None:
    aim(array.program, viewpoint)
    _place(array.program, sighting.state)
    for level in sighting.figure.levels:
        if level.near <= sighting.distance < level.far:
            array.render(vertices=3 * level.length, first=3 * level.first)

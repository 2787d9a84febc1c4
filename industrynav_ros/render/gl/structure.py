"""Drawing the static things: a few draw calls a frame, from one vertex buffer."""

import math
from collections.abc import Callable, Iterable

import moderngl
import numpy as np

from industrynav_ros.render.arrays import Floats, Indices
from industrynav_ros.render.drawing import Drawing
from industrynav_ros.render.gl import shaders
from industrynav_ros.render.gl.context import flush
from industrynav_ros.render.gl.culling import Culler
from industrynav_ros.render.gl.resources import Resources, aim, assign, bind
from industrynav_ros.render.gl.window import ImageWindow
from industrynav_ros.render.viewpoint import Viewpoint

_FEW_PIXELS = 400**2
"""Only in an image this small does it pay to rasterise one lot while the next is culled."""


class StructureDrawing:
    def __init__(self, resources: Resources, drawing: Drawing) -> None:
        self._resources, self._culler, ground = resources, Culler(drawing.scene), drawing.ground
        self._vertices = resources.own(resources.gl.buffer(drawing.vertices.view(np.uint8)))
        self._ground_light = resources.light_map(drawing.light.ground)
        self._surfaces = self._array(shaders.SURFACE_FRAGMENT, "3f 2f 4f1 4x", "position", "uv", "look")
        self._ground = self._array(shaders.GROUND_FRAGMENT, "3f 2f 4f1 4x", "position", "uv", "look")
        self._instances = self._array(shaders.INSTANCE_FRAGMENT, "3f 12x i", "position", "instance")
        scale = 1 / (ground.cell * np.array(ground.counts))
        assign(self._ground.program, to_ground=(*scale, *(-scale * ground.low)))

    def draw(self, viewpoint: Viewpoint, window: ImageWindow, depths: Callable[[], Floats]) -> None:
        """The ground comes last: it has the dearest pixels, and much of it is hidden by then."""
        bind(ground_light=self._ground_light)
        lots = self._culler.plan() if viewpoint.is_plan else self._culler.shells(window, depths)
        self._draw(lots, viewpoint, self._surfaces, self._ground)

    def draw_instances(self, viewpoint: Viewpoint, window: ImageWindow) -> None:
        self._draw(self._culler.shells(window, None), viewpoint, self._instances, self._instances)

    def _draw(
        self,
        lots: Iterable[Indices],
        viewpoint: Viewpoint,
        surfaces: moderngl.VertexArray,
        ground: moderngl.VertexArray,
    ) -> None:
        aim(surfaces.program, viewpoint)
        aim(ground.program, viewpoint)
        drawn = []
        for patches in lots:
            _draw_faces(surfaces, self._culler.faces(patches, ground=False))
            drawn.append(patches)
            if math.prod(viewpoint.size) <= _FEW_PIXELS:
                flush()
        _draw_faces(ground, self._culler.faces(np.concatenate(drawn), ground=True))

    def _array(self, fragment: str, *layout: str) -> moderngl.VertexArray:
        gl, own = self._resources.gl, self._resources.own
        program = self._resources.program(shaders.STATIC_VERTEX, fragment)
        indices = own(gl.buffer(reserve=4, dynamic=True))
        return own(gl.vertex_array(program, [(self._vertices, *layout)], indices, skip_errors=True))


def _draw_faces(array: moderngl.VertexArray, faces: Indices) -> None:
    if len(faces):
        array.index_buffer.orphan(faces.nbytes)
        array.index_buffer.write(faces)
        array.render(vertices=faces.size)

"""A frame in OpenGL."""

import moderngl
import numpy as np

from industrynav_ros.core.camera import Depth, Rgb
from industrynav_ros.render.arrays import Indices
from industrynav_ros.render.drawing import Drawing
from industrynav_ros.render.gl import shaders
from industrynav_ros.render.gl.context import opengl
from industrynav_ros.render.gl.movers import Movers
from industrynav_ros.render.gl.resources import Resources, assign, bind
from industrynav_ros.render.gl.structure import StructureDrawing
from industrynav_ros.render.gl.target import Target
from industrynav_ros.render.gl.window import ImageWindow
from industrynav_ros.render.top_down import Size
from industrynav_ros.render.viewpoint import Viewpoint
from industrynav_ros.world.states import MoverStates

_KEPT_SIZES = 6


class GlPainter:
    def __init__(self, drawing: Drawing) -> None:
        self._targets: dict[Size, Target] = {}
        with opengl() as gl:
            self._resources = resources = Resources(gl)
            self._textures = resources.texture_array(drawing.textures)
            self._structure, self._movers = StructureDrawing(resources, drawing), Movers(resources, drawing)
            self._sky = resources.own(gl.vertex_array(resources.program(*shaders.SKY), []))

    def view(self, viewpoint: Viewpoint, movers: MoverStates, sky: bool) -> tuple[Rgb, Depth]:
        with opengl():
            target, window = self._begin(viewpoint.size), ImageWindow(viewpoint)
            bind(textures=self._textures)
            self._resources.assign_to_all(haze=float(sky))
            if sky:
                self._draw_sky(target, viewpoint)
            self._structure.draw(viewpoint, window, target.numbers)
            sightings = self._movers.visible(movers, viewpoint, window)
            self._movers.draw(sightings, viewpoint)
            with target.blending():
                self._movers.draw_shadows(sightings, viewpoint)
            return target.colors(), target.numbers()

    def segment(self, viewpoint: Viewpoint, movers: MoverStates) -> Indices:
        with opengl():
            target, window = self._begin(viewpoint.size), ImageWindow(viewpoint)
            self._structure.draw_instances(viewpoint, window)
            self._movers.draw_instances(self._movers.visible(movers, viewpoint, window), viewpoint)
            numbers = target.numbers()
        return np.where(numbers == np.inf, 0, numbers).astype(np.int32)

    def close(self) -> None:
        with opengl():
            while self._targets:
                self._targets.popitem()[1].close()
            self._resources.close()

    def _draw_sky(self, target: Target, viewpoint: Viewpoint) -> None:
        assign(self._sky.program, rays=np.linalg.inv(viewpoint.to_clip[[0, 1, 3], :3]).T.ravel().tolist())
        with target.blending():
            self._sky.render(moderngl.TRIANGLES, vertices=3)

    def _begin(self, size: Size) -> Target:
        """Clear a target of this size. Those of the latest sizes are kept."""
        target = self._targets.pop(size) if size in self._targets else Target(self._resources.gl, size)
        self._targets[size] = target
        if len(self._targets) > _KEPT_SIZES:
            self._targets.pop(next(iter(self._targets))).close()
        target.begin()
        return target

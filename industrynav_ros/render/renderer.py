"""World and camera in, pixels out."""

from collections.abc import Sequence

import numpy as np

from industrynav_ros.core.camera import Depth, Intrinsics, Rgb
from industrynav_ros.core.pose import Pose
from industrynav_ros.render.arrays import Indices, Matrix
from industrynav_ros.render.context import opengl
from industrynav_ros.render.light.bake import Stage
from industrynav_ros.render.light.cache import cached_bake
from industrynav_ros.render.movers import Movers
from industrynav_ros.render.resources import Resources, bind
from industrynav_ros.render.scene import merge
from industrynav_ros.render.structure import Structure
from industrynav_ros.render.target import Target
from industrynav_ros.render.top_down import Size, draw_agent
from industrynav_ros.render.viewpoint import Viewpoint
from industrynav_ros.render.window import Window
from industrynav_ros.world.model import MoverState, World

_KEPT_SIZES = 3


class Renderer:
    """Draws one world. Equal calls give equal bytes, and every image is a new array, top row first.

    Each call takes the state of every mover, in the world's order.
    """

    def __init__(self, world: World) -> None:
        with opengl() as gl:  # First, so that a machine without OpenGL does not wait for a bake to hear it.
            self._bounds, self._resources = world.bounds, Resources(gl)
        self._targets: dict[Size, Target] = {}
        names = _texture_names(world)
        layers = {name: layer for layer, name in enumerate(names)}
        scene = merge(world.things, layers)
        stage = Stage.of(world, scene)
        light = cached_bake(stage)
        with opengl():
            self._textures = self._resources.texture_array(names)
            self._structure = Structure(self._resources, scene, light, stage.ground)
            self._movers = Movers(self._resources, world, layers, light.probes, stage.volume)

    def view(
        self, optical_to_map: Matrix, intrinsics: Intrinsics, movers: Sequence[MoverState]
    ) -> tuple[Rgb, Depth]:
        """Colour, and metres along the optical axis, which are +Inf where nothing is hit."""
        with opengl():
            target = self._draw(Viewpoint.pinhole(optical_to_map, intrinsics), movers)
            return target.colors(), target.numbers()

    def segment(
        self, optical_to_map: Matrix, intrinsics: Intrinsics, movers: Sequence[MoverState]
    ) -> Indices:
        """The instance at each pixel, as `World` numbers them."""
        viewpoint = Viewpoint.pinhole(optical_to_map, intrinsics)
        with opengl():
            target, window = self._begin(viewpoint.size), Window(viewpoint)
            self._structure.draw_instances(viewpoint, window)
            self._movers.draw_instances(self._movers.visible(movers, viewpoint, window), viewpoint)
            numbers = target.numbers()
        return np.where(numbers == np.inf, 0, numbers).astype(np.int32)

    def top_down(
        self, movers: Sequence[MoverState], agent: Pose | None = None, size: Size = (1024, 512)
    ) -> Rgb:
        """The site without its roof, in the frame of `top_down.to_pixels`, and a red cone on the agent."""
        with opengl():
            image = self._draw(Viewpoint.plan(self._bounds, size), movers).colors()
        if agent is not None:
            draw_agent(image, self._bounds, agent)
        return image

    def close(self) -> None:
        with opengl():
            while self._targets:
                self._targets.popitem()[1].close()
            self._resources.close()

    def _draw(self, viewpoint: Viewpoint, movers: Sequence[MoverState]) -> Target:
        target, window = self._begin(viewpoint.size), Window(viewpoint)
        bind(textures=self._textures)
        self._structure.draw(viewpoint, window, target.numbers)
        sightings = self._movers.visible(movers, viewpoint, window)
        self._movers.draw(sightings, viewpoint)
        with target.blending():
            self._movers.draw_shadows(sightings, viewpoint)
        return target

    def _begin(self, size: Size) -> Target:
        """Clear a target of this size. Those of the latest sizes are kept."""
        target = self._targets.pop(size) if size in self._targets else Target(self._resources.gl, size)
        self._targets[size] = target
        if len(self._targets) > _KEPT_SIZES:
            self._targets.pop(next(iter(self._targets))).close()
        target.begin()
        return target


def _texture_names(world: World) -> list[str]:
    assets = {thing.asset for thing in world.things} | {mover.asset for mover in world.movers}
    return sorted({"plain"} | {surface.texture for asset in assets for surface in asset.mesh})

"""OpenGL objects that are made together and freed together."""

from contextlib import ExitStack
from typing import Any, TypeVar

import cv2
import moderngl

from industrynav_ros.render.arrays import Bytes
from industrynav_ros.render.drawing import TEXTURE_SIZE
from industrynav_ros.render.viewpoint import Viewpoint

_Owned = TypeVar("_Owned", bound=Any)
_UNITS = {"textures": 0, "ground_light": 1}


class Resources:
    def __init__(self, gl: moderngl.Context) -> None:
        self.gl = gl
        self._stack = ExitStack()
        self._programs: dict[tuple[str, str], moderngl.Program] = {}

    def own(self, item: _Owned) -> _Owned:
        self._stack.callback(item.release)
        return item

    def program(self, vertex: str, fragment: str) -> moderngl.Program:
        if (vertex, fragment) not in self._programs:
            program = self._programs[vertex, fragment] = self.own(self.gl.program(vertex, fragment))
            assign(program, **_UNITS)
        return self._programs[vertex, fragment]

    def assign_to_all(self, **values: Any) -> None:
        for program in self._programs.values():
            assign(program, **values)

    def texture_array(self, layers: Bytes) -> moderngl.TextureArray:
        """One texture for the whole world, so that a change of material never ends a draw call."""
        array = self.own(self.gl.texture_array((TEXTURE_SIZE, TEXTURE_SIZE, len(layers)), 4, layers))
        array.build_mipmaps()
        array.filter = (moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR)
        return array

    def light_map(self, image: Bytes) -> moderngl.Texture:
        pixels = cv2.cvtColor(image, cv2.COLOR_RGB2RGBA)
        light = self.own(self.gl.texture((image.shape[1], image.shape[0]), 4, pixels))
        light.repeat_x = light.repeat_y = False
        return light

    def close(self) -> None:
        self._stack.close()


def bind(**textures: moderngl.Texture | moderngl.TextureArray) -> None:
    for name, bound in textures.items():
        bound.use(_UNITS[name])


def assign(program: moderngl.Program, **values: Any) -> None:
    """Set uniforms. The compiler drops those that a program does not use, and so does this."""
    for name, value in values.items():
        if isinstance(uniform := program.get(name, None), moderngl.Uniform):
            uniform.value = value


def aim(program: moderngl.Program, viewpoint: Viewpoint) -> None:
    assign(program, to_clip=viewpoint.to_clip.T.ravel().tolist(), eye=viewpoint.eye.tolist())

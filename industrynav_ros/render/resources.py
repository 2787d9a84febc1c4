"""OpenGL objects that are made together and freed together."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, TypeVar

import cv2
import moderngl
import numpy as np

from industrynav_ros.render.arrays import Bytes
from industrynav_ros.render.viewpoint import Viewpoint
from industrynav_ros.world.kit.textures import texture

TEXTURE_SIZE = 256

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

    def texture_array(self, names: Sequence[str]) -> moderngl.TextureArray:
        """One texture for the whole world, so that a change of material never ends a draw call."""
        layers = np.stack([_layer(texture(name)) for name in names])
        array = self.own(self.gl.texture_array((TEXTURE_SIZE, TEXTURE_SIZE, len(names)), 4, layers))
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


def _layer(image: Bytes) -> Bytes:
    """OpenGL stores the bottom row first."""
    method = cv2.INTER_AREA if max(image.shape) > TEXTURE_SIZE else cv2.INTER_LINEAR
    square = cv2.resize(image[::-1], (TEXTURE_SIZE, TEXTURE_SIZE), interpolation=method)
    return np.asarray(cv2.cvtColor(square, cv2.COLOR_RGB2RGBA))

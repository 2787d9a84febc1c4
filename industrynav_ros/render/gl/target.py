"""What is drawn into, and reading it back."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import cv2
import moderngl
import numpy as np

from industrynav_ros.core.camera import Rgb
from industrynav_ros.core.errors import InputError
from industrynav_ros.render.arrays import Floats
from industrynav_ros.render.gl.resources import Resources
from industrynav_ros.render.top_down import Size

_ALL, _NONE = (True,) * 4, (False,) * 4


class Target:
    """A colour and a number for each pixel.

    The number is metric depth or an instance. The depth buffer itself is slow to read, and too coarse.
    """

    def __init__(self, gl: moderngl.Context, size: Size) -> None:
        self._resources = Resources(gl)
        own = self._resources.own
        limit = gl.info["GL_MAX_RENDERBUFFER_SIZE"]
        if max(size) > limit:
            raise InputError(f"Cannot draw {size[0]} x {size[1]} pixels. Choose sides from 1 to {limit}.")
        colors, numbers = own(gl.renderbuffer(size)), own(gl.renderbuffer(size, 1, dtype="f4"))
        self._buffers = own(gl.framebuffer([colors, numbers], own(gl.depth_renderbuffer(size))))
        self._shape = size[::-1]

    def begin(self) -> None:
        gl = self._resources.gl
        self._buffers.use()
        # In one pass: the numbers take red, and the colours clamp it.
        self._buffers.clear(math.inf, 1.0, 1.0, 1.0)
        gl.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        gl.front_face = "cw"  # Drawing upside down mirrors every triangle.

    @contextmanager
    def blending(self) -> Iterator[None]:
        """What is drawn meanwhile tints the colours and changes nothing else."""
        buffers: Any = self._buffers  # The type stubs know only one mask for all attachments.
        self._resources.gl.enable(moderngl.BLEND)
        buffers.color_mask, buffers.depth_mask = (_ALL, _NONE), False
        try:
            yield
        finally:
            buffers.color_mask, buffers.depth_mask = (_ALL, _ALL), True
            self._resources.gl.disable(moderngl.BLEND)

    def colors(self) -> Rgb:
        """Mesa copies four channels ten times as fast as it packs three."""
        pixels = np.empty((*self._shape, 4), np.uint8)
        self._buffers.read_into(pixels, components=4)
        return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB))

    def numbers(self) -> Floats:
        """+Inf where nothing was drawn."""
        numbers = np.empty(self._shape, np.float32)
        self._buffers.read_into(numbers, components=1, attachment=1, dtype="f4")
        return numbers

    def close(self) -> None:
        self._resources.close()

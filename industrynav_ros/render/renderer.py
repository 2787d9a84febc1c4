"""World and camera in, pixels out."""

from collections.abc import Sequence
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.camera import Depth, Intrinsics, Rgb
from industrynav_ros.core.pose import Pose
from industrynav_ros.render.context import context
from industrynav_ros.render.top_down import Size, draw_agent, pixels_per_metre
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.model import MoverState, World

_VERTEX = """#version 330
uniform mat4 matrix; uniform float base;
in vec3 position; in vec3 color; in float id; out vec3 c; flat out float i;
void main() { gl_Position = matrix * vec4(position, 1); c = color; i = id + base; }"""
_FRAGMENT = """#version 330
in vec3 c; flat in float i; layout(location=0) out vec4 rgb; layout(location=1) out vec2 data;
void main() { rgb = vec4(c, 1); data = vec2(1 / gl_FragCoord.w, i); }"""


def _placed(pose: Pose, z: float = 0.0) -> NDArray[np.float64]:
    c, s = np.cos(pose.yaw), np.sin(pose.yaw)
    return np.array([[c, -s, 0, pose.x], [s, c, 0, pose.y], [0, 0, 1, z], [0, 0, 0, 1]])


def _vertices(asset: Asset, matrix: NDArray[np.float64], instance: int) -> NDArray[np.float32]:
    rows = [np.zeros((3, 7))]
    for surface in (surface for surface in asset.mesh if surface.near == 0):
        corners = surface.faces.ravel()
        light = 0.7 + surface.normals[corners] @ matrix[:3, :3].T @ (0.1, 0.05, 0.25)
        positions = surface.positions[corners] @ matrix[:3, :3].T + matrix[:3, 3]
        rows.append(np.c_[positions, np.outer(light, surface.color), np.full(len(corners), instance)])
    return np.vstack(rows).astype(np.float32)


class Renderer:
    """Draws one world."""

    def __init__(self, world: World) -> None:
        self._world, self._gl = world, context()
        self._program: Any = self._gl.program(_VERTEX, _FRAGMENT)
        self._owned: list[Any] = [self._program]
        groups = [[np.zeros((3, 7), np.float32)] for _ in range(2)]
        for i, thing in enumerate(world.things, 1):
            groups[thing.asset.overhead].append(_vertices(thing.asset, _placed(thing.pose, thing.z), i))
        self._static = [self._upload(np.vstack(group)) for group in groups]
        self._movers = [self._upload(_vertices(mover.asset, np.eye(4), 0)) for mover in world.movers]

    def view(
        self, optical_to_map: NDArray[np.float64], intrinsics: Intrinsics, movers: Sequence[MoverState]
    ) -> tuple[Rgb, Depth]:
        rgb, data = self._look(optical_to_map, intrinsics, movers)
        return rgb, np.where(data[..., 1] > 0, data[..., 0], np.float32(np.inf))

    def segment(
        self, optical_to_map: NDArray[np.float64], intrinsics: Intrinsics, movers: Sequence[MoverState]
    ) -> NDArray[np.int32]:
        return self._look(optical_to_map, intrinsics, movers)[1][..., 1].astype(np.int32)

    def top_down(
        self, movers: Sequence[MoverState], agent: Pose | None = None, size: Size = (1024, 512)
    ) -> Rgb:
        bounds = self._world.bounds
        sx, sy = 2 * pixels_per_metre(bounds, size) / np.array(size)
        x, y = (bounds.west + bounds.east) / 2, (bounds.south + bounds.north) / 2
        matrix = np.array([[sx, 0, 0, -sx * x], [0, -sy, 0, sy * y], [0, 0, -0.01, 0], [0, 0, 0, 1]])
        image = self._draw(matrix, size, self._static[:1], movers)[0]
        if agent is not None:
            draw_agent(image, bounds, agent)
        return image

    def close(self) -> None:
        while self._owned:
            self._owned.pop().release()

    def _upload(self, vertices: NDArray[np.float32]) -> Any:
        buffer = self._gl.buffer(vertices.tobytes())
        array = self._gl.vertex_array(self._program, [(buffer, "3f 3f 1f", "position", "color", "id")])
        self._owned += [buffer, array]
        return array

    def _look(self, optical_to_map: Any, k: Intrinsics, movers: Sequence[MoverState]) -> Any:
        projection = [
            [2 * k.fx / k.width, 0, (2 * k.cx + 1) / k.width - 1, 0],
            [0, 2 * k.fy / k.height, (2 * k.cy + 1) / k.height - 1, 0],
            [0, 0, 1, -0.2],
            [0, 0, 1, 0],
        ]
        return self._draw(
            projection @ np.linalg.inv(optical_to_map), (k.width, k.height), self._static, movers
        )

    def _draw(self, matrix: Any, size: Size, static: Any, movers: Sequence[MoverState]) -> Any:
        gl = self._gl
        parts = [gl.renderbuffer(size), gl.renderbuffer(size, 2, dtype="f4"), gl.depth_renderbuffer(size)]
        target = gl.framebuffer(parts[:2], parts[2])
        target.use()
        target.clear()
        gl.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        gl.front_face = "cw"
        draws = [(array, matrix, 0) for array in static]
        for i, (array, state) in enumerate(zip(self._movers, movers), len(self._world.things) + 1):
            draws.append((array, matrix @ _placed(state.pose), i))
        for array, placed, base in draws:
            self._program["matrix"].write(placed.T.astype(np.float32).tobytes())
            self._program["base"].value = base
            array.render()
        rgb, data = np.empty((*size[::-1], 3), np.uint8), np.empty((*size[::-1], 2), np.float32)
        target.read_into(rgb)
        target.read_into(data, components=2, attachment=1, dtype="f4")
        for part in (target, *parts):
            part.release()
        return rgb, data

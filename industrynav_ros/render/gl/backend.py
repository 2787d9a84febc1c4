"""The OpenGL backend: static things from one vertex buffer, then the movers and their shadows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import moderngl
import numpy as np

from industrynav_ros.core.camera import Depth, Intrinsics, Mount, Rgb, quantised
from industrynav_ros.core.pose import Pose
from industrynav_ros.render.arrays import Floats, Indices
from industrynav_ros.render.drawing import SHADOW_LIFT, Drawing, MoverMesh
from industrynav_ros.render.gl import shaders
from industrynav_ros.render.gl.context import Framebuffer, GlObjects, assign, bind, flush, opengl, set_camera
from industrynav_ros.render.gl.culling import Culler, Frustum
from industrynav_ros.render.top_down import Size
from industrynav_ros.render.viewpoint import Viewpoint
from industrynav_ros.world.states import MoverState, MoverStates

_KEPT_SIZES = 6

_FEW_PIXELS = 400**2
"""Only in an image this small does it pay to rasterise one batch while the next is culled."""

_LAYOUT = ("3f 3f 2f 3f f f 4f", "position", "normal", "uv", "color", "layer", "glows", "swing")


class GlBackend:
    def __init__(self, drawing: Drawing) -> None:
        self._targets: dict[tuple[Size, bool], Framebuffer] = {}
        with opengl() as gl:
            self._resources = resources = GlObjects(gl)
            self._textures = resources.texture_array(drawing.textures)
            self._structure, self._movers = StaticPass(resources, drawing), MoverPass(resources, drawing)
            sky = resources.program(shaders.SKY_VERTEX, shaders.SKY_FRAGMENT)
            self._sky = resources.own(gl.vertex_array(sky, []))

    def view(self, viewpoint: Viewpoint, movers: MoverStates, sky: bool) -> tuple[Rgb, Depth]:
        with opengl():
            target = self._draw(viewpoint, movers, sky)
            rgb = target.colors()
            if (
                viewpoint.antialias
            ):  # None of its samples is at a pixel's centre, so depth takes another pass.
                target = self._draw(replace(viewpoint, antialias=False), movers, sky=False)
            return rgb, target.numbers()

    def depth(self, viewpoint: Viewpoint, movers: MoverStates) -> Depth:
        """The programs that write depth also write colour, which is not read back."""
        with opengl():
            return self._draw(viewpoint, movers, sky=False).numbers()

    def depth_camera(self, mount: Mount, intrinsics: Intrinsics) -> Callable[[Pose, MoverStates], Depth]:
        def depth_at(pose: Pose, movers: MoverStates) -> Depth:
            return quantised(self.depth(Viewpoint.pinhole(mount.optical_to_map(pose), intrinsics), movers))

        return depth_at

    def segment(self, viewpoint: Viewpoint, movers: MoverStates) -> Indices:
        with opengl():
            target, frustum = self._begin(viewpoint), Frustum(viewpoint)
            self._structure.draw(viewpoint, frustum, target, shaders.INSTANCES)
            visible = self._movers.visible(movers, viewpoint, frustum)
            self._movers.draw(visible, viewpoint, shaders.INSTANCES)
            numbers = target.numbers()
        return np.where(numbers == np.inf, 0, numbers).astype(np.int32)

    def close(self) -> None:
        with opengl():
            while self._targets:
                self._targets.popitem()[1].close()
            self._resources.close()

    def _draw(self, viewpoint: Viewpoint, movers: MoverStates, sky: bool) -> Framebuffer:
        target, frustum = self._begin(viewpoint), Frustum(viewpoint)
        fragments = shaders.FILTERED if viewpoint.antialias else shaders.PLAIN
        bind(textures=self._textures)
        self._resources.assign_to_all(haze=float(sky))
        if sky:
            rays = np.linalg.inv(viewpoint.to_clip[[0, 1, 3], :3])
            assign(self._sky.program, rays=rays.T.ravel().tolist())
            with target.blending():
                self._sky.render(moderngl.TRIANGLES, vertices=3)
        self._structure.draw(viewpoint, frustum, target, fragments)
        visible = self._movers.visible(movers, viewpoint, frustum)
        self._movers.draw(visible, viewpoint, fragments)
        with target.blending():
            self._movers.draw_shadows(visible, viewpoint)
        return target

    def _begin(self, viewpoint: Viewpoint) -> Framebuffer:
        """Clear a target for this view. The latest ones are kept."""
        key = viewpoint.size, viewpoint.antialias
        target = self._targets.pop(key) if key in self._targets else Framebuffer(self._resources.gl, *key)
        self._targets[key] = target
        if len(self._targets) > _KEPT_SIZES:
            self._targets.pop(next(iter(self._targets))).close()
        target.begin()
        return target


class StaticPass:
    def __init__(self, resources: GlObjects, drawing: Drawing) -> None:
        self._resources, self._culler, ground = resources, Culler(drawing.scene), drawing.ground
        self._vertices = resources.own(resources.gl.buffer(drawing.vertices.view(np.uint8)))
        self._ground_light = resources.light_map(drawing.light.ground)
        self._arrays = {
            fragment: self._array(fragment, "3f 2f 4f1 4x", "position", "uv", "look")
            for fragment in (*shaders.PLAIN, *shaders.FILTERED)
        }
        scale = 1 / (ground.cell * np.array(ground.counts))
        for array in self._arrays.values():
            assign(array.program, to_ground=(*scale, *(-scale * ground.low)))
        instances = shaders.INSTANCES.surface
        self._arrays[instances] = self._array(instances, "3f 12x i", "position", "instance")

    def draw(
        self, viewpoint: Viewpoint, frustum: Frustum, target: Framebuffer, fragments: shaders.Fragments
    ) -> None:
        """The ground comes last: it has the dearest pixels, and much of it is hidden by then."""
        surfaces, ground = self._arrays[fragments.surface], self._arrays[fragments.ground]
        bind(ground_light=self._ground_light)
        set_camera(surfaces.program, viewpoint)
        set_camera(ground.program, viewpoint)
        depths, drawn = target.numbers if fragments == shaders.PLAIN else None, []
        batches = [self._culler.in_plan] if viewpoint.is_plan else self._culler.shells(frustum, depths)
        for patches in batches:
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


class VisibleMover(NamedTuple):
    mesh: MoverMesh
    state: MoverState
    instance: int
    distance: float


class MoverPass:
    def __init__(self, resources: GlObjects, drawing: Drawing) -> None:
        self._probes, self._grid = drawing.light.probes, drawing.volume
        self._arrays: dict[tuple[MoverMesh, str], moderngl.VertexArray] = {}
        gl, own = resources.gl, resources.own
        for mesh in drawing.mover_meshes:
            content, indices = [(own(gl.buffer(mesh.vertices)), *_LAYOUT)], own(gl.buffer(mesh.faces))
            for fragment, _ in (shaders.PLAIN, shaders.FILTERED, shaders.INSTANCES):
                program = resources.program(shaders.MOVER_VERTEX, fragment)
                array = gl.vertex_array(program, content, indices, skip_errors=True)
                self._arrays[mesh, fragment] = own(array)
        self._meshes = [drawing.mover_meshes[index] for index in drawing.mesh_of]
        self._boxes = np.array([mesh.box for mesh in self._meshes], np.float32).reshape(-1, 6).T.copy()
        self._reaches = np.array([mesh.reach for mesh in drawing.mover_meshes])[drawing.mesh_of]
        self._first_instance = drawing.first_mover_instance
        program = resources.program(shaders.SHADOW_VERTEX, shaders.SHADOW_FRAGMENT)
        self._shadow = own(gl.vertex_array(program, []))

    def visible(self, states: MoverStates, viewpoint: Viewpoint, frustum: Frustum) -> list[VisibleMover]:
        boxes = self._boxes.copy()
        boxes[:2], boxes[2] = np.nan_to_num(states.poses[:, :2].T), boxes[2] + np.nan_to_num(states.z)
        away = np.linalg.norm(boxes[:3] - frustum.eye[:, None], axis=0) * (not viewpoint.is_plan)
        shown = states.present & (away < self._reaches) & frustum.shows(frustum.outlines(boxes))
        return [
            VisibleMover(self._meshes[index], states[index], self._first_instance + index, float(away[index]))
            for index in np.flatnonzero(shown).tolist()
        ]

    def draw(
        self, visible: Sequence[VisibleMover], viewpoint: Viewpoint, fragments: shaders.Fragments
    ) -> None:
        for mesh, state, instance, distance in visible:
            array = self._arrays[mesh, fragments.surface]
            if fragments == shaders.INSTANCES:
                assign(array.program, instance=instance)
            else:
                light = self._light_at(state.pose).ravel().tolist()
                assign(array.program, light_ahead=light[:9], light_behind=light[9:])
            set_camera(array.program, viewpoint)
            _place(array.program, state)
            for level in mesh.levels:
                if level.near <= distance < level.far:
                    array.render(vertices=3 * level.length, first=3 * level.first)

    def draw_shadows(self, visible: Sequence[VisibleMover], viewpoint: Viewpoint) -> None:
        set_camera(self._shadow.program, viewpoint)
        for mesh, state, _, _ in visible:
            if mesh.casts_shadow and state.z < SHADOW_LIFT:
                _place(self._shadow.program, state)
                assign(self._shadow.program, footprint=mesh.footprint)
                self._shadow.render(moderngl.TRIANGLE_STRIP, vertices=4)

    def _light_at(self, pose: Pose) -> Floats:
        grid, (rows, columns) = self._grid, self._probes.shape[:2]
        row = min(max(int((pose.y - grid.low[1]) / grid.cell), 0), rows - 1)
        column = min(max(int((pose.x - grid.low[0]) / grid.cell), 0), columns - 1)
        return np.asarray(self._probes[row, column] / np.float32(255))


def _place(program: moderngl.Program, state: MoverState) -> None:
    x, y, yaw = state.pose
    assign(program, place=(x, y, state.z), heading=(math.cos(yaw), math.sin(yaw)), walked=state.walked)

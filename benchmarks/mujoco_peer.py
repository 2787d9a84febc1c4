"""A world drawn by MuJoCo's renderer, set up to be as fast as it can be.

It gets every triangle of the full level of detail. A geom has one material, so all textures share an atlas,
and one that repeats is stretched over its surface. There is one light, and no shadow or multisampling.
"""

import math
import os
import sys
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from peers import require
from transforms3d.quaternions import axangle2quat

from industrynav_ros.core.camera import Depth, Intrinsics, Rgb
from industrynav_ros.core.pose import Pose
from industrynav_ros.render.viewpoint import NEAR
from industrynav_ros.world.asset import Asset, Color, Surface
from industrynav_ros.world.kit.textures import texture
from industrynav_ros.world.model import MoverState, Thing, World

require("mujoco==4.2.0")
if sys.platform == "linux":
    os.environ["MUJOCO_GL"] = "egl"

import mujoco

VERSION = mujoco.__version__
_TILE, _ATLAS_TILES = 128, 32
_FAR = 500.0


class MujocoScene:
    """With `merged`, all static things are one geom. Otherwise each has its own. Each mover is a geom."""

    def __init__(self, world: World, merged: bool, camera: Intrinsics) -> None:
        self._camera, self._size = camera, (camera.height, camera.width)
        self._model = _Builder(camera).build(world, merged)
        self._data = mujoco.MjData(self._model)
        self._scene = mujoco.MjvScene(self._model, maxgeom=self._model.ngeom + 1)
        for flag in ("SHADOW", "REFLECTION", "SKYBOX", "HAZE", "FOG"):
            self._scene.flags[getattr(mujoco.mjtRndFlag, f"mjRND_{flag}")] = False
        self._gl = mujoco.GLContext(camera.width, camera.height)
        self._gl.make_current()
        self._context = mujoco.MjrContext(self._model, mujoco.mjtFontScale.mjFONTSCALE_100)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._rgb, self._depth = np.empty((*self._size, 3), np.uint8), np.empty(self._size, np.float32)

    @property
    def triangles(self) -> int:
        return int(self._model.mesh_facenum[self._model.geom_dataid].sum())

    def pose(self, optical_to_map: np.ndarray, movers: Sequence[MoverState]) -> None:
        """Everything that comes before drawing. The benchmark does not charge MuJoCo for it."""
        for index, state in enumerate(movers):
            self._data.mocap_pos[index], self._data.mocap_quat[index] = _placement(state.pose, 0.0)
        self._model.cam_pos[0] = optical_to_map[:3, 3]
        mujoco.mju_mat2Quat(self._model.cam_quat[0], (optical_to_map[:3, :3] * (1, -1, -1)).ravel())
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_camlight(self._model, self._data)
        camera = mujoco.MjvCamera()
        camera.type, camera.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(
            self._model, self._data, mujoco.MjvOption(), None, camera, everything, self._scene
        )
        self._gl.make_current()

    def draw(self) -> None:
        """One `mjr_render` and one `mjr_readPixels`."""
        viewport = mujoco.MjrRect(0, 0, self._camera.width, self._camera.height)
        mujoco.mjr_render(viewport, self._scene, self._context)
        mujoco.mjr_readPixels(self._rgb, self._depth, viewport, self._context)

    def images(self) -> tuple[Rgb, Depth]:
        """The last frame, top row first and in metres."""
        return self._rgb[::-1].copy(), NEAR / (1 - self._depth[::-1] * (1 - NEAR / _FAR))

    def close(self) -> None:
        self._gl.make_current()
        self._context.free()
        self._gl.free()


class _Builder:
    def __init__(self, camera: Intrinsics) -> None:
        self._spec = spec = mujoco.MjSpec()
        self._tiles: dict[tuple[str, Color], int] = {}
        self._meshes: dict[object, str] = {}
        spec.visual.quality.offsamples = spec.visual.quality.shadowsize = 0
        spec.visual.global_.offwidth, spec.visual.global_.offheight = camera.width, camera.height
        spec.stat.extent, spec.visual.map.znear, spec.visual.map.zfar = 1.0, NEAR, _FAR
        spec.visual.headlight.ambient, spec.visual.headlight.specular = [0.6] * 3, [0.0] * 3
        spec.worldbody.add_camera(fovy=math.degrees(2 * math.atan(camera.height / 2 / camera.fy)))

    def build(self, world: World, merged: bool) -> Any:
        if merged:
            self._add_geom(self._spec.worldbody, self._mesh(world, world.things))
        for thing in () if merged else world.things:
            position, rotation = _placement(thing.pose, thing.z)
            self._add_geom(self._spec.worldbody, self._asset(thing.asset), pos=position, quat=rotation)
        for mover in world.movers:
            self._add_geom(self._spec.worldbody.add_body(mocap=True), self._asset(mover.asset))
        self._add_atlas()
        return self._spec.compile()

    def _add_geom(self, body: Any, mesh: str, **placement: Any) -> None:
        kind = mujoco.mjtGeom.mjGEOM_MESH
        body.add_geom(type=kind, meshname=mesh, material="atlas", contype=0, conaffinity=0, **placement)

    def _asset(self, asset: Asset) -> str:
        return self._meshes.get(asset) or self._mesh(asset, [Thing(asset, Pose(0, 0, 0))])

    def _mesh(self, key: object, things: Sequence[Thing]) -> str:
        positions, normals, uvs, faces, count = [], [], [], [], 0
        for thing in things:
            cos, sin = math.cos(thing.pose.yaw), math.sin(thing.pose.yaw)
            turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
            for surface in (surface for surface in thing.asset.mesh if surface.near == 0):
                positions.append(surface.positions @ turn + (*thing.pose.point, thing.z))
                normals.append(surface.normals @ turn)
                uvs.append(self._uvs(surface))
                faces.append(surface.faces + count)
                count += len(surface.positions)
        name = self._meshes[key] = f"mesh{len(self._meshes)}"
        tables = zip(
            ("uservert", "usernormal", "usertexcoord", "userface"),
            (positions, normals, uvs, faces),
            strict=True,
        )
        shell = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
        self._spec.add_mesh(
            name=name, inertia=shell, **{key: np.concatenate(rows).ravel() for key, rows in tables}
        )
        return name

    def _uvs(self, surface: Surface) -> np.ndarray:
        index = self._tiles.setdefault((surface.texture, surface.color), len(self._tiles))
        low, high = np.floor(surface.uvs.min(axis=0) + 1e-4), surface.uvs.max(axis=0)
        inside = (surface.uvs - low) / np.maximum(high - low, 1) * (1, -1) + (0, 1)
        return (0.01 + 0.98 * inside + divmod(index, _ATLAS_TILES)[::-1]) / _ATLAS_TILES

    def _add_atlas(self) -> None:
        side, kind = _TILE * _ATLAS_TILES, mujoco.mjtTexture.mjTEXTURE_2D
        tiles = np.zeros((_ATLAS_TILES**2, _TILE, _TILE, 3), np.uint8)
        for (name, color), index in self._tiles.items():
            tiles[index] = cv2.resize(texture(name), (_TILE, _TILE), interpolation=cv2.INTER_AREA) * np.array(
                color
            )
        image = self._spec.add_texture(name="atlas", type=kind, width=side, height=side, nchannel=3)
        image.data = tiles.reshape(_ATLAS_TILES, _ATLAS_TILES, _TILE, -1).swapaxes(1, 2).tobytes()
        material = self._spec.add_material(name="atlas", specular=0)
        material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "atlas"


def _placement(pose: Pose, z: float) -> tuple[list[float], np.ndarray]:
    return [pose.x, pose.y, z], axangle2quat((0, 0, 1), pose.yaw)

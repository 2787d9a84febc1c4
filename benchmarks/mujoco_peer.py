"""A world drawn by MuJoCo's renderer, set up to be as fast as it can be.

It gets every triangle of the full level of detail, one light and no shadows.
A geom has one material. Where it holds several surfaces, their textures share an atlas and cannot repeat.
"""

import functools
import itertools
import math
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import cv2
import numpy as np
from peers import require
from transforms3d.axangles import axangle2mat
from transforms3d.quaternions import axangle2quat

from industrynav_ros.core.camera import Depth, Intrinsics, Rgb
from industrynav_ros.core.pose import Pose
from industrynav_ros.render.viewpoint import NEAR
from industrynav_ros.world.asset import Asset, Color, Surface
from industrynav_ros.world.kit.textures import texture
from industrynav_ros.world.model import Thing, World
from industrynav_ros.world.states import MoverState

require("mujoco==4.2.0")
if sys.platform == "linux":
    os.environ["MUJOCO_GL"] = "egl"

import mujoco  # noqa: E402 - It may only just have been installed.
from OpenGL import GL  # noqa: E402 - It comes with MuJoCo.

VERSION = mujoco.__version__
_TILE, _ATLAS_TILES = 128, 32
_FAR = 500.0

Grain = Literal["merged", "object", "material"]
"""What makes one geom: all static things, a placed object, or each surface of a placed object."""


class MujocoScene:
    def __init__(self, world: World, camera: Intrinsics, grain: Grain, samples: int) -> None:
        """`samples` is for multisampling. Zero is one sample a pixel, as we draw; MuJoCo's default is 4."""
        self._camera, self._size = camera, (camera.height, camera.width)
        self._model = _Builder(camera, grain, samples).build(world)
        self._data = mujoco.MjData(self._model)
        self._scene = mujoco.MjvScene(self._model, maxgeom=self._model.ngeom + 1)
        for flag in ("SHADOW", "REFLECTION", "SKYBOX", "HAZE", "FOG"):
            self._scene.flags[getattr(mujoco.mjtRndFlag, f"mjRND_{flag}")] = False
        self._gl = mujoco.GLContext(camera.width, camera.height)
        self._gl.make_current()
        self.device = GL.glGetString(GL.GL_RENDERER).decode()
        self._context = mujoco.MjrContext(self._model, mujoco.mjtFontScale.mjFONTSCALE_100)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._rgb, self._depth = np.empty((*self._size, 3), np.uint8), np.empty(self._size, np.float32)

    @property
    def geoms(self) -> int:
        return int(self._model.ngeom)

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
    def __init__(self, camera: Intrinsics, grain: Grain, samples: int) -> None:
        self._grain = grain
        self._spec = spec = mujoco.MjSpec()
        self._tiles: dict[tuple[str, Color], int] = {}
        self._assets: dict[Asset, list[dict[str, Any]]] = {}
        self._numbers = itertools.count()
        spec.visual.quality.offsamples, spec.visual.quality.shadowsize = samples, 0
        spec.visual.global_.offwidth, spec.visual.global_.offheight = camera.width, camera.height
        spec.stat.extent, spec.visual.map.znear, spec.visual.map.zfar = 1.0, NEAR, _FAR
        spec.visual.headlight.ambient, spec.visual.headlight.specular = [0.6] * 3, [0.0] * 3
        spec.worldbody.add_camera(fovy=math.degrees(2 * math.atan(camera.height / 2 / camera.fy)))

    def build(self, world: World) -> Any:
        if self._grain == "merged":
            surfaces = [
                _moved(surface, thing) for thing in world.things for surface in _detailed(thing.asset)
            ]
            self._add_geoms(self._spec.worldbody, [self._part(surfaces)])
        for thing in () if self._grain == "merged" else world.things:
            position, rotation = _placement(thing.pose, thing.z)
            self._add_geoms(self._spec.worldbody, self._parts(thing.asset), pos=position, quat=rotation)
        for mover in world.movers:
            self._add_geoms(self._spec.worldbody.add_body(mocap=True), self._parts(mover.asset))
        if self._tiles:
            self._add_material("atlas", self._atlas())
        return self._spec.compile()

    def _add_geoms(self, body: Any, parts: list[dict[str, Any]], **placement: Any) -> None:
        for part in parts:
            body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, contype=0, conaffinity=0, **part, **placement)

    def _parts(self, asset: Asset) -> list[dict[str, Any]]:
        if asset not in self._assets:
            surfaces = _detailed(asset)
            separate = self._grain == "material"
            self._assets[asset] = list(map(self._textured, surfaces)) if separate else [self._part(surfaces)]
        return self._assets[asset]

    def _part(self, surfaces: list[Surface]) -> dict[str, Any]:
        return {"meshname": self._mesh(surfaces, list(map(self._uvs, surfaces))), "material": "atlas"}

    def _textured(self, surface: Surface) -> dict[str, Any]:
        if self._spec.material(surface.texture) is None:
            self._add_material(surface.texture, texture(surface.texture))
        mesh = self._mesh([surface], [surface.uvs * (1, -1)])
        return {"meshname": mesh, "material": surface.texture, "rgba": (*surface.color, 1)}

    def _mesh(self, surfaces: list[Surface], uvs: list[np.ndarray]) -> str:
        firsts = np.cumsum([0, *(len(surface.positions) for surface in surfaces[:-1])])
        return self._spec.add_mesh(
            name=f"mesh{next(self._numbers)}",
            inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
            uservert=np.vstack([surface.positions for surface in surfaces]).ravel(),
            usernormal=np.vstack([surface.normals for surface in surfaces]).ravel(),
            usertexcoord=np.vstack(uvs).ravel(),
            userface=np.vstack(
                [each.faces + first for each, first in zip(surfaces, firsts, strict=True)]
            ).ravel(),
        ).name

    def _uvs(self, surface: Surface) -> np.ndarray:
        index = self._tiles.setdefault((surface.texture, surface.color), len(self._tiles))
        low, high = np.floor(surface.uvs.min(axis=0) + 1e-4), surface.uvs.max(axis=0)
        inside = (surface.uvs - low) / np.maximum(high - low, 1) * (1, -1) + (0, 1)
        return (0.01 + 0.98 * inside + divmod(index, _ATLAS_TILES)[::-1]) / _ATLAS_TILES

    def _atlas(self) -> Rgb:
        tiles = np.zeros((_ATLAS_TILES**2, _TILE, _TILE, 3), np.uint8)
        for (name, color), index in self._tiles.items():
            tiles[index] = cv2.resize(texture(name), (_TILE, _TILE), interpolation=cv2.INTER_AREA) * np.array(
                color
            )
        side = _TILE * _ATLAS_TILES
        return tiles.reshape(_ATLAS_TILES, _ATLAS_TILES, _TILE, -1).swapaxes(1, 2).reshape(side, side, 3)

    def _add_material(self, name: str, image: Rgb) -> None:
        (height, width, _), kind = image.shape, mujoco.mjtTexture.mjTEXTURE_2D
        self._spec.add_texture(
            name=name, type=kind, width=width, height=height, nchannel=3
        ).data = image.tobytes()
        self._spec.add_material(name=name, specular=0).textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name


def in_full_detail(world: World) -> World:
    """The world with exactly the triangles that MuJoCo gets, at every distance."""

    @functools.cache
    def whole(asset: Asset) -> Asset:
        return replace(asset, mesh=tuple(replace(surface, far=math.inf) for surface in _detailed(asset)))

    things = tuple(replace(thing, asset=whole(thing.asset)) for thing in world.things)
    movers = tuple(replace(mover, asset=whole(mover.asset)) for mover in world.movers)
    return replace(world, things=things, movers=movers)


def _detailed(asset: Asset) -> list[Surface]:
    return [surface for surface in asset.mesh if surface.near == 0]


def _moved(surface: Surface, thing: Thing) -> Surface:
    turn = axangle2mat((0, 0, 1), thing.pose.yaw).T
    positions = surface.positions @ turn + (*thing.pose.point, thing.z)
    return replace(surface, positions=positions, normals=surface.normals @ turn)


def _placement(pose: Pose, z: float) -> tuple[list[float], np.ndarray]:
    return [pose.x, pose.y, z], axangle2quat((0, 0, 1), pose.yaw)

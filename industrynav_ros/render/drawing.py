"""A world as every device draws it: merged, lit and packed."""

from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.camera import Depth, Rgb
from industrynav_ros.core.errors import InputError
from industrynav_ros.render.arrays import Bytes, Indices
from industrynav_ros.render.figures import Figure
from industrynav_ros.render.light.bake import BRIGHTEST, Bake, stage_of
from industrynav_ros.render.light.cache import cached_bake
from industrynav_ros.render.light.grid import LightGrid
from industrynav_ros.render.scene import Scene, merge
from industrynav_ros.render.viewpoint import Viewpoint
from industrynav_ros.world.kit.textures import texture
from industrynav_ros.world.model import World
from industrynav_ros.world.states import MoverStates

TEXTURE_BITS = 8
TEXTURE_SIZE = 2**TEXTURE_BITS
_VERTEX = np.dtype([("position", "f4", 3), ("uv", "f4", 2), ("look", "u1", 4), ("instance", "i4")])
"""`look` is the lit colour, and the texture's layer."""
_MOST_TEXTURES = 256
"""A layer is one byte, and OpenGL promises no more."""


@dataclass(frozen=True, eq=False)
class Drawing:
    scene: Scene
    vertices: NDArray[np.void]
    textures: Bytes
    """Layers of RGBA, bottom row first."""
    light: Bake
    ground: LightGrid
    volume: LightGrid
    figures: tuple[Figure, ...]
    figure_of: Indices
    """By mover."""
    first_mover_instance: int

    @classmethod
    def of(cls, world: World) -> "Drawing":
        layers = {name: layer for layer, name in enumerate(_texture_names(world))}
        scene = merge(world.things, layers)
        stage = stage_of(world, scene)
        light = cached_bake(stage)
        assets = {asset: index for index, asset in enumerate(dict.fromkeys(m.asset for m in world.movers))}
        return cls(
            scene=scene,
            vertices=_packed(scene, light.vertices),
            textures=np.stack([_layer(texture(name)) for name in layers]),
            light=light,
            ground=stage.ground,
            volume=stage.volume,
            figures=tuple(Figure.of(asset, layers) for asset in assets),
            figure_of=np.array([assets[mover.asset] for mover in world.movers], np.int32),
            first_mover_instance=len(world.things) + 1,
        )


class Painter(Protocol):
    """One drawing on one device."""

    def view(self, viewpoint: Viewpoint, movers: MoverStates, sky: bool) -> tuple[Rgb, Depth]: ...
    def segment(self, viewpoint: Viewpoint, movers: MoverStates) -> Indices: ...
    def close(self) -> None: ...


def _texture_names(world: World) -> list[str]:
    assets = {thing.asset for thing in world.things} | {mover.asset for mover in world.movers}
    names = sorted({"plain"} | {surface.texture for asset in assets for surface in asset.mesh})
    if len(names) > _MOST_TEXTURES:
        raise InputError(
            f"The world {world.name} has {len(names)} textures, and at most {_MOST_TEXTURES} can be drawn. "
            "Use fewer kinds of things."
        )
    return names


def _layer(image: Bytes) -> Bytes:
    method = cv2.INTER_AREA if max(image.shape) > TEXTURE_SIZE else cv2.INTER_LINEAR
    square = cv2.resize(image[::-1], (TEXTURE_SIZE, TEXTURE_SIZE), interpolation=method)
    return np.asarray(cv2.cvtColor(square, cv2.COLOR_RGB2RGBA))


def _packed(scene: Scene, light: Bytes) -> NDArray[np.void]:
    source = scene.vertices
    unlit = source.glows.copy()
    unlit[scene.faces_where(scene.patches.ground)] = True
    colors = source.colors * np.where(unlit[:, None], np.float32(255 / BRIGHTEST), light)
    packed = np.empty(len(colors), _VERTEX)
    packed["position"], packed["uv"], packed["instance"] = source.positions, source.uvs, source.instances
    packed["look"][:, :3], packed["look"][:, 3] = np.clip(colors + 0.5, 0, 255), source.layers
    return packed

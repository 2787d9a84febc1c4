"""A world prepared for any backend: merged, lit and packed, with the meshes of its movers."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.camera import Depth, Intrinsics, Mount, Rgb
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Pose
from industrynav_ros.render.arrays import Bytes, Floats, Indices
from industrynav_ros.render.light.bake import BRIGHTEST, Bake, Indoors, cached_bake
from industrynav_ros.render.light.daylight import Outdoors
from industrynav_ros.render.light.grid import Grid
from industrynav_ros.render.mesh import GROUND_HEIGHT, POSITION, SWING, MeshArrays
from industrynav_ros.render.scene import Scene, merge
from industrynav_ros.render.viewpoint import Viewpoint
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.kit.textures import texture
from industrynav_ros.world.model import World
from industrynav_ros.world.states import MoverStates

SHADOW_BLUR, SHADOW_DEPTH = 0.3, 0.55
"""How many metres a contact shadow reaches beyond the footprint, and how much light it takes."""
SHADOW_LIFT = 0.02
"""Clear of floor markings. A mover that is this far off the ground has no shadow."""

HORIZON = (0.80, 0.87, 0.93)
ZENITH = (0.27, 0.49, 0.84)
"""The sky goes from one colour to the other with the root of the sine of the elevation."""
HAZE = 3000.0
"""The depth in metres at which half of a thing's colour is the horizon's."""

TEXTURE_BITS = 8
TEXTURE_SIZE = 2**TEXTURE_BITS
MOST_TAPS = 8
"""With anti-aliasing, the most look-ups in a printed texture along one side of a pixel."""
_PRINT_CONTRAST = 128
"""A texture with this range in some channel counts as printed. Fainter ones gain little from more taps."""
_VERTEX = np.dtype([("position", "f4", 3), ("uv", "f4", 2), ("look", "u1", 4), ("instance", "i4")])
"""`look` is the lit colour, and the texture's layer."""
_MOST_TEXTURES = 256
"""A layer is one byte, and OpenGL promises no more."""


class Level(NamedTuple):
    """A run of faces, and the distances between which it is drawn."""

    near: float
    far: float
    first: int
    length: int


@dataclass(frozen=True, eq=False)
class MoverMesh:
    vertices: Floats
    """With a mesh's columns."""
    faces: Indices
    levels: tuple[Level, ...]
    footprint: tuple[float, ...]
    """Its centre, and half its length and width."""
    box: tuple[float, ...]
    """A centre and half the size, which hold it and its shadow at any heading and stride."""
    sway: float
    """The most by which a limb moves, ahead or up."""
    casts_shadow: bool

    @classmethod
    def of(cls, asset: Asset, layers: Mapping[str, int]) -> "MoverMesh":
        mesh = MeshArrays.of(asset, layers)
        spans, members, counts = np.unique(mesh.spans, axis=0, return_inverse=True, return_counts=True)
        runs = zip(spans.tolist(), (np.cumsum(counts) - counts).tolist(), counts.tolist(), strict=True)
        outline = mesh.vertices[:, POSITION][:, :2]
        low, high = outline.min(axis=0), outline.max(axis=0)
        sway = _sway(mesh)
        return cls(
            mesh.vertices,
            mesh.faces[np.argsort(members.ravel(), kind="stable")],
            tuple(Level(near, far, first, length) for (near, far), first, length in runs),
            footprint=(*((low + high) / 2).tolist(), *((high - low) / 2).tolist()),
            box=_box(mesh.vertices[:, POSITION], sway),
            sway=sway,
            casts_shadow=bool(asset.colliders) or not asset.outdoor,  # A signal's lamp has none.
        )

    @property
    def reach(self) -> float:
        """The distance beyond which nothing of it is drawn."""
        return max(level.far for level in self.levels)


def _sway(mesh: MeshArrays) -> float:
    points, (x, z, amplitude, _) = mesh.vertices[:, POSITION], mesh.vertices[:, SWING].T
    return float((np.hypot(points[:, 0] - x, points[:, 2] - z) * np.abs(amplitude)).max())


def _box(points: Floats, sway: float) -> tuple[float, ...]:
    reach = math.hypot(*np.abs(points[:, :2]).max(axis=0)) + max(sway, 1.5 * SHADOW_BLUR)
    low, high = min(float(points[:, 2].min()), 0) - sway, max(float(points[:, 2].max()), GROUND_HEIGHT) + sway
    return 0, 0, (low + high) / 2, reach, reach, (high - low) / 2


@dataclass(frozen=True, eq=False)
class Drawing:
    scene: Scene
    vertices: NDArray[np.void]
    textures: Bytes
    """Layers of RGBA, bottom row first. Alpha is 255 all over a printed one, and else 0."""
    light: Bake
    ground: Grid
    volume: Grid
    mover_meshes: tuple[MoverMesh, ...]
    mesh_of: Indices
    """By mover."""
    first_mover_instance: int

    @classmethod
    def of(cls, world: World) -> "Drawing":
        images = _textures(world)
        layers = {name: layer for layer, name in enumerate(images)}
        scene = merge(world.things, layers)
        inputs = Outdoors.of(world, scene) if world.kind == "city" else Indoors.of(world, scene)
        light = cached_bake(inputs)
        assets = {asset: index for index, asset in enumerate(dict.fromkeys(m.asset for m in world.movers))}
        return cls(
            scene=scene,
            vertices=_packed(scene, light.vertices),
            textures=np.stack([_layer(image) for image in images.values()]),
            light=light,
            ground=inputs.ground,
            volume=inputs.volume,
            mover_meshes=tuple(MoverMesh.of(asset, layers) for asset in assets),
            mesh_of=np.array([assets[mover.asset] for mover in world.movers], np.int32),
            first_mover_instance=len(world.things) + 1,
        )


class RenderBackend(Protocol):
    """Renders one world, on the CPU or with OpenGL."""

    def view(self, viewpoint: Viewpoint, movers: MoverStates, sky: bool) -> tuple[Rgb, Depth]: ...
    def depth(self, viewpoint: Viewpoint, movers: MoverStates) -> Depth: ...
    def depth_camera(self, mount: Mount, intrinsics: Intrinsics) -> Callable[[Pose, MoverStates], Depth]: ...
    def segment(self, viewpoint: Viewpoint, movers: MoverStates) -> Indices: ...
    def close(self) -> None: ...


def _textures(world: World) -> dict[str, Bytes]:
    assets = {thing.asset for thing in world.things} | {mover.asset for mover in world.movers}
    names = sorted({"plain"} | {surface.texture for asset in assets for surface in asset.mesh})
    if len(names) > _MOST_TEXTURES:
        raise InputError(
            f"The world {world.name} has {len(names)} textures, and at most {_MOST_TEXTURES} can be drawn. "
            "Use fewer kinds of things."
        )
    own = {name: image for asset in assets for name, image in asset.images.items()}
    return {name: own[name] if name in own else texture(name) for name in names}


def _layer(image: Bytes) -> Bytes:
    method = cv2.INTER_AREA if max(image.shape) > TEXTURE_SIZE else cv2.INTER_LINEAR
    square = cv2.resize(image[::-1], (TEXTURE_SIZE, TEXTURE_SIZE), interpolation=method)
    layer = np.asarray(cv2.cvtColor(square, cv2.COLOR_RGB2RGBA), np.uint8)
    contrast = max(int(np.ptp(channel)) for channel in cv2.split(square))
    layer[..., 3] = 255 if contrast >= _PRINT_CONTRAST else 0
    return layer


def _packed(scene: Scene, light: Bytes) -> NDArray[np.void]:
    source = scene.vertices
    unlit = source.glows.copy()
    unlit[scene.faces_where(scene.patches.ground)] = True
    colors = source.colors * np.where(unlit[:, None], np.float32(255 / BRIGHTEST), light)
    packed = np.empty(len(colors), _VERTEX)
    packed["position"], packed["uv"], packed["instance"] = source.positions, source.uvs, source.instances
    packed["look"][:, :3], packed["look"][:, 3] = np.clip(colors + 0.5, 0, 255), source.layers
    return packed

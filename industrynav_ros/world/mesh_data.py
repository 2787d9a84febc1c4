"""The models of an imported scene, in an archive beside its world file: meshes, textures and colliders."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from industrynav_ros.core.schema import Handwritten, Schema, validate
from industrynav_ros.world.archive import (
    contents_array,
    pack_arrays,
    read_array,
    read_contents,
    refusing_damage,
)
from industrynav_ros.world.asset import Asset, Collider, Surface
from industrynav_ros.world.entries import FARTHEST
from industrynav_ros.world.kit.blueprint import Rgb, Ring
from industrynav_ros.world.kit.primitives import Label

FORMAT = 1
MESH = "mesh"
"""The asset by which a world file places one of these models."""
IMAGE_SIZE, MAX_IMAGES = 256, 128
"""The renderers hold textures of this size. Half of their layers are left to the kit's movers and signs."""
_ARRAYS = {"contents": "u1", "vertices": "<f4", "faces": "<i4", "images": "u1"}
_Count = Annotated[int, Field(ge=1)]

Models = Mapping[str, Asset]


class MeshOptions(Handwritten):
    model: str
    label: Label | None = None
    """Another class than the model's own, such as person."""


class _SurfaceEntry(Schema):
    vertices: _Count
    faces: _Count
    """How many rows of each array are this surface's. They follow those of the surface before."""
    image: int | None = Field(None, ge=0)
    color: Rgb
    glows: bool = False


class _ColliderEntry(Schema):
    outline: Ring
    bottom: float
    top: float


class _ModelEntry(Schema):
    label: Label
    overhead: bool = False
    surfaces: tuple[_SurfaceEntry, ...] = ()
    colliders: tuple[_ColliderEntry, ...] = ()


class _Contents(Schema):
    format: int = Field(ge=1)
    models: dict[str, _ModelEntry]


def pack_models(models: Models) -> bytes:
    """The archive's bytes, which are the same for equal models."""
    images = {name: pixels for asset in models.values() for name, pixels in asset.images.items()}
    numbers = {name: number for number, name in enumerate(images)}
    vertices, faces, entries = [np.empty((0, 8))], [np.empty((0, 3), np.int32)], {}
    for name, asset in models.items():
        surfaces = []
        for surface in asset.mesh:
            vertices.append(np.hstack([surface.positions, surface.normals, surface.uvs]))
            faces.append(surface.faces)
            sizes = {"vertices": len(surface.positions), "faces": len(surface.faces)}
            look = {"image": numbers.get(surface.texture), "color": surface.color, "glows": surface.glows}
            surfaces.append(sizes | look)
        parts = {"surfaces": surfaces, "colliders": [vars(collider) for collider in asset.colliders]}
        entries[name] = {"label": asset.label, "overhead": asset.overhead, **parts}
    contents = validate(_Contents, {"format": FORMAT, "models": entries}, "The scene's models")
    arrays: dict[str, NDArray[Any]] = {
        "contents": contents_array(contents),
        "vertices": np.concatenate(vertices, dtype=np.float32),
        "faces": np.concatenate(faces),
        "images": np.array(list(images.values())).reshape(-1, IMAGE_SIZE, IMAGE_SIZE, 3),
    }
    return pack_arrays(arrays, _ARRAYS)


def unpack_models(content: bytes, path: Path) -> Models:
    with refusing_damage(path, "a scene's meshes", "Import the scene again."):
        contents = read_contents(content, _Contents, FORMAT, path)
        return _models(
            contents, *(read_array(content, name, _ARRAYS) for name in ("vertices", "faces", "images"))
        )


def _models(contents: _Contents, vertices: NDArray[Any], faces: NDArray[Any], images: NDArray[Any]) -> Models:
    """The rasteriser trusts every index and size, so all are checked here."""
    if (vertices.shape[1:], faces.shape[1:], images.shape[1:]) != ((8,), (3,), (IMAGE_SIZE, IMAGE_SIZE, 3)):
        raise ValueError("an array has the wrong shape")
    if not (np.abs(vertices) <= 2 * FARTHEST).all():
        raise ValueError("a vertex is out of range")
    models = {}
    for name, model in contents.models.items():
        surfaces, own_images = [], {}
        for entry in model.surfaces:
            rows, vertices = vertices[: entry.vertices], vertices[entry.vertices :]
            corners, faces = faces[: entry.faces], faces[entry.faces :]
            if len(corners) < entry.faces or not 0 <= corners.min() <= corners.max() < len(rows):
                raise ValueError(f"the faces of {name} do not fit its vertices")
            texture = "plain" if entry.image is None else f"scene_{entry.image}"
            if entry.image is not None:
                own_images[texture] = images[entry.image]
            positions, normals, uvs = np.split(rows, [3, 6], axis=1)
            surfaces.append(Surface(positions, normals, uvs, corners, texture, entry.color, entry.glows))
        colliders = tuple(Collider(part.outline, part.bottom, part.top) for part in model.colliders)
        models[name] = Asset(model.label, tuple(surfaces), colliders, (), model.overhead, images=own_images)
    return models

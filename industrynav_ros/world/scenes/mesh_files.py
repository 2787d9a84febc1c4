"""Reads glTF, GLB, OBJ and STL with trimesh, and hands COLLADA on."""

import io
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from PIL import Image

from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import read_bytes
from industrynav_ros.world.scenes.collada_file import read_collada
from industrynav_ros.world.scenes.files import SceneFiles, require_at_most, require_within_limits
from industrynav_ros.world.scenes.gltf_header import MAX_BUFFER_BYTES, check_gltf
from industrynav_ros.world.scenes.obj_text import plain_obj
from industrynav_ros.world.scenes.shapes import (
    GAMMA,
    GREY,
    UV,
    WHITE,
    Y_UP,
    Material,
    Piece,
    SceneObject,
    Shape,
    color_of,
    corners_of,
)

MAX_TEXT_BYTES, MAX_BINARY_BYTES = 128 * 2**20, 256 * 2**20
MESH_SUFFIXES = (".gltf", ".glb", ".dae", ".obj", ".stl")


@dataclass(frozen=True)
class MeshFile:
    objects: list[SceneObject]
    """In metres, as far as the file tells, and in its own axes."""
    upright: Floats | None
    """Turns its up axis to z. None if the format does not say which that is."""


def read_mesh_file(path: Path, files: SceneFiles) -> MeshFile:
    suffix = path.suffix.lower()
    if suffix not in MESH_SUFFIXES:
        raise InputError(f"{path} is a kind of mesh that cannot be read. Convert it to GLB, COLLADA or OBJ.")
    content = read_bytes(path, MAX_BINARY_BYTES if suffix in (".glb", ".stl") else MAX_TEXT_BYTES)
    if content.startswith(b"version https://git-lfs"):
        raise InputError(f"{path} is only Git LFS's pointer to a mesh. Fetch it with `git lfs pull`.")
    try:
        with np.errstate(all="ignore"):
            if suffix == ".dae":
                mesh = MeshFile(*read_collada(content, path, files))
            else:
                mesh = MeshFile(_read(content, path, files), Y_UP if suffix in (".gltf", ".glb") else None)
    except InputError:
        raise
    except Exception as error:  # In both libraries, a damaged file surfaces as almost any type.
        cause = " ".join(str(error).split()).rstrip(".")[:200] or type(error).__name__
        kind = {".dae": "COLLADA", ".gltf": "glTF"}.get(suffix, suffix[1:].upper())
        raise InputError(f"{path} is not a whole {kind} file ({cause}). Export it again.") from None
    if not mesh.objects:
        raise InputError(f"{path} holds no triangles. Export it again, as a mesh.")
    pieces = {piece for each in mesh.objects for piece in each.shape.visuals}
    arrays: list[Any] = [*(piece.corners for piece in pieces), *(each.matrix for each in mesh.objects)]
    if not all(np.isfinite(array).all() for array in arrays):
        raise InputError(f"{path} has a coordinate that is not a finite number. Export it again.")
    return mesh


class _Resolver(trimesh.resolvers.Resolver):  # type: ignore[misc]
    """Gives trimesh the files that a mesh names, from the scene's folders only."""

    def __init__(self, path: Path, files: SceneFiles) -> None:
        self._path, self._folder, self._files = path, path.parent, files
        self.file_name = path.stem
        self._read_bytes = 0

    def get(self, key: str) -> bytes:
        # In an MTL file, options such as `-s 2 2 1` come before a texture's name.
        name = re.sub(r"^(-\w+(\s+(on|off|[-+.\d]+)(?=\s))*\s+)+", "", key).strip('"')
        if Path(name).suffix.lower() in Image.registered_extensions():
            return self._small_image(name)
        if not (path := self._files.find(name, self._folder)):
            if name.lower().endswith(".bin"):
                raise InputError(f"{self._path}: Not in the scene's folders: {name!r:.160}. Copy it there.")
            self._files.lacks_texture(name)
            raise FileNotFoundError(f"{name!r:.160} is missing")
        content = read_bytes(path, MAX_BINARY_BYTES)
        self._read_bytes += len(content)
        require_at_most(self._path, self._read_bytes >> 20, MAX_BUFFER_BYTES >> 20, "MB of buffers")
        if path.suffix.lower() != ".mtl":
            return content
        self._folder = path.parent
        return content.decode("utf-8-sig", "replace").encode()

    def _small_image(self, name: str) -> bytes:
        """trimesh would hold the whole image once for each material that names it."""
        if (key := self._files.texture(name, self._folder)) is None:
            raise FileNotFoundError(f"{name!r:.160} is missing")
        Image.fromarray(self._files.images[key]).save(image := io.BytesIO(), "BMP")
        return image.getvalue()

    def write(self, name: str, data: object) -> None:
        raise PermissionError(name)

    def namespaced(self, namespace: str) -> "_Resolver":
        return self

    def keys(self) -> list[str]:
        return []


def _read(content: bytes, path: Path, files: SceneFiles) -> list[SceneObject]:
    kind, resolver, options = path.suffix.lower()[1:], _Resolver(path, files), {}
    if kind == "obj":
        content, options = plain_obj(content, path), {"split_objects": True, "split_groups": True}
    elif kind == "stl":
        require_within_limits(path, max(content.count(b"endfacet"), _binary_faces(content)))
    else:
        content = content.removeprefix(b"\xef\xbb\xbf")
        check_gltf(content, path, files)
    scene = trimesh.load_scene(io.BytesIO(content), kind, resolver=resolver, process=False, **options)
    meshes = {
        name: m for name, m in scene.geometry.items() if isinstance(m, trimesh.Trimesh) and len(m.faces)
    }
    files.count(sum(len(mesh.faces) for mesh in meshes.values()))
    textures: dict[int, str | None] = {}
    pieces = {name: _piece(mesh, files, textures, kind in ("gltf", "glb")) for name, mesh in meshes.items()}
    members = defaultdict(list)
    for node in sorted(scene.graph.nodes_geometry, key=str):
        if (name := scene.graph.transforms.node_data[node]["geometry"]) in meshes:
            members[_owner(scene, node, meshes[name])].append(name)
    shapes: dict[tuple[str, ...], Shape] = {}
    objects = []
    for (title, node), names in members.items():
        shape = shapes.setdefault(tuple(sorted(names)), Shape.of(pieces[name] for name in names))
        objects.append(SceneObject(title, title, shape, np.array(scene.graph[node][0])))
    return objects


def _binary_faces(stl: bytes) -> int:
    """A binary STL file has a header of 84 bytes that ends with the count, and 50 bytes for each face."""
    count = int.from_bytes(stl[80:84], "little")
    return count if len(stl) == 84 + 50 * count else 0


def _owner(scene: Any, node: str, mesh: Any) -> tuple[str, str]:
    """The name and the node of the object that a mesh is part of. Each material has a mesh of its own."""
    transforms = scene.graph.transforms
    parent = transforms.parents[node]
    # Beside lines, which trimesh drops, a glTF primitive gets no node of its own.
    is_placed = not np.array_equal(transforms.edge_data[parent, node].get("matrix", np.eye(4)), np.eye(4))
    if mesh.metadata.get("from_gltf_primitive") and not is_placed and parent != scene.graph.base_frame:
        return str(parent), parent
    material = getattr(mesh.visual, "material", None)
    if isinstance(material, trimesh.visual.material.SimpleMaterial):  # Of OBJ, which has no poses.
        return str(node).removesuffix(f"_{material.name}"), parent
    return str(node), node


def _piece(mesh: Any, files: SceneFiles, textures: dict[int, str | None], is_gltf: bool) -> Piece:
    faces, visual = np.asarray(mesh.faces), mesh.visual
    # Asking trimesh for normals that the file lacks would smooth every edge.
    normals = mesh._cache["vertex_normals"]
    uvs = getattr(visual, "uv", None)
    columns: list[Any] = [mesh.vertices, normals, uvs]
    columns = [None if rows is None else np.asarray(rows, np.float32)[faces] for rows in columns]
    corners = corners_of(*columns)
    color, image, glows, two_sided = _look(getattr(visual, "material", None))
    if image is not None and id(image) not in textures:
        textures[id(image)] = files.keep(image)
        image.close()  # Forty textures of 4,096 pixels a side would otherwise hold 2.7 GB.
        if is_gltf and textures[id(image)] is None:
            files.lacks_texture(visual.material.name or "a material without a name")
    key = textures[id(image)] if image is not None and uvs is not None else None
    painted = (
        visual.vertex_colors
        if visual.kind == "vertex"
        else getattr(visual, "vertex_attributes", {}).get("color")
    )
    if key is None and painted is not None:  # A scan. Each face shows one texel of a palette.
        colors = trimesh.visual.color.to_rgba(painted)[faces, :3].mean(axis=1) / 255
        corners[..., UV] = _in_palette(colors ** (1 / GAMMA) if is_gltf else colors)[:, None]
        color, key = WHITE if visual.kind == "vertex" else color, files.keep(_palette())
    return Piece(corners, Material(color_of(color), key, glows, two_sided))


def _look(material: Any) -> tuple[Any, Any, bool, bool]:
    """Its sRGB colour, its image, whether it glows, and whether it has two sides."""
    if isinstance(material, trimesh.visual.material.PBRMaterial):
        factor, glow = material.baseColorFactor, material.emissiveFactor
        color = WHITE if factor is None else (factor / 255) ** (1 / GAMMA)
        glows = glow is not None and material.emissiveTexture is None and bool(max(glow) > 0.5)
        return color, material.baseColorTexture, glows, bool(material.doubleSided)
    if material is None or (material.image is not None and material.image.format is None):
        return GREY, None, False, False  # trimesh makes up an image for coordinates without a material.
    # With a texture, many exporters leave the colour out, or black.
    has_color = "kd" in material.kwargs and (material.image is None or material.diffuse[:3].any())
    plain = GREY if material.image is None else WHITE
    return np.power(material.kwargs["kd"], 1 / GAMMA) if has_color else plain, material.image, False, False


def _in_palette(colors: Floats) -> Floats:
    red, green, blue = np.rint(colors * (31, 63, 31)).astype(int).T
    row, column = np.divmod(red << 11 | green << 5 | blue, 256)
    return np.asarray(np.c_[column + 0.5, 255.5 - row] / 256)


@cache
def _palette() -> Image.Image:
    """Every colour of 5, 6 and 5 bits."""
    codes = np.arange(2**16).reshape(256, 256)
    shares = np.stack([(codes >> 11) / 31, (codes >> 5 & 63) / 63, (codes & 31) / 31], axis=-1)
    return Image.fromarray(np.rint(shares * 255).astype(np.uint8))

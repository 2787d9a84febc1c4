"""Refuses a glTF file that trimesh would misread, or fill the memory with, from its header alone."""

import struct
from pathlib import Path
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.json_files import parse_json
from industrynav_ros.world.scenes.files import (
    MAX_DEPTH,
    SceneFiles,
    listing,
    require_at_most,
    require_within_limits,
)

MAX_VERTICES = 20_000_000
"""trimesh copies a list of vertices for each primitive that shares it."""
MAX_BUFFER_BYTES = 2**29
_COMPRESSIONS = ("draco", "meshopt", "quantization", "instancing")
"""Words in the names of glTF extensions without which the geometry would be wrong."""
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_MOST_BYTES = {"SCALAR": 4, "VEC2": 8, "VEC3": 12, "VEC4": 16}


def check_gltf(content: bytes, path: Path, files: SceneFiles) -> None:
    if path.suffix.lower() == ".glb":
        magic, _, whole, length = struct.unpack("<4sIII", content[:16])
        if magic != b"glTF" or whole > len(content):
            raise ValueError("it is cut short" if magic == b"glTF" else "it does not start like one")
        content = content[20 : 20 + length]
    header = parse_json(content.decode(), path)
    used = [*header.get("extensionsRequired", []), *header.get("extensionsUsed", [])]
    if packed := dict.fromkeys(name for name in used if any(word in name for word in _COMPRESSIONS)):
        raise InputError(
            f"{path} uses {listing(packed)}, which cannot be read. Export it without compression."
        )
    for name in sorted({"KHR_texture_transform", "KHR_texture_basisu"}.intersection(used)):
        files.remark("Textures may be misplaced or plain, as these glTF extensions are ignored", name)
    _check_meshes(header, path)
    _check_nodes(header, path, files)


def _check_meshes(header: Any, path: Path) -> None:
    accessors = header.get("accessors", [])
    require_within_limits(path, max((entry["count"] for entry in accessors), default=0) // 3)
    triangles = vertices = 0
    for primitive in (each for mesh in header.get("meshes", []) for each in mesh["primitives"]):
        positions, mode = accessors[primitive["attributes"]["POSITION"]], primitive.get("mode", _TRIANGLES)
        corners = accessors[primitive["indices"]] if "indices" in primitive else positions
        if mode == _FAN or "sparse" in positions or "sparse" in corners:
            raise InputError(
                f"{path} has triangle fans or sparse vertices, which cannot be read. Export plain triangles."
            )
        triangles += max(corners["count"] - 2 if mode == _STRIP else corners["count"] // 3, 0)
        vertices += abs(positions["count"])
    require_within_limits(path, triangles)
    require_at_most(path, vertices, MAX_VERTICES, "vertices")
    in_views = sum(abs(view["byteLength"]) for view in header.get("bufferViews", []))
    in_accessors = sum(abs(entry["count"]) * _MOST_BYTES.get(entry["type"], 64) for entry in accessors)
    require_at_most(path, max(in_views, in_accessors) >> 20, MAX_BUFFER_BYTES >> 20, "MB of buffers")


def _check_nodes(header: Any, path: Path, files: SceneFiles) -> None:
    nodes, sizes = header.get("nodes", []), [len(mesh["primitives"]) for mesh in header.get("meshes", [])]
    placed = [number for number, node in enumerate(nodes) if "mesh" in node]
    require_within_limits(path, 0, max(len(placed), len(sizes)))
    files.count_nodes(len(nodes) + max(sum(sizes), sum(sizes[nodes[number]["mesh"]] for number in placed)))
    parents: dict[int, int] = {}
    for number, node in enumerate(nodes):
        for child in node.get("children", []):
            if parents.setdefault(child, number) != number:
                raise ValueError(f"node {child} has two parents")
    for number in placed:
        ancestor: int | None = number
        for _ in range(MAX_DEPTH):
            if ancestor is not None:
                ancestor = parents.get(ancestor)
        if ancestor is not None:
            raise ValueError(f"node {number} lies within itself, or past the limit of {MAX_DEPTH} levels")

"""Checks an OBJ file's size, and rewrites what trimesh would misread in it."""

import re
from pathlib import Path

import numpy as np

from industrynav_ros.core.errors import InputError
from industrynav_ros.world.scenes.files import require_at_most, require_within_limits
from industrynav_ros.world.scenes.polygon_faces import concave_faces

MAX_LINES = 10_000_000
_BATCH = 50_000


def plain_obj(content: bytes, path: Path) -> bytes:
    """The same mesh without indents, tabs, comments, negative indices or concave faces."""
    if b"\0" in content:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n").replace("\t", " ")
    require_at_most(path, text.count("\n"), MAX_LINES, "lines")
    require_within_limits(path, text.count("\nf "))
    lines = _plain_lines(text, path)
    _make_indices_absolute(lines)
    _cut_concave_faces(lines)
    return "\n".join(lines).encode()


def _plain_lines(text: str, path: Path) -> list[str]:
    """One space lies between words. trimesh makes a mesh for each object, group and material together."""
    lines, triangles, chosen, meshes = [], 0, {"o": "", "g": "", "usemtl": ""}, set()
    for whole in re.sub("  +", " ", text.replace("\\\n", " ")).split("\n"):
        lines.append(line := whole.partition("#")[0].strip())
        key, _, rest = line.partition(" ")
        if key == "f":
            triangles += rest.count(" ") - 1
            meshes.add(tuple(chosen.values()))
            require_within_limits(path, triangles, len(meshes))
        elif key in chosen:
            chosen[key] = rest
    return lines


def _make_indices_absolute(lines: list[str]) -> None:
    counts = {"v": 0, "vt": 0, "vn": 0}
    for number, line in enumerate(lines):
        key, _, rest = line.partition(" ")
        if key in counts:
            counts[key] += 1
        elif key == "f" and "-" in rest:
            corners = []
            for corner in rest.split():
                pairs = zip(corner.split("/"), counts.values(), strict=False)
                corners.append("/".join(str(count + 1 + int(n)) if n[:1] == "-" else n for n, count in pairs))
            lines[number] = f"f {' '.join(corners)}"


def _cut_concave_faces(lines: list[str]) -> None:
    polygons = [number for number, line in enumerate(lines) if line.startswith("f ") and line.count(" ") > 3]
    vertex_lines = [line for line in lines if line.startswith("v ")] if polygons else []
    if not vertex_lines:
        return
    vertices = np.loadtxt(vertex_lines, usecols=(1, 2, 3), ndmin=2)
    for first in range(0, len(polygons), _BATCH):
        batch = polygons[first : first + _BATCH]
        corners = [corner for number in batch for corner in lines[number].split(" ")[1:]]
        points = vertices[[int(corner.partition("/")[0]) - 1 for corner in corners]]
        counts = np.array([lines[number].count(" ") for number in batch])
        for face, triangles in concave_faces(points, counts).items():
            lines[batch[face]] = "\n".join(
                f"f {corners[a]} {corners[b]} {corners[c]}" for a, b, c in triangles
            )

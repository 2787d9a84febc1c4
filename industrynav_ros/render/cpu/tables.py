"""A drawing laid out as tables.hpp declares it, field for field."""

import ctypes
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from industrynav_ros.render.arrays import Bytes, Floats, Indices
from industrynav_ros.render.cpu.tree import tree_over
from industrynav_ros.render.drawing import Drawing
from industrynav_ros.render.figures import Figure
from industrynav_ros.render.light.grid import Grid
from industrynav_ros.render.mesh import COLUMNS

_LEVEL = np.dtype([("span", "f4", 2), ("faces", "i4", 2)])
_FIGURE = np.dtype(
    [("box", "f4", 6), ("footprint", "f4", 4), ("reach", "f4"), ("levels", "i4", 2), ("rest", "i4", 2)]
)


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class _Grid(ctypes.Structure):
    _fields_ = (*_fields(ctypes.c_double, "west south cell"), *_fields(ctypes.c_int32, "columns rows"))


class SceneTables(ctypes.Structure):
    _fields_ = (
        *_fields(ctypes.c_void_p, "vertices faces is_ground patches groups leaves nodes"),
        *_fields(ctypes.c_void_p, "figure_vertices figure_faces levels figures figure_of"),
        *_fields(ctypes.c_void_p, "textures ground_light probes"),
        *_fields(_Grid, "ground_grid probe_grid"),
        *_fields(ctypes.c_int32, "face_count leaf_count mover_count most_figure_faces first_mover_instance"),
    )

    def __init__(self, drawing: Drawing) -> None:
        arrays = _standing(drawing) | _moving(drawing.figures) | _looks(drawing)
        self._kept = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        super().__init__(
            **{name: array.ctypes.data for name, array in self._kept.items()},
            ground_grid=_grid(drawing.ground, drawing.light.ground),
            probe_grid=_grid(drawing.volume, drawing.light.probes),
            face_count=len(drawing.scene.faces),
            leaf_count=len(arrays["leaves"]),
            mover_count=len(drawing.figure_of),
            most_figure_faces=max((len(figure.faces) for figure in drawing.figures), default=0),
            first_mover_instance=drawing.first_mover_instance,
        )


class Frame(ctypes.Structure):
    _fields_ = (
        ("projection", ctypes.c_double * 16),
        ("rays", ctypes.c_double * 9),
        ("eye", ctypes.c_double * 3),
        *_fields(ctypes.c_void_p, "movers rgb depth instances"),
        *_fields(ctypes.c_int32, "width height tile_width tile_height is_plan has_sky next_tile"),
    )


def _grid(grid: Grid, table: Bytes) -> _Grid:
    return _Grid(grid.low[0], grid.low[1], grid.cell, table.shape[1], table.shape[0])


def _standing(drawing: Drawing) -> dict[str, NDArray[Any]]:
    patches, groups, tree = drawing.scene.patches, drawing.scene.groups, tree_over(drawing.scene)
    firsts = np.cumsum(patches.counts) - patches.counts
    return {
        "vertices": drawing.vertices,
        "faces": drawing.scene.faces.astype(np.int32, copy=False),
        "is_ground": np.repeat(patches.ground, patches.counts),
        "patches": _records(np.c_[patches.boxes, patches.planes], np.c_[firsts, patches.counts]),
        "groups": _records(np.c_[groups.boxes, groups.spans], groups.overhead[:, None]),
        "leaves": tree.leaves,
        "nodes": tree.nodes,
    }


def _records(floats: NDArray[Any], integers: NDArray[Any]) -> Indices:
    return np.hstack([floats.astype(np.float32, order="C").view(np.int32), integers.astype(np.int32)])


def _moving(figures: tuple[Figure, ...]) -> dict[str, NDArray[Any]]:
    vertices: list[Floats] = [np.empty((0, COLUMNS), np.float32)]
    faces: list[Indices] = [np.empty((0, 3), np.int32)]
    levels: list[tuple[Any, ...]] = []
    rows, first_vertex, first_face = [], 0, 0
    for figure in figures:
        run, rest = (len(levels), len(figure.levels)), (first_face, figure.casts_shadow)
        rows.append((figure.box, figure.footprint, figure.reach, run, rest))
        levels += [((near, far), (first_face + first, count)) for near, far, first, count in figure.levels]
        vertices.append(figure.vertices)
        faces.append(figure.faces + first_vertex)
        first_vertex, first_face = first_vertex + len(figure.vertices), first_face + len(figure.faces)
    return {
        "figure_vertices": np.concatenate(vertices, dtype=np.float32),
        "figure_faces": np.concatenate(faces, dtype=np.int32),
        "levels": np.array(levels, _LEVEL),
        "figures": np.array(rows, _FIGURE),
    }


def _looks(drawing: Drawing) -> dict[str, NDArray[Any]]:
    return {
        "figure_of": drawing.figure_of,
        "textures": np.stack([_with_mipmaps(layer) for layer in drawing.textures]),
        "ground_light": np.pad(
            cv2.cvtColor(drawing.light.ground, cv2.COLOR_RGB2RGBA), ((0, 1), (0, 1), (0, 0))
        ),
        "probes": drawing.light.probes,
    }


def _with_mipmaps(image: Bytes) -> Bytes:
    levels = [image]
    while (side := len(levels[-1]) // 2) >= 1:
        levels.append(np.asarray(cv2.resize(levels[-1], (side, side), interpolation=cv2.INTER_AREA)))
    return np.concatenate([np.hstack([level, level[:, :1]]).ravel() for level in levels])

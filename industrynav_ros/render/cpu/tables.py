"""A drawing laid out as tables.hpp declares it, field for field."""

import ctypes
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from industrynav_ros.render.arrays import Bytes, Floats, Indices, Mask, ranges
from industrynav_ros.render.drawing import Drawing, MoverMesh
from industrynav_ros.render.light.grid import Grid
from industrynav_ros.render.mesh import COLUMNS
from industrynav_ros.render.scene import Scene

_LEAF_PATCHES, _BRANCH_LEAVES = 8, 16
_CACHE_LINE, _HUGE_PAGE = 64, 2**21


def _box_tree(scene: Scene) -> dict[str, NDArray[Any]]:
    """A complete binary tree. Node n holds nodes 2n and 2n + 1, and the root is 1.

    A node is a centre, half the size, and the distance beyond which nothing in it is drawn. The lowest
    levels are kept apart, as branches. A leaf holds some patches of one group.
    """
    leaves, boxes = _leaves(scene), scene.patches.boxes
    low = np.minimum.reduceat(boxes[:, :3] - boxes[:, 3:], leaves[:, 0])
    high = np.maximum.reduceat(boxes[:, :3] + boxes[:, 3:], leaves[:, 0])
    # The level of detail goes by the distance to the whole thing, which may be nearer than the leaf.
    group_reach = scene.groups.spans[:, 1] + 2 * np.linalg.norm(scene.groups.boxes[:, 3:], axis=1) + 1
    order = _halved(np.hstack([low, high]))
    is_filler, order = order >= len(leaves), order % len(leaves)
    if (copies := _BRANCH_LEAVES // len(order)) > 1:  # A tree has one whole branch at least.
        is_filler = (is_filler[:, None] | (np.arange(copies) > 0)).ravel()
        order = np.repeat(order, copies)
    levels = [np.c_[-low[order], high[order], np.where(is_filler, 0, group_reach[leaves[order, 2]])]]
    while len(levels[-1]) > 1:
        levels.append(np.maximum(levels[-1][::2], levels[-1][1::2]))
    nodes = np.concatenate([levels[-1], *reversed(levels)])
    low, high = -nodes[:, :3], nodes[:, 3:6]
    nodes = np.c_[(low + high) / 2, (high - low) / 2, nodes[:, 6]].astype(np.float32)
    return {
        "nodes": nodes[: len(nodes) // _BRANCH_LEAVES].copy(),
        "branches": _branch_records(scene, nodes, order, leaves[order, 2], is_filler),
        "leaves": _leaf_records(scene, leaves),
    }


def _branch_records(
    scene: Scene, nodes: Floats, leaves: Indices, groups: Indices, is_filler: Mask
) -> Indices:
    """`leaves`, their `groups` and `is_filler` are in the order of the tree."""
    count = len(leaves) // _BRANCH_LEAVES
    widths = [2**level for level in range(_BRANCH_LEAVES.bit_length())]
    # A branch's root stands in for its node 0 too, which is never read.
    levels = [nodes[count * width : 2 * count * width, :6].reshape(count, width, 6) for width in (1, *widths)]
    spans = np.where(is_filler[:, None], 0, scene.groups.spans[groups])
    things = _records(np.c_[scene.groups.boxes[groups], spans], np.c_[scene.groups.overhead[groups], leaves])
    boxes = np.concatenate(levels, axis=1).view(np.int32)
    return np.hstack([_by_field(boxes), _by_field(things.reshape(count, _BRANCH_LEAVES, -1))])


def _leaf_records(scene: Scene, leaves: Indices) -> Indices:
    patches, slots = scene.patches, np.arange(_LEAF_PATCHES)
    firsts = np.cumsum(patches.counts) - patches.counts
    table = _records(np.c_[patches.boxes, patches.planes], np.c_[firsts, patches.counts])
    records = table[leaves[:, :1] + np.minimum(slots, leaves[:, 1:2] - 1)]
    records[slots >= leaves[:, 1:2], -1] = 0
    return _by_field(records)


def _by_field(records: Indices) -> Indices:
    """From rows of several records to rows that hold the first field of each, then the second, and so on."""
    return records.transpose(0, 2, 1).reshape(len(records), -1)


def _leaves(scene: Scene) -> Indices:
    """Rows of the first patch, the number of patches, and their group."""
    counts = scene.groups.counts
    shares = -(-counts // _LEAF_PATCHES)
    groups = np.repeat(np.arange(len(counts)), shares)
    firsts = (np.cumsum(counts) - counts)[groups] + _LEAF_PATCHES * ranges(np.zeros_like(shares), shares)
    return np.column_stack([firsts, np.diff(firsts, append=counts.sum()), groups]).astype(np.int32)


def _halved(corners: Floats) -> Indices:
    """An order in which each half, quarter and so on lies together. Indices past the end are fillers.

    Splitting by both corners of the boxes also keeps large ones apart from small ones.
    """
    count, columns = len(corners), np.ascontiguousarray(corners.T)
    order = np.arange(1 << (count - 1).bit_length(), dtype=np.int32)[None]
    while (width := order.shape[1]) > 1:
        keys = columns[:, order % count]
        widest = keys[np.ptp(keys, axis=2).argmax(axis=0), np.arange(len(order))]
        order = np.take_along_axis(order, widest.argsort(axis=1, kind="stable"), 1).reshape(-1, width // 2)
    return order.ravel()


_LEVEL = np.dtype([("span", "f4", 2), ("faces", "i4", 2)])
_MOVER_MESH = np.dtype(
    [("box", "f4", 6), ("footprint", "f4", 4), ("lengths", "f4", 2), ("levels", "i4", 2), ("rest", "i4", 2)]
)


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class _Grid(ctypes.Structure):
    _fields_ = (*_fields(ctypes.c_double, "west south cell"), *_fields(ctypes.c_int32, "columns rows"))


class SceneTables(ctypes.Structure):
    _fields_ = (
        *_fields(ctypes.c_void_p, "vertices faces is_ground leaves branches nodes"),
        *_fields(ctypes.c_void_p, "mover_vertices mover_faces levels mover_meshes mesh_of"),
        *_fields(ctypes.c_void_p, "textures ground_light probes"),
        *_fields(_Grid, "ground_grid probe_grid"),
        *_fields(ctypes.c_int32, "face_count branch_count mover_count most_mover_faces first_mover_instance"),
    )

    def __init__(self, drawing: Drawing) -> None:
        arrays = _mover_arrays(drawing.mover_meshes) | _scene_arrays(drawing)
        self._arrays = _in_one_block(arrays)
        super().__init__(
            **{name: array.ctypes.data for name, array in self._arrays.items()},
            ground_grid=_grid(drawing.ground, drawing.light.ground),
            probe_grid=_grid(drawing.volume, drawing.light.probes),
            face_count=len(drawing.scene.faces),
            branch_count=len(arrays["branches"]),
            mover_count=len(drawing.mesh_of),
            most_mover_faces=max((len(mesh.faces) for mesh in drawing.mover_meshes), default=0),
            first_mover_instance=drawing.first_mover_instance,
        )


class FrameTable(ctypes.Structure):
    _fields_ = (
        ("projection", ctypes.c_double * 16),
        ("rays", ctypes.c_double * 9),
        ("eye", ctypes.c_double * 3),
        ("movers", ctypes.c_char_p),
        *_fields(ctypes.c_void_p, "rgb depth instances structure"),
        *_fields(ctypes.c_int32, "width height tile_width tile_height is_plan has_sky antialias"),
        *_fields(ctypes.c_int32, "has_structure is_quantised next_tile"),
    )


def _in_one_block(arrays: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """Copies, end to end. NumPy asks Linux for huge pages for a block this large, and a frame reads the
    tables all over, so that saves it many look-ups of pages.
    """
    sizes = [-(-array.nbytes // _CACHE_LINE) * _CACHE_LINE for array in arrays.values()]
    block = np.empty(sum(sizes) + _HUGE_PAGE, np.uint8)
    start, copies = -block.ctypes.data % _HUGE_PAGE, {}
    for (name, array), size in zip(arrays.items(), sizes, strict=True):
        copies[name] = np.ndarray(array.shape, array.dtype, block, start)
        copies[name][...] = array
        start += size
    return copies


def _grid(grid: Grid, table: Bytes) -> _Grid:
    return _Grid(grid.low[0], grid.low[1], grid.cell, table.shape[1], table.shape[0])


def _scene_arrays(drawing: Drawing) -> dict[str, NDArray[Any]]:
    patches = drawing.scene.patches
    ground_light = cv2.cvtColor(drawing.light.ground, cv2.COLOR_RGB2RGBA)
    return {
        "vertices": drawing.vertices,
        "faces": drawing.scene.faces.astype(np.int32, copy=False),
        "is_ground": np.repeat(patches.ground, patches.counts),
        **_box_tree(drawing.scene),
        "mesh_of": drawing.mesh_of,
        "textures": np.stack([_with_mipmaps(layer) for layer in drawing.textures]),
        "ground_light": np.pad(ground_light, ((0, 1), (0, 1), (0, 0))),
        "probes": drawing.light.probes,
    }


def _records(floats: NDArray[Any], integers: NDArray[Any]) -> Indices:
    return np.hstack([floats.astype(np.float32, order="C").view(np.int32), integers.astype(np.int32)])


def _mover_arrays(mover_meshes: tuple[MoverMesh, ...]) -> dict[str, NDArray[Any]]:
    vertices: list[Floats] = [np.empty((0, COLUMNS), np.float32)]
    faces: list[Indices] = [np.empty((0, 3), np.int32)]
    levels: list[tuple[Any, ...]] = []
    rows, first_vertex, first_face = [], 0, 0
    for mesh in mover_meshes:
        run, rest = (len(levels), len(mesh.levels)), (first_face, mesh.casts_shadow)
        rows.append((mesh.box, mesh.footprint, (mesh.reach, mesh.sway), run, rest))
        levels += [((near, far), (first_face + first, count)) for near, far, first, count in mesh.levels]
        vertices.append(mesh.vertices)
        faces.append(mesh.faces + first_vertex)
        first_vertex, first_face = first_vertex + len(mesh.vertices), first_face + len(mesh.faces)
    return {
        "mover_vertices": np.concatenate(vertices, dtype=np.float32),
        "mover_faces": np.concatenate(faces, dtype=np.int32),
        "levels": np.array(levels, _LEVEL),
        "mover_meshes": np.array(rows, _MOVER_MESH),
    }


def _with_mipmaps(image: Bytes) -> Bytes:
    levels = [image]
    while (side := len(levels[-1]) // 2) >= 1:
        levels.append(np.asarray(cv2.resize(levels[-1], (side, side), interpolation=cv2.INTER_AREA)))
    return np.concatenate([np.hstack([level, level[:, :1]]).ravel() for level in levels])

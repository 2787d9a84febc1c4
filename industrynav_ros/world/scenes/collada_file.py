"""Reads COLLADA with pycollada. trimesh's reader of it would lose the up axis and the nodes' names."""

import io
import math
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import collada
import numpy as np

from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.errors import InputError
from industrynav_ros.world.scenes.files import SceneFiles, require_within_limits
from industrynav_ros.world.scenes.polygon_faces import triangulated
from industrynav_ros.world.scenes.shapes import (
    GREY,
    X_UP,
    Y_UP,
    Material,
    Piece,
    SceneObject,
    Shape,
    color_of,
    corners_of,
    scaling,
)

_UP_AXES = {"X_UP": X_UP, "Y_UP": Y_UP, "Z_UP": np.eye(4)}


def read_collada(content: bytes, path: Path, files: SceneFiles) -> tuple[list[SceneObject], Floats]:
    """Its objects in metres, and the matrix that turns its up axis to z."""
    if zipfile.is_zipfile(io.BytesIO(content)) or b"<!ENTITY" in content:
        raise InputError(f"{path} is a ZIP archive, or declares XML entities. Give plain COLLADA.")
    if b"<ph>" in content:  # pycollada would drop those faces.
        raise InputError(f"{path} has polygons with holes, which cannot be read. Export it as triangles.")
    files.count_elements(content)
    document = _document(content.lstrip(), files)
    scene = document.scene or document.scenes[0]
    shapes: dict[tuple[Any, ...], Shape] = {}
    objects = []
    to_metres, upright = _frame(document.xmlnode.getroot())
    for name, geometry, bindings, matrix in _instances(scene.nodes, path.stem, to_metres, files.count_nodes):
        effects = {binding.symbol: binding.target.effect for binding in bindings}
        if (key := (geometry.id, *effects.items())) not in shapes:
            shapes[key] = Shape.of(_pieces(geometry, effects, path, files))
        if shapes[key].visuals:
            objects.append(SceneObject(name, name, shapes[key], matrix))
        require_within_limits(path, 0, len(objects))
    return objects, upright


def _frame(root: Any) -> tuple[Floats, Floats]:
    """Its unit and its up axis. pycollada takes metres and y for whatever it cannot read."""
    unit = root.find("{*}asset/{*}unit")
    metres = "1" if unit is None else unit.get("meter", "1")
    if not re.fullmatch(r"\s*[-+.\deE]+\s*", metres) or not 0 < float(metres) < math.inf:
        raise ValueError(f"its unit, {metres!r:.40}, is no number of metres")
    axis = root.findtext("{*}asset/{*}up_axis", "").strip().upper() or "Y_UP"
    if axis not in _UP_AXES:
        raise ValueError(f"its up axis, {axis!r:.40}, is none of {', '.join(_UP_AXES)}")
    return scaling(float(metres)), _UP_AXES[axis]


def _document(content: bytes, files: SceneFiles) -> Any:
    """Faults in lights, animations and materials are passed over, but none that would lose a mesh."""
    document = collada.Collada(io.BytesIO(content), ignore=[collada.DaeError])
    if not document.errors:
        return document
    root = document.xmlnode.getroot()
    meshes = {node.get("id") for node in root.iterfind(".//{*}geometry") if node.find("{*}mesh") is not None}
    if not document.scenes or not all(name in document.geometries for name in meshes):
        raise ValueError(document.errors[-1].msg)
    # pycollada drops a whole mesh if one of its materials is broken.
    for parent in root.iterfind(".//{*}bind_material/{*}technique_common"):
        parent[:] = [node for node in parent if node.get("target", "")[1:] in document.materials]
    repaired = collada.Collada(io.BytesIO(collada.xmlutil.etree.tostring(root)), ignore=[collada.DaeError])
    named = {node.get("id") for node in root.iterfind(".//{*}geometry")}
    for node in root.iterfind(".//{*}instance_geometry"):
        if node.get("url", "")[1:] not in named:
            raise ValueError(f"the geometry {node.get('url')} is missing")
    wanted = [node.get("url", "")[1:] for node in root.iterfind(".//{*}visual_scene//{*}instance_geometry")]
    nodes = [node for scene in repaired.scenes for node in scene.nodes]
    placed = _instances(nodes, "", np.eye(4), files.count_nodes)
    if lost := Counter(name for name in wanted if name in meshes) - Counter(each[1].id for each in placed):
        raise ValueError(f"a node of {next(iter(lost))} is broken")
    return repaired


def _instances(
    nodes: list[Any], name: str, matrix: Floats, count: Callable[[int], None]
) -> Iterator[tuple[str, Any, list[Any], Floats]]:
    """Each placed geometry, with the name of its node and its materials. A skin stands as it was bound."""
    count(len(nodes))
    for node in nodes:
        if isinstance(node, collada.scene.GeometryNode):
            yield name, node.geometry, node.materials, matrix
        elif isinstance(node, collada.scene.ControllerNode):
            if isinstance(skin := node.controller, collada.controller.Skin):
                yield name, skin.geometry, node.materials, matrix @ skin.bind_shape_matrix
        elif isinstance(node, collada.scene.Node):
            own = node.xmlnode.get("name") or node.id or name
            yield from _instances(node.children, own, matrix @ node.matrix, count)


def _pieces(geometry: Any, effects: dict[str, Any], path: Path, files: SceneFiles) -> Iterator[Piece]:
    for primitive in geometry.primitives:
        if isinstance(primitive, collada.lineset.LineSet) or primitive.vertex is None or not len(primitive):
            continue
        rows: Any = slice(None)
        if isinstance(primitive, collada.triangleset.TriangleSet):
            files.count(len(primitive))
        else:
            counts = np.asarray(primitive.vcounts, np.intp)
            files.count(int(np.maximum(counts - 2, 0).sum()))
            rows = triangulated(primitive.vertex[primitive.vertex_index], counts)
        normals = None if primitive.normal is None else primitive.normal[primitive.normal_index[rows]]
        uvs = (
            primitive.texcoordset[0][primitive.texcoord_indexset[0][rows]] if primitive.texcoordset else None
        )
        if not len(corners := corners_of(primitive.vertex[primitive.vertex_index[rows]], normals, uvs)):
            continue
        effect = effects.get(primitive.material)
        if effect is None and primitive.material and not effects:
            files.lacks_texture(f"{primitive.material} in {path.name}")
        yield Piece(corners, _material(effect, path, files) if effect else Material())


def _material(effect: Any, path: Path, files: SceneFiles) -> Material:
    two_sided = bool(effect.double_sided)
    if isinstance(effect.diffuse, collada.material.Map):
        image = files.texture(effect.diffuse.sampler.surface.image.path or "", path.parent)
        return Material((1.0, 1.0, 1.0) if image else GREY, image, two_sided=two_sided)
    return Material(GREY if effect.diffuse is None else color_of(effect.diffuse), two_sided=two_sided)

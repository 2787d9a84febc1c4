"""The geometry and the materials of an SDF link."""

import math
import re
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import shapely
import trimesh
from PIL import ImageColor

from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.files import read_bytes
from industrynav_ros.world.polygons import ShapeError, mended, polygons_of
from industrynav_ros.world.scenes.files import SceneFiles
from industrynav_ros.world.scenes.mesh_files import MeshFile, read_mesh_file
from industrynav_ros.world.scenes.polygon_faces import MAX_CORNERS
from industrynav_ros.world.scenes.sdf_xml import Node
from industrynav_ros.world.scenes.shapes import (
    GREY,
    WHITE,
    Material,
    Piece,
    Shape,
    area_vectors,
    color_of,
    corners_of,
    scaling,
    translation,
    triangles_of,
)

_SIDES = 24
_SCRIPT_BYTES = 4 * 2**20
_MOST_POLYLINES = 1_000
_NEAREST_COLORS = {"wood": "burlywood", "woodfloor": "peru", "woodpallet": "tan", "bricks": "sienna"}
"""For those of Gazebo Classic's own materials whose names are no colours. Their textures come with it."""


class ShapeReader:
    """Reads each mesh file once, and gives equal links the same shape."""

    def __init__(self, files: SceneFiles) -> None:
        self._files = files
        self._meshes: dict[Path, MeshFile] = {}
        self._shapes: dict[Hashable, Shape] = {}
        self._scripts: dict[Path, dict[str, str]] = {}

    def link(
        self, link: Node, place: Callable[[Floats, str], Floats], matrix: Floats, has_collisions: bool
    ) -> Shape | None:
        """`place` gives a pose in the model's frame, in which the link stands at `matrix`.

        In a model that has no collisions at all, the visuals can be hit.
        """
        parts = []
        for part in [*link.all("visual"), *link.all("collision")]:
            pose, relative_to = part.pose()
            parts.append((part, np.linalg.inv(matrix) @ place(pose, relative_to) if relative_to else pose))
        key = (link.path, has_collisions, *((_contents(part), pose.tobytes()) for part, pose in parts))
        if key not in self._shapes:
            groups: dict[str, list[Piece]] = {"visual": [], "collision": []}
            for part, pose in parts:
                if part.numbers("transparency", 0)[0] < 1:
                    groups[part.tag] += self._pieces(part, pose)
            visuals = tuple(groups["visual"])
            self._shapes[key] = Shape(visuals, tuple(groups["collision"]) if has_collisions else visuals)
        return self._shapes[key] if self._shapes[key].size else None

    def _pieces(self, part: Node, pose: Floats) -> list[Piece]:
        geometry = part.first("geometry/*")
        if geometry is None or geometry.tag == "empty":
            return []
        if geometry.tag == "mesh":
            pieces = self._mesh(geometry)
        elif geometry.tag == "polyline":
            pieces = _extruded(part.all("geometry/polyline"))
        elif piece := _primitive(geometry):
            pieces = [piece]
        else:
            raise geometry.error("the geometry is of a kind that cannot be imported. Replace it by a mesh")
        # Each link has a copy of its own.
        self._files.count(sum(len(piece.corners) for piece in pieces) * (geometry.tag != "mesh"))
        material = part.first("material")
        look = self._material(material) if material else None
        return [replace(piece.moved(pose), material=look or piece.material) for piece in pieces]

    def _mesh(self, node: Node) -> list[Piece]:
        """Gazebo honours a file's unit, but takes its z for up whatever it says. Worlds are built to suit."""
        address = node.text("uri")
        if not (path := self._files.find(address, node.path.parent)):
            self._files.missing[address] = None
            return []
        is_new = path not in self._meshes
        if is_new:
            self._meshes[path] = read_mesh_file(path, self._files)
        objects = self._meshes[path].objects
        if wanted := node.text("submesh/name"):
            objects = [each for each in objects if each.name == wanted]
        if not objects:
            raise node.error(f"{path.name} has no submesh {wanted!r:.80}")
        copies = sum(each.shape.size for each in objects)
        self._files.count(copies - is_new * sum(shape.size for shape in {each.shape for each in objects}))
        pieces = [piece.moved(each.matrix) for each in objects for piece in each.shape.visuals]
        matrix = scaling(node.numbers("scale", 1, 1, 1))
        if node.text("submesh/center").lower() in ("true", "1"):
            points = triangles_of(pieces).reshape(-1, 3)
            matrix = matrix @ translation(-(points.min(axis=0) + points.max(axis=0)) / 2)
        return [piece.moved(matrix) for piece in pieces]

    def _material(self, node: Node) -> Material | None:
        """None if it says nothing of the colour, which leaves a mesh its own."""
        glows = bool(node.numbers("emissive", 0, 0, 0).max() > 0.5)
        two_sided = node.text("double_sided").lower() in ("true", "1")
        given = next((name for name in ("diffuse", "ambient") if node.text(name)), None)
        color = color_of(node.numbers(given, 0, 0, 0)) if given else None
        if address := node.text("pbr/*/albedo_map"):
            image = self._files.texture(address, node.path.parent)
            return Material(color if color and any(color) else WHITE, image, glows, two_sided)
        scripted = self._script(script) if (script := node.first("script")) else None
        # Gazebo Classic saves a white `ambient` beside each script.
        return scripted or (Material(color, None, glows, two_sided) if color else None)

    def _script(self, node: Node) -> Material | None:
        """The texture or the colour of an Ogre material, which is how Gazebo Classic gives them."""
        name = node.text("name")
        places = [
            path for uri in node.all("uri") if (path := self._files.find(uri.text("."), node.path.parent))
        ]
        scripts = [file for place in places for file in (sorted(place.glob("*.material")) or [place])]
        for script in scripts:
            if not (block := self._script_blocks(script).get(name)):
                continue
            if texture := re.search(r"\btexture\s+(\S+)", block):
                folder = next((p for p in places if self._files.find(texture[1], p)), script.parent)
                image = self._files.texture(texture[1], folder)
                return Material(WHITE if image else GREY, image)
            if color := re.search(r"\b(?:diffuse|ambient)((?:[ \t]+\d{0,9}\.?\d{1,20}){3})", block):
                return Material(color_of(np.array(color[1].split(), float)))
        word = re.sub(r"^gazebo/|flat|glow|transparent|bright", "", name.lower())
        if (word := _NEAREST_COLORS.get(word, word)) in ImageColor.colormap:
            return Material(color_of(np.array(ImageColor.getrgb(word)) / 255))
        if name not in ("", "__default__"):
            self._files.lacks_texture(name)
        return None

    def _script_blocks(self, script: Path) -> dict[str, str]:
        """The text of each material of an Ogre script, by its name."""
        if script not in self._scripts:
            path = script.suffix == ".material" and self._files.find(str(script.absolute()), script.parent)
            text = (
                re.sub(r"//.*", "", read_bytes(path, _SCRIPT_BYTES).decode(errors="replace")) if path else ""
            )
            _, *parts = re.split(r"(?m)^[ \t]*material[ \t]+([^\s{]+)", text)
            self._scripts[script] = dict(zip(parts[::2], parts[1::2], strict=True))
        return self._scripts[script]


def _contents(part: Node) -> Hashable:
    """What decides how a visual or a collision looks."""
    looks = (
        child for name in ("geometry", "material", "transparency") for child in part.element.findall(name)
    )
    return part.tag, *((inner.tag, (inner.text or "").strip()) for child in looks for inner in child.iter())


def ground_plane() -> Shape:
    return Shape((), (_plane(np.array([0.0, 0.0, 1.0]), np.ones(2)),))


def _primitive(node: Node) -> Piece | None:
    if node.tag == "plane":
        normal = node.numbers("normal", 0, 0, 1)
        if not normal.any():
            raise node.error("the normal has no length")
        return _plane(normal, node.numbers("size", 1, 1))
    radius, length = node.numbers("radius", 1)[0], node.numbers("length", 1)[0]
    match node.tag:
        case "box":
            return _unit("box").moved(scaling(node.numbers("size", 1, 1, 1)))
        case "cylinder" | "cone":
            return _unit(node.tag).moved(scaling((radius, radius, length)))
        case "sphere":
            return _unit("sphere").moved(scaling(radius))
        case "ellipsoid":
            return _unit("sphere").moved(scaling(node.numbers("radii", 1, 1, 1)))
        case "capsule":
            return _solid(
                trimesh.creation.capsule(abs(length), max(radius, 1e-4), count=(12, _SIDES)).triangles
            )
    return None


@cache
def _unit(kind: str) -> Piece:
    match kind:
        case "box":
            return _solid(trimesh.creation.box().triangles)
        case "cylinder":
            return _solid(trimesh.creation.cylinder(1, 1, sections=_SIDES).triangles)
        case "cone":
            return _solid(trimesh.creation.cone(1, 1, sections=_SIDES).triangles - (0, 0, 0.5))
    return _solid(trimesh.creation.icosphere(2).triangles)


def _solid(triangles: Any) -> Piece:
    """A texture covers it once from each side, as on Gazebo's box."""
    points = triangles.reshape(-1, 3)
    shares = (triangles - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    across = np.array([(1, 2), (0, 2), (0, 1)])[np.abs(area_vectors(triangles)).argmax(axis=1)]
    return Piece(corners_of(triangles, uvs=np.take_along_axis(shares, across[:, None], 2)), is_solid=True)


def _plane(normal: Floats, size: Floats) -> Piece:
    square = np.array([[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]], float)
    flat = Piece(
        corners_of(np.pad((square - 0.5) * size, ((0, 0), (0, 0), (0, 1))), uvs=square), is_plane=True
    )
    return flat.moved(trimesh.geometry.align_vectors((0, 0, 1), normal / math.hypot(*normal)))


def _extruded(lines: list[Node]) -> list[Piece]:
    """A polyline within another is a hole in it."""
    if len(lines) > _MOST_POLYLINES or sum(len(line.element) for line in lines) > MAX_CORNERS:
        raise lines[0].error(
            f"the geometry is past the limit of {_MOST_POLYLINES:,} polylines or {MAX_CORNERS:,} points"
        )
    floor, height = shapely.Polygon(), lines[0].numbers("height", 1)[0]
    for line in lines:
        points = [point.numbers(".", 0, 0) for point in line.all("point")]
        if len(points) < 3:
            raise line.error("there are fewer than three points")
        try:
            floor = floor.symmetric_difference(mended(points))
        except ShapeError as error:
            raise line.error(str(error).rstrip(".")) from None
    pieces = []
    for polygon in polygons_of(floor):
        parts = shapely.orient_polygons(shapely.get_parts(shapely.constrained_delaunay_triangles(polygon)))
        corners = shapely.get_coordinates(parts).reshape(-1, 4, 2)[:, :3].reshape(-1, 2)
        vertices, faces = np.unique(corners, axis=0, return_inverse=True)
        pieces.append(
            _solid(trimesh.creation.extrude_triangulation(vertices, faces.reshape(-1, 3), height).triangles)
        )
    return pieces

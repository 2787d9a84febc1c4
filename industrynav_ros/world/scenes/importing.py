"""Turns a scene file into a world with movers, in the scene's own frame."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import shapely

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.fields import Body
from industrynav_ros.core.schema import validate
from industrynav_ros.core.text import one_line
from industrynav_ros.world.archive import MAX_BYTES, digest
from industrynav_ros.world.assembly import Assembly
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.entries import FARTHEST, MoverEntry, ThingEntry
from industrynav_ros.world.file import FORMAT, WorldFile
from industrynav_ros.world.floor_plan.outline import rectangle, thick_parts
from industrynav_ros.world.floor_plan.scene import (
    FLEET_SIZES,
    MAX_SIDE,
    OPEN_SHARE,
    ImportedPlan,
    fitting_strides,
    into_frame,
)
from industrynav_ros.world.generate.layouts import FLEET
from industrynav_ros.world.generate.routing import Router
from industrynav_ros.world.generate.site import item, millimetres
from industrynav_ros.world.generate.warehouse import PAPER_SIZE, ROUNDING_UP
from industrynav_ros.world.mesh_data import MESH, Models, pack_models, unpack_models
from industrynav_ros.world.model import Bounds, World
from industrynav_ros.world.obstacles import obstacles
from industrynav_ros.world.rng import Rng
from industrynav_ros.world.scenes.colliders import STEP, prisms
from industrynav_ros.world.scenes.files import SceneFiles, require_at_most, require_within_limits
from industrynav_ros.world.scenes.floor import floor_height, ground_of, open_floor, require_site_size
from industrynav_ros.world.scenes.mesh_files import MESH_SUFFIXES, read_mesh_file
from industrynav_ros.world.scenes.models import Model, build_assets, group_copies
from industrynav_ros.world.scenes.sdf_file import read_sdf
from industrynav_ros.world.scenes.shapes import (
    X_UP,
    Y_UP,
    SceneObject,
    Shape,
    scaling,
    translation,
    triangles_of,
)

_UP_AXES = {"x": X_UP, "y": Y_UP, "z": np.eye(4)}
_KERB = 0.1
"""The height of the unseen colliders over what is no floor of the site. A lidar looks over them."""
_NOTED_AREA = 2.0


@dataclass(frozen=True)
class ImportedScene(ImportedPlan):
    archive: bytes
    """The file that `file.meshes` names."""
    models: Models
    floor_height: float
    """In the scene. In the world, the floor is at z = 0."""


def read_scene_file(
    path: Path,
    name: str,
    seed: int = 0,
    scale: float = 1.0,
    up: str | None = None,
    floor: float | None = None,
) -> ImportedScene:
    _check_options(scale, up, floor)
    files = SceneFiles(path)
    models = group_copies(_objects(path, files, scale, up))
    _require_near(models, path)
    height = round(floor_height(models), 4) + 0.0 if floor is None else floor
    if abs(height) >= 0.001:
        files.note(
            f"The floor is at z = {height:g} m in the scene, and at 0 in the world. x and y are the same."
        )
    for model in models:
        model.shape = model.shape.moved(translation((0, 0, -height)))
    _require_modest(models, path)
    assets, things = build_assets(models, files)
    _require_packable(assets, path)

    world = World(name, Bounds(0, 0, 1, 1), Assembly(assets).things(things, path))
    blocked = list(obstacles(world, Body().height).shapes)
    ground = ground_of(models, blocked, path)
    site, cut_off = open_floor(ground, blocked, path)
    void = shapely.union_all(thick_parts(shapely.box(*ground.bounds).difference(ground.shape), 0.1))
    for label, shape in (("floor_edge", void.difference(site)), ("closed_off", cut_off)):
        if colliders := tuple(prisms(shape.simplify(0.01), 0.0, _KERB)):
            assets[f"{label}.0"] = Asset(label, (), colliders)
            things.append(ThingEntry(asset=MESH, options={"model": f"{label}.0"}))
    if cut_off.area >= _NOTED_AREA:
        files.note(f"{cut_off.area:.0f} square metres of floor are cut off from the rest, and are closed.")
    if not ground.is_drawn:
        things.append(_concrete(ground.bounds))
        files.note("The scene shows no floor, so it gets one of concrete.")
    if not (movers := list(_movers(world, site, Rng(str(seed))))):
        files.note("The site is too small or too cluttered for a mover, so nothing in it moves.")

    archive = pack_models(assets)
    fields = {
        "format": FORMAT,
        "name": name,
        "description": f"Imported from {one_line(path.name)}.",
        "meshes": {"file": f"{name}-{digest(archive)[:8]}.npz", "sha256": digest(archive)},
        "bounds": ground.bounds,
        "movers": movers,
        "things": things,
    }
    file = validate(WorldFile, fields, f"The world of {path}")
    strides = fitting_strides(site, rectangle(site))
    return ImportedScene(file, strides, tuple(files.notes), archive, unpack_models(archive, path), height)


def _check_options(scale: float, up: str | None, floor: float | None) -> None:
    if not 1e-6 <= scale <= 1e6:
        raise InputError(f"--scale: {scale:g} is no scale. Give the metres in one unit, such as 0.01 for cm.")
    if up is not None and up.lower() not in _UP_AXES:
        raise InputError(f"--up: {up!r:.40} is no axis. Choose x, y or z.")
    if floor is not None and not abs(floor) <= FARTHEST:
        raise InputError(f"--floor: {floor:g} is no height. Give it in metres.")


def _objects(path: Path, files: SceneFiles, scale: float, up: str | None) -> list[SceneObject]:
    """In metres, with z up."""
    suffix = path.suffix.lower()
    if suffix in (".sdf", ".world", ".model"):
        objects, upright = read_sdf(path, files), _UP_AXES["z"]
    elif suffix in MESH_SUFFIXES:
        mesh = read_mesh_file(path, files)
        # Programs that show these formats draw both sides of a face, so their artists leave many reversed.
        objects = mesh.objects if suffix in (".gltf", ".glb") else _two_sided(mesh.objects)
        if mesh.upright is None and up is None:
            up = _guess_up(objects)
            files.note(
                f"The file gives no up axis or unit, so {up} is taken for up and a unit for {scale:g} m. "
                "--up and --scale change that."
            )
        upright = _UP_AXES["z"] if mesh.upright is None else mesh.upright
    else:
        raise InputError(
            f"{path} is no kind of scene that can be read. Give SDF, glTF, GLB, COLLADA, OBJ or STL."
        )
    if not objects:
        raise InputError(f"{path} holds nothing that can be seen or hit.")
    require_within_limits(path, sum(each.shape.size for each in objects), len(objects))
    matrix = (_UP_AXES[up.lower()] if up else upright) @ scaling(scale)
    return [replace(each, matrix=matrix @ each.matrix) for each in objects]


def _two_sided(objects: Sequence[SceneObject]) -> list[SceneObject]:
    shapes = {}
    for shape in {each.shape for each in objects}:
        shapes[shape] = Shape.of(
            replace(p, material=replace(p.material, two_sided=True)) for p in shape.visuals
        )
    return [replace(each, shape=shapes[each.shape]) for each in objects]


def _guess_up(objects: Sequence[SceneObject]) -> str:
    """A site is lower than it is wide."""
    points = triangles_of(piece for each in objects for piece in each.shape.visuals)
    return "y" if np.ptp(points[..., 1]) <= np.ptp(points[..., 2]) else "z"


def _require_near(models: Sequence[Model], path: Path) -> None:
    for model in models:
        reach = np.abs(triangles_of({*model.shape.visuals, *model.shape.solids})).max()
        if not reach + max(max(abs(pose.x), abs(pose.y)) for _, pose in model.copies) <= FARTHEST:
            raise InputError(
                f"{path}: {model.copies[0][0]!r:.80} reaches over {FARTHEST:,} m from the origin. "
                "Move the scene nearer, or give --scale if it is not in metres."
            )


def _require_modest(models: Sequence[Model], path: Path) -> None:
    """Refuse a scene in the wrong unit now, before the slow work."""
    corners = []
    for model in models:
        triangles = triangles_of(piece for piece in model.shape.solids if not piece.is_plane)
        heights = triangles[..., 2]
        points = triangles[(heights.max(axis=1) > STEP) & (heights.min(axis=1) < Body().height)].reshape(
            -1, 3
        )
        if len(points):
            corners.append(model.placed(points[[*points.argmin(axis=0), *points.argmax(axis=0)]])[:, :2])
    if corners and (sides := np.ptp(np.concatenate(corners), axis=0)).max() > MAX_SIDE:
        require_site_size(sides, path)


def _require_packable(assets: Models, path: Path) -> None:
    """Thousands of different small parts are not simplified, and may not fit the file beside the world."""
    surfaces = [surface for asset in assets.values() for surface in asset.mesh]
    images = {name: pixels.nbytes for asset in assets.values() for name, pixels in asset.images.items()}
    size = sum(32 * len(each.positions) + 12 * len(each.faces) for each in surfaces) + sum(images.values())
    size += sum(20 * len(part.outline) + 50 for asset in assets.values() for part in asset.colliders)
    require_at_most(path, math.ceil(size / 2**20), MAX_BYTES >> 20, "MB of meshes, textures and colliders")


def _concrete(bounds: Bounds) -> ThingEntry:
    """It lies just below any scraps of floor that the scene has."""
    west, south, east, north = bounds
    at = (millimetres((west + east) / 2), millimetres((south + north) / 2), 0)
    size = {"length": millimetres(east - west), "width": millimetres(north - south)}
    return ThingEntry(asset="floor", at=at, z=-0.005, options=dict(size))


def _movers(world: World, site: shapely.Polygon, rng: Rng) -> Iterator[MoverEntry]:
    """As many as a floor plan gets. Each kind keeps clear of whatever hangs down to its own height."""
    frame = rectangle(site)
    floor, taken = into_frame(frame, site), list[shapely.Polygon]()
    share = site.area / OPEN_SHARE / math.prod(PAPER_SIZE)
    for asset, count in zip(FLEET, FLEET_SIZES, strict=True):
        if not (wanted := math.floor(count * share + ROUNDING_UP)):
            continue
        shapes = obstacles(world, max(item(asset).height, Body().height)).shapes
        router = Router(floor, [*(into_frame(frame, shape) for shape in shapes), *taken], rng)
        router.add(asset, wanted)
        taken += router.swept
        for mover in router.movers:
            route = tuple(tuple(map(millimetres, frame.point(*waypoint))) for waypoint in mover.route)
            yield mover.model_copy(update={"route": route})

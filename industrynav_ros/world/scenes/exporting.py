"""A world for other programs: as a Gazebo world, as one GLB, or as a `map_server` map."""

import io
import os
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import trimesh
import yaml
from PIL import Image

from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.fields import Body
from industrynav_ros.core.files import read_bytes, read_text, write_atomically
from industrynav_ros.core.outputs import would_overwrite
from industrynav_ros.core.pose import Pose
from industrynav_ros.world.archive import digest
from industrynav_ros.world.asset import Asset, Surface
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import obstacles
from industrynav_ros.world.scenes.sdf_writer import in_full_detail, picture, sdf_files
from industrynav_ros.world.scenes.shapes import GAMMA, Y_UP
from industrynav_ros.world.traffic import movers_at

RESOLUTION = 0.05
_LISTING = "exported.sha256"
"""What was written to a folder, as `sha256sum` lists it. Only those files are ever replaced."""


def export(world: World, kind: str, folder: Path) -> Path:
    """Write the files of one format, and give the path of the one that names the others."""
    if (kind := kind.lower()) not in _FORMATS:
        raise InputError(unknown("format", kind, _FORMATS))
    if world.kind == "city":
        raise InputError(f"{world.name} is a city, and only warehouses can be exported.")
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    files = _FORMATS[kind](world)
    _write(files, folder)
    return folder / next(iter(files))


def _write(files: dict[str, bytes], folder: Path) -> None:
    listing = folder / _LISTING
    lines = read_text(listing).splitlines() if os.path.lexists(listing) else []
    if not all(re.fullmatch(r"[0-9a-f]{64}  .+", line) for line in lines):
        raise would_overwrite(listing)
    new = {name: f"{digest(content)}  {name}" for name, content in files.items()}
    known = {*lines, *new.values()}
    for name in files:
        if (
            os.path.lexists(path := folder / name)
            and f"{digest(read_bytes(path, None))}  {name}" not in known
        ):
            raise would_overwrite(path)
    # The first file comes last, so that it never names one that is not there yet.
    for name in reversed(files):
        write_atomically(folder / name, files[name])
    kept = [line for line in lines if line[66:] not in files]
    write_atomically(listing, "".join(f"{line}\n" for line in [*kept, *new.values()]))


def _map_files(world: World) -> dict[str, bytes]:
    """What the default body can hit. A cell's width of wall stands for the bounds."""
    occupied = np.pad(obstacles(world, Body().height).grid(RESOLUTION), 1, constant_values=True)
    Image.fromarray(np.where(occupied[::-1], np.uint8(0), np.uint8(254))).save(image := io.BytesIO(), "PPM")
    west, south = (round(edge - RESOLUTION, 6) for edge in world.bounds[:2])
    name = f"{world.name}_map"  # NAME.yaml may be the world itself.
    keys = {"image": f"{name}.pgm", "mode": "trinary", "resolution": RESOLUTION, "origin": [west, south, 0.0]}
    keys |= {"negate": 0, "occupied_thresh": 0.65, "free_thresh": 0.196}
    text = yaml.safe_dump(keys, sort_keys=False, default_flow_style=None, allow_unicode=True)
    return {f"{name}.yaml": text.encode(), f"{name}.pgm": image.getvalue()}


def _glb_files(world: World) -> dict[str, bytes]:
    """A node for each thing and mover, with y up. Equal things share their meshes."""
    scene, meshes = trimesh.Scene(), _GlbMeshes()
    placed = [(f"{t.asset.label}_{i}", t.asset, t.pose, t.z) for i, t in enumerate(world.things)]
    for index, (mover, state) in enumerate(zip(world.movers, movers_at(world, 0.0), strict=True)):
        placed.append((f"mover_{index}_{mover.asset.label}", mover.asset, state.pose, 0.0))
    for name, asset, pose, z in placed:
        scene.graph.update(name, scene.graph.base_frame, matrix=_y_up(pose, z))
        for index, mesh in enumerate(meshes.of(asset)):
            scene.graph.update(f"{name}_{index}", name, geometry=mesh)
    scene.geometry.update(meshes.by_name)
    if not scene.geometry:
        raise InputError(f"{world.name} has nothing in it to export.")
    return {f"{world.name}.glb": scene.export(file_type="glb", include_normals=True)}


def _y_up(pose: Pose, z: float) -> np.ndarray:
    matrix = trimesh.transformations.compose_matrix(angles=(0, 0, pose.yaw), translate=(pose.x, pose.y, z))
    return np.asarray(Y_UP.T @ matrix @ Y_UP)


class _GlbMeshes:
    def __init__(self) -> None:
        self.by_name: dict[str, trimesh.Trimesh] = {}
        self._names: dict[Asset, list[str]] = {}
        self._images: dict[str, Image.Image] = {}

    def of(self, asset: Asset) -> list[str]:
        if asset not in self._names:
            self._names[asset] = []
            for surface in in_full_detail(asset):
                self._names[asset].append(name := f"{asset.label}_{len(self.by_name)}")
                self.by_name[name] = self._mesh(surface, asset)
        return self._names[asset]

    def _mesh(self, surface: Surface, asset: Asset) -> trimesh.Trimesh:
        if surface.texture != "plain" and surface.texture not in self._images:
            self._images[surface.texture] = picture(surface, asset)
        image, linear = self._images.get(surface.texture), np.clip(surface.color, 0, 1) ** GAMMA
        material = trimesh.visual.material.PBRMaterial(
            name=surface.texture,
            baseColorFactor=[*linear, 1.0],
            baseColorTexture=image,
            emissiveFactor=linear if surface.glows else None,
            emissiveTexture=image if surface.glows else None,
            metallicFactor=0.0,
            roughnessFactor=0.9,
        )
        positions, normals = (rows @ Y_UP[:3, :3] for rows in (surface.positions, surface.normals))
        visual = trimesh.visual.TextureVisuals(surface.uvs, material)
        return trimesh.Trimesh(positions, surface.faces, vertex_normals=normals, visual=visual, process=False)


_FORMATS: dict[str, Callable[[World], dict[str, bytes]]] = {
    "sdf": sdf_files,
    "glb": _glb_files,
    "map": _map_files,
}

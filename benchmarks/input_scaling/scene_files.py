"""Scenes of each format, by their objects and by their faces."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import trimesh

from industrynav_ros.world.scenes.importing import read_scene_file
from industrynav_ros.world.scenes.shapes import Y_UP

Read = Callable[[], object]
CRATES, FACES = 40, 10_000


def _hall(crates: int) -> Iterator[tuple[tuple[float, ...], tuple[float, ...]]]:
    """The size and the centre of a floor, and of crates that all differ, in rows of twenty."""
    depth = 4.0 * math.ceil(crates / 20)
    yield (40, depth, 0.1), (20, depth / 2, -0.05)
    for number in range(crates):
        row, column = divmod(number, 20)
        yield (1, 0.5 + number / 1000, 1), (2 * column + 1, 4 * row + 2, 0.5)


def sdf_models(folder: Path, factor: int) -> Read:
    models = []
    for number, (size, centre) in enumerate(_hall(CRATES * factor)):
        box = f"<geometry><box><size>{' '.join(map(str, size))}</size></box></geometry>"
        link = f"<link><visual>{box}</visual><collision>{box}</collision></link>"
        models.append(
            f'<model name="m{number}"><pose>{" ".join(map(str, centre))} 0 0 0</pose>{link}</model>'
        )
    (path := folder / "a.sdf").write_text(f"<sdf><world>{''.join(models)}</world></sdf>")
    return partial(read_scene_file, path, "site")


def _written(meshes: list[trimesh.Trimesh], path: Path) -> Read:
    if path.suffix == ".dae":
        path.write_bytes(trimesh.exchange.dae.export_collada(meshes))
    else:
        trimesh.Scene([mesh.copy().apply_transform(Y_UP.T) for mesh in meshes]).export(path)
    return partial(read_scene_file, path, "site", up="z" if path.suffix == ".dae" else "y")


def _boxes(crates: int) -> list[trimesh.Trimesh]:
    return [trimesh.creation.box(size).apply_translation(centre) for size, centre in _hall(crates)]


def objects(suffix: str, folder: Path, factor: int) -> Read:
    return _written(_boxes(CRATES * factor), folder / f"a.{suffix}")


def faces(suffix: str, folder: Path, factor: int) -> Read:
    sides = round(math.sqrt(FACES * factor / 4))
    ball = trimesh.creation.uv_sphere(0.5, (sides, sides)).apply_translation(np.array([9, 1, 0.5]))
    return _written([*_boxes(1), ball], folder / f"a.{suffix}")


CASES = {
    "scene models, sdf": sdf_models,
    **{f"scene objects, {suffix}": partial(objects, suffix) for suffix in ("glb", "obj", "dae")},
    **{f"scene faces, {suffix}": partial(faces, suffix) for suffix in ("glb", "obj", "dae", "stl")},
}

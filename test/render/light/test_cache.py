import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from industrynav_ros.render.light import bake
from industrynav_ros.render.light.bake import Indoors
from industrynav_ros.render.light.grid import Grid
from industrynav_ros.world.asset import Light
from support.scenery import CAMERA, block, ground, lamp, looking, put, scene


def room(box_x=3.0, power=1.0):
    return scene(ground(), put(block((1, 1, 1)), box_x), lamp(Light((2, 1, 4), power)))


@pytest.fixture
def picture(render):
    return lambda: render(room()).view(looking(), CAMERA, [])[0]


def test_a_second_load_does_not_bake_and_gives_the_same_pixels(picture, monkeypatch):
    cold = picture()
    monkeypatch.setattr(bake, "bake", lambda stage: pytest.fail("baked again"))
    assert np.array_equal(picture(), cold)


@pytest.mark.slow
def test_another_process_bakes_the_same_pixels(picture, cache, compiled):
    code = (
        "import runpy, sys; from industrynav_ros.render.renderer import Renderer;"
        "from support.scenery import CAMERA, looking;"
        f"room = runpy.run_path({__file__!r})['room'];"
        "sys.stdout.buffer.write(Renderer(room()).view(looking(), CAMERA, [])[0])"
    )
    mine = picture()
    for entry in (bake.cache_dir() / "light").iterdir():
        entry.unlink()
    shutil.copytree(Path(compiled).parent, cache / "rasteriser")
    assert (
        subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[2]) == mine.tobytes()
    )


def test_an_entry_has_the_name_that_earlier_releases_gave_it():
    points, grid = np.eye(3, dtype=np.float32), Grid((0.0, 0.0, 0.0), 0.5, (2, 2, 2))
    inputs = Indoors(points, points, np.array([[0, 1, 2]], np.int32), (Light((1.0, 1.0, 2.0)),), grid, grid)
    assert bake._fingerprint(inputs) == "57be591235284642634aa4110b9907bb"


def test_other_geometry_other_lamps_and_another_version_each_get_their_own_entry(render, cache, monkeypatch):
    for world in (room(), room(), room(box_x=3.01), room(power=2.0)):
        render(world)
    monkeypatch.setattr(bake, "VERSION", -1)
    render(room())
    assert len(list((cache / "light").iterdir())) == 4


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:5000], lambda data: data[:5000] + b"\1\2\3" + data[5003:]],
    ids=["empty", "cut short", "three bytes changed"],
)
def test_a_damaged_entry_is_rebuilt(picture, cache, damage):
    good = picture()
    [entry] = (cache / "light").iterdir()
    entry.write_bytes(damaged := damage(entry.read_bytes()))
    assert np.array_equal(picture(), good)
    assert entry.read_bytes() != damaged


def test_another_worlds_entry_under_this_name_is_never_drawn(picture, render, cache):
    good = picture()
    [entry] = (cache / "light").iterdir()
    render(scene(bounds=(0, 0, 1, 1)))
    [other] = set((cache / "light").iterdir()) - {entry}
    other.replace(entry)
    assert np.array_equal(picture(), good)


def test_a_cache_that_cannot_be_written_changes_nothing(picture, tmp_path, monkeypatch):
    good = picture()
    (tmp_path / "file").touch()
    monkeypatch.setenv("INDUSTRYNAV_CACHE", str(tmp_path / "file"))
    assert np.array_equal(picture(), good)


def test_a_full_cache_drops_the_entry_that_was_used_longest_ago(render, cache, monkeypatch):
    monkeypatch.setattr(bake, "MAX_ENTRIES", 2)
    entries = []
    for age, box_x in enumerate((3, 4)):
        render(room(box_x))
        entries += set((cache / "light").iterdir()) - set(entries)
        os.utime(entries[-1], (age, age))
    render(room(3))
    render(room(5))
    assert [entry.exists() for entry in entries] == [True, False]

"""A cache as the first release left it. Each entry is used or, if its key has changed, does no harm."""

import os
import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from industrynav_ros.harness.cluster import _received
from industrynav_ros.navigation.worlds import training_world
from industrynav_ros.render.devices import renderer_name
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.file import load_world

STORED = Path(__file__).parent / "format1" / "cache"
LIGHT = "light/ad9c49e61346ff890d2e7a64938c0322.npz"
RECEIVED = "received/9d7249aba575334f7381e34845477f42/world.yaml"
TRAINING = "training_worlds/0.1.0-kit1/1000012.yaml"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Afterwards, no stored entry may have been written again."""
    renderer_name()  # Compiled code is not part of the stored cache.
    folder = shutil.copytree(STORED, tmp_path / "cache")
    monkeypatch.setenv("INDUSTRYNAV_CACHE", str(folder))
    entries = [folder / name for name in (LIGHT, RECEIVED, TRAINING)]
    before = [(path.stat().st_ino, path.read_bytes()) for path in entries]
    yield folder
    assert [(path.stat().st_ino, path.read_bytes()) for path in entries] == before


def picture():
    with closing(Renderer(load_world(STORED / RECEIVED))) as renderer:
        return renderer.top_down([], size=(64, 64)).astype(int)


def test_baked_light_is_used_or_baked_beside_it_and_looks_like_fresh_light(cache, tmp_path, monkeypatch):
    os.utime(cache / LIGHT, (0, 0))
    warm = picture()
    was_used, entries = (cache / LIGHT).stat().st_mtime > 0, len(list(cache.glob("light/*")))
    monkeypatch.setenv("INDUSTRYNAV_CACHE", str(tmp_path / "empty"))
    assert np.abs(warm - picture()).max() <= 2
    has_the_same_key = (tmp_path / "empty" / LIGHT).exists()
    assert (was_used, entries) == ((True, 1) if has_the_same_key else (False, 2))


@pytest.mark.slow
def test_a_training_world_is_used_or_generated_beside_it(cache):
    assert len(load_world(training_world(0)).tasks) == 4
    stored = load_world(cache / TRAINING)
    assert (stored.name, len(stored.things)) == ("cross_dock_1000012", 526)


def test_a_world_that_a_worker_was_sent_is_used_or_stored_beside_it(cache):
    path = _received({"world.yaml": (STORED / RECEIVED).read_bytes()}) / "world.yaml"
    assert cache in path.parents
    assert load_world(path).name == "cupboard"

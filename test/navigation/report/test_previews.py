import shutil

import pytest

from industrynav_ros.navigation.report import player, previews, trajectory
from industrynav_ros.navigation.report.commands import illustrate
from industrynav_ros.navigation.run_folder import NavigationRun
from support.model_server import ModelServer
from support.runs import quick


def asking_a_model(world, out, **settings):
    with ModelServer() as server:
        return quick(world, out, model="m", base_url=server.url, max_steps=2, **settings).out


def pictures(out):
    paths = [*out.glob("report/*.frames.js"), *out.glob("worlds/*.jpg"), *out.rglob("trajectory.png")]
    return {path: path.read_bytes() for path in paths}


@pytest.mark.slow
def test_a_models_pictures_are_made_on_the_way_and_equal_those_made_afterwards(yard, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(player, "read_views")
        patch.delattr(trajectory, "_top_down")
        out = asking_a_model(yard, tmp_path, limit=1, image_size=900, conditions={"depth_holes": 0.1})
    early = pictures(out)
    assert len(early) == 3
    shutil.rmtree(out / "report")
    for path in early:
        path.unlink(missing_ok=True)
    illustrate(NavigationRun(out))
    assert pictures(out) == early


def test_frames_that_memory_has_no_room_for_come_from_the_bag(yard, tmp_path, monkeypatch):
    bags, read_views = [], player.read_views
    monkeypatch.setattr(player, "read_views", lambda bag, *more: bags.append(bag) or read_views(bag, *more))
    monkeypatch.setattr(previews, "MOST_FRAMES", 5)  # An episode of two steps has three.
    out = asking_a_model(yard, tmp_path, limit=2)
    assert (len(bags), len(list(out.glob("report/*.frames.js")))) == (1, 2)

"""An imported world goes wherever a world goes."""

import io
import json
import shutil

import numpy as np
import pytest

from industrynav_ros import InputError, check_world, evaluate, import_scene, verify
from industrynav_ros.navigation.plan import make_plan
from industrynav_ros.navigation.settings import Settings
from industrynav_ros.navigation.worlds import renew_tasks
from industrynav_ros.world.file import load_world
from industrynav_ros.world.mesh_data import unpack_models
from support.scene_files import write_depot

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    scene = tmp_path_factory.mktemp("scene")
    made = import_scene(write_depot(scene), tmp_path_factory.mktemp("world") / "depot.yaml")
    shutil.rmtree(scene)
    return made


@pytest.fixture
def depot(original, tmp_path):
    return shutil.copytree(original.path.parent, tmp_path / "copy") / "depot.yaml"


def test_it_has_movers_and_proved_tasks_and_needs_nothing_of_its_scene(original):
    assert original.counts["movers"] >= 1
    checked = check_world(original.path)
    assert (len(checked.tasks), checked.problems) == (4, ())
    assert set(original.path.parent.iterdir()) == {original.path, original.beside}


def test_a_run_keeps_its_own_copy_from_which_it_is_verified(depot, tmp_path):
    out = tmp_path / "run"
    evaluate(worlds=[str(depot)], planner="oracle", engine="local", limit=1, image_size=32, out=out)
    shutil.rmtree(depot.parent)
    assert json.loads(next(out.glob("episodes/*/episode.json")).read_text())["outcome"] == "success"
    assert verify(out).difference is None


def test_a_worker_that_shares_no_disk_is_sent_the_meshes(depot, tmp_path):
    from industrynav_ros.harness.cluster import pack, unpack

    plan = make_plan(Settings(worlds=[str(depot)], planner="oracle", limit=1, out=tmp_path / "run"))
    packed = pack(plan.jobs({"oracle": plan.out})["oracle"][0], print)
    shutil.rmtree(depot.parent)
    shutil.rmtree(tmp_path / "run")
    assert load_world(unpack(packed)[0].world_file).things[1].asset.label == "crate"


def test_a_copy_with_new_tasks_takes_the_meshes_along(depot, tmp_path):
    made = renew_tasks(depot, tmp_path / "elsewhere" / "other.yaml", seed=3)
    shutil.rmtree(depot.parent)
    assert load_world(made.path).things[1].asset.label == "crate"


def test_a_thing_can_be_given_another_class_but_no_unknown_model(depot):
    depot.write_text(depot.read_text().replace("{model: crate}", "{model: crate, label: person}"))
    assert load_world(depot).things[1].asset.label == "person"
    depot.write_text(depot.read_text().replace("model: crate", "model: crates"))
    with pytest.raises(InputError, match=r"things\[1\]: Unknown model 'crates'. Did you mean 'crate'"):
        load_world(depot)


def test_meshes_that_are_damaged_or_missing_are_named(depot):
    [meshes] = depot.parent.glob("*.npz")
    meshes.write_bytes(meshes.read_bytes()[:-1])
    with pytest.raises(InputError, match=f"{meshes.name} is damaged"):
        load_world(depot)
    meshes.unlink()
    with pytest.raises(InputError, match=f"{meshes.name}. An imported scene is two files"):
        load_world(depot)


@pytest.mark.parametrize(
    ("name", "change", "said"),
    [
        ("faces", lambda faces: faces + 10_000, "do not fit"),
        ("faces", lambda faces: faces - 1, "do not fit"),
        ("vertices", lambda rows: rows * np.float32("nan"), "out of range"),
        ("images", lambda images: images[:, :8], "wrong shape"),
    ],
)
def test_arrays_that_would_mislead_the_rasteriser_are_refused(original, name, change, said):
    with np.load(original.beside) as stored:
        np.savez(packed := io.BytesIO(), **{**stored, name: change(stored[name])})
    with pytest.raises(InputError, match=said):
        unpack_models(packed.getvalue(), original.beside)


def test_a_world_that_was_edited_is_not_replaced(depot, tmp_path):
    depot.write_text(edited := depot.read_text() + "# mine\n")
    with pytest.raises(InputError, match="would be replaced"):
        import_scene(write_depot(tmp_path), depot)
    assert depot.read_text() == edited


def test_a_scene_that_is_given_for_a_world_names_the_command_that_imports_it(tmp_path):
    with pytest.raises(InputError, match=r"hall\.world is a 3D scene.*world import-scene"):
        check_world(write_depot(tmp_path))


def test_the_aws_warehouse_stands_where_its_world_file_says(test_data, tmp_path):
    source = test_data / "scenes" / "aws_small_warehouse" / "worlds" / "small_warehouse.world"
    made = import_scene(source, tmp_path / "aws.yaml")
    world = load_world(made.path)
    assert "missing" not in " ".join(made.notes)
    assert world.bounds == pytest.approx((-7, -10.46, 7, 10.46), abs=0.02)
    [roof] = [thing for thing in world.things if thing.asset.label == "roof_b"]
    [bin_] = [thing for thing in world.things if thing.asset.label == "trash_can_c"]
    assert roof.asset.overhead
    assert bin_.pose == pytest.approx((-1.5924, 7.7154, 0), abs=1e-4)

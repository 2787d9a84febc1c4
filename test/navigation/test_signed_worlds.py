import hashlib
import shutil
import textwrap

import pytest

from industrynav_ros import InputError, check_world, evaluate, verify
from industrynav_ros.navigation import signed_worlds, suites
from industrynav_ros.navigation.signed_worlds import signed_world
from industrynav_ros.navigation.worlds import sign_world
from industrynav_ros.world.file import read_world_file
from support.damage import edit_json
from support.runs import stored

QUICK = {"planner": "oracle", "engine": "local", "image_size": 16, "record": False}
# Two racks leave an aisle along y = 8.
STORE = """\
    format: 1
    name: store
    bounds: [0, 0, 26, 15]
    tasks:
      - {id: t1, start: [2, 2, 0], goal: [12.2, 2]}
    things:
      - {asset: floor, at: [13, 7.5, 0], options: {length: 26, width: 15}}
      - {asset: shelf, at: [13, 5.5, 0], options: {bays: 12, fill: 0}}
      - {asset: shelf, at: [13, 10, 0], options: {bays: 12, fill: 0}}
    """
# The straight way east is wet, and the way back west along y = 9 is against the arrows. A worker crosses.
RULED = """\
    format: 1
    name: ruled
    bounds: [0, 0, 18, 12]
    tasks:
      - id: two
        kind: pick_list
        instruction: Go to both.
        start: [2, 3, 0]
        goal: [2, 9]
        destinations:
          - {point: [2, 9], outline: [[0.5, 7], [3.5, 7], [3.5, 11], [0.5, 11]]}
          - {point: [13, 3], outline: [[11, 1], [15, 1], [15, 5], [11, 5]]}
        via:
          - {point: [15, 9], outline: [[13, 7], [17, 7], [17, 11], [13, 11]]}
    movers:
      - {asset: worker, route: [[10, 1], [10, 11]]}
    things:
      - {asset: floor, at: [9, 6, 0], options: {length: 18, width: 12}}
      - {asset: wet_floor, at: [7, 2.2, 0], options: {width: 4.4}}
      - {asset: one_way_aisle, at: [8, 9.5, 0], options: {length: 6, width: 5}}
    """


def written(folder, text):
    (path := folder / "world.yaml").write_text(textwrap.dedent(text))
    return path


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """It stands in for the shipped suite, with a cache of its own."""
    folder = tmp_path_factory.mktemp("store")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("industrynav_ros.navigation.world_cache.cache_dir", lambda: folder / "cache")
        patch.setattr("industrynav_ros.navigation.instructions.signed._ATTEMPTS", 1)
        for module in (suites, signed_worlds):
            patch.setattr(module, "shipped_worlds", lambda: {"store": folder / "world.yaml"})
        yield written(folder, STORE)


@pytest.fixture(scope="module")
def run(store):
    return evaluate(out=store.parent / "run", jobs=["point", "place"], tasks=["t1", "place1"], **QUICK)


@pytest.mark.slow
def test_point_jobs_run_in_the_original_and_jobs_in_words_in_its_twin(store, run):
    assert stored(run.out / "run.json")["episodes"] == ["store-t1-r1", "store_signed-place1-r1"]
    assert (run.out / "worlds" / "store.yaml").read_text() == store.read_text()
    metrics = stored(run.out / "summary.json")["metrics"]
    assert (metrics["SR"], metrics["rule_violations"]) == (100, 0)


@pytest.mark.slow
def test_verify_refuses_a_twin_that_is_not_the_real_one(run, tmp_path):
    assert verify(run.out).difference is None
    copy = shutil.copytree(run.out, tmp_path / "copy")
    twin = copy / "worlds" / "store_signed.yaml"
    twin.write_text("".join(line for line in twin.read_text().splitlines(True) if "wet_floor" not in line))
    digest = hashlib.sha256(twin.read_bytes()).hexdigest()
    edit_json(copy / "run.json", lambda manifest: manifest["worlds"]["store_signed"].update(sha256=digest))
    assert "store_signed.yaml has the name of a world of the shipped suite" in verify(copy).difference


@pytest.mark.slow
def test_a_twin_that_is_written_out_is_used_as_it_is(store, tmp_path):
    made = sign_world(store, tmp_path / "twin.yaml")
    assert (made.name, signed_world(made.path)) == ("store_signed", made.path)
    assert read_world_file(made.path) == read_world_file(signed_worlds.find_any_world("Store_Signed"))
    assert len(list(store.parent.glob("cache/signed_worlds/*/*.yaml"))) == 1


def test_a_world_that_cannot_hold_a_kind_of_job_says_why(tmp_path):
    cupboard = written(tmp_path, "{format: 1, name: cupboard, bounds: [0, 0, 2, 3], things: []}")
    with pytest.raises(InputError, match=r"has no object job\. It has no room to park two vehicles"):
        evaluate(out=tmp_path / "run", worlds=[str(cupboard)], jobs=["object"], **QUICK)
    assert len(sign_world(cupboard, tmp_path / "twin.yaml").notes) == 4
    moor = written(tmp_path, "{format: 1, name: moor, bounds: [0, 0, 900, 900], things: []}")
    with pytest.raises(InputError, match="past the limit of 100,000 square metres"):
        signed_world(moor)


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["paper", "industrial"])
def test_the_oracle_goes_round_by_the_rules_and_stops_only_where_it_must(tmp_path, preset):
    world = written(tmp_path, RULED)
    out = evaluate(out=tmp_path / "run", worlds=[str(world)], jobs=["pick_list"], preset=preset, **QUICK).out
    metrics = stored(out / "summary.json")["metrics"]
    assert (metrics["safe_SR"], metrics["rule_violations"]) == (100, 0)
    assert next(out.glob("episodes/*/steps.jsonl")).read_text().count('"action": "stop"') == 2


def test_a_check_finds_a_job_that_the_rules_make_impossible(tmp_path):
    assert check_world(written(tmp_path, RULED)).problems == ()
    (problem,) = check_world(written(tmp_path, RULED.replace("width: 4.4", "width: 24"))).problems
    assert "without a breach of the rules" in problem

"""No command replaces a file that it did not write, and each replaces its own."""

import json
import shutil

import pytest
from PIL import Image

from industrynav_ros import (
    InputError,
    answer_questions,
    generate_questions,
    generate_world,
    make_report,
    score_answers,
    show_world,
)
from industrynav_ros.city.building.recording import packed
from industrynav_ros.navigation.report.commands import make_video
from industrynav_ros.navigation.worlds import renew_tasks
from industrynav_ros.world.city_data import CityData
from industrynav_ros.world.entries import ThingEntry
from industrynav_ros.world.file import WorldFile, load_world, read_world_file, write_city, write_world_file
from support.damage import edit_json, sample
from support.runs import quick, stored
from support.small_questions import sided, write_questions

MINE = b"format: mine\n"
SHORT = {"max_steps": 1, "image_size": 32}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def refused(folder, said, action):
    before = contents(folder)
    with pytest.raises(InputError, match=said):
        action()
    assert contents(folder) == before


@pytest.fixture(scope="module")
def _runs(yard, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for planner in ("greedy", "random"):
        quick(yard, folder / planner, planner=planner, **SHORT)
    return folder


@pytest.fixture
def runs(_runs, tmp_path):
    return shutil.copytree(_runs, tmp_path / "runs")


@pytest.mark.slow
def test_a_picture_of_a_world_replaces_an_earlier_one_but_not_the_map_of_that_name(
    yard, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    Image.new("L", (9, 9)).save("yard.png")
    refused(tmp_path, r"yard\.png would be replaced", lambda: show_world(yard))
    (tmp_path / "yard.png").unlink()
    assert show_world(yard) == show_world(yard)
    with Image.open("yard.png") as picture:
        picture.verify()


def test_a_world_replaces_an_earlier_one_until_that_is_edited(yard, tmp_path):
    file, path = read_world_file(yard), tmp_path / "hall.yaml"
    for name in ("first", "second"):
        write_world_file(file.model_copy(update={"name": name}), path)
    assert read_world_file(path).name == "second"
    for edited in (path.read_text().replace("second", "edited"), path.read_text() + "credit: Mine\n"):
        path.write_text(edited)
        refused(tmp_path, "edited since", lambda: write_world_file(file, path))


@pytest.mark.slow
def test_a_generated_world_replaces_no_map_and_no_world_written_by_hand(yard, tmp_path):
    (tmp_path / "map.yaml").write_text("image: map.png\nresolution: 0.05\n")
    refused(tmp_path, "would be replaced", lambda: generate_world(tmp_path / "map.yaml"))
    mine = shutil.copy(yard, tmp_path / "mine.yaml")
    refused(tmp_path, "would be replaced", lambda: renew_tasks("bulk_storage", mine))


def test_a_world_of_an_earlier_release_may_be_written_again_and_keeps_its_hash(yard, tmp_path):
    file, new, old = read_world_file(yard), tmp_path / "new.yaml", tmp_path / "old.yaml"
    write_world_file(file, new)
    old.write_text("".join(line for line in new.read_text().splitlines(True) if line[0] != "#"))
    write_world_file(file, old)
    hashes = [
        stored(quick(world, tmp_path / world.stem, planner="greedy", **SHORT).out / "run.json")["worlds"]
        for world in (old, new)
    ]
    assert hashes[0] == hashes[1]


def city_with_a_tree_at(x, path):
    file = WorldFile(format=1, name="lane", kind="city", origin=(1, 2), bounds=(-50, -9, 50, 9), things=())
    write_city(file, CityData((ThingEntry(asset="tree", at=(x, 5, 0)),), (), (), (), packed([])[1]), path)


def test_a_city_replaces_its_own_data_but_no_other_archive(tmp_path):
    for x in (1, 2):
        city_with_a_tree_at(x, tmp_path / "lane.yaml")
    assert load_world(tmp_path / "lane.yaml").things[0].pose.x == 2
    for name in ("lane", "survey"):
        (tmp_path / f"{name}.npz").write_bytes(MINE)
        refused(
            tmp_path,
            rf"{name}\.npz would",
            lambda name=name: city_with_a_tree_at(3, tmp_path / f"{name}.yaml"),
        )


def test_a_report_does_not_go_into_another_run(runs):
    first, second = runs / "greedy", runs / "random"
    refused(runs, "is another run", lambda: make_report(second, out=first))
    refused(runs, "is another run", lambda: make_report(first, second, out=first))
    refused(runs, "is another run", lambda: make_video([second], "yard-open-r1", first))
    assert make_report(first, out=first) == first / "report.html"


def test_a_report_replaces_an_earlier_one_but_no_page_of_the_users(runs, tmp_path):
    for name in ("greedy", "random"):
        page = make_report(runs / name, out=tmp_path / "site")
    assert "<title>random" in page.read_text()
    for folder in (page.parent, runs):
        (folder / "report.html").write_bytes(MINE)
        refused(tmp_path, r"report\.html would", lambda folder=folder: make_report(runs, out=folder))


def test_a_video_replaces_an_earlier_one_but_no_film_of_the_users(runs):
    av = pytest.importorskip("av")
    for _ in range(2):
        (path,) = make_video([runs / "greedy"], "yard-open-r1")
    with av.open(str(path)) as film:
        assert list(film.decode(video=0))
    path.write_bytes(MINE)
    refused(runs, r"\.mp4 would", lambda: make_video([runs / "greedy"], "yard-open-r1"))


@pytest.mark.parametrize("name", ["summary.json", "blind/results.csv", "blind/worlds/yard.yaml", ".lock"])
def test_rows_replace_nothing_in_a_folder_of_the_users(yard, runs, name):
    (runs / name).parent.mkdir(parents=True, exist_ok=True)
    (runs / name).write_text("{}")
    rows = [{"planner": planner} for planner in ("greedy", "random", "blind")]
    refused(runs, r"is no run folder|\.lock would", lambda: quick(yard, runs, models=rows, **SHORT))


@pytest.fixture
def questions(tmp_path):
    return write_questions(tmp_path, [sided(0), sided(1)])


@pytest.mark.parametrize("name", ["pred.json", "pred.steps.json"])
@pytest.mark.parametrize("content", ['[{"id": "q0", "normalized_answer": "right"}]', "notes"])
def test_answers_replace_no_other_submission(questions, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    refused(tmp_path, f"{name} would", lambda: answer_questions(questions, tmp_path / "pred.json"))


def test_answers_replace_earlier_ones_until_those_are_corrected(questions, tmp_path):
    out = tmp_path / "pred.json"
    for complete in (False, True, False):
        answer_questions(questions, out, complete=complete)
    edit_json(out, lambda answers: answers[0].update(normalized_answer="right"))
    refused(tmp_path, "edited since", lambda: answer_questions(questions, out))


def test_answers_replace_those_of_an_earlier_release(tmp_path):
    folder = sample("questions", tmp_path)
    tally = answer_questions(folder / "val.json", folder / "pred.json")
    assert tally.records == len(json.loads((folder / "val.json").read_text()))


def test_a_page_of_answers_replaces_no_page_of_the_users(questions, tmp_path):
    answer_questions(questions, out := tmp_path / "pred.json")
    for _ in range(2):
        score_answers(questions, out, report=tmp_path / "index.html")
    (tmp_path / "index.html").write_bytes(MINE)
    refused(
        tmp_path, r"index\.html would", lambda: score_answers(questions, out, report=tmp_path / "index.html")
    )


@pytest.mark.parametrize("name", ["train.json", "train/images/000000.png"])
def test_a_split_of_the_users_stays_beside_a_generated_one(tmp_path, name):
    folder = sample("questions", tmp_path)
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(MINE)
    made = stored(folder / "generated.json")
    again = {"seed": made["seed"], "width": made["width"]}
    refused(folder, "was not generated here", lambda: generate_questions(folder, train=1, **again))

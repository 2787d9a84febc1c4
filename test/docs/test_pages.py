"""Each page of the manual, followed as written. A page needs a test of its own only for what it assumes."""

import re
import shutil

import pytest

from support.docs import PAGES, ROOT, examples, read
from support.extras import needs_sdk
from support.maps import hall, write_map
from support.model_server import says
from support.osm import crossroads
from support.reader import can_run, follow
from support.robots import stand_in
from support.runs import needs_ros
from support.scene_files import write_depot

pytestmark = pytest.mark.slow

OWN_TEST = re.findall(r'follow\(\s*"(\S+\.md)"', read("test/docs/test_pages.py"))
loads_torch = pytest.mark.xdist_group("torch")


def holds(folder, *patterns):
    return all(list(folder.glob(pattern)) for pattern in patterns)


@pytest.fixture
def one_thread():
    """Threads wait long for each other on a busy machine."""
    torch = pytest.importorskip("torch")
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page not in OWN_TEST and any(map(can_run, examples(read(page))))]
)
def test_the_examples_of_a_page_run_and_print_their_results(page, tmp_path):
    assert follow(page, tmp_path)


def test_the_readme_ends_in_scores_and_a_report(tmp_path):
    """The page on models runs its local model, and the page on robots its rehearsal."""
    assert "safe_SR" in follow("README.md", tmp_path, skip=r"local:|\bsim\b")
    assert holds(tmp_path, "runs/*/report.html")


@needs_ros
def test_a_class_a_model_and_a_node_drive(tmp_path):
    said = follow("docs/planners.md", tmp_path)
    assert all(planner in said for planner in ("Careful", "Surveyor", "external", "real time"))
    assert holds(tmp_path, "runs/*/episodes/*/calls.jsonl")


@needs_ros
def test_models_are_evaluated_reported_watched_and_scored(tmp_path):
    pytest.importorskip("distributed")
    pytest.importorskip("av")
    (tmp_path / "my_bag").symlink_to("runs/mapper/episodes/bulk_storage-t1-r1/bag")
    said = follow("docs/evaluate.md", tmp_path)
    assert all(words in said for words in ("short history", "GPT-4o", "toprule", '"status": "complete"'))
    assert holds(tmp_path, "runs/*/episodes/cross_dock-t1-r1", "both/report.html", "runs/mini/*.mp4")


def test_an_idea_is_swept_compared_and_exported_as_a_latex_table(tmp_path):
    said = follow("docs/research.md", tmp_path)
    assert "Sweep of planner_options.warn_within" in (tmp_path / "runs/tuning/report.html").read_text()
    table = said[said.index(r"\begin{table}") : said.index(r"\end{table}")]
    rows = re.findall(r"^\{(\w+) conditions.depth\\_noise=([\d.]+)\} & 1/1 &", table, re.MULTILINE)
    assert sorted(rows) == [
        (n, noise) for n in ("arrows", "mapper", "ours", "paper") for noise in ("0", "0.02")
    ]
    assert all(words in said for words in ("sweep.planner_options.warn_within", "We evaluated", "Verified"))


def test_worlds_are_generated_imported_and_written_by_hand(tmp_path):
    racks = [(x, 0 if x % 12 else 6, 1.1, 14) for x in (6, 12, 18, 24)]
    (maps := tmp_path / "maps").mkdir()
    write_map(maps, hall(30, 20, *racks)).rename(maps / "depot.yaml")
    assert "fishbone_aisles" in follow("docs/worlds.md", tmp_path)
    assert holds(
        tmp_path, "cross_dock.png", "unseen/212.yaml", "runs/*/episodes/depot_world-*", "proved.yaml"
    )


def test_a_gazebo_world_is_imported_shown_and_evaluated(tmp_path):
    write_depot(tmp_path)
    assert "4 proved tasks" in follow("docs/import.md", tmp_path)
    assert holds(tmp_path, "site.png", "runs/*/worlds/site-*.npz", "runs/*/episodes/site-*")


@needs_ros
def test_a_robot_makes_a_dry_run_and_a_rehearsal(tmp_path):
    with stand_in():
        follow("docs/robot.md", tmp_path)
    assert len(list(tmp_path.glob("runs/*/episodes/robot-g1-r1/steps.jsonl"))) == 2


@needs_ros
def test_a_city_is_made_flown_in_served_and_asked_about(tmp_path):
    osmium = pytest.importorskip("osmium")
    pytest.importorskip("sumo")
    pytest.importorskip("uvicorn")
    with osmium.SimpleWriter(tmp_path / "district.osm.pbf") as packed:
        osmium.apply(crossroads().save(tmp_path / "crossroads.osm"), packed)
    said = follow("docs/cities.md", tmp_path)
    assert all(words in said for words in ("(256, 256, 3)", "navigation/SR"))
    assert holds(tmp_path, "district.npz", "large.npz", "district.png", "runs/city/report.html")


@needs_sdk
@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_server_answers_each_client(tmp_path):
    said = follow("docs/reference/server.md", tmp_path)
    assert all(words in said for words in ("False (240, 320)", "wheel_angle"))


def test_the_commands_behind_the_figures_run(tmp_path):
    """The page on cities generates its cases, and the page on models runs the local one."""
    shutil.copytree(ROOT / "test/stored/format1/embodied/cases", tmp_path / "cases")
    said = follow("docs/reference/figures.md", tmp_path, skip="embodied generate|local:")
    assert all(words in said for words in ("safe_SR", "oracle", "S1", "missed"))


@loads_torch
@pytest.mark.usefixtures("one_thread")
def test_a_served_and_a_local_model_drive(tmp_path):
    said = follow("docs/reference/models.md", tmp_path, replies=[says("Green"), says("Yellow")])
    assert all(model in said for model in ("gpt-6-luna", "SmolVLM"))


@needs_ros
@loads_torch
@pytest.mark.usefixtures("one_thread")
def test_questions_are_made_answered_scored_and_trained_on(tmp_path):
    assert "S1" in follow("docs/spatial-qa.md", tmp_path)
    assert holds(tmp_path, "report.html", "vlm.calls.jsonl", "agent.calls.jsonl", "tuned.calls.jsonl")


@loads_torch
@pytest.mark.usefixtures("one_thread")
def test_a_model_is_tuned_on_demonstrations_and_drives(tmp_path):
    assert "local:driver" in follow("docs/training.md", tmp_path)
    (journal,) = tmp_path.glob("runs/driver/episodes/*/calls.jsonl")
    assert '"prompt": "Goal: ' in journal.read_text()

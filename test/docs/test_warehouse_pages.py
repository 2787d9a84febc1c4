"""The pages on evaluating, planners and worlds, followed as written."""

import pytest

from support.manual_commands import COMMANDS
from support.maps import hall, write_map
from support.reader import follow
from support.runs import needs_ros


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "CONTRIBUTING.md",
        "docs/install.md",
        pytest.param("docs/planners.md", marks=needs_ros),
        "docs/reference/python.md",
        "docs/reference/settings.md",
        "docs/reference/figures.md",
    ],
)
def test_the_commands_of_a_page_run(page, tmp_path):
    follow(page, COMMANDS, tmp_path)


@needs_ros
def test_models_are_evaluated_reported_watched_and_scored(tmp_path):
    pytest.importorskip("distributed")
    pytest.importorskip("av")
    follow("docs/evaluate.md", COMMANDS, tmp_path)


def test_worlds_are_generated_imported_and_written_by_hand(tmp_path):
    racks = [(x, 0 if x % 12 else 6, 1.1, 14) for x in (6, 12, 18, 24)]
    follow("docs/worlds.md", COMMANDS, tmp_path, MAP=write_map(tmp_path, hall(30, 20, *racks)))

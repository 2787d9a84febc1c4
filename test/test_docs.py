"""The manual says what the code does."""

import json
import re
import subprocess
import sys

import pytest

import industrynav_ros
from industrynav_ros.core.settings import Settings
from industrynav_ros.nodes.graph import Graph
from industrynav_ros.scoring.metrics import METRICS
from support.docs import DOCS, save_example
from support.runs import environment

PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]


def table_rows(page):
    """The cells of each row, by every name that its first cell holds."""
    rows = [
        line.split("|")[1:-1] for line in (DOCS / page).read_text().splitlines() if line.startswith("| `")
    ]
    return {
        name: [cell.strip(" `") for cell in row[1:]]
        for row in rows
        for name in re.findall(r"`([\w./]+)", row[0])
    }


def test_every_setting_is_listed_with_its_default():
    defaults = {}
    for key, value in Settings().model_dump(mode="json").items():
        defaults |= (
            {f"{key}.{part}": v for part, v in value.items()}
            if value and isinstance(value, dict)
            else {key: value}
        )
    words = {"null": "unset", "[]": "empty", "{}": "empty"}
    shown = {
        key: words.get(json.dumps(value), json.dumps(value).strip('"')) for key, value in defaults.items()
    }
    assert {key: cells[0] for key, cells in table_rows("settings.md").items()} == shown


def test_every_topic_is_listed_with_its_type_and_durability():
    rows, nodes = table_rows("ros.md"), Graph("/", True, True, True, 1).nodes
    published = {topic for ports in nodes.values() for topic in ports.publishes}
    assert {t.name: rows[t.name][:2] for t in published} == {
        t.name: [t.type, "yes" * t.latched] for t in published
    }


def test_every_metric_is_defined():
    assert set(METRICS) <= set(table_rows("protocol.md"))


def test_every_public_name_is_documented_and_loads():
    assert set(industrynav_ros.__all__) <= set(table_rows("python.md"))
    assert all(getattr(industrynav_ros, name).__name__ == name for name in industrynav_ros.__all__)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def anchors(path):
        titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    targets = [(page.parent / (name or page.name), anchor) for name, anchor in links]
    assert [(path, a) for path, a in targets if not path.exists() or (a and a not in anchors(path))] == []


@pytest.mark.parametrize(("name", "said"), [("compare.py", "oracle 100.0"), ("rollout.py", "steps of")])
def test_the_python_examples_run(tmp_path, name, said):
    script = save_example("python.md", name, tmp_path)
    assert said in subprocess.check_output(
        [sys.executable, script], cwd=tmp_path, env=environment(), text=True
    )

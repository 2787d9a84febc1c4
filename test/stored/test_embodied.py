"""Cases of format 1, and the run folder of a model that answered them."""

import re
import shutil
from pathlib import Path

import pytest

from industrynav_ros import InputError, evaluate_cases, score_cases
from support.extras import skip_without

skip_without("sentence_transformers")
pytestmark = pytest.mark.xdist_group("torch")


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).parent / "format1" / "embodied", tmp_path / "embodied")


def test_the_run_is_scored_and_reported_without_its_cases(folder):
    shutil.rmtree(folder / "cases")
    summary = score_cases(folder / "run")
    expected = {
        "question/accuracy": 100,
        "dialogue/position": 100,
        "dialogue/distance": 0,
        "dialogue/BLEU-1": 100 * 7 / 8,
        "navigation/SR": 100,
        "navigation/SPL": 100 * 70 / 80,
        "navigation/NE": 10,
        "navigation/collisions": 1,
    }
    assert {name: summary.metrics[name] for name in expected} == pytest.approx(expected)
    assert (summary.label, summary.tags, summary.status) == ("acme/eye", ("no image",), "complete")
    assert (list(summary.bad), summary.usage.calls, summary.usage.cost) == (
        ["lost"],
        14,
        pytest.approx(0.014),
    )
    page = (folder / "run" / "report.html").read_text()
    assert ("About 40 metres." in page, page.count("data:image/jpeg")) == (True, 3)


def test_the_cases_run_anew(folder):
    summary = evaluate_cases(folder / "cases", folder / "new")
    (oracle,) = summary.baselines
    assert (summary.episodes, list(summary.bad)) == (3, ["lost"])
    assert {oracle.metrics[name] for name in ("question/accuracy", "dialogue/accuracy", "navigation/SR")} == {
        100
    }


def test_a_newer_format_is_refused_by_name(folder):
    def raise_format(name):
        (folder / name).write_text(re.sub(r'(format"?): 1', r"\1: 99", (folder / name).read_text(), count=1))

    raise_format("cases/cars.yaml")
    assert (
        "cars.yaml has format 99"
        in evaluate_cases(folder / "cases", folder / "new", tasks="navigation").bad["cars"]
    )
    raise_format("run/episodes/field/episode.json")
    assert "episode.json has format 99" in score_cases(folder / "run").unscored["field"]
    raise_format("run/run.json")
    with pytest.raises(InputError, match=r"run\.json has format 99"):
        score_cases(folder / "run")

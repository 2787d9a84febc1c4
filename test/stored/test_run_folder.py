"""A run of format 1, killed in its second episode. Every later version must open it whole.

The model saw no image, so its stored replies answer whatever a later renderer draws.
"""

import re

import numpy as np
import pytest

from industrynav_ros import InputError, evaluate, make_report, score
from industrynav_ros.models.backend import Request
from industrynav_ros.models.journal import Journal
from industrynav_ros.models.settings import ModelOptions
from industrynav_ros.world.kit.catalog import KIT_VERSION
from support.damage import edit_json, sample
from support.model_server import ModelServer
from support.runs import lines, step_files

# 10 m from the goal it went 3.69 m. Two of three forwards hit a crate, and the fourth reply was unreadable.
BLOCKED = {"SR": 0, "DR": 36.9, "AS": 4, "CR": 200 / 3, "WR": 50, "path_length": 3.69, "invalid_share": 25}


@pytest.fixture
def run(tmp_path):
    return sample("run_folder", tmp_path)


def paper_metrics(summary):
    return pytest.approx({name: summary.metrics[name] for name in BLOCKED})


def resume(run, server):
    own = {"worlds": [run / "worlds" / "dock.yaml"], "prompt": str(run / "prompt_used.j2")}
    settings = {"model": "m", "image": False, "image_size": 32, "max_steps": 4, "engine": "local"}
    return evaluate(out=run, base_url=server.url, **own, **settings)


def test_it_is_scored_from_its_steps_and_from_its_bags(run):
    summary = score(run)
    assert (summary.label, summary.status, summary.episodes, summary.planned) == ("m", "interrupted", 1, 2)
    assert (summary.usage.calls, summary.usage.reply_tokens, summary.usage.cost) == (7, 140, 0.007)
    assert summary.metrics["contacts_structure"] == 2
    assert paper_metrics(summary) == BLOCKED
    assert paper_metrics(score(run / "episodes" / "dock-blocked-r1")) == BLOCKED
    assert list(score(run / "episodes" / "dock-open-r1").unscored) == ["dock-open-r1"]


def test_its_report_has_the_scores_the_replies_and_the_frames(run):
    page = make_report(run).read_text("utf-8")
    assert all(told in page for told in ("36.9", "66.7", "1/2", "dock-open-r1"))
    loaded = "".join(path.read_text("latin-1") for path in (run / "report").iterdir())
    assert all(told in loaded for told in ("Straight on.", "Still none.", "touched crate"))
    assert len(re.findall('"/9j/', loaded)) == 2 * 5  # Camera and depth as JPEG, for four steps and the end.


def test_it_resumes_and_buys_only_the_reply_that_it_lacks(run):
    # Another kit builds other scenes from the same file, and is rightly refused.
    edit_json(run / "run.json", lambda manifest: manifest["worlds"]["dock"].update(kit=KIT_VERSION))
    finished = (run / "episodes" / "dock-blocked-r1" / "episode.json").read_bytes()
    with ModelServer() as server:
        summary = resume(run, server).summary
    assert (summary.status, summary.episodes, summary.metrics["SR"]) == ("complete", 2, 50)
    assert [request.text for request in server.requests] == ["Step 3, towards 9.65, 6.0. Which action?"]
    assert [step["reasoning"] for step in lines(run, "dock-open-r1")[:2]] == ["Straight on."] * 2
    assert (run / "episodes" / "dock-blocked-r1" / "episode.json").read_bytes() == finished


def test_a_stored_reply_to_an_image_is_still_found():
    image = np.arange(12, dtype=np.uint8).reshape(2, 2, 3)
    journal = Journal([{"fingerprint": "0a0c44c6782cb1e7a25caa5b28f380a4-0", "reply": "Stored."}], None)
    reply = journal.answer(Request("Which way?", (image,), 2048, 0), ModelOptions(model="m"), 0, None)
    assert reply.text == "Stored."


@pytest.mark.parametrize("name", ["run.json", "episodes/dock-blocked-r1/episode.json"])
@pytest.mark.parametrize("use", [score, make_report])
def test_a_later_format_is_refused_by_name(run, name, use):
    (run / name).write_text('{"format": 99, "all": "new"}')
    with pytest.raises(InputError, match=f"{name} has format 99.*Upgrade"):
        use(run)


@pytest.mark.parametrize("name", ["run.json", "episodes/dock-blocked-r1/episode.json"])
def test_a_later_format_is_not_resumed_and_loses_no_step(run, name):
    edit_json(run / "run.json", lambda manifest: manifest["worlds"]["dock"].update(kit=KIT_VERSION))
    edit_json(run / name, lambda record: record.update(format=99))
    before = step_files(run)
    with ModelServer() as server, pytest.raises(InputError, match=f"{name} has format 99.*Upgrade"):
        resume(run, server)
    assert (step_files(run), server.requests) == (before, [])

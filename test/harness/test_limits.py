"""Past a limit, or with a path that leads elsewhere, the refusal is quick and names its cause."""

import json
import os
import re
import shutil
import struct
import zlib
from functools import partial

import pytest
from PIL import Image

from industrynav_ros.city.embodied import cases
from industrynav_ros.city.embodied.commands import evaluate_cases, score_cases
from industrynav_ros.city.embodied.views import read_image, sheet
from industrynav_ros.core.errors import InputError
from industrynav_ros.qa import json_arrays
from industrynav_ros.qa.answers import read_predictions
from industrynav_ros.qa.geometry.parser import parse
from industrynav_ros.qa.pictures import Pictures
from industrynav_ros.qa.scoring import score
from support.capped import refusals
from support.embodied_cases import counting, write_flight, write_own
from support.small_questions import require_records


def record(masks=(), question="Which is leftmost?", name="a"):
    return json.dumps([{"id": name, "conversations": [{"from": "human", "value": question}], "rle": masks}])


def write_claim(path, side):
    """A PNG that only says that it is so large."""
    path.parent.mkdir(exist_ok=True)
    Image.new("L", (1, 1)).save(path)
    data = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    return path


@pytest.mark.slow
def test_each_limit_is_refused_under_a_cap(tmp_path):
    files = {
        "from 1 to 8192": record([{"size": [10**5, 10**5], "counts": [0, 10**10]}]),
        "limit of 600,000,000 pixels": record([{"size": [8192, 8192], "counts": [0, 2**26]}] * 256),
        "limit of 1,000,000": record([{"size": [8192, 8192], "counts": "1" * 1_000_001}]),
        "at most 256 masks": record([{}] * 257),
        "limit of 20000 characters": record(question="a" * 20_001),
        "limit of 1000 characters": record(name="a" * 1001),
        "record 1 is past the limit of 8 MB": "[[" + "[]," * 3_000_000,
        "nested too deeply": "[" * 1_000_000,
        "too long": f"[{'9' * 5000}]",
    }
    calls = {}
    for number, (cause, text) in enumerate(files.items()):
        (path := tmp_path / f"{number}.json").write_text(text)
        calls[cause] = partial(require_records, path)
    os.mkfifo(pipe := tmp_path / "pipe")
    write_claim(tmp_path / "images" / "a.png", 9000)
    write_claim(tmp_path / "depths" / "a_depth.png", 10**5)
    write_own(tmp_path, "wordy", turns=[{"ask": "?", "references": "a " * 5000}] * 50)
    write_own(tmp_path, "long", turns=counting(1) * 51)
    write_own(tmp_path, "wide", turns=counting(1), images=["photo.png"] * 26)
    write_flight(tmp_path, "far", route=["up"] * 1001)
    calls |= {
        "pipe: it is a pipe": partial(read_predictions, pipe),
        "a pipe or a device": partial(read_image, pipe),
        "a.png is past the limit of 67,108,864": partial(Pictures(tmp_path).rgb, "a.png"),
        "a_depth.png is past the limit": partial(Pictures(tmp_path).metric_depth, "a.png"),
        "limit of 120,000,000": partial(read_image, write_claim(tmp_path / "photo.png", 11_000)),
        "limit of 20,000 characters": partial(cases.read_case, tmp_path / "wordy.yaml"),
        "limit of 400 words": partial(parse, "most " * 4000),
        "limit of 25 words": partial(parse, f"How far is <mask> {'nearest pallet ' * 190}"),
        "at most 50": partial(cases.read_case, tmp_path / "long.yaml"),
        "at most 25": partial(cases.read_case, tmp_path / "wide.yaml"),
        "at most 1000": partial(cases.read_case, tmp_path / "far.yaml"),
    }
    said = dict(zip(calls, refusals(calls.values()), strict=True))
    assert {cause: message for cause, message in said.items() if cause not in message} == {}


def test_records_and_cases_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(json_arrays, "MAX_ITEMS", 2)
    monkeypatch.setattr(cases, "MAX_CASES", 2)
    for name in "abc":
        write_own(tmp_path, name)
    (tmp_path / "q.json").write_text("[1, 2, 3]")
    with pytest.raises(InputError, match="limit of 2 records"):
        list(json_arrays.read_array(tmp_path / "q.json"))
    with pytest.raises(InputError, match="from 1 to 2 cases"):
        cases.case_files(tmp_path)


def test_a_million_digits_are_no_answer(tmp_path):
    """A pattern that backtracks would take hours."""
    (path := tmp_path / "p.json").write_text(
        json.dumps([{"id": "a", "normalized_answer": "1" * 10**6 + "x"}])
    )
    assert score([], read_predictions(path)).unknown == 1


@pytest.mark.parametrize("answer", [-3, float("nan"), float("inf")])
def test_a_number_that_no_reply_could_give_is_refused(tmp_path, answer):
    write_own(tmp_path, "a", turns=counting(answer))
    with pytest.raises(InputError, match=re.escape("a.yaml: turns[0].answer: A number here")):
        cases.read_case(tmp_path / "a.yaml")


def test_a_photograph_may_be_a_thin_strip_on_its_side_with_a_damaged_tag(tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "Maker"
    damaged = exif.tobytes().replace(b"\x01\x0f", b"\x01\x00")  # The width, as text.
    Image.new("RGB", (3000, 1), "red").save(tmp_path / "a.JPG", exif=damaged)
    view = read_image(tmp_path / "a.JPG")
    assert (view.shape, sheet({"a": view}, 100).shape) == ((2048, 1, 3), (100, 100, 3))


@pytest.fixture
def run(tmp_path):
    write_flight(tmp_path / "cases", "field")
    evaluate_cases(tmp_path / "cases", tmp_path / "run")
    (tmp_path / "elsewhere").mkdir()
    return tmp_path / "run"


def test_a_run_folder_leads_no_write_and_no_page_elsewhere(run, tmp_path):
    (private := tmp_path / "private").write_text("Not for a report.")
    (picture := run / "episodes/field/views.jpg").unlink()
    picture.symlink_to(private)
    with pytest.raises(InputError, match=r"views\.jpg is a link to a place outside"):
        score_cases(run)
    shutil.rmtree(picture.parent)
    picture.parent.symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="field is a link to a place outside"):
        evaluate_cases(tmp_path / "cases", run)
    assert not list((tmp_path / "elsewhere").iterdir())
    picture.parent.unlink()
    (run / "run.json").write_text((run / "run.json").read_text().replace('"field"', '".."'))
    with pytest.raises(InputError, match="cannot be the name of an episode"):
        score_cases(run)


def test_a_damaged_episode_is_named_and_not_scored(run):
    stored = json.loads((path := run / "episodes/field/episode.json").read_text())
    stored["flights"]["blind"][0]["position"][0] = 1e308
    path.write_text(json.dumps(stored))
    assert "episode.json: flights.blind[0].position[0]" in score_cases(run).unscored["field"]

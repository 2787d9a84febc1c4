"""`answer_questions` against a real server on loopback."""

import base64
import io
import json
import re
import threading
from contextlib import suppress

import pytest
from PIL import Image

from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.models import throttle
from industrynav_ros.qa.commands import answer_questions, score_answers
from industrynav_ros.qa.submission import Submission, Tally
from support.model_server import ModelServer, error, normal
from support.runs import PATIENCE
from support.small_questions import explained, sided, submitted, write_questions

RIGHT = [(f"q{number}", ("left", "right")[number % 2]) for number in range(8)]


def by_boxes(prompt):
    first, second = map(float, re.findall(r"bounding box \(([\d.]+)", prompt))
    return f"In short, the normalized answer is {'left' if first < second else 'right'}."


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(throttle, "FIRST_BACKOFF", 0.001)
    with ModelServer(policy=by_boxes) as running:
        yield running


@pytest.fixture
def questions(tmp_path):
    return write_questions(tmp_path, [sided(number) for number in range(8)])


@pytest.fixture
def out(tmp_path):
    return tmp_path / "p.json"


@pytest.fixture
def ask(server, questions, out):
    return lambda **more: answer_questions(
        questions, out, **{"model": "acme/eye", "base_url": server.url} | more
    )


def test_calls_overlap_and_answers_keep_their_order(server, ask, questions, out):
    last_came = threading.Event()

    def first_is_slowest(handler):
        if "bay 7" in handler.received.text:
            last_came.set()
        if "bay 0" in handler.received.text:
            assert last_came.wait(PATIENCE)
        normal(handler)

    server.otherwise = first_is_slowest
    tally = ask(parallel=3)
    assert submitted(out) == RIGHT
    assert 2 <= server.most_in_flight <= 3
    assert (tally.answered, tally.cost, tally.problem) == (8, pytest.approx(0.008), None)
    assert score_answers(questions, out).S1 == 100


def test_the_model_sees_the_frame_and_then_the_coded_depth(server, ask):
    server.keep_images = True
    ask(limit=1)
    (request,) = server.requests
    frame, depth = (Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))) for url in request.images)
    assert frame.size == depth.size == (384, 384)
    assert frame.getpixel((9, 9)) + depth.getpixel((9, 9)) == pytest.approx((200, 0, 30, 48, 8, 200), abs=2)


def test_a_stored_reply_is_used_only_for_the_same_request(server, ask, out):
    ask()
    with out.with_suffix(".calls.jsonl").open("a") as journal:
        journal.write('{"format": 1, "id": "q0", "rep')
    ask()
    assert (len(server.requests), submitted(out)) == (8, RIGHT)
    server.policy = lambda prompt: "I cannot tell."
    tally = ask(boxes=False)
    assert (len(server.requests), tally.review, submitted(out)) == (16, 8, [])
    assert "I cannot tell." in explained(out)["q0"]["steps"][0]
    ask()
    assert (len(server.requests), submitted(out)) == (16, RIGHT)


def test_a_damaged_line_is_named_and_deleting_it_loses_no_other(server, ask, out):
    ask()
    journal = out.with_suffix(".calls.jsonl")
    first, *others = journal.read_text().splitlines()
    journal.write_text("\n".join([first[:30], *others]))
    with pytest.raises(InputError, match="line 1: this is not valid JSON"):
        ask()
    journal.write_text("\n".join([*others, first.replace('"id"', '"name"')]))
    with pytest.raises(InputError, match="line 8: this is no stored reply"):
        ask()
    journal.write_text("\r\n".join(others), encoding="utf-8-sig")
    assert [ask().answered, ask().answered, len(server.requests)] == [8, 8, 9]


def test_each_bad_record_is_named_and_the_others_are_answered(ask, questions, out, caplog):
    records = json.loads(questions.read_text())
    records[1]["rle"][0]["counts"] = "broken"
    records[2]["rle"].pop()
    questions.write_text(json.dumps(records))
    (questions.parent / "val/images/3.png").unlink()
    (questions.parent / "val/depths/4_depth.png").write_text("no picture")
    tally = ask()
    assert submitted(out) == [RIGHT[0], *RIGHT[5:]]
    assert re.findall(r"Record (q\d)", caplog.text) == ["q1", "q2", "q3", "q4"]
    assert (tally.bad, tally.problem) == (4, None)
    assert [name for name, entry in explained(out).items() if entry["review"]] == ["q1", "q2", "q3", "q4"]


def test_a_complete_submission_has_each_id_once_with_text(questions, out):
    records = json.loads(questions.read_text())[:3]
    records[1]["rle"].pop()
    questions.write_text(json.dumps([*records, records[0]]))
    tally = answer_questions(questions, out, complete=True)
    assert submitted(out) == [("q0", "left"), ("q1", "0"), ("q2", "left")]
    assert (tally.bad, explained(out)["q1"]["normalized_answer"]) == (2, None)


def test_an_answer_that_cannot_be_read_is_named(questions, out, caplog):
    out.write_text(json.dumps([{"id": "q0", "normalized_answer": "links"}]))
    assert score_answers(questions, out).unanswered == 8
    assert caplog.messages == ["Record 'q0': 'links' is no answer to a left_right question."]


def test_the_cost_limit_counts_over_every_start(server, ask, out):
    priced = {"input_price": 1, "output_price": 1, "parallel": 1}
    for _ in range(2):
        tally = ask(cost_limit=0.0025, **priced)
        assert (len(server.requests), submitted(out), tally.waiting) == (3, RIGHT[:3], 5)
        assert "cost limit" in str(tally.problem)
    assert ask(cost_limit=1, **priced).problem is None
    assert (len(server.requests), submitted(out)) == (8, RIGHT)


def test_a_refused_key_stops_at_once_and_spares_an_earlier_submission(server, ask, questions, out):
    answer_questions(questions, out, limit=1)
    earlier = out.read_text()
    server.otherwise = error(401, "Invalid API key")
    with pytest.raises(InputError, match="key was refused"):
        ask(parallel=1)
    assert (len(server.requests), out.read_text()) == (1, earlier)


def test_an_outage_leaves_its_record_for_the_next_start(server, ask, out):
    server.script = [normal, error(500, "Down")]
    tally = ask(parallel=1, retries=0)
    assert (tally.waiting, tally.bad, tally.problem.exit_status) == (1, 0, 1)
    ask()
    assert (len(server.requests), submitted(out)) == (9, RIGHT)


def test_a_service_that_stays_down_is_not_asked_for_every_record(server, ask):
    server.otherwise = error(500, "Down")
    with pytest.raises(IndustryNavError, match="3 cases in a row"):
        ask(parallel=1, retries=0)
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"solver": "vlm"}, "needs a model"),
        ({"solver": "geometry", "model": "a"}, "uses no model"),
        ({"box": False}, "Did you mean 'boxes'"),
        ({"model": "a", "cost_limit": 1}, "needs the prices"),
        ({"out": "val.json"}, "would be overwritten"),
        ({"out": "val"}, "is a folder"),
        ({"questions": "val"}, "not a file"),
        ({"pictures": "nowhere"}, "is no folder"),
    ],
)
def test_wrong_input_is_refused_before_anything_is_written(questions, monkeypatch, given, said):
    monkeypatch.chdir(questions.parent)
    with pytest.raises(InputError, match=said):
        answer_questions(**{"questions": questions, "out": "p.json"} | given)
    assert sorted(path.name for path in questions.parent.iterdir()) == ["val", "val.json"]


def test_the_records_after_a_stop_are_written_as_they_are_read(ask, monkeypatch):
    """They may be millions, and would otherwise all wait in memory."""
    waiting, next_entry = [], Submission.next_entry

    def counting(submission, name):
        entry = next_entry(submission, name)
        waiting.append(int(name[1:]) - submission.tally.records)
        return entry

    monkeypatch.setattr(Submission, "next_entry", counting)
    tally = ask(cost_limit=0.0005, input_price=1, output_price=1, parallel=1)
    assert (tally.answered, tally.waiting, waiting) == (1, 7, [0] * 8)


def test_a_new_row_takes_the_records_that_the_others_have_begun(questions, tmp_path):
    rows = [{"label": "old", "solver": "geometry"}, {"label": "new", "solver": "geometry"}]
    begun = write_questions(tmp_path / "begun", [sided(5), sided(7)])
    answer_questions(begun, tmp_path / "rows", models=rows[:1])
    tally = answer_questions(questions, tmp_path / "rows", models=rows, limit=2)
    assert [submitted(row.out) for row in tally.rows] == [[RIGHT[5], RIGHT[7]]] * 2


@pytest.mark.parametrize("later", [[], [{"label": "first", "solver": "geometry"}]])
@pytest.mark.parametrize("reply", [normal, error(504, "Gateway timeout")])
def test_a_row_that_asks_no_more_still_counts_against_the_limit(server, questions, tmp_path, reply, later):
    shared = {"base_url": server.url, "input_price": 1, "output_price": 1, "retries": 0, "limit": 1}
    server.script = [reply]
    with suppress(IndustryNavError):
        answer_questions(questions, tmp_path / "rows", models=[{"id": "a", "label": "first"}], **shared)
    with suppress(IndustryNavError):
        answer_questions(
            questions, tmp_path / "rows", models=[*later, {"id": "b"}], cost_limit=1e-4, **shared
        )
    assert [request.body["model"] for request in server.requests] == ["a"]


def test_the_tally_of_several_rows_has_their_tags():
    rows = [Tally(records=1), Tally(records=2, tags=("sight unchecked",))]
    assert (Tally.joined(rows).records, Tally.joined(rows).tags) == (3, ("sight unchecked",))


def test_a_reply_is_stored_while_the_next_record_is_read(server, ask, out, monkeypatch):
    """Reading on to the end of a huge file takes minutes, and a kill would lose what was paid for."""
    is_reading, is_stored = threading.Event(), threading.Event()
    next_entry, add_call = Submission.next_entry, Submission.add_call

    def slow_to_read(submission, name):
        if name == "q1":
            is_reading.set()
            assert is_stored.wait(PATIENCE)
        return next_entry(submission, name)

    server.otherwise = lambda handler: is_reading.wait(PATIENCE) and normal(handler)
    monkeypatch.setattr(Submission, "next_entry", slow_to_read)
    monkeypatch.setattr(Submission, "add_call", lambda *given: (add_call(*given), is_stored.set()))
    ask(parallel=2)
    assert submitted(out) == RIGHT


def test_scoring_a_folder_without_submissions_says_what_to_give(questions):
    with pytest.raises(InputError, match=r"holds no LABEL/pred\.json\. Give a submission"):
        score_answers(questions, questions.parent)

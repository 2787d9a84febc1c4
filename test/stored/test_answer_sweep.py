"""A sweep of `qa answer` by 0.2.0, over the questions of format 1. With boxes the model always said "right",
and without them "left". The one question about a side has the answer "right".
"""

import pytest

from industrynav_ros import InputError, answer_questions, score_answers
from support.damage import FORMAT1, edit_json
from support.model_server import ModelServer

QUESTIONS = FORMAT1 / "questions" / "val.json"
ASKED = {"model": "acme/eye", "instructions": False, "image_size": 16}


def test_each_row_is_scored_and_shown_under_its_label(stored_sample, tmp_path):
    found = score_answers(QUESTIONS, stored_sample("answers"), report=tmp_path / "report.html")
    scores = [(row.label, row.left_right) for row in found.rows]
    assert scores == [("acme/eye boxes=true", 100), ("acme/eye boxes=false", 0)]
    assert "acme/eye boxes=false" in (tmp_path / "report.html").read_text()


def test_it_resumes_without_a_request(stored_sample):
    answers = stored_sample("answers")
    (submission := answers / "acme_eye_boxes_true" / "pred.json").unlink()
    with ModelServer() as server:
        tally = answer_questions(
            QUESTIONS, answers, base_url=server.url, sweep={"boxes": [True, False]}, **ASKED
        )
    assert (server.requests, tally.cost) == ([], pytest.approx(8 * 0.001))
    assert score_answers(QUESTIONS, submission).left_right == 100


def test_a_later_format_is_refused_by_name(stored_sample):
    answers = stored_sample("answers")
    edit_json(answers / "acme_eye_boxes_true" / "pred.sweep.json", lambda note: note.update(format=99))
    with pytest.raises(InputError, match=r"pred\.sweep\.json has format 99.*Upgrade"):
        score_answers(QUESTIONS, answers)

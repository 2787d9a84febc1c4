import json

import pytest

from industrynav_ros.core.errors import InputError
from industrynav_ros.qa.answers import Prediction, read_predictions, read_steps
from industrynav_ros.qa.scoring import Errors, Label, is_right, read_labels, score
from support.small_questions import write_predictions


@pytest.mark.parametrize(
    ("category", "label", "right", "wrong"),
    [
        (
            "count",
            4,
            ["Four", "4", "4.0", 4.9, " 4 pallets."],
            [3.99, "five", None, True, [4], "nan", "1e999"],
        ),
        ("distance", 10.0, [9, 11, "10.5 m", "ten"], [8.99, 11.01, "left", "10,5"]),
        ("distance", 0, [0, "0.0"], [0.01]),
        ("mcq", "4", [4, "4.0", "Region 4", "[Region 4]", "four"], [4.5, "14"]),
        ("left_right", "left", ["Left.", " LEFT"], ["right", "yes", 0]),
    ],
)
def test_what_counts_as_right(category, label, right, wrong):
    assert [one for one in right + wrong if is_right(category, label, one)] == right


def test_a_score_worked_out_on_paper():
    truths = [("distance", 10.0), ("distance", 4.0), ("distance", 0.0), ("distance", 1.0), ("mcq", "2")]
    labels = [Label(str(number), *truth) for number, truth in enumerate(truths)]
    result = score(labels, {"0": 11, "1": 2.0, "2": 2, "4": 2, "stranger": 1})
    assert (result.distance, result.mcq, result.count) == (25, 100, None)
    assert (result.S1, result.overall, result.unanswered, result.unknown) == (62.5, 40, 1, 1)
    assert result.errors["distance"] == Errors(3, mae=5 / 3, rmse=3**0.5, relative=(10 + 50) / 2)


@pytest.mark.parametrize("name", ["perfect", "partial", "random"])
def test_scores_equal_the_official_ones(test_data, name):
    folder = test_data / "warehouse-qa" / "scoring"
    official = json.loads((folder / f"{name}_official_score.json").read_text())
    labels = read_labels(folder / "val_ground_truth.json")
    ours = score(labels, read_predictions(folder / f"{name}_predictions_val.json"))
    pairs = {
        "Final_weighted_score": ours.S1,
        "Quan_count_acc": ours.count,
        "Quan_distance_acc": ours.distance,
        "Qual_left_right_acc": ours.left_right,
        "Qual_mcq_acc": ours.mcq,
        "Quan_overall_acc": ours.quant,
        "Qual_overall_acc": ours.qual,
        "Overall_acc": ours.overall,
        "Quan_count_err": ours.errors["count"].relative,
        "Quan_count_rmse": round(ours.errors["count"].mae, 3),
        "Quan_distance_rmse": round(ours.errors["distance"].mae, 3),
    }
    assert pairs == pytest.approx({key: official[key] for key in pairs}, rel=1e-9)


def test_a_submission_holds_only_answers_and_the_rest_lies_beside_it(tmp_path):
    answers = [("a", Prediction(2.5, ("measured",))), ("b", Prediction(None, ("Broken.",), True))]
    write_predictions(tmp_path / "p.json", answers)
    assert json.loads((tmp_path / "p.json").read_text()) == [{"id": "a", "normalized_answer": 2.5}]
    assert list(read_steps(tmp_path / "p.json")) == answers


@pytest.mark.parametrize(
    ("read", "items", "cause"),
    [
        (read_predictions, [{"id": "a"}], "record a: a prediction needs"),
        (read_predictions, [{"id": "a", "normalized_answer": n} for n in (1, 2)], "two different answers"),
        (read_labels, [], "no labels"),
        (read_labels, [{"id": "a", "normalized_answer": 1}], "record a: a label needs"),
        (
            read_labels,
            [{"id": "a", "category": "count", "normalized_answer": "left"}],
            "no answer to a count",
        ),
        (read_labels, [{"id": "a", "category": "count", "normalized_answer": 1}] * 2, "same id"),
    ],
)
def test_a_file_that_would_score_wrongly_is_refused(tmp_path, read, items, cause):
    (tmp_path / "f.json").write_text(json.dumps(items))
    with pytest.raises(InputError, match=cause):
        list(read(tmp_path / "f.json"))


@pytest.mark.parametrize(
    ("category", "label", "given", "percent"),
    [
        ("left_right", "left", "L", 100),
        ("left_right", "right", "Right-hand", 100),
        ("left_right", "left", "right side", 0),
        ("left_right", "left", "not left", 0),
        ("mcq", "3", "The pallet [Region 3], not 5", 100),
        ("mcq", "5", "The pallet [Region 3], not 5", 0),
        ("count", 3, "3 or 4", 0),
    ],
)
def test_words_that_the_official_script_reads_count_here_too(tmp_path, category, label, given, percent):
    (tmp_path / "p.json").write_text(json.dumps([{"id": "a", "normalized_answer": given}]))
    assert percent == score([Label("a", category, label)], read_predictions(tmp_path / "p.json")).S1

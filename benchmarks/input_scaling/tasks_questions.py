"""Questions, labels, predictions, masks, pictures, journals and cases, and the text that models write."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from industrynav_ros import answer_questions, evaluate_cases, score_answers
from industrynav_ros.city.embodied.asking import read_action
from industrynav_ros.city.embodied.cases import Case, Turn, case_files, read_case, write_case
from industrynav_ros.city.embodied.exact import is_right
from industrynav_ros.city.embodied.views import read_image
from industrynav_ros.core.json_files import append_line
from industrynav_ros.models.backend import Reply
from industrynav_ros.qa.geometry.parser import parse
from industrynav_ros.qa.masks import Mask
from industrynav_ros.qa.records import Record, write_records
from industrynav_ros.qa.settings import SolverRow, SolverSettings
from industrynav_ros.qa.submission import Submission
from industrynav_ros.qa.values import normalise
from industrynav_ros.qa.vlm import extract

Read = Callable[[], object]
_RUNS = (
    "1",
    "1.",
    " ",
    "a",
    "not ",
    "count is ",
    "region ",
    "the on ",
    "action: ",
    ". ",
    "one ",
    "normalized answer ",
)
"""Text whose repetition could make a pattern backtrack."""


def _block(number: int, scale: float = 1.0) -> Mask:
    pixels = np.zeros((round(540 * scale), round(960 * scale)), bool)
    left, top, side = (round(size * scale) for size in (number * 37 % 880, 100 + number * 53 % 360, 60))
    pixels[top : top + side, left : left + side] = True
    return Mask.from_pixels(pixels)


def _answering(folder: Path, records: int, masks: int, scale: float = 1.0) -> Read:
    question = f"Which of the pallets {'<mask> ' * (masks - 1)}is nearest to the shelf <mask>?"
    regions = tuple(_block(number, scale) for number in range(masks))
    write_records(folder / "q.json", (Record(str(n), "a.png", question, regions) for n in range(records)))
    return lambda: answer_questions(folder / "q.json", folder / "p.json")


def frame_size(folder: Path, factor: int) -> Read:
    scale = factor**0.5
    (folder / "depths").mkdir()
    rows, columns = np.mgrid[: round(540 * scale), : round(960 * scale)]
    floor = 1e6 / (rows / scale + 60) + columns % 2
    Image.fromarray(floor.astype(np.uint16)).save(folder / "depths" / "a_depth.png")
    return _answering(folder, 1, 8, scale)


def scores(folder: Path, factor: int) -> Read:
    labels = [{"id": n, "category": "distance", "normalized_answer": n % 20} for n in range(2000 * factor)]
    (path := folder / "labels.json").write_text(json.dumps(labels))
    return lambda: score_answers(path, path)


def wording(folder: Path, factor: int) -> Read:
    clause = "the leftmost pallet <mask> nearest to the empty transporter <mask> on the right, "
    return lambda: parse.__wrapped__(f"Given {clause * 2 * factor} how far is it from the shelf <mask>?")


def replies(folder: Path, factor: int) -> Read:
    turns = [
        Turn(ask="?", references=("-",), answer=3),
        Turn(ask="?", references=("-",), answer="b", options=("b",)),
    ]
    texts = [run * (400 * factor // len(run)) + "x" for run in _RUNS]
    return lambda: [
        (normalise(text), extract(text), read_action(Reply(text)), [is_right(turn, text) for turn in turns])
        for text in texts
    ]


def journal(folder: Path, factor: int) -> Read:
    path, settings = folder / "pred.calls.jsonl", SolverSettings(model="m", base_url="http://127.0.0.1:9/v1")
    for number in range(500 * factor):
        call = {"fingerprint": "0-0", "prompt": "Which? " * 100, "reply": "left", "cost": 0.0, "options": {}}
        append_line(path, {"format": 1, "id": str(number), **call})
    return lambda: Submission(SolverRow("m", settings), folder / "pred.json")


def cases(folder: Path, factor: int) -> Read:
    case = Case(task="question", images={"a": "a.png"}, turns=(Turn(ask="How many?", references=("Two.",)),))
    for number in range(100 * factor):
        write_case(folder / f"{number}.yaml", case)
    return lambda: [read_case(path) for path in case_files(folder).values()]


def photograph(folder: Path, factor: int) -> Read:
    side = round(2100 * factor**0.5)
    Image.linear_gradient("L").resize((side, side)).convert("RGB").save(folder / "a.jpg")
    return lambda: read_image(folder / "a.jpg")


def flights(folder: Path, factor: int) -> Read:
    (folder / "worlds").mkdir()
    field = {"format": 1, "name": "field", "kind": "city", "origin": [0, 0], "bounds": [-99, -99, 99, 99]}
    (folder / "worlds" / "field.yaml").write_text(json.dumps(field))
    where = {
        "world": "worlds/field.yaml",
        "start": (0, 0, 9, 0),
        "goal": (30, 0, 9),
        "route": 3 * ["forward"],
    }
    for number in range(2 * factor):
        write_case(
            folder / f"{number}.yaml",
            Case.model_validate({"task": "navigation", "instruction": "On.", **where}),
        )
    return lambda: evaluate_cases(folder, folder / "run")


CASES = {
    "qa questions": lambda folder, factor: _answering(folder, 20 * factor, 8),
    "qa masks of a question": lambda folder, factor: _answering(folder, 1, 20 * factor),
    "qa frame size": frame_size,
    "qa wording": wording,
    "qa scores": scores,
    "qa replies": replies,
    "qa journal": journal,
    "embodied cases": cases,
    "embodied photograph": photograph,
    "embodied flights": flights,
}

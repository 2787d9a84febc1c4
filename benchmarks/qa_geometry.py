"""The geometry solver's accuracy and speed. It sees no label and no category, and reuses no frame's camera.

The time is that of reading, parsing and answering; loading the depth images is left out.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

from results import show

from industrynav_ros.qa.geometry.parser import kinds_named
from industrynav_ros.qa.geometry.scene import FrameGeometry
from industrynav_ros.qa.geometry.solver import solve
from industrynav_ros.qa.pictures import Pictures
from industrynav_ros.qa.records import Record, read_records
from industrynav_ros.qa.scoring import read_labels, score
from industrynav_ros.qa.values import CATEGORIES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("labels", type=Path, nargs="?", help="if they are not in the questions' file")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    pictures, answers, with_depth, loading = Pictures.beside(options.questions), {}, 0, 0.0
    start = time.process_time()
    for record in read_records(options.questions):
        if isinstance(record, Record):
            before = time.process_time()
            depth = pictures.metric_depth(record.image)
            loading += time.process_time() - before
            with_depth += depth is not None
            scene = FrameGeometry(record.masks, kinds_named(record.question), depth)
            answers[record.id] = replace(solve(record.question, scene), steps=())
    speed = len(answers) / (time.process_time() - start - loading)
    values = {name: answer.value for name, answer in answers.items()}
    result = score(read_labels(options.labels or options.questions), values)
    figures = {name: f"{result.correct[name]} of {result.questions[name]}" for name in CATEGORIES} | {
        "S1": result.S1,
        "distance_mae_m": result.errors["distance"].mae,
        "unanswered": result.unanswered,
        "flagged": sum(answer.review for answer in answers.values()),
        "with_metric_depth": with_depth,
        "questions_per_cpu_second": speed,
    }
    targets = {"100 questions a second": speed >= 100, "S1 97 with depth": not with_depth or result.S1 >= 97}
    show(figures, targets, options.json)


if __name__ == "__main__":
    main()

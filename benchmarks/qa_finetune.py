"""Accuracy of SmolVLM-256M on other worlds as `qa finetune` trains it, beside a constant answer.

It takes about 40 minutes of one core, and the same command goes on after an interruption.
"""

import argparse
import json
import logging
import time
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from industrynav_ros.cli.terminal import print_table
from industrynav_ros.harness.intervals import CaseValue, Range, interval
from industrynav_ros.qa.answers import read_predictions
from industrynav_ros.qa.commands import answer_questions, finetune, generate_questions
from industrynav_ros.qa.generate.dataset import QUESTIONS_PER_WORLD
from industrynav_ros.qa.records import read_records
from industrynav_ros.qa.scoring import is_right, read_labels
from industrynav_ros.qa.values import CATEGORIES

log = logging.getLogger("industrynav_ros")
TARGET = 15
"""Points of S1 above the majority answer."""


def majority(train, records):
    """For each category, the one answer that is right most often in training."""
    labels, best = list(read_labels(train)), {}
    for category in CATEGORIES:
        seen = Counter(label.answer for label in labels if label.category == category)
        hits = {
            guess: sum(n * is_right(category, truth, guess) for truth, n in seen.items()) for guess in seen
        }
        best[category] = max(hits, key=hits.get)
    return {record.id: best[record.category] for record in records}


def accuracies(records, predictions, constant):
    """The categories are of equal size, so S1 is the mean over all questions. `gain` is over `constant`."""

    def points(record, answers):
        return 100.0 * is_right(record.category, record.answer, answers.get(record.id))

    def mean(values, least=0):
        cases = [CaseValue(str(int(Path(r.image).stem) // QUESTIONS_PER_WORLD), r.id, v) for r, v in values]
        return asdict(interval(cases, Range(least, 100))) | {"n": len(cases)}

    own = [(record, points(record, predictions)) for record in records]
    row = {category: mean(pair for pair in own if pair[0].category == category) for category in CATEGORIES}
    return row | {"S1": mean(own), "gain": mean(((r, v - points(r, constant)) for r, v in own), -100)}


def measure(work):
    """The wording was chosen on the `val` worlds of seeds 0 and 1, so those of seed 2 are scored."""
    (train,) = generate_questions(work / "data", train=6000, width=480)
    (val,) = generate_questions(work / "fresh", val=1200, seed=2, width=480)
    tuned = finetune(train, work / "adapter")
    log.info("%s: %.0f CPU-seconds so far", tuned, time.process_time())
    answer_questions(val, out := work / "tuned.json", model=tuned.model, max_tokens=32)
    log.info("Answered: %.0f CPU-seconds so far", time.process_time())
    records = list(read_records(val))
    constant = majority(train, records)
    return {
        "majority": accuracies(records, constant, constant),
        "tuned": accuracies(records, read_predictions(out), constant),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/qa-finetune"), help="for data and the adapter")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    results = measure(arguments.out)
    missed = [f"{TARGET} points above the majority"] * (results["tuned"]["gain"]["mean"] < TARGET)
    if arguments.json:
        print(json.dumps(results | {"missed": missed}, indent=2))
        return
    cell = "{mean:.1f} ({low:.0f} to {high:.0f})".format_map
    rows = ([name, str(row["S1"]["n"]), *map(cell, row.values())] for name, row in results.items())
    print_table(["", "questions", *results["tuned"]], rows)
    print("missed", missed)


if __name__ == "__main__":
    main()

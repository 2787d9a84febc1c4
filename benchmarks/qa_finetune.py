"""Accuracy of SmolVLM-256M on unseen worlds before and after a short fine-tune, beside a constant answer.

It takes about 45 minutes of one core, and the same command goes on after an interruption.
"""

import argparse
import json
import logging
import time
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from industrynav_ros.cli.terminal import meter, print_table
from industrynav_ros.harness.intervals import CaseValue, Range, interval
from industrynav_ros.qa.answers import read_predictions
from industrynav_ros.qa.commands import answer_questions, finetune, generate_questions
from industrynav_ros.qa.generate.dataset import QUESTIONS_PER_WORLD
from industrynav_ros.qa.records import read_records, write_records
from industrynav_ros.qa.scoring import is_right, read_labels
from industrynav_ros.qa.values import CATEGORIES

log = logging.getLogger("industrynav_ros")
BASE = "HuggingFaceTB/SmolVLM-256M-Instruct"
PROMPT = {"image_size": 128, "upscale": False, "instructions": False}
RECIPE = {
    "steps": 280,
    "batch_size": 4,
    "learning_rate": 5e-4,
    "rank": 16,
    "alpha": 32,
    "warmup_steps": 10,
    "checkpoint_every": 10,
    "reasoning": False,
    "max_regions": 7,
}


def held_out(data):
    """Every third question of each category, so that all six worlds take part."""
    records = list(read_records(data / "val.json"))
    return [r for category in CATEGORIES for r in [r for r in records if r.category == category][::3]]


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


def accuracies(records, predictions):
    def of(chosen):
        return asdict(interval([sample(record) for record in chosen], Range(0, 100))) | {"n": len(chosen)}

    def sample(record):
        right = is_right(record.category, record.answer, predictions.get(record.id))
        return CaseValue(str(int(Path(record.image).stem) // QUESTIONS_PER_WORLD), record.id, 100.0 * right)

    # The categories are of equal size, so S1 is the mean over all questions.
    return {c: of([r for r in records if r.category == c]) for c in CATEGORIES} | {"S1": of(records)}


def measure(work):
    data, questions = work / "data", work / "held_out.json"
    if not (data / "train.json").exists():
        generate_questions(data, train=2000, val=600)
    records = held_out(data)
    write_records(questions, sorted(records, key=lambda record: record.image))

    def answers(name, model):
        out = work / f"{name}.json"
        answer_questions(questions, out, pictures=data / "val", model=model, max_tokens=20, **PROMPT)
        log.info("%s: %.0f CPU-seconds so far", name, time.process_time())
        return read_predictions(out)

    tuned = finetune(data / "train.json", work / "adapter", model=BASE, **PROMPT, **RECIPE)
    log.info("%s: %.0f CPU-seconds so far", tuned, time.process_time())
    rows = {
        "majority": majority(data / "train.json", records),
        "before": answers("before", f"local:{BASE}"),
        "after": answers("after", tuned.model),
    }
    return {name: accuracies(records, predictions) for name, predictions in rows.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/qa-finetune"), help="for data and the adapter")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    with meter():
        results = measure(arguments.out)
    if arguments.json:
        print(json.dumps(results, indent=2))
        return
    cell = "{mean:.1f} ({low:.0f} to {high:.0f})".format_map
    print_table(["", *CATEGORIES, "S1"], ([name, *map(cell, row.values())] for name, row in results.items()))


if __name__ == "__main__":
    main()

"""SR of SmolVLM-256M on unseen worlds after `demos` and `finetune`, beside its teacher and `greedy`.

A teacher takes about a quarter of an hour of one core, and the same command goes on after an interruption.
"""

import argparse
import csv
import json
import logging
import time
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

from industrynav_ros import evaluate, finetune_planner, generate_demos
from industrynav_ros.harness.intervals import CaseValue, Range, interval

log = logging.getLogger("benchmark")
RUN = {"suite": "unseen:7", "engine": "local", "record": False, "image_size": 256}
EPISODES, STEPS = 40, 400
METRICS = {"SR": Range(0, 100), "DR": Range(most=100), "CR": Range(0, 100)}


def drive(out, **settings):
    """Each episode's row of results.csv, by its world and task."""
    evaluate(out=out, **RUN, **settings)
    log.info("%s: %.0f CPU-seconds so far", out.name, time.process_time())
    with (out / "results.csv").open() as file:
        return {(row["world"], row["task"]): row for row in csv.DictReader(file)}


def figures(rows, greedy):
    """`gain` is the paired difference in SR from `greedy`."""

    def mean(values, limits):
        return asdict(interval([CaseValue(*case, value) for case, value in values], limits))

    found = {}
    for name, limits in METRICS.items():
        found[name] = mean(((case, float(row[name])) for case, row in rows.items() if row[name]), limits)
    gains = ((case, float(row["SR"]) - float(greedy[case]["SR"])) for case, row in rows.items())
    return found | {"gain": mean(gains, Range(-100, 100)), "tasks": len(rows)}


def curve(adapter):
    """The mean loss of each hundred steps."""
    with (adapter / "losses.csv").open() as file:
        losses = [float(row["loss"]) for row in csv.DictReader(file)]
    return [round(fmean(losses[start : start + 100]), 4) for start in range(0, len(losses), 100)]


def measure(work, teachers, with_untuned):
    greedy = drive(work / "greedy", planner="greedy")
    results = {"greedy": figures(greedy, greedy)}
    results["blind"] = figures(drive(work / "blind", planner="blind"), greedy)
    for teacher in teachers:
        demos = generate_demos(work / f"demos-{teacher}", teacher=teacher, episodes=EPISODES)
        log.info("%s: %.0f CPU-seconds so far", demos, time.process_time())
        tuned = finetune_planner(demos.path, adapter := work / f"adapter-{teacher}", steps=STEPS)
        log.info("%s: %.0f CPU-seconds so far", tuned, time.process_time())
        results[teacher] = figures(drive(work / teacher, planner=teacher), greedy)
        taught = figures(drive(work / f"tuned-{teacher}", model=tuned.model), greedy)
        results[f"taught by {teacher}"] = taught | {"records": demos.records, "loss": curve(adapter)}
    if with_untuned:
        # An adapter that changes nothing, so that the base model gets the same images, size and arithmetic.
        base = finetune_planner(demos.path, work / "adapter-none", steps=1, learning_rate=1e-30)
        results["untuned"] = figures(drive(work / "untuned", model=base.model, limit=12), greedy)
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/finetune"), help="for data, adapters and runs")
    parser.add_argument("--teachers", nargs="+", default=["bug"])
    parser.add_argument("--untuned", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    results = measure(arguments.out, arguments.teachers, arguments.untuned)
    students = [f"taught by {teacher}" for teacher in arguments.teachers]
    missed = [f"{name} above greedy" for name in students if results[name]["gain"]["low"] <= 0]
    if arguments.json:
        print(json.dumps(results | {"missed": missed}, indent=2))
        return
    cell = "{mean:.1f} ({low:.0f} to {high:.0f})".format_map
    for name, row in results.items():
        print(f"{name:18}", *(f"{key} {cell(row[key])}" for key in (*METRICS, "gain")), row.get("loss", ""))
    print("missed", missed)


if __name__ == "__main__":
    main()

"""The navigator's scores in the preset industrial, on the shipped worlds and on twelve that are held out.

Each row is an ordinary run in a folder of its own under --out, so the script goes on where it was stopped.
Never tune on these worlds.
"""

import argparse
from pathlib import Path
from typing import Any

from results import show

from industrynav_ros import evaluate, generate_world

HELD_OUT_SEEDS = range(9001, 9013)
"""Consecutive seeds go through all twelve layouts."""
CONDITIONS: dict[str, dict[str, Any]] = {
    "default": {},
    "unreactive": {"movers": {"reactive": False}},
    "no_map": {"map": False},
    "no_scan": {"scan": False},
}
METRICS = (
    "SR",
    "safe_SR",
    "contacts",
    "contacts_at_fault",
    "contacts_person_at_fault",
    "field_violations",
    "people_delay",
    "time",
    "mean_speed",
)


def held_out_worlds(folder: Path) -> list[Path]:
    paths = [folder / f"held_out_{seed}.yaml" for seed in HELD_OUT_SEEDS]
    for seed, path in zip(HELD_OUT_SEEDS, paths, strict=True):
        if not path.exists():
            generate_world(path, seed=seed)
    return paths


def targets_of(condition: str, scores: dict[str, float]) -> dict[str, bool]:
    nobody_hit = {"no contact with a person at fault": scores["contacts_person_at_fault"] == 0}
    if condition == "default":
        speed = {"mean_speed 0.8": scores["mean_speed"] >= 0.8}
        return {"SR 100": scores["SR"] == 100, "safe_SR 98": scores["safe_SR"] >= 98} | nobody_hit | speed
    if condition == "unreactive":
        return {"safe_SR 90": scores["safe_SR"] >= 90} | nobody_hit
    return {"SR 95": scores["SR"] >= 95} if condition == "no_map" else {}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--out", type=Path, default=Path("runs/driving"))
    parser.add_argument("--image-size", type=int, default=160, help="of the navigator's frames")
    options = parser.parse_args()
    sets = {"shipped": {}, "held_out": {"worlds": held_out_worlds(options.out / "worlds")}}
    figures, targets = {}, {}
    for condition, settings in CONDITIONS.items():
        for name, worlds in sets.items():
            row = f"{name}_{condition}"
            summary = evaluate(
                preset="industrial",
                planner="navigator",
                engine="local",
                record=False,
                image_size=options.image_size,
                out=options.out / row,
                **worlds | settings,
            ).summary
            scores = {metric: summary.metrics[metric] for metric in METRICS}
            figures[row] = {metric: round(score, 2) for metric, score in scores.items()}
            targets |= {f"{row}: {target}": met for target, met in targets_of(condition, scores).items()}
    show(figures, targets, options.json)


if __name__ == "__main__":
    main()

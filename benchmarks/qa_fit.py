"""Fits the geometry solver's priors to labelled records without depth, and cross-validates them by image.

Each image's questions are answered with the priors that do best on all the other images.
"""

import argparse
import itertools
import statistics
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from results import show

from industrynav_ros.qa.geometry.camera import FITTED, Priors
from industrynav_ros.qa.geometry.camera_from_masks import camera_from_masks
from industrynav_ros.qa.geometry.outline import Outline
from industrynav_ros.qa.geometry.parser import kinds_named
from industrynav_ros.qa.geometry.scene import FrameGeometry
from industrynav_ros.qa.geometry.solver import solve
from industrynav_ros.qa.records import Record, read_records
from industrynav_ros.qa.scoring import is_right

LENGTHS = {
    "pallet_side": (1.0, 1.1, 1.15, 1.2, 1.25, 1.3, 1.4),
    "pallet_middle": (0.2, 0.4, 0.6, 0.8),
    "buffer_length": (5.8, 6.2, 6.6),
}
OVERLAPS = {"overlap": tuple(round(0.02 * step, 2) for step in range(1, 31))}
TARGETS = {"left_right": 95, "mcq": 90, "count": 90, "distance": 55}


def answer(record: Record, priors: Priors) -> object:
    return solve(
        record.question, FrameGeometry(record.masks, kinds_named(record.question), priors=priors)
    ).value


def loss(record: Record, value: object) -> float:
    """A distance's relative error, capped so that a wrong label does not steer the fit."""
    if record.category == "distance" and isinstance(value, float) and record.answer:
        return min(abs(value / float(record.answer) - 1), 0.25)
    return 0.0 if is_right(record.category, record.answer, value) else 0.25


def best(losses: np.ndarray) -> int:
    """Of equally good candidates, the middle one."""
    ties = np.flatnonzero(np.isclose(losses, losses.min()))
    return int(ties[len(ties) // 2])


def cross_validate(fitting: list[Record], scored: list[Record], grid: dict) -> tuple[dict, list[bool]]:
    """The fit to all of `fitting`, and whether each of `scored` is right when its image is left out."""
    candidates = [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
    losses = np.array([[loss(r, answer(r, replace(FITTED, **one))) for r in fitting] for one in candidates])
    right = []
    for record in scored:
        chosen = candidates[best(losses[:, [other.image != record.image for other in fitting]].sum(axis=1))]
        right.append(is_right(record.category, record.answer, answer(record, replace(FITTED, **chosen))))
    return candidates[best(losses.sum(axis=1))], right


def cameras(records: list[Record]) -> dict[str, object]:
    """Buffers fix a camera without any label. That gives three priors, and a check on what pallets tell."""
    views, misses = [], []
    for record in records:
        kinds, size = kinds_named(record.question), (record.masks[0].width, record.masks[0].height)
        pallets, buffers = (
            [Outline(mask) for mask, its in zip(record.masks, kinds, strict=False) if its == kind]
            for kind in ("pallet", "buffer")
        )
        if buffers:
            views.append(camera_from_masks(size, [], buffers, FITTED))
        if buffers and len(pallets) > 1:
            misses.append(abs(camera_from_masks(size, pallets[:2], [], FITTED).pitch - views[-1].pitch))
    return {
        "frames_with_buffers": len(views),
        "their_median_focal": statistics.median(view.intrinsics.fx / view.intrinsics.width for view in views),
        "their_mean_pitch": statistics.fmean(view.pitch for view in views),
        "their_mean_height": statistics.fmean(view.height for view in views),
        "frames_with_pallets_too": len(misses),
        "pitch_from_two_pallets_off_deg": float(np.degrees(statistics.median(misses))),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path, help="records of the data set, with masks and labels")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    records = [one for one in read_records(options.records) if isinstance(one, Record)]
    of = {category: [one for one in records if one.category == category] for category in TARGETS}
    others = [*of["distance"], *of["mcq"], *of["left_right"]]
    lengths, right = cross_validate(of["distance"], others, LENGTHS)
    overlap, counted = cross_validate(of["count"], of["count"], OVERLAPS)
    figures = {"fitted": lengths | overlap, "shipped": asdict(FITTED)} | cameras(records)
    results, targets = list(zip([*others, *of["count"]], [*right, *counted], strict=True)), {}
    for category, target in TARGETS.items():
        held_out = [is_so for record, is_so in results if record.category == category]
        figures[f"{category}_held_out"] = f"{sum(held_out)} of {len(held_out)}"
        targets[f"{category} of at least {target}%"] = 100 * sum(held_out) >= target * len(held_out)
    show(figures, targets, options.json)


if __name__ == "__main__":
    main()

"""The memory that reading a file as long as the data set's training file takes.

The records are made up, with eight full-size masks each. A process of its own reads and checks them all.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from results import show

from industrynav_ros.qa.masks import Mask
from industrynav_ros.qa.records import Record, read_records, write_records

MASKS_EACH, QUESTIONS_A_FRAME = 8, 6


def made_up(count: int) -> Iterator[Record]:
    dice = np.random.default_rng(0)
    blank = np.zeros((1080, 1920), np.uint8)
    places = dice.integers(200, 880, (97, 2)).tolist()
    masks = [Mask.from_pixels(cv2.circle(blank.copy(), place, 110, 1, -1)) for place in places]
    question = f"Which of the pallets {' '.join(['<mask>'] * MASKS_EACH)} is the leftmost?"
    for number in range(count):
        frame = number // QUESTIONS_A_FRAME
        own = tuple(masks[(frame * MASKS_EACH + k) % len(masks)] for k in range(MASKS_EACH))
        yield Record(f"{number:032x}", f"{frame:06}.png", question, own, "mcq", "0", "It is Region 0. " * 10)


def read(path: Path) -> dict[str, float]:
    start = time.process_time()
    count = sum(isinstance(record, Record) for record in read_records(path))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"records": count, "peak_mb": peak / 1e6, "cpu_s": time.process_time() - start}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=499_000)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "train.json"
        write_records(path, made_up(options.records))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as reader:
            figures = reader.submit(read, path).result() | {"file_mb": path.stat().st_size / 1e6}
    targets = {"under 500 MB": figures["peak_mb"] < 500, "all read": figures["records"] == options.records}
    show(figures, targets, options.json)


if __name__ == "__main__":
    main()

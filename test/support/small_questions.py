"""A tiny data set whose answers are plain to see."""

import json

import numpy as np
from PIL import Image

from industrynav_ros.core.errors import InputError
from industrynav_ros.qa.answers import writing_predictions
from industrynav_ros.qa.masks import Mask
from industrynav_ros.qa.records import BadRecord, Record, read_records, write_records

HEIGHT, WIDTH = 54, 96


def block(left, top=20, side=10):
    pixels = np.zeros((HEIGHT, WIDTH), bool)
    pixels[top : top + side, left : left + side] = True
    return Mask.from_pixels(pixels)


def sided(number):
    """Region 0 is on the left for even numbers. The question names its own number, as `bay N`."""
    masks, side = ((block(5), block(70)), "left") if number % 2 == 0 else ((block(70), block(5)), "right")
    question = f"In bay {number}, is the pallet <mask> to the left or right of the pallet <mask>?"
    return Record(f"q{number}", f"{number}.png", question, masks, "left_right", side, f"It is on the {side}.")


def write_questions(folder, records):
    """The path of `val.json`. Every pixel is 12345 mm away, and each frame has its own colour."""
    for part in ("images", "depths"):
        (folder / "val" / part).mkdir(parents=True, exist_ok=True)
    for at, record in enumerate(records):
        Image.new("RGB", (WIDTH, HEIGHT), (200, 40 * at % 256, 30)).save(folder / "val/images" / record.image)
        depth = Image.fromarray(np.full((HEIGHT, WIDTH), 12345, np.uint16))
        depth.save(folder / "val/depths" / record.image.replace(".png", "_depth.png"))
    write_records(folder / "val.json", records)
    return folder / "val.json"


def write_predictions(path, answers):
    with writing_predictions(path) as add:
        for name, answer in answers:
            add(name, answer)


def submitted(path):
    return [(entry["id"], entry["normalized_answer"]) for entry in json.loads(path.read_text())]


def explained(path):
    return {entry["id"]: entry for entry in json.loads(path.with_suffix(".steps.json").read_text())}


def require_records(path):
    """Raises what is wrong with the file, or with its first bad record."""
    for record in read_records(path):
        if isinstance(record, BadRecord):
            raise InputError(str(record))

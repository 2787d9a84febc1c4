"""A fine-tune on a file of questions: the sample that it draws, and the folder that it may resume."""

import functools
import hashlib
import heapq
import json
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import Field

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.json_files import write_json
from industrynav_ros.core.schema import to_data
from industrynav_ros.models.model_files import CHECKPOINT, CONFIG, FORMAT, LOSSES, NOTE, WEIGHTS, read_note
from industrynav_ros.models.recipe import MAY_CHANGE, Example, Recipe
from industrynav_ros.qa.pictures import Pictures
from industrynav_ros.qa.records import BadRecord, Record, read_records
from industrynav_ros.qa.settings import Prompting
from industrynav_ros.qa.vlm import images_for, prompt_for, target_for

log = logging.getLogger(__name__)


class Training(Prompting, Recipe):
    instructions: bool = Field(False, description="Whether the prompt explains what training would teach.")
    reasoning: bool = Field(True, description="Whether the free-form answer comes before the normalized one.")
    samples: int = Field(100_000, ge=1, le=5_000_000, description="The most records drawn from the file.")
    max_regions: int | None = Field(None, ge=1, description="Leave out questions with more regions.")


def draw_examples(questions: Path, pictures: Pictures, training: Training) -> list[Example]:
    """A uniform sample in one pass: the records whose ids hash highest. Only their text stays in memory."""
    kept: list[tuple[bytes, Example]] = []
    for record in _usable(questions, pictures, training):
        lot = hashlib.sha256(f"{training.seed}/{record.id}".encode(errors="backslashreplace")).digest()
        if len(kept) < training.samples:
            heapq.heappush(kept, (lot, _example(record, pictures, training)))
        elif lot > kept[0][0]:
            heapq.heapreplace(kept, (lot, _example(record, pictures, training)))
    if not kept:
        raise InputError(f"{questions} has no record to train on. Each needs a label and its pictures.")
    return [example for _, example in sorted(kept)]


def check_settings(out: Path, training: Training) -> None:
    """Refuse by name a setting that differs from the one that the checkpoint in `out` was trained with."""
    if (note := read_note(out)) is None:
        if taken := [name for name in (CONFIG, WEIGHTS, CHECKPOINT, LOSSES) if (out / name).exists()]:
            raise InputError(f"{out} holds a {taken[0]} that training would replace. Choose another --out.")
        return
    before, now = note["settings"], to_data(training)
    changed = [key for key in now if key not in MAY_CHANGE and before.get(key, now[key]) != now[key]]
    if changed and (out / CHECKPOINT).exists():
        named = ", ".join(f"{key} was {before[key]}, and is now {now[key]}" for key in changed)
        raise InputError(
            f"{out} was started with other settings: {named}. Restore that, or choose another --out."
        )


def write_note(out: Path, training: Training, examples: Sequence[Example]) -> None:
    digest = hashlib.sha256()
    for example in examples:
        digest.update(json.dumps([example.name, example.text, example.answer]).encode())
    sample = {"examples": len(examples), "sha256": digest.hexdigest()}
    if (out / CHECKPOINT).exists() and (read_note(out) or {}).get("sample") != sample:
        raise InputError(
            f"{out} was started on other questions. Give the same file, or choose another --out."
        )
    write_json(out / NOTE, {"format": FORMAT, "settings": to_data(training), "sample": sample})


def _usable(questions: Path, pictures: Pictures, training: Training) -> Iterator[Record]:
    for record in read_records(questions):
        if isinstance(record, BadRecord):
            log.warning("%s", record)
        elif fault := _fault(record, pictures, training):
            log.warning("%s", BadRecord(record.id, fault))
        elif len(record.masks) <= (training.max_regions or len(record.masks)):
            yield record


def _fault(record: Record, pictures: Pictures, training: Training) -> str | None:
    if record.answer is None:
        return "It has no 'normalized_answer' to learn from."
    try:
        needed = [pictures.image_path(record.image)] + [pictures.depth_path(record.image)] * training.depth
        return next((f"{path} is missing." for path in needed if not path.is_file()), None)
    except (InputError, OSError) as error:
        return str(error)


def _example(record: Record, pictures: Pictures, training: Training) -> Example:
    images = functools.partial(images_for, record.image, pictures, training)
    return Example(record.id, prompt_for(record, training), target_for(record, training.reasoning), images)

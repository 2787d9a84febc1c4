"""A fine-tune on a file of questions: its settings, and the sample that it draws."""

import functools
import hashlib
import heapq
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import Field, model_validator

from industrynav_ros.core.errors import InputError
from industrynav_ros.models.recipe import Example, Recipe
from industrynav_ros.qa.pictures import Pictures
from industrynav_ros.qa.records import BadRecord, Record, read_records
from industrynav_ros.qa.settings import EARLIER_PROMPTING, Prompting, Wording
from industrynav_ros.qa.vlm import images_for, prompt_for, target_for

PAPER = {
    "wording": "paper",
    "depth": True,
    "image_size": 384,
    "upscale": True,
    "reasoning": True,
    "favour_short": False,
    "steps": 12_500,
    "batch_size": 8,
    "learning_rate": 2e-4,
    "beta2": 0.999,
    "warmup_steps": 100,
    "rank": 128,
    "alpha": 256,
}
"""Where the paper's recipe differs from the defaults."""
EARLIER = PAPER | EARLIER_PROMPTING | {"recipe": "paper", "bfloat16": False}
"""What was in force for an adapter whose note lacks a setting."""
_REPEATS_UP_TO = {3: 3, 6: 2}
"""How often a question with at most so many regions is shown in an epoch."""
log = logging.getLogger(__name__)


class Training(Prompting, Recipe):
    recipe: Literal["quick", "paper"] = Field("quick", description="`paper` has the paper's defaults.")
    steps: int = Field(800, ge=1, le=10_000_000, description="Updates of the weights.")
    wording: Wording = Field("pointing", description="`pointing` teaches to name centres, then answer.")
    depth: bool = Field(False, description="Whether depth is sent as a second image.")
    image_size: int = Field(128, ge=16, le=4096, description="The side of the images, in pixels.")
    upscale: bool = Field(False, description="Whether the model may enlarge them to its own input size.")
    instructions: bool = Field(False, description="Whether the prompt explains what training would teach.")
    reasoning: bool = Field(False, description="Whether the free-form answer comes before the normalized.")
    samples: int = Field(100_000, ge=1, le=5_000_000, description="The most records drawn from the file.")
    max_regions: int | None = Field(None, ge=1, description="Leave out questions with more regions.")
    favour_short: bool = Field(True, description="Whether questions with few regions are shown more often.")

    @model_validator(mode="after")
    def _follows_its_recipe(self) -> "Training":
        if self.recipe == "paper":  # They are not marked as chosen, so a run that resumes keeps its own.
            self.__dict__.update({key: PAPER[key] for key in PAPER.keys() - self.model_fields_set})
        return self

    @property
    def upscales(self) -> bool:
        return self.upscale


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
    repeats = 1
    if training.favour_short:  # They are the cheapest, and teach what the longer ones build on.
        repeats = next((count for most, count in _REPEATS_UP_TO.items() if len(record.masks) <= most), 1)
    target = target_for(record, training.reasoning, training.wording)
    return Example(record.id, prompt_for(record, training), target, images, repeats)

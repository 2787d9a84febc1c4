"""The settings of a fine-tune, and its examples."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from industrynav_ros.core.camera import Rgb
from industrynav_ros.core.schema import Schema
from industrynav_ros.models.backend import Message
from industrynav_ros.models.model_files import Running

_DECAY_SHARE = 0.2
MAY_CHANGE = frozenset({"steps", "micro_batch", "checkpoint_every"})
"""Settings that may change when a fine-tune resumes."""


@dataclass(frozen=True, slots=True)
class Example:
    name: str
    prompt: str | tuple[Message, ...]
    """A question that follows its images, or a conversation whose images are parts `{"type": "image"}`."""
    answer: str
    images: Callable[[], tuple[Rgb, ...]]
    """Called when the example's turn comes. If it raises InputError, the example is left out."""
    repeats: int = 1
    """How often it is shown in an epoch."""


class Recipe(Schema):
    """The defaults teach a small model something in half an hour of one core.

    A model first learns the form of an answer, and then stays at chance for hundreds of examples. With a
    lower rate, a higher `beta2` or only its later layers adapted, SmolVLM-256M stayed there for longer.
    """

    model: str = Field("HuggingFaceTB/SmolVLM-256M-Instruct", min_length=1, description="The base model.")
    steps: int = Field(1200, ge=1, le=10_000_000, description="Updates of the weights.")
    batch_size: int = Field(4, ge=1, le=4096, description="Examples in one update.")
    micro_batch: int | None = Field(None, ge=1, description="Examples in one pass. Unset chooses by length.")
    learning_rate: float = Field(1e-3, gt=0, le=1, description="Of AdamW.")
    beta2: float = Field(0.95, ge=0, lt=1, description="Of AdamW.")
    weight_decay: float = Field(0.01, ge=0, le=1, description="Of AdamW.")
    warmup_steps: int = Field(10, ge=0, description="Over which the learning rate rises.")
    rank: int = Field(16, ge=1, le=4096, description="Of LoRA.")
    alpha: int = Field(32, ge=1, le=65_536, description="Of LoRA.")
    bfloat16: bool = Field(True, description="Whether a CPU that has instructions for it uses bfloat16.")
    checkpoint_every: int = Field(100, ge=1, description="Steps between checkpoints.")
    seed: int = Field(0, ge=0, lt=2**32, description="Sets the sample, its order and the first weights.")

    @property
    def running(self) -> Running:
        return Running(self.bfloat16)

    @property
    def upscales(self) -> bool:
        """Whether the model may enlarge images to its own input size."""
        return False

    def rate_at(self, step: int) -> float:
        """Flat between a warm-up and a decay over the last fifth, so that a run can be made longer."""
        rising = (step + 1) / (min(self.warmup_steps, self.steps // 10) + 1)
        falling = (self.steps - step) / math.ceil(self.steps * _DECAY_SHARE)
        return self.learning_rate * min(rising, 1.0, falling)

    def batch_at(self, step: int, examples: int) -> list[int]:
        """The examples of a step. They follow from the seed alone, so resuming needs no random state."""
        places = (divmod(step * self.batch_size + at, examples) for at in range(self.batch_size))
        return [int(_order(self.seed, epoch, examples)[place]) for epoch, place in places]


@functools.lru_cache(2)
def _order(seed: int, epoch: int, examples: int) -> NDArray[np.int64]:
    return np.random.default_rng([seed, epoch]).permutation(examples)

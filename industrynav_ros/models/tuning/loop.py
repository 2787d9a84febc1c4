"""The course of a fine-tune: batches in a fixed order, updates and checkpoints."""

import io
import json
import logging
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import safetensors.torch
import torch

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import reading, require_format, write_atomically
from industrynav_ros.models.adapter import CHECKPOINT, CONFIG, FORMAT, LOSSES, WEIGHTS
from industrynav_ros.models.hf_model import first_line
from industrynav_ros.models.tuning.learner import Learner, Shown
from industrynav_ros.models.tuning.recipe import Example, Recipe


def save(out: Path, learner: Learner, losses: list[float | None]) -> None:
    """The checkpoint is one file, so a crash leaves the old one or the new. The rest follows from it."""
    state, stored = learner.state(), io.BytesIO()
    torch.save({"format": FORMAT, "losses": losses, **state}, stored)
    write_atomically(out / CHECKPOINT, stored.getvalue())
    write_atomically(out / WEIGHTS, safetensors.torch.save(state["weights"], {"format": "pt"}))
    config = learner.config.to_dict() | {"inference_mode": True}
    write_atomically(out / CONFIG, json.dumps(config, indent=2, sort_keys=True, default=sorted) + "\n")
    rows = (f"{step},{'' if loss is None else f'{loss:.5f}'}\n" for step, loss in enumerate(losses, 1))
    write_atomically(out / LOSSES, "step,loss\n" + "".join(rows))


def restore(out: Path, learner: Learner) -> list[float | None]:
    """The loss of each step done so far."""
    if not (path := out / CHECKPOINT).exists():
        return []
    try:
        with reading(path) as file:
            state = torch.load(file, map_location="cpu", weights_only=True)
        require_format(state, FORMAT, path)
        learner.restore(state)
        return [None if loss is None else float(loss) for loss in state["losses"]]
    except InputError:
        raise
    except Exception as error:  # Pickle, zip and torch each have errors of their own.
        raise InputError(f"Cannot resume from {path}: {first_line(error)} Choose another --out.") from None


_LOADERS = 4
log = logging.getLogger(__name__)


def train(
    examples: Sequence[Example],
    recipe: Recipe,
    upscale: bool,
    out: Path,
    on_step: Callable[[int, float], None],
) -> list[float | None]:
    """Go on from the checkpoint in `out`, if any. Gives each step's loss; None if nothing was readable."""
    learner = Learner(recipe, upscale)
    losses = restore(out, learner)
    device = "a GPU" if learner.network.on_gpu else "the CPU"
    log.info("Training on %s with %d examples, from step %d.", device, len(examples), len(losses))
    with closing(_batches(examples, recipe, len(losses))) as batches:
        for step in range(len(losses), recipe.steps):
            try:
                loss = learner.measure(batch) if (batch := next(batches)) else None
            except KeyboardInterrupt:  # Only here are the weights sure to be those of a whole step.
                save(out, learner, losses)
                raise
            losses.append(loss)
            if loss is not None:
                learner.update(recipe.rate_at(step))
            if len(losses) % recipe.checkpoint_every == 0 and len(losses) < recipe.steps:
                save(out, learner, losses)
            if loss is not None:
                on_step(len(losses), loss)
    if all(loss is None for loss in losses):
        raise InputError("No example could be read, so nothing was trained.")
    save(out, learner, losses)
    return losses


def _batches(examples: Sequence[Example], recipe: Recipe, first: int) -> Generator[list[Shown], None, None]:
    """The next step's images load while this one trains."""
    with ThreadPoolExecutor(_LOADERS) as pool:

        def load(step: int) -> Iterator[Shown | None]:
            return pool.map(_shown, [examples[at] for at in recipe.batch_at(step, len(examples))])

        coming = load(first)
        for step in range(first + 1, recipe.steps + 1):
            current, coming = coming, load(step) if step < recipe.steps else iter(())
            yield list(filter(None, current))


def _shown(example: Example) -> Shown | None:
    try:
        return example, example.images()
    except InputError as error:
        log.warning("Record %s is left out. %s", example.name, error)
        return None

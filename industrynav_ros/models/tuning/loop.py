"""The course of a fine-tune: batches in a fixed order, updates and checkpoints."""

import logging
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from industrynav_ros.core.errors import InputError
from industrynav_ros.models.tuning.checkpoints import restore, save
from industrynav_ros.models.tuning.learner import Learner, Shown
from industrynav_ros.models.tuning.recipe import Example, Recipe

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

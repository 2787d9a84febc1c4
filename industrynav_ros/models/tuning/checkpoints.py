"""A fine-tune's checkpoint, and the adapter that is written with it."""

import io
import json
from pathlib import Path

import safetensors.torch
import torch

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import reading, require_format, write_atomically
from industrynav_ros.models.adapter import CHECKPOINT, CONFIG, FORMAT, LOSSES, WEIGHTS
from industrynav_ros.models.network import first_line
from industrynav_ros.models.tuning.learner import Learner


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

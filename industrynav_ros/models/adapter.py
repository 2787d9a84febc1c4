"""Reads the folder of a LoRA adapter, without torch."""

import hashlib
import os
from pathlib import Path
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import read_json, reading, require_format, user_path

CONFIG = "adapter_config.json"
WEIGHTS = "adapter_model.safetensors"
CHECKPOINT = "checkpoint.pt"
LOSSES = "losses.csv"
NOTE = "training.json"
"""How the adapter was trained. Adapters that others made have none."""
FORMAT = 1


def base_of(name: str) -> str | None:
    """The model that the adapter in this folder changes, or None if `name` is no such folder."""
    path = user_path(name) / CONFIG
    if not os.path.isfile(path):  # noqa: PTH113 (a model's name may be too long for a file)
        return None
    config = read_json(path)
    base = config.get("base_model_name_or_path") if isinstance(config, dict) else None
    if not isinstance(base, str):
        raise InputError(f"{path} names no base model. Set base_model_name_or_path there.")
    return base


def revision_of(name: str) -> str:
    """A hash of the adapter's weights, or an empty string if `name` is no adapter."""
    path = user_path(name) / WEIGHTS
    if not os.path.isfile(path):  # noqa: PTH113 (a model's name may be too long for a file)
        return ""
    digest = hashlib.sha256()
    with reading(path) as file:
        while block := file.read(2**20):
            digest.update(block)
    return digest.hexdigest()[:16]


def read_note(folder: Path) -> dict[str, Any] | None:
    if not (path := folder / NOTE).is_file():
        return None
    note = read_json(path)
    require_format(note, FORMAT, path)
    if not (isinstance(note, dict) and isinstance(note.get("settings"), dict)):
        raise InputError(f"{path} was not written by `qa finetune`, or is damaged.")
    return note

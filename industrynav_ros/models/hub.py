"""Loading from the Hugging Face hub."""

import logging
import os
from collections.abc import Callable
from typing import TypeVar

from industrynav_ros.core.files import user_path

Loaded = TypeVar("Loaded")
log = logging.getLogger(__name__)


def disk_first(name: str, load: Callable[..., Loaded]) -> Loaded:
    """Load the model `name`, and say what that downloads. `load` takes `local_files_only`.

    The disk comes first because, with no network, the hub's client retries each file for a while.
    """
    try:
        return load(local_files_only=True)
    except Exception:  # A missing file has many errors. Any other fault comes again.
        if os.path.isdir(user_path(name)):  # noqa: PTH112 (a model's name may be too long for a file)
            raise
    _announce(name)
    return load(local_files_only=False)


def _announce(name: str) -> None:
    import huggingface_hub as hub

    files = [file.rfilename for file in hub.model_info(name).siblings or () if "/" not in file.rfilename]
    # As transformers chooses: the older format only where there is no other.
    weights = [f for f in files if f.endswith(".safetensors")] or [f for f in files if f.endswith(".bin")]
    size = sum(hub.get_hf_file_metadata(hub.hf_hub_url(name, file)).size or 0 for file in weights)
    log.info(
        "Downloading %s, about %s MB, from %s into %s. This happens once.",
        name,
        f"{size / 1e6:,.0f}",
        hub.constants.ENDPOINT,
        hub.constants.HF_HUB_CACHE,
    )

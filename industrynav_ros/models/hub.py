"""Loading from the Hugging Face hub."""

from collections.abc import Callable
from typing import TypeVar

Loaded = TypeVar("Loaded")


def disk_first(load: Callable[..., Loaded]) -> Loaded:
    """`load` takes `local_files_only`. With no network, the hub's client retries each file for a while."""
    try:
        return load(local_files_only=True)
    except Exception:  # A missing file has many errors. Any other fault comes again.
        return load(local_files_only=False)

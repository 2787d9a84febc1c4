"""The `city` extra, which making a city needs and running one does not."""

from importlib.util import find_spec
from pathlib import Path

from industrynav_ros.core.errors import InputError


def require_extra(package: str) -> Path:
    """The package's folder. Importing `sumo` would point PROJ at another version's data."""
    spec = find_spec(package)
    if not (spec and spec.origin):
        raise InputError(
            "Making a city needs osmium and SUMO. Install the `city` extra: pip install '.[city]'."
        )
    return Path(spec.origin).parent

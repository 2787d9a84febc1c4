"""The `city` extra, which making a city needs and running one does not."""

import os
import subprocess
from importlib.util import find_spec
from pathlib import Path

from industrynav_ros.core.errors import IndustryNavError, InputError

_PATIENCE = 3_600


def require_extra(package: str) -> Path:
    """The package's folder. Importing `sumo` would point PROJ at another version's data."""
    spec = find_spec(package)
    if not (spec and spec.origin):
        raise InputError(
            "Making a city needs osmium and SUMO. Install the `city` extra: pip install '.[city]'."
        )
    return Path(spec.origin).parent


def run_sumo(program: str, options: dict[str, object], folder: Path) -> None:
    """Run one of SUMO's programs on files in `folder`. Validation would look for schemas online."""
    home = require_extra("sumo")
    chosen = {"xml-validation": "never", "no-warnings": True, **options}
    command = [
        str(home / "bin" / program),
        *(f"--{key}={str(value).lower()}" for key, value in chosen.items()),
    ]
    environment = {**os.environ, "SUMO_HOME": str(home), "PROJ_DATA": str(home / "data" / "proj")}
    try:
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=_PATIENCE)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise IndustryNavError(f"SUMO's {program} did not run: {error}") from None
    if done.returncode:
        raise IndustryNavError(
            f"SUMO's {program} failed: {done.stderr.decode(errors='replace').strip()[-600:]}"
        )

"""Writing SUMO's files and running its programs."""

import os
import subprocess
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree as ET

from industrynav_ros.core.errors import IndustryNavError

_PATIENCE = 3_600


def element(tag: str, children: Iterable[ET.Element] = (), **attributes: object) -> ET.Element:
    made = ET.Element(tag, {key: str(value) for key, value in attributes.items()})
    made.extend(list(children))
    return made


def write_xml(path: Path, root: str, children: Iterable[ET.Element]) -> None:
    ET.ElementTree(element(root, children)).write(path, "utf-8")


def run_sumo(program: str, options: dict[str, object], folder: Path) -> None:
    """Run one of SUMO's programs on files in `folder`. Validation would look for schemas online."""
    spec = find_spec("sumo")  # Importing it would point PROJ at another version's data.
    assert spec is not None
    home = Path(str(spec.origin)).parent
    chosen = {"xml-validation": "never", "no-warnings": True, **options}
    command = [
        str(home / "bin" / program),
        *(f"--{key}={str(value).lower()}" for key, value in chosen.items()),
    ]
    environment = {**os.environ, "SUMO_HOME": str(home), "PROJ_DATA": str(home / "data" / "proj")}
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, timeout=_PATIENCE, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise IndustryNavError(f"SUMO's {program} did not run: {error}") from None
    if done.returncode:
        raise IndustryNavError(
            f"SUMO's {program} failed: {done.stderr.decode(errors='replace').strip()[-600:]}"
        )

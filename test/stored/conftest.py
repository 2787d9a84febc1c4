import shutil
from pathlib import Path

import pytest

from industrynav_ros.navigation.run_folder import ROBOT
from industrynav_ros.world.kit.catalog import KIT_VERSION
from support.damage import edit_json

SECOND_RELEASE = Path(__file__).parent / "0.2.0"


@pytest.fixture
def stored_sample(tmp_path):
    """Gives a copy of a sample of 0.2.0, by its name."""

    def with_todays_kit(manifest):
        """Another kit builds other scenes from the same file, and is rightly refused."""
        for name in manifest["worlds"].keys() - {ROBOT}:
            manifest["worlds"][name]["kit"] = KIT_VERSION

    def copy(name):
        folder = shutil.copytree(SECOND_RELEASE / name, tmp_path / name)
        for path in folder.rglob("run.json"):
            edit_json(path, with_todays_kit)
        return folder

    return copy

import os
from pathlib import Path

import hypothesis
import pytest

# No test is timed, and every run tries the same examples. `--hypothesis-profile fuzz` looks for new ones.
_UNTIMED = {"deadline": None, "suppress_health_check": [hypothesis.HealthCheck.too_slow]}
hypothesis.settings.register_profile("seeded", derandomize=True, database=None, **_UNTIMED)
hypothesis.settings.register_profile("fuzz", derandomize=False, max_examples=20_000, **_UNTIMED)
hypothesis.settings.load_profile("seeded")

# Away from domain 0, where a developer's own robot may be.
os.environ["ROS_DOMAIN_ID"] = str(20 + os.getpid() % 80)
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"


@pytest.fixture(scope="session")
def test_data():
    """The folder of real files made by others, which is not part of the project."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("INDUSTRYNAV_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip("needs files made by others: set INDUSTRYNAV_TEST_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def yard(tmp_path_factory):
    """The path of a small world; see support/worlds.py."""
    from support.worlds import write_yard

    return write_yard(tmp_path_factory.mktemp("worlds"))

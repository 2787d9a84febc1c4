import gc
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
MOST_WORKERS = 8
# These start first, so that no worker is left alone with one of them at the end.
LONGEST_FIRST = (
    "torch",
    "test/docs/test_pages",
    "test/ros/test_robot",
    "test/ros/launching/",
    "test/harness/test_resume",
    "computing",
    "test/ros/",
    "test/city/server/",
    "test/cli/",
    "test/api/",
    "",
)
# One worker takes all of these, and uses the core that is free while the others wait for ROS and for servers.
COMPUTING = ("test/control/", "test/qa/", "test/render/", "test/robot/", "test/scoring/", "test/world/")
# Only these look at a run's pictures.
FULL_SIZE_PLANS = ("test/docs/", "test/navigation/report/", "test/stored/")

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"

# Tests start hundreds of processes. None should compile the package again, or spin a pool of threads.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ.setdefault("INDUSTRYNAV_TEST_FORKS", "1")  # See support/forked.py.
# A worker holds millions of objects, which the stock threshold has the collector walk again and again.
gc.set_threshold(50_000)


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config):
    """`colcon test` starts pytest with ROS's own Python. Hand over to the one that has our dependencies."""
    if os.environ.pop("COLCON", None) and not Path(sys.prefix).resolve().is_relative_to(ROOT):
        return subprocess.call([ROOT / "scripts" / "pytest", *config.invocation_params.args])
    _seed_property_tests()
    return None


def pytest_configure():
    from support.domains import own_domain

    os.environ["ROS_DOMAIN_ID"] = own_domain()


def _seed_property_tests():
    """Every run tries the same examples, untimed. `--hypothesis-profile fuzz` looks for new ones."""
    from hypothesis import HealthCheck, settings

    untimed = {"deadline": None, "suppress_health_check": [HealthCheck.too_slow]}
    settings.register_profile("seeded", derandomize=True, database=None, **untimed)
    settings.register_profile("fuzz", derandomize=False, max_examples=20_000, **untimed)
    settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Two to a core, since tests of processes spend half of their time waiting."""
    return min(2 * (os.cpu_count() or 1), MOST_WORKERS)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share fixtures, so they go to one worker, unless the file names a wider group."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            file = item.nodeid.partition("::")[0]
            item.add_marker(pytest.mark.xdist_group("computing" if file.startswith(COMPUTING) else file))
    items.sort(key=_turn)


def pytest_collection_finish():
    gc.freeze()


def pytest_runtest_logstart():
    from support.forked import restore_start_variables

    restore_start_variables()


def _turn(item):
    [group] = item.get_closest_marker("xdist_group").args
    return [group.startswith(start) for start in LONGEST_FIRST].index(True)


@pytest.fixture(scope="session", autouse=True)
def _forked_processes():
    from support.dask_workers import fork_dask_workers
    from support.forked import fork_nodes

    fork_nodes()
    fork_dask_workers()


@pytest.fixture(autouse=True)
def _small_plans(request):
    """At full size, drawing its trajectories takes a short run as long as all the rest."""
    from industrynav_ros.navigation.report import previews

    with pytest.MonkeyPatch.context() as patch:
        if not request.node.nodeid.startswith(FULL_SIZE_PLANS):
            patch.setattr(previews, "PLAN_SIZE", (320, 192))
        yield
    previews.previews.clear()


@pytest.fixture(scope="session")
def test_data():
    """The folder of real files made by others, which is not part of the project."""
    folder = Path(os.environ.get("INDUSTRYNAV_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs files made by others: set INDUSTRYNAV_TEST_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def yard(tmp_path_factory):
    """The path of a small world; see support/worlds.py."""
    from support.worlds import write_yard

    return write_yard(tmp_path_factory.mktemp("worlds"))


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    """This package, built by colcon; see support/workspace.py."""
    from support.workspace import Workspace

    return Workspace(tmp_path_factory.mktemp("workspace"))

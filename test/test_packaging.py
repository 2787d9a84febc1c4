import ast
import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree as ET

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import industrynav_ros

ROOT = Path(__file__).parents[1]
MANIFEST = ET.parse(ROOT / "package.xml").getroot()
SHIPPED = ["config", "launch", "worlds"]


def files_under(root, *folders):
    paths = (path for folder in folders for path in (root / folder).rglob("*") if path.is_file())
    return {path.relative_to(root) for path in paths if "__pycache__" not in path.parts}


def imported_names():
    names = set()
    for path in (ROOT / "industrynav_ros").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.add(node.module)
    return {name.partition(".")[0] for name in names} - {*sys.stdlib_module_names, "industrynav_ros"}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The package, installed from a copy of the checkout in the way that colcon does it."""

    source, prefix = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("prefix")
    files = files_under(ROOT, "industrynav_ros", "resource", *SHIPPED)
    for name in [*files, "package.xml", "setup.cfg", "setup.py"]:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    places = [f"--home={prefix}", f"--install-lib={prefix / 'python'}", "--record=record.txt"]
    command = [sys.executable, "setup.py", "install", "--single-version-externally-managed", "--no-compile"]
    subprocess.run([*command, *places], cwd=source, check=True, capture_output=True)
    return prefix


@pytest.fixture(scope="module")
def requirements(installed):
    [distribution] = importlib.metadata.distributions(path=[str(installed / "python")])
    return [Requirement(line) for line in distribution.requires]


def test_the_manifest_and_the_package_give_one_version():
    assert MANIFEST.findtext("version") == industrynav_ros.__version__


@pytest.mark.slow
def test_an_install_holds_every_file_of_the_package(installed):
    assert files_under(installed / "python", "industrynav_ros") == files_under(ROOT, "industrynav_ros")


def test_an_install_shares_every_world_setting_and_launch_file(installed):
    assert files_under(installed / "share/industrynav_ros", *SHIPPED) == files_under(ROOT, *SHIPPED)


def test_an_install_puts_the_command_where_ros2_run_looks(installed):
    assert (installed / "share/ament_index/resource_index/packages/industrynav_ros").is_file()
    command = [sys.executable, installed / "lib/industrynav_ros/industrynav", "eval", "--help"]
    environment = {**os.environ, "PYTHONPATH": str(installed / "python")}
    result = subprocess.run(
        command, env=environment, cwd=installed, capture_output=True, text=True, check=True
    )
    assert "--planner" in result.stdout


def test_the_command_of_an_install_without_its_dependencies_says_how_to_get_them(installed):
    command = [sys.executable, "-S", installed / "lib/industrynav_ros/industrynav", "--help"]
    environment = {**os.environ, "PYTHONPATH": str(installed / "python")}
    result = subprocess.run(
        command, env=environment, cwd=installed, capture_output=True, text=True, check=False
    )
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert re.search("No module named 'click'.*scripts/workspace", result.stderr)


def test_every_ros_package_that_the_manifest_names_is_used():
    sources = [*(ROOT / "industrynav_ros").rglob("*.py"), *(ROOT / "launch").glob("*.py")]
    words = {word for path in sources for word in re.findall(r"\w+", path.read_text())}
    for_the_ros2_command = {"ros2launch", "rosbag2_storage_mcap"}
    assert {depend.text for depend in MANIFEST.iter("exec_depend")} - words - for_the_ros2_command == set()


def test_only_humble_is_given_the_mcap_plugin_which_later_distributions_come_with():
    conditions = {depend.text: depend.get("condition") for depend in MANIFEST.findall("*[@condition]")}
    assert conditions == {"rosbag2_storage_mcap": "$ROS_DISTRO == humble"}


@pytest.mark.slow
def test_everything_imported_is_a_declared_dependency(requirements):
    declared = {canonicalize_name(requirement.name) for requirement in requirements}
    declared |= {canonicalize_name(depend.text) for depend in MANIFEST.iter("exec_depend")}
    providers = {**importlib.metadata.packages_distributions(), "cv2": ["opencv-python-headless"]}
    providers["sklearn"] = ["scikit-learn"]  # Python 3.10 cannot tell.
    undeclared = {
        name
        for name in imported_names()
        if declared.isdisjoint(map(canonicalize_name, [name, *providers.get(name, [])]))
    }
    assert undeclared == set()

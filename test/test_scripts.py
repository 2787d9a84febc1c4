"""The scripts, in a copy of the checkout where stand-ins take the place of the programs that install."""

import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import setuptools
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
SOURCED = {"ROS_DISTRO": "jazzy", "AMENT_PREFIX_PATH": "/opt/ros/jazzy"}
RECORDER = """import json, os, pathlib, sys
name = pathlib.Path(sys.argv[1]).name
with open(os.environ["CALLS"], "a") as file:
    print(json.dumps([name, sys.argv[2:], dict(os.environ)]), file=file)
sys.exit(os.environ.get("FAILING") == name)
"""


def program(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


class Checkout:
    def __init__(self, folder):
        self.root, self._calls = folder / "my clone", folder / "calls.jsonl"
        shutil.copytree(ROOT / "scripts", self.root / "scripts")
        for name in ("setup.py", "requirements.lock"):
            shutil.copy(ROOT / name, self.root)
        self._calls.touch()
        self.record("scripts/system-packages")
        for venv in (".venv", ".venv-jazzy"):
            self.record(f"{venv}/bin/uv", f"{venv}/bin/industrynav")
            program(self.root / venv / "bin/python", f'exec {shlex.quote(sys.executable)} "$@"')
            (self.root / venv / "sdk/embodiedcity").mkdir(parents=True)

    def record(self, *names):
        for path in (self.root / name for name in names):
            command = shlex.join([sys.executable, "-S", "-c", RECORDER, str(path)])
            program(path, f'exec {command} "$@"')

    def run(self, line, **variables):
        """Run a script from another folder, and forget the calls of earlier runs."""
        self._calls.write_text("")
        script, *arguments = shlex.split(line)
        kept = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
        environment = {**kept, "CALLS": str(self._calls), "PIP_CONFIG_FILE": os.devnull, **variables}
        command = [self.root / script, *arguments]
        return subprocess.run(command, env=environment, cwd="/", capture_output=True, text=True, check=False)

    def arguments(self, name):
        return [arguments for called, arguments, _ in self._read() if called == name]

    def environment(self, name):
        [environment] = [environment for called, _, environment in self._read() if called == name]
        return environment

    def installed(self):
        return [words[words.index("--editable") + 1] for words in self.arguments("uv") if "install" in words]

    def _read(self):
        return map(json.loads, self._calls.read_text().splitlines())


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path.resolve())


def test_the_lock_satisfies_every_requirement(monkeypatch):
    declared = {}
    monkeypatch.setattr(setuptools, "setup", lambda **arguments: declared.update(arguments))
    monkeypatch.delenv("COLCON", raising=False)
    monkeypatch.chdir(ROOT)
    runpy.run_path("setup.py")
    pins = re.findall(r"(?m)^([\w-]+)==(\S+)", (ROOT / "requirements.lock").read_text())
    for group in (declared["install_requires"], *declared["extras_require"].values()):
        for requirement in map(Requirement, group):
            versions = [version for name, version in pins if name == canonicalize_name(requirement.name)]
            assert versions, f"{requirement} is not in requirements.lock: run scripts/lock"
            assert all(version in requirement.specifier for version in versions), requirement


@pytest.mark.slow
def test_the_command_gets_its_arguments_and_only_the_first_start_installs(checkout):
    first = checkout.run("scripts/industrynav eval --out 'my run'")
    assert (first.returncode, first.stdout, checkout.installed()) == (0, "", [".[ros]"])
    assert checkout.arguments("industrynav") == [["eval", "--out", "my run"]]
    assert Path(checkout.environment("industrynav")["INDUSTRYNAV_SETUP"]) == checkout.root / "scripts/setup"

    second = checkout.run("scripts/industrynav eval")
    assert (second.returncode, second.stderr, checkout.arguments("uv")) == (0, "", [])


@pytest.mark.slow
@pytest.mark.parametrize("changed", ["setup.py", "requirements.lock"])
def test_a_change_of_dependencies_reaches_the_extras_installed_earlier(checkout, changed):
    checkout.run("scripts/setup video")
    with (checkout.root / changed).open("a") as file:
        file.write("# changed\n")
    checkout.run("scripts/setup")
    assert checkout.installed() == [".[ros,video]"]


@pytest.mark.slow
def test_a_checkout_that_was_moved_installs_its_commands_again(checkout):
    checkout.run("scripts/setup")
    assert "--reinstall" not in checkout.arguments("uv")[0]
    checkout.root = checkout.root.rename(checkout.root.with_name("elsewhere"))
    checkout.run("scripts/setup")
    assert "--reinstall" in checkout.arguments("uv")[0]


def test_a_failed_install_starts_no_command_and_is_tried_again(checkout):
    failed = checkout.run("scripts/industrynav eval", FAILING="uv")
    assert (failed.returncode, checkout.arguments("industrynav")) == (1, [])
    assert "needs the network" in failed.stderr
    checkout.run("scripts/industrynav eval")
    assert checkout.installed() == [".[ros]"]


def test_a_python_without_ensurepip_is_told_its_package_and_not_to_check_the_network(checkout):
    (checkout.root / ".venv/bin/uv").unlink()
    program(checkout.root / ".venv/bin/python", "echo No module named ensurepip >&2; exit 1")
    failed = checkout.run("scripts/industrynav eval")
    assert (failed.returncode, checkout.arguments("industrynav")) == (1, [])
    assert "install python3-venv" in failed.stderr.splitlines()[-1]
    assert "network" not in failed.stderr


def test_a_sourced_ros_gets_its_own_environment_without_the_wheels(checkout):
    assert checkout.run("scripts/setup colcon", **SOURCED).stdout == f"{checkout.root}/.venv-jazzy\n"
    assert checkout.installed() == [".[colcon]"]


def test_uv_looks_where_pip_would(checkout, tmp_path):
    (settings := tmp_path / "pip.conf").write_text(
        "[global]\nindex-url = file:///overridden\nfind-links =\n  /one\n  /two\n"
        "[install]\nindex-url = file:///mirror\nextra-index-url = file:///overridden\n"
    )
    checkout.run("scripts/setup", PIP_CONFIG_FILE=str(settings), PIP_EXTRA_INDEX_URL="file:///cpu")
    told = [
        checkout.environment("uv")[f"UV_{name}"] for name in ("INDEX_URL", "EXTRA_INDEX_URL", "FIND_LINKS")
    ]
    assert told == ["file:///mirror", "file:///cpu", "/one,/two"]


@pytest.mark.parametrize(
    ("given", "passed"),
    [("", []), ("-k 'a or b'", ["-k", "a or b"]), ("--quick test/core", ["-m", "not slow", "test/core"])],
)
def test_only_quick_leaves_the_slow_tests_out(checkout, given, passed):
    checkout.record("scripts/lint", "scripts/pytest")
    assert checkout.run(f"scripts/test {given}").returncode == 0
    assert (checkout.arguments("lint"), checkout.arguments("pytest")) == ([[]], [passed])


@pytest.mark.parametrize("failing", ["ruff", "lint-imports", "mypy", "pytest"])
def test_any_check_that_fails_fails_the_tests(checkout, failing):
    program(checkout.root / "scripts/setup", "echo .venv")
    checkout.record(".venv/bin/ruff", ".venv/bin/lint-imports", ".venv/bin/mypy", "scripts/pytest")
    assert checkout.run("scripts/test --quick", FAILING=failing).returncode == 1
    assert checkout.arguments(failing)


def system_packages(folder, *extras, user=1000, programs=(), libraries=""):
    """Run the script on a system that has only these programs and libraries."""
    for name in programs:
        program(folder / name, "")
    program(folder / "apt-get", 'echo "apt-get $*" >&2')
    program(folder / "id", f"echo {user}")
    program(folder / "ldconfig", f"echo {libraries}")
    program(folder / "grep", f'exec {shutil.which("grep")} "$@"')
    program(folder / "python", "")
    command = [ROOT / "scripts/system-packages", "python", *extras]
    return subprocess.run(command, env={"PATH": str(folder)}, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(("extra", "package"), [("ros", "make"), ("city", "libxrender1"), ("dev", "npm")])
def test_a_package_is_asked_for_only_by_what_needs_it(tmp_path, extra, package):
    assert package in system_packages(tmp_path, extra).stderr.split()
    assert package not in system_packages(tmp_path).stderr.split()


@pytest.mark.parametrize(
    ("extras", "programs", "status", "named"),
    [(["dev"], [], 1, "g++ chromium"), (["dev"], ["c++"], 0, "chromium"), ([], [], 0, "g++")],
)
def test_a_user_is_given_the_command_and_only_tests_that_would_fail_do_not_start(
    tmp_path, extras, programs, status, named
):
    programs = [*programs, "npm", "xdotool", "Xvfb"]
    result = system_packages(tmp_path, *extras, programs=programs, libraries="libEGL.so libGL.so")
    assert result.returncode == status
    assert result.stderr.endswith(f"Run: sudo apt-get install --no-install-recommends {named}\n")


def test_root_gets_the_packages_installed(tmp_path):
    result = system_packages(tmp_path, user=0, libraries="libEGL.so libGL.so")
    assert result.returncode == 0
    assert re.search(r"apt-get .* install --no-install-recommends g\+\+\n$", result.stderr)

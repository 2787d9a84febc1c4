import subprocess
import sys
import venv
from pathlib import Path

import pytest

from industrynav_ros.ros.ros2_launch.command_line import (
    LaunchError,
    interpreter,
    invocation,
    namespace_under,
    options,
    refuse_unknown,
)
from support.model_server import ModelServer
from support.runs import environment

ROOT = Path(__file__).parents[1]


def installed_launch_file(prefix, python):
    """Where colcon puts the launch file, beside a command that `python` built."""
    command = prefix / "lib/industrynav_ros/industrynav"
    command.parent.mkdir(parents=True)
    command.write_text(f"#!{python}\nimport sys\n")
    return prefix / "share/industrynav_ros/launch/eval.launch.py"


def test_values_stay_text_and_empty_arguments_are_left_out():
    arguments = {
        "base_url": "http://127.0.0.1:1/v1",
        "model": "",
        "seed": "010",
        "start": "-1,2,0",
        "set": "",
    }
    assert options(arguments) == ["--base-url=http://127.0.0.1:1/v1", "--seed=010", "--start=-1,2,0"]


def test_each_pair_in_set_becomes_an_option():
    assert options({"set": "max_steps=3 label='a b'"}) == ["--set=max_steps=3", "--set=label=a b"]


@pytest.mark.slow
def test_options_reach_the_command_but_not_the_line_that_launch_logs(yard, tmp_path):
    with ModelServer(root="/") as server:
        given = {"model": "m", "base_url": f"{server.url}?jwt=swordfish", "worlds": yard, "out": tmp_path}
        given["set"] = "engine=local limit=1 max_steps=1 image_size=64 extra_body.token=swordfish"
        command, variables = invocation(sys.executable, ["eval", *options(given)])
        subprocess.run(command, env=environment(variables), capture_output=True, check=True)
    (request,) = server.requests
    assert (request.path.partition("?")[2], request.body["token"]) == ("jwt=swordfish", "swordfish")
    assert "swordfish" not in " ".join(command)


def test_an_open_quote_in_set_is_named():
    with pytest.raises(LaunchError, match=r"set:= is not KEY=VALUE .* closing quotation"):
        options({"set": "label='a"})


@pytest.mark.parametrize(
    ("given", "advice"), [("modle:=x", "Did you mean 'model'"), ("max_steps:=3", "set:='max_steps=VALUE'")]
)
def test_an_unknown_argument_is_refused_with_advice(given, advice):
    with pytest.raises(LaunchError, match=advice):
        refuse_unknown(["limit:=1", "launch-prefix:=gdb", given], ["model", "limit"])


@pytest.mark.parametrize(
    ("pushed", "given", "meant"),
    [
        ("", "", ""),
        ("/", "tb4", "tb4"),
        ("/site", "", "/site"),
        ("/site", "tb4", "/site/tb4"),
        ("/site", "/tb4", "/tb4"),
        ("/site/tb4", "tb4", "/site/tb4"),
        ("/site/big_tb4", "tb4", "/site/big_tb4/tb4"),
    ],
)
def test_a_namespace_lies_below_the_one_that_a_parent_has_pushed(pushed, given, meant):
    assert namespace_under(pushed, given) == meant


def test_the_interpreter_is_the_one_that_built_the_package(tmp_path):
    builder = tmp_path / "its python"
    builder.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    builder.chmod(0o755)
    assert interpreter(installed_launch_file(tmp_path, f'"{builder}"')) == str(builder)


def test_a_checkout_uses_the_running_interpreter():
    assert interpreter(ROOT / "launch/eval.launch.py") == sys.executable


def test_an_interpreter_without_the_dependencies_names_the_workspace_script(tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    with pytest.raises(LaunchError, match=r"moderngl.*scripts/workspace"):
        interpreter(installed_launch_file(tmp_path, tmp_path / "bare/bin/python"))


def test_a_deleted_interpreter_names_the_workspace_script(tmp_path):
    with pytest.raises(LaunchError, match=r"no longer starts.*scripts/workspace"):
        interpreter(installed_launch_file(tmp_path, tmp_path / "gone/python"))


def test_what_the_launch_file_imports_needs_only_the_standard_library():
    command = [sys.executable, "-S", "-E", "-c", "import industrynav_ros.ros.ros2_launch.command_line"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr

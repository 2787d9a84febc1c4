"""What a launch file does before any node starts. It needs no `launch`."""

import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from industrynav_ros import IndustryNavError, InputError
from industrynav_ros.ros.launching.arguments import ask_for_layout, namespace_under, pairs_in, refuse_unknown
from industrynav_ros.ros.launching.layout import NodeSpec
from industrynav_ros.ros.launching.parameter_files import settings_in
from support.runs import COMMAND, environment, needs_ros

ROOT = Path(__file__).parents[3]
NODES, KEYS = ("episode_node", "safety_monitor_node", "sim_node"), ("warning", "max_steps", "tasks")


@pytest.fixture(autouse=True)
def _this_package(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", environment()["PYTHONPATH"])


def parameter_file(folder, entries):
    (path := folder / "params.yaml").write_text(yaml.dump(entries, sort_keys=False))
    return str(path)


@pytest.mark.slow
@needs_ros
def test_each_node_gets_only_its_own_settings_and_values_stay_as_typed(yard):
    arguments = {"model": "010", "base_url": "http://127.0.0.1:1/v1?jwt=swordfish", "worlds": str(yard)}
    arguments |= {"record": "false", "seed": "", "set": "warning.distance=0.5 'extra_body.token=sword fish'"}
    layout, said = ask_for_layout(COMMAND, "eval", arguments, [], is_included=False)
    given = {node.name: dict(node.settings) for node in layout.others}
    assert {settings.pop("run_id") for settings in given.values()} == {layout.main.settings["run_id"]}
    assert given == {
        "sim_node": {"warning": {"distance": 0.5}},
        "safety_monitor_node": {"warning": {"distance": 0.5}},
        "planner_node": {
            "model": "010",
            "base_url": arguments["base_url"],
            "extra_body": {"token": "sword fish"},
        },
        "metrics_node": {},
    }
    assert ("To run" in said, "sword" in said) == (True, False)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "parameters", "said"),
    [
        ({"record": "perhaps"}, [], "record: Input should be a valid boolean"),
        ({}, [("model", "waffle")], "model:=waffle may be an argument of the launch file that includes"),
        ({"model": "waffle", "planner": "mine:Planner"}, [], "model:=waffle may be"),
        ({}, ["gone.yaml"], "gone.yaml"),
    ],
)
def test_what_is_wrong_is_named_in_one_line(arguments, parameters, said):
    with pytest.raises(IndustryNavError, match=said) as refusal:
        ask_for_layout(COMMAND, "eval", arguments, parameters, is_included=True)
    assert "\n" not in str(refusal.value)


@pytest.mark.slow
@needs_ros
def test_an_include_can_hide_its_parents_model(yard):
    arguments = {"model": "waffle", "set": "model=null", "worlds": str(yard)}
    layout, _ = ask_for_layout(COMMAND, "eval", arguments, [("model", "burger")], is_included=True)
    assert layout.main.settings["model"] is None


def test_a_deleted_interpreter_names_the_workspace_script(tmp_path):
    (command := tmp_path / "industrynav").write_text(f"#!{tmp_path}/gone/python\n")
    command.chmod(0o755)
    with pytest.raises(IndustryNavError, match=r"no longer starts.*scripts/workspace"):
        ask_for_layout([command], "eval", {}, [], is_included=False)


def test_an_open_quote_in_set_is_named():
    with pytest.raises(InputError, match=r"set:= is not KEY=VALUE .* closing quotation"):
        pairs_in("label='a")


@pytest.mark.parametrize(
    ("given", "advice"), [("modle:=x", "Did you mean 'model'"), ("max_steps:=3", "set:='max_steps=VALUE'")]
)
def test_an_unknown_argument_is_refused_with_advice(given, advice):
    with pytest.raises(InputError, match=advice):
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


def test_a_nodes_own_entry_overrides_one_for_all_and_other_nodes_entries_do_not_count(tmp_path):
    entries = {
        "safety_monitor_node": {"ros__parameters": {"warning": {"distance": 0.5}, "robot_radius": 1}},
        "/**": {"ros__parameters": {"warning.distance": 2.0, "max_steps": 9}},
        "one": {"episode_node": {"ros__parameters": {"tasks": ["t1"]}}},
        "/two/episode_node": {"ros__parameters": {"tasks": ["t2"]}},
        "/two/**": {"ros__parameters": {"max_steps": 2}},
        "/**/planner_server": {"ros__parameters": {"max_steps": 1}},
    }
    sources = [("max_steps", 5), ("warning.top", 0.1), parameter_file(tmp_path, entries)]
    wanted = {"warning.distance": 0.5, "warning.top": 0.1, "max_steps": 9, "tasks": ["t1"]}
    assert settings_in(sources, NODES, "/one", KEYS) == wanted
    assert settings_in(sources, NODES, "two", KEYS) == wanted | {"max_steps": 2, "tasks": ["t2"]}


def test_two_values_for_one_setting_are_refused_with_both_nodes(tmp_path):
    entries = {node: {"ros__parameters": {"max_steps": index}} for index, node in enumerate(NODES[:2])}
    with pytest.raises(
        InputError, match=r"episode_node and safety_monitor_node .* different values of max_steps"
    ):
        settings_in([parameter_file(tmp_path, entries)], NODES, None, KEYS)


def test_a_plain_settings_file_is_not_taken_for_an_empty_parameter_file(tmp_path):
    with pytest.raises(InputError, match=r"no ROS parameter file.*config:="):
        settings_in([parameter_file(tmp_path, {"max_steps": 3})], NODES, None, KEYS)


def test_settings_too_large_to_start_a_process_with_are_refused():
    with pytest.raises(InputError, match="past the limit of 130 kB"):
        NodeSpec("episode_node", "episode_node", {"tasks": ["task"] * 20_000}).environment()


def test_what_a_launch_file_imports_needs_only_the_standard_library():
    imports = "import industrynav_ros.ros.launching.arguments, industrynav_ros.ros.shared_memory"
    command = [sys.executable, "-S", "-E", "-c", imports]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr

"""docs/nodes.md says what the executables take, and its examples work."""

import ast
import json
import re
from contextlib import ExitStack

import pytest

from industrynav_ros.models.settings import ModelSettings
from industrynav_ros.navigation.payloads import Verdict
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.settings import Agent, Settings
from industrynav_ros.robot.realtime.settings import LiveSettings
from industrynav_ros.robot.settings import RobotSettings
from industrynav_ros.ros.executables import EXECUTABLES, METRICS, MONITOR, PLANNER
from industrynav_ros.ros.launching.parameter_files import settings_in
from industrynav_ros.ros.parameters import declarations, own_overrides, read_parameters
from support import runs
from support.docs import examples, files, read, save_example
from support.forked import Forked
from support.lone_nodes import command_line

PAGE = read("docs/nodes.md")
LINKED = {
    "the-model": ModelSettings.model_fields.keys(),
    "who-drives": Agent.model_fields.keys() - ModelSettings.model_fields.keys(),
    "the-protocol": Protocol.model_fields.keys(),
    "the-run": Settings.model_fields.keys(),
    "robot": RobotSettings.model_fields.keys(),
    "sim": LiveSettings.model_fields.keys(),
}
ALONE = [EXECUTABLES[name]["alone"] for name in (MONITOR, PLANNER, METRICS)]


def quoted(text):
    return re.findall(r"`([\w.]+)`", text)


def table(head):
    lines = re.search(rf"^\| {head} \|.*?\n\n?(?!\|)", PAGE, re.MULTILINE | re.DOTALL)[0].strip().splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[2:]]


def test_every_executable_is_listed_with_its_parameters():
    listed = {}
    for nodes, mode, cell in table(r"Node \| In"):
        taken, _, excepted = cell.partition(", except ")
        linked = (key for anchor in re.findall(r"settings\.md#([\w-]+)", taken) for key in LINKED[anchor])
        keys = {*quoted(taken), *linked} - {"namespace", *quoted(excepted)}
        listed |= {(node, mode): keys for node in quoted(nodes)}
    assert listed == {
        (name, mode): set(program.keys)
        for name, modes in EXECUTABLES.items()
        for mode, program in modes.items()
    }


def test_each_parameter_of_a_node_alone_has_a_description_and_the_stated_default():
    declared = [item for program in ALONE for item in declarations(program.schema(), program.keys).items()]
    assert [name for name, (_, description) in declared if not description] == []
    stated = {quoted(name)[0]: default.strip("`") for name, default, _ in table("Parameter")}
    assert set(stated.items()) == {(n, str(value) or "unset") for n, (value, _) in declared if n in stated}


def test_the_fields_of_a_users_monitor_are_listed():
    assert [quoted(row[0])[0] for row in table("Field")] == ["stamp", *Verdict.__dataclass_fields__]


def test_the_nodes_take_the_parameters_of_the_examples(tmp_path):
    commands = [line for line in examples(PAGE) if line.startswith("ros2 run industrynav_ros")]
    assert commands
    for command in commands:
        program = EXECUTABLES[command.split()[3]]["alone"]
        given = dict(re.findall(r"-p (\S+):=(\S+)", command))
        declared = declarations(read_parameters(program, own_overrides(program, given))[1], program.keys)
        as_typed = {name: re.sub(r'[\[\]" ]', "", str(declared[name][0])) for name in given}
        assert as_typed == given
    file = str(save_example("nodes.md", "params.yaml", tmp_path))
    found = settings_in([file], EXECUTABLES, "/any", Settings.model_fields)
    assert found == {"warning.distance": 0.5, "planner": "blind"}


@runs.needs_ros
@pytest.mark.slow
def test_a_run_that_is_composed_by_hand_takes_the_steps_of_the_local_engine(yard, tmp_path):
    """Without `ros2`: each of its Node actions is one executable with the same parameters."""
    source = ast.parse(files(PAGE)["by_hand.launch.py"]).body
    named = {
        line.targets[0].id: ast.literal_eval(line.value) for line in source if isinstance(line, ast.Assign)
    }
    parameters = named["PARAMETERS"] | {"worlds": str(yard), "image_size": 64}
    rules = ["-r __ns:=/by_hand", *(f"{name}:={json.dumps(value)}" for name, value in parameters.items())]
    with ExitStack() as stack:
        nodes = []
        for name in ("episode_node", *named["NODES"]):
            node = Forked(command_line(name, *rules), cwd=tmp_path, env=runs.environment())
            nodes.append(stack.enter_context(node))
            stack.callback(node.kill)
        assert [node.wait(runs.PATIENCE) for node in nodes] == [0] * 6
    runs.quick(yard, tmp_path / "local", planner="greedy", limit=1, max_steps=5, record=False)
    assert runs.step_files(tmp_path / "runs/by_hand") == runs.step_files(tmp_path / "local") != {}

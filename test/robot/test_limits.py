"""Sweeps, conversations, parameters, instructions, goals, scans and maps: read, or refused with a cause."""

import json
import math
from functools import partial

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.readings import Scan
from industrynav_ros.core.settings_files import read_settings
from industrynav_ros.harness.sweep import combinations
from industrynav_ros.messages.maps import read_map
from industrynav_ros.messages.scans import read_scan, scan_message
from industrynav_ros.messages.spatial import pose_message
from industrynav_ros.messages.types import deserialize, header, message, serialize, time_message
from industrynav_ros.models.conversation import read_conversation, read_tools
from industrynav_ros.navigation.intents import read_action
from industrynav_ros.navigation.planners.searching.orders import read_order
from industrynav_ros.navigation.settings import load_settings
from industrynav_ros.robot.alone.goals import Goals
from industrynav_ros.robot.goal import read_instruction
from industrynav_ros.ros.executables import EXECUTABLES
from industrynav_ros.ros.launching.parameter_files import settings_in
from industrynav_ros.ros.parameters import as_setting, own_overrides
from support.capped import refusals
from support.fuzzing import may_refuse

LONG = "x" * 2**20


def grid(width, height, resolution):
    info = message(
        "nav_msgs/MapMetaData", time_message(0), resolution, width, height, pose_message(Pose(0, 0, 0))
    )
    return message("nav_msgs/OccupancyGrid", header(0, "map"), info, np.zeros(width * height, np.int8))


def scan(beams, increment):
    return scan_message(0, Scan(np.ones(beams, np.float32), 0.0, increment, 0.1, 9.0))


def tool(number):
    return {"type": "function", "function": {"name": f"t{number}", "parameters": {"enum": [LONG] * 20}}}


@pytest.mark.slow
def test_each_limit_is_named_under_a_cap_on_memory_and_time():
    def sweep(values):
        return partial(load_settings, None, {"sweep": values})

    program = next(iter(EXECUTABLES["sim_node"].values()))
    calls = [
        (sweep({"seed": range(10**12)}), "limit of 500 values"),
        (sweep({"planner_options": {f"k{n}": [1] for n in range(101)}}), "limit of 100 keys"),
        (sweep({"planner_options": {f"k{n}": [1, 2] for n in range(40)}}), "rows are past the limit of 500"),
        (sweep({"planner_options.k": [[LONG] * 10_000]}), "limit of a JSON file"),
        (partial(read_conversation, [{"role": "user", "content": [LONG] * 10_000}]), "of a sensible size"),
        (partial(read_conversation, [{"role": "user", "content": LONG}] * 10_000), "8,388,608 characters"),
        (partial(read_tools, [tool(n) for n in range(128)]), "8,388,608 characters"),
        (partial(own_overrides, program, dict.fromkeys(map(str, range(5_001)))), "limit of 5,000"),
        (partial(as_setting, "models", f"[{LONG}]"), "models is past the limit of 1 MB"),
        (partial(read_settings, None, {f"extra_body.k{n}": 1 for n in range(501)}), "limit of 500 keys"),
        (partial(read_instruction, LONG), "limit of 2,000 characters"),
        (partial(read_instruction, "x" * 2_001), "at most 2000 characters"),
        (partial(read_instruction, '{"instruction": "Go.", "stops": 21}'), "20"),
    ]
    for (_, cause), said in zip(calls, refusals(call for call, _ in calls), strict=True):
        assert cause in said


@pytest.mark.parametrize(
    ("read", "make", "arguments", "cause"),
    [
        (read_scan, scan, (4_000_000, 1e-6), "not 1 to 20,000"),
        (read_scan, scan, (360, 1e-30), "describe no sweep"),
        (read_map, grid, (2**14, 2**13 + 1, 0.05), "limit is 134,217,728 cells"),
        (read_map, grid, (10, 10, 0.001), "at least 0.005 m"),
    ],
)
def test_a_scan_or_a_map_past_a_limit_is_refused(read, make, arguments, cause):
    with pytest.raises(InputError, match=cause):
        read(make(*arguments))


def test_the_map_of_a_site_of_300_by_200_metres_is_read():
    received = deserialize(serialize(grid(6000, 4000, 0.05)), "nav_msgs/OccupancyGrid")
    assert read_map(received)[1].cells.shape == (4000, 6000)


@pytest.mark.parametrize("x", [1e7, math.inf, math.nan])
def test_a_node_that_works_alone_drops_a_goal_past_the_limit(x):
    goals = Goals()
    goals.hear("map", Point(x, 0.0), 0.0)
    assert "no place within 10,000 km" in goals.refusal


def test_a_long_run_of_wildcards_is_one(tmp_path):
    """Tried in every way, these would never be matched."""
    path = tmp_path / "parameters.yaml"
    path.write_text(yaml.safe_dump({"/**" * 300 + "/sim_node": {"ros__parameters": {"seed": 3}}}))
    assert settings_in([str(path)], ["sim_node", "planner_node"], "/a/b/c/d/e/f", ["seed"]) == {"seed": 3}


def made_of(*words):
    """JSON in which these words are common, as keys and as values."""
    word = st.sampled_from(words)
    return st.recursive(
        word | st.none() | st.integers(-1, 30) | st.floats() | st.text(max_size=3),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(word, inner, max_size=3),
        max_leaves=6,
    )


@may_refuse
@settings(max_examples=60)
@given(
    st.dictionaries(
        st.sampled_from(["seed", "history", "body.radius", "body", "planner_options.a", "out", "a..b"]),
        st.lists(st.integers(0, 9), min_size=1, max_size=3, unique=True) | made_of("radius", "1,2"),
        max_size=2,
    )
)
def test_any_sweep_is_refused_or_has_each_combination_once(sweep):
    read = load_settings(None, {"sweep": sweep}).sweep
    assert len({repr(values) for values in combinations(read)}) == math.prod(map(len, read.values())) <= 500


ANY_PART = made_of("type", "text", "image_url", "url", "function", "id", "name", "arguments")
ANY_MESSAGE = st.fixed_dictionaries(
    {"role": st.sampled_from(["user", "assistant", "tool", "system"]), "content": st.just("Hi") | ANY_PART},
    optional={"tool_calls": ANY_PART, "tool_call_id": ANY_PART},
)


@may_refuse
@settings(max_examples=60)
@given(st.lists(ANY_MESSAGE, min_size=1, max_size=2))
def test_any_conversation_is_refused_or_reads_the_same_a_second_time(messages):
    read = read_conversation(messages).messages
    assert [message["role"] for message in read] == [message["role"] for message in messages]
    assert read_conversation(read).messages == read


@may_refuse
@settings(max_examples=60)
@given(
    st.sampled_from(["/**", "/sim_node", "*", "/a"]),
    made_of("seed", "body", "ros__parameters", "[", "{a: 1}"),
)
def test_any_parameter_file_is_refused_or_gives_only_the_keys_asked_for(tmp_path_factory, node, values):
    path = tmp_path_factory.getbasetemp() / "any_parameters.yaml"
    path.write_text(yaml.safe_dump({node: {"ros__parameters": values}}))
    found = settings_in([str(path)], ["sim_node"], None, ["seed"])
    assert all(name.partition(".")[0] == "seed" for name in found)


PIECES = [
    "go to ",
    "dock 7",
    "aisle c, bay ",
    "the blue forklift",
    " left",
    ", then ",
    "{",
    "}",
    "[",
    "]",
    "\0",
]
PIECES += ['{"instruction": "', '{"waypoint": [', '", "stops": ', "1e999", "NaN", "2", ", ", '"', "\u0660"]
ANY_TEXT = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@may_refuse
@given(ANY_TEXT)
def test_any_instruction_is_refused_or_can_be_given_to_a_planner(text):
    brief = read_instruction(text)
    assert brief.instruction == brief.instruction.strip() != ""
    assert (order := read_order(brief.instruction)) is None or order.stops or order.legs


@given(st.floats(), st.floats(), ANY_TEXT)
def test_a_waypoint_on_cmd_action_is_its_numbers_or_not_finite_and_other_text_is_none(ahead, left, text):
    point = read_action(json.dumps({"waypoint": [ahead, left]})).action
    for read, sent in ((point.ahead, ahead), (point.left, left)):
        assert read == sent if abs(sent) <= 1e9 else math.isnan(read)
    assert read_action(text).action is None or "waypoint" in text

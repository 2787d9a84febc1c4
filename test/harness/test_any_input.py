"""Whatever a file or a model holds, our parsers give a result or a reason."""

import json
import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from industrynav_ros.city.embodied.asking import ACTIONS, read_action
from industrynav_ros.city.embodied.cases import Case, Turn
from industrynav_ros.city.embodied.exact import is_right
from industrynav_ros.control.regions import MOST_REGIONS, find_regions
from industrynav_ros.core.camera import Intrinsics, Mount
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.schema import validate
from industrynav_ros.models.backend import Reply
from industrynav_ros.qa.agent import DECLARATIONS, call_tool
from industrynav_ros.qa.answers import read_predictions
from industrynav_ros.qa.geometry.scene import FrameGeometry
from industrynav_ros.qa.geometry.solver import solve_record
from industrynav_ros.qa.json_arrays import read_array
from industrynav_ros.qa.live import answer_by_geometry
from industrynav_ros.qa.pictures import Pictures
from industrynav_ros.qa.records import BadRecord, read_records
from industrynav_ros.qa.scoring import read_labels, score
from industrynav_ros.qa.vlm import extract
from support.blocks import INTRINSICS, MOUNT, THREE, depth_of
from support.fuzzing import may_refuse
from support.small_questions import block

ODD = [
    "",
    " ",
    "0",
    "-1",
    "1e999",
    "nan",
    "left",
    "\ud800",
    "\0",
    "../x",
    "\u0663",
    "\xb2",
    "x" * 300,
    10**30,
]
LEAVES = st.none() | st.booleans() | st.integers(-2, 5) | st.floats() | st.sampled_from(ODD)
VALUES = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab"), inner), max_leaves=4
)
MASKS = [block(5), block(70), block(30, 2, 40)]
RECORD = {
    "id": "a",
    "image": "a.png",
    "conversations": [{"from": "human", "value": "How far is the pallet <mask> from the buffer <mask>?"}],
    "rle": [MASKS[0].to_data(), {"size": [54, 96], "counts": [100, 84, 5000]}],
    "category": "distance",
    "normalized_answer": 2.5,
}
CASE = {
    "format": 1,
    "task": "question",
    "images": {"forward": "a.png"},
    "start": [0, 0, 9, 0],
    "route": ["forward"],
    "turns": [{"ask": "?", "references": ["Left."], "answer": "left", "options": ["left"], "tolerance": 0.1}],
}
REGIONS = find_regions(depth_of(THREE), INTRINSICS, MOUNT)


def jumbles(words):
    pieces = st.sampled_from([*words.split("|"), *".,?:-\n", *ODD[:-1]]) | st.text(max_size=2)
    return st.builds(str.join, st.sampled_from([" ", ""]), st.lists(pieces, max_size=12))


REPLIES = jumbles(
    "the normalized answer is|Answer:|Action:|region|right|not|no|or|to|than|farther|m|feet|pallets|count|is"
    "|3|.5|1.|two|twenty|ninety|stop|turn|**|[|]"
)


@st.composite
def damaged(draw, good):
    """With one value, at any depth, replaced or left out."""
    if not isinstance(good, dict | list) or draw(st.integers(0, 7)) == 7:
        return draw(VALUES)
    copy, key = good.copy(), draw(st.sampled_from(list(good if isinstance(good, dict) else range(len(good)))))
    if draw(st.integers(0, 7)) == 7:
        del copy[key]
    else:
        copy[key] = draw(damaged(good[key]))
    return copy


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("any") / "q.json"


@given(st.lists(st.sampled_from([*'[]{},:" \n\\', "1", "-", ".5", "e", '"a"', "null"]), max_size=9))
def test_an_array_is_read_as_python_reads_it_whole(path, pieces):
    path.write_text(text := f"[{''.join(pieces)}]")
    try:
        expected = json.loads(text)
    except ValueError:
        with pytest.raises(InputError, match=r"q\.json, record \d"):
            list(read_array(path))
    else:
        assert list(read_array(path)) == expected


@pytest.mark.slow
@may_refuse
@given(damaged(RECORD))
def test_a_damaged_record_is_answered_and_scored_or_named(path, record):
    path.write_text(json.dumps([record]))
    (read,) = read_records(path)
    if not isinstance(read, BadRecord):
        answer = solve_record(read, Pictures(path.parent))
        assert answer.review or math.isfinite(answer.value)
    assert score(read_labels(path), read_predictions(path)).S1 in (0, 100)


@may_refuse
@example(CASE, "2")
@given(damaged(CASE), REPLIES)
def test_a_damaged_case_judges_a_reply_or_is_refused(data, reply):
    case = validate(Case, data, "case")
    assert {is_right(turn, reply) for turn in case.turns} <= {True, False, None}
    assert validate(Case, case.model_dump(mode="json"), "stored") == case


@given(REPLIES, st.booleans())
def test_any_reply_gives_a_value_or_a_flag(reply, cut):
    answer = extract(reply, cut)
    assert answer.review or answer.value in ("left", "right") or math.isfinite(answer.value)
    assert read_action(Reply(reply)) in (*ACTIONS, None)
    for category in ("counting", "distance"):
        assert is_right(Turn(ask="?", references="-", answer=3, category=category), reply) in (True, False)


@given(st.sampled_from(DECLARATIONS), st.data())
def test_any_call_of_a_tool_gives_json_or_an_error(tool, data):
    region = st.integers(0, 2) | LEAVES
    values = {"integer": region | VALUES, "array": st.lists(region, max_size=4) | VALUES}
    given = {key: data.draw(values[kind["type"]]) for key, kind in tool["parameters"]["properties"].items()}
    scene = FrameGeometry(MASKS, ("pallet", "transporter", "buffer"))
    result = call_tool(scene, tool["name"], json.dumps(given))
    assert result.startswith("Error: ") or json.dumps(json.loads(result), allow_nan=False) == result


@may_refuse
@given(
    jumbles(
        "region 0|regions 1 and 2|object 2|how far|how many|which|is|nearest|closer|left|of|from|the|second"
    )
)
def test_any_live_question_is_answered_flagged_or_refused(question):
    answer = answer_by_geometry(question, REGIONS)
    assert answer.review or answer.value is not None


@pytest.mark.filterwarnings("error")
@given(
    st.tuples(*[st.sampled_from([1, 2, 31, 600])] * 2),
    st.lists(
        st.sampled_from([0, -1, 1e-9, 0.5, 2, 11.99, 3e38, np.nan, np.inf, -np.inf]), min_size=4, max_size=4
    ),
    st.builds(Mount, z=st.floats(0, 3), pitch=st.floats(-1.6, 1.6), roll=st.floats(-3.2, 3.2)),
)
def test_any_depth_image_gives_regions_within_it(shape, quarters, mount):
    rows, columns = (np.arange(side) * 2 // side for side in shape)
    depth = np.array(quarters, np.float32).reshape(2, 2)[rows][:, columns]
    regions = find_regions(depth, Intrinsics.from_fov(*shape[::-1], 1.5), mount)
    assert len(regions) <= MOST_REGIONS
    for region in regions:
        left, top, right, bottom = region.box
        assert (0 <= left < right <= 1, 0 <= top < bottom <= 1, 0 <= region.distance <= 12) == (True,) * 3

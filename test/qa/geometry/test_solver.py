import math
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from industrynav_ros.core.camera import to_millimetres
from industrynav_ros.core.errors import InputError
from industrynav_ros.qa.geometry.parser import kinds_named
from industrynav_ros.qa.geometry.scene import FrameGeometry
from industrynav_ros.qa.geometry.solver import solve, solve_record
from industrynav_ros.qa.pictures import Pictures
from industrynav_ros.qa.records import Record, read_records
from industrynav_ros.qa.scoring import read_labels, score
from support.qa_frames import WIDTH, Frame, box_mask

THINGS = [
    ("buffer", -3.5, 9.0, 0),
    ("buffer", 0.0, 9.0, 0),
    ("buffer", 3.5, 9.0, 0),
    ("pallet", -3.5, 7.0, 5),
    ("pallet", -3.5, 10.5, -8),
    ("pallet", 3.5, 8.0, 0),
    ("pallet", 6.0, 9.5, 30),
    ("transporter", 1.0, 4.8, 20),
    ("shelf", -7.0, 12.0, 90),
]
ASKS = (("How far is", "from"), ("Is", "left of"))
MARKS = {"BB": [0, 1, 2], "PP": [3, 4, 5, 6], "TT": [5, 7], "T": [7], "S": [8], "P": [3], "Q": [6]}


@pytest.fixture(scope="module")
def frame():
    return Frame(THINGS, height=8.0, pitch=42.0, fov=80.0)


def ask(frame, question, depth):
    """Region 5's mask stands for a loaded transporter too, as in the data set."""
    words = question.split()
    masks = [frame.masks[region] for word in words for region in MARKS.get(word, [])]
    text = " ".join(" ".join(["<mask>"] * len(MARKS[word])) if word in MARKS else word for word in words)
    return solve(text, FrameGeometry(masks, kinds_named(text), frame.depth if depth else None))


@pytest.mark.parametrize("depth", [True, False], ids=["depth", "masks"])
@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Is pallet Q left of pallet P ?", "right"),
        ("Which of the pallets PP is the rightmost?", "3"),
        ("Which of the pallets PP is second from the right?", "2"),
        ("Which of the buffers BB is nearest to the shelf S ?", "0"),
        ("Which of the buffers BB is farthest from the shelf S ?", "2"),
        ("Which of the pallets PP should the transporter T fetch?", "2"),
        ("Of the pallets PP , which is nearest to the camera?", "0"),
        ("Given the pallets PP , which of the transporters TT is empty?", "5"),
        ("How many of the pallets PP are in the buffer among BB nearest to the shelf S ?", 2),
        ("How many of the pallets PP are in the middle one of the buffers BB ?", 0),
        ("How many of the pallets PP are in the right buffer of BB ?", 1),
        ("How many of the pallets PP are left of the transporter T ?", 2),
        ("How far is pallet P from pallet Q ?", math.hypot(9.5, 2.5)),
        ("How far is the rightmost of the pallets PP from the shelf S ?", math.hypot(13, 2.5)),
        ("How far is the rightmost of the pallets PP from the leftmost of the buffers BB ?", 8.4),
        ("How far is the transporter T from the left one of the buffers BB ?", math.hypot(3.4, 1.05)),
        ("How far is the pallet P from the left one of the buffers BB ?", 0.0),
    ],
)
def test_answers_agree_with_the_floor_plan(frame, question, expected, depth):
    answer = ask(frame, question, depth)
    if isinstance(expected, float):
        expected = pytest.approx(expected, rel=0.02 if depth else 0.1)
    assert answer.value == expected, answer.steps
    assert not answer.review


def test_an_answer_shows_its_program_camera_and_steps(frame):
    answer = ask(frame, "Count the pallets PP in the buffer among BB closest to the shelf S", depth=True)
    program, camera, nearest, *rest = answer.steps
    assert program == "program: count(inside([0, 1, 2, 3], nearest([4, 5, 6], [7])))"
    assert camera == "camera from depth: 8.0 m high, 42 deg down, 80 deg wide"
    assert nearest.startswith("nearest([4, 5, 6], [7]) = [4] (4 at 2.")
    assert rest == ["inside([0, 1, 2, 3], [4]) = [0, 1]", "count([0, 1]) = 2"]


def test_the_loaded_transporter_does_not_fetch(frame):
    question = "Which of the pallets <mask> <mask> is best for an empty transporter in <mask> <mask> <mask>?"
    pallets, loaded, empty = [frame.masks[6], frame.masks[3]], frame.masks[6], frame.masks[7]
    answer = solve(
        question, FrameGeometry([*pallets, loaded, empty, loaded], kinds_named(question), frame.depth)
    )
    assert (answer.value, answer.steps[2]) == ("1", "empty([2, 3, 4], [0, 1]) = [3]")


def test_a_transporter_whose_load_is_not_listed_is_not_empty():
    things = [("pallet", -4, 7, 0), ("pallet", 3, 7, 10), ("pallet", -2, 7, 20), ("transporter", 0.5, 6, 0)]
    frame = Frame(things, height=8.0, pitch=50.0, fov=73.0)
    question = "Which of the pallets <mask> <mask> is best for an empty transporter in <mask> <mask>?"
    answer = solve(question, FrameGeometry(frame.masks, kinds_named(question)))
    assert (answer.value, answer.review, answer.steps[2]) == ("1", False, "empty([2, 3], [0, 1]) = [3]")


def test_a_pallet_that_only_hides_a_buffer_is_not_in_it():
    things = [("buffer", 0, 12, 90), ("pallet", -1.5, 10.1, 0), ("pallet", 1.5, 12, 0), ("buffer", 0, 7, 90)]
    frame = Frame(things, height=7.0, pitch=35.0, fov=73.0)
    assert frame.masks[1].overlap(frame.masks[0]) > 0.3 * frame.masks[1].area
    assert FrameGeometry(frame.masks, frame.kinds).inside(0, [1, 2]) == [2]


@pytest.mark.parametrize("other", [("pallet", 2, 7, 30), ("buffer", 2, 8, 20)])
def test_metres_from_a_robots_height_are_flagged_without_depth(other):
    frame = Frame([("pallet", -2, 6, -25), other], height=1.2, pitch=5.0, fov=90.0)
    far, side = (f"{ask} the pallet <mask> {to} the {other[0]} <mask>?" for ask, to in ASKS)
    answer = solve(far, FrameGeometry(frame.masks, frame.kinds))
    assert (answer.review, "robot's height" in answer.steps[-1]) == (True, True)
    assert not solve(far, FrameGeometry(frame.masks, frame.kinds, frame.depth)).review
    assert not solve(side, FrameGeometry(frame.masks, frame.kinds)).review


def test_a_side_is_that_of_region_0_as_the_format_wants(frame):
    answer = ask(frame, "Relative to pallet P , is pallet Q on the left or the right?", depth=False)
    assert (answer.value, answer.review) == ("left", True)


@pytest.mark.parametrize(
    "camera",
    [
        {"height": 1.2, "pitch": 0.0, "fov": 95.0},
        {"height": 1.5, "pitch": 10.0, "fov": 65.0, "roll": 4.0},
        {"height": 5.0, "pitch": 35.0, "fov": 105.0},
    ],
)
def test_depth_alone_gives_the_camera(camera):
    frame = Frame([("pallet", -2, 6, -25), ("pallet", 2, 7, 30), ("shelf", 0, 11, 20)], **camera)
    scene = FrameGeometry(frame.masks, frame.kinds, frame.depth)
    assert scene.view.intrinsics.fx == pytest.approx(
        WIDTH / 2 / math.tan(math.radians(camera["fov"] / 2)), rel=0.02
    )
    assert scene.view.height == pytest.approx(camera["height"], rel=0.01)
    assert math.degrees(scene.view.pitch) == pytest.approx(camera["pitch"], abs=0.5)
    assert scene.distance(0, 1) == pytest.approx(math.hypot(4, 1), rel=0.03)


@pytest.mark.parametrize(("pitch", "fov"), [(30.0, 70.0), (45.0, 100.0)])
def test_buffers_alone_give_the_camera(pitch, fov):
    frame = Frame([("buffer", -2, 11, 25), ("buffer", 2, 12, 25)], height=7.0, pitch=pitch, fov=fov)
    view = FrameGeometry(frame.masks, frame.kinds).view
    assert view.intrinsics.fx == pytest.approx(WIDTH / 2 / math.tan(math.radians(fov / 2)), rel=0.08)
    assert math.degrees(view.pitch) == pytest.approx(pitch, abs=2.5)
    assert view.height == pytest.approx(7.0, rel=0.06)


def test_noisy_depth_with_holes_still_measures(frame):
    dice = np.random.default_rng(0)
    depth = frame.depth * dice.normal(1, 0.004, frame.depth.shape).astype(np.float32)
    depth[dice.uniform(size=depth.shape) < 0.2] = np.nan
    scene = FrameGeometry(frame.masks, frame.kinds, depth)
    assert scene.distance(3, 6) == pytest.approx(math.hypot(9.5, 2.5), rel=0.1)
    assert "lens from masks" in scene.camera_found


def test_without_a_floor_in_view_depth_still_gives_metres():
    masks = [box_mask(9, 25, 10, 34), box_mask(69, 25, 70, 34)]
    scene = FrameGeometry(masks, depth=np.full((60, 80), 4, np.float32))
    assert scene.distance(0, 1) == pytest.approx(60 / scene.view.intrinsics.fx * 4, rel=0.01)
    assert "no floor" in scene.camera_found


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("fill", [None, 3.0, 0.0, np.nan, np.inf])
@pytest.mark.parametrize("size", [(1, 1), (2, 50), (60, 80)])
def test_degenerate_masks_and_depths_give_finite_distances(size, fill):
    boxes = [(0, 0, 0, 0), (0, 0, 79, 59), (0, 0, 79, 0), (0, 0, 0, 59)]
    masks = [box_mask(*box, size=size) for box in boxes] * 4
    kinds = [kind for kind in ("pallet", "buffer", "shelf", "transporter") for _ in boxes]
    scene = FrameGeometry(masks, kinds, None if fill is None else np.full(size, fill, np.float32))
    assert all(math.isfinite(scene.distance(one, other)) for one in range(16) for other in (0, 4, 5))


def test_tools_refuse_a_region_that_is_not_there(frame):
    scene = FrameGeometry(frame.masks, frame.kinds)
    for call in (lambda: scene.distance(0, 9), lambda: scene.side(-1, 0), lambda: scene.nearest(1, [1])):
        with pytest.raises(InputError, match="no region"):
            call()


def test_a_question_that_is_not_understood_is_flagged(frame):
    answer = ask(frame, "Which of the pallets PP is blue?", depth=False)
    assert (answer.value, answer.review) == (None, True)
    assert "how to choose" in answer.steps[-1]


def test_only_sixteen_bit_depth_is_metric_and_no_image_is_needed(frame, tmp_path):
    record = Record("a", "7.png", "How far is pallet <mask> from pallet <mask>?", tuple(frame.masks[5:7]))
    (path := tmp_path / "depths" / "7_depth.png").parent.mkdir()
    for pixels, source in ((to_millimetres(frame.depth), "depth"), (np.full((4, 4), 9, np.uint8), "masks")):
        Image.fromarray(pixels).save(path)
        assert solve_record(record, Pictures(tmp_path)).steps[1].startswith(f"camera from {source}")
    Image.fromarray(np.full((4, 4), 9, np.uint16)).save(path)
    with pytest.raises(InputError, match="4 x 4 and its masks are 540 x 960"):
        solve_record(record, Pictures(tmp_path))


def test_the_real_records_without_their_labels(test_data):
    path = test_data / "warehouse-qa" / "records.json"
    records = [replace(one, category=None, answer=None, freeform=None) for one in read_records(path)]
    answers = {one.id: solve_record(one, Pictures.beside(path)).value for one in records}
    result = score(read_labels(path), answers)
    assert result.left_right >= 95
    assert result.mcq >= 90
    assert result.count >= 90
    assert result.distance >= 55

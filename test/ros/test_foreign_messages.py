"""Whatever another node sends is read, or refused with an InputError that costs one message."""

import json
import math
import struct
import zlib
from contextlib import suppress
from functools import partial

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from industrynav_ros import Action, InputError
from industrynav_ros.core.camera import Intrinsics
from industrynav_ros.core.pose import Pose
from industrynav_ros.messages import images
from industrynav_ros.messages.sensors import fitted_intrinsics, read_measured_depth, read_motion
from industrynav_ros.messages.types import deserialize, serialize
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.intents import MAX_ACTION_TEXT, read_action
from industrynav_ros.navigation.payloads import Heartbeat
from support.capped import refusals
from support.encoders import depth_image, packed, raw
from support.publishers import read_bytes_with

METRES = np.linspace(0, 6, 24).reshape(4, 6)
PICTURE = np.arange(72, dtype=np.uint8).reshape(4, 6, 3)
DEPTH_FORMS = ("32FC1", "16UC1", "16UC1 png", "16UC1 rvl", "32FC1 png", "32FC1 rvl")
SAMPLES = [
    *((depth_image(METRES, form), read_measured_depth) for form in DEPTH_FORMS),
    (raw(PICTURE, "bgr8", padding=2), images.read_rgb),
    (images.jpeg_message(0, PICTURE), images.read_rgb),
    (topics.ODOM.encode(1, Pose(1, 2, 3)), read_motion),
    (topics.CAMERA_INFO.encode(1, Intrinsics(6, 4, 5, 5, 2.5, 1.5)), lambda i: fitted_intrinsics(i, 6, 4)),
    (topics.HEARTBEAT.encode(1, Heartbeat("base_node", "run")), topics.HEARTBEAT.decode),
    (topics.CMD_ACTION.encode(0, '{"action": "stop", "stamp": 1}'), lambda text: read_action(text.data)),
]


@pytest.mark.parametrize(
    ("text", "action"),
    [
        (" Forward\r\n", Action.FORWARD),
        ('"stop"', Action.STOP),
        ('{"Action": "TURN_LEFT", "stamp": 7}', Action.TURN_LEFT),
        ('{"action": "forward", "action": "stop"}', None),
        ('{"action": ["forward"]}', None),
        ("forward, I think", None),
        ("[" * 50_000, None),
        ("forward".ljust(MAX_ACTION_TEXT + 1), None),
    ],
    ids=range(8),
)
def test_an_action_is_one_word_however_it_is_spelt(text, action):
    assert read_action(text).action is action


def test_a_stamp_may_be_left_out_or_quoted_and_no_other_counts():
    stamp = 2**60 + 1  # JavaScript can send it only in quotes.
    given = [None, stamp, str(stamp), stamp - 1, float(stamp), [stamp]]
    answers = [read_action(json.dumps({"action": "stop", "stamp": one})).answers(stamp) for one in given]
    assert answers == [True] * 3 + [False] * 3


def test_text_that_is_not_utf_8_is_refused():
    data = serialize(topics.CMD_ACTION.encode(0, "stop")).replace(b"stop", b"st\xffp")
    with pytest.raises(InputError, match="no valid std_msgs/String"):
        deserialize(data, "std_msgs/String")


@given(
    st.sampled_from(SAMPLES),
    st.lists(st.tuples(st.floats(0, 1), st.binary(min_size=1, max_size=4)), max_size=4),
    st.just(1) | st.floats(0, 1),
)
def test_a_damaged_message_is_read_or_refused(sample, damage, kept):
    message, read = sample
    data = bytearray(serialize(message))
    for share, junk in damage:
        at = int(share * len(data))
        data[at : at + len(junk)] = junk
    with suppress(*[InputError] * bool(damage or kept < 1)):
        read(deserialize(bytes(data[: math.ceil(kept * len(data))]), message.__msgtype__))


def test_a_message_that_lies_about_its_size_is_refused_at_once():
    chunk = b"IHDR" + struct.pack(">IIBBBBB", 30_000, 30_000, 16, 0, 0, 0, 0)
    small = cv2.imencode(".png", np.zeros((1, 1), np.uint16))[1].tobytes()
    png = small[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + small[33:]
    tall = raw(PICTURE, "rgb8")
    tall.height = 5000
    lies = [
        (images.read_depth, packed("16UC1; compressedDepth png", bytes(12) + png)),
        (images.read_rgb, packed("png", png)),
        (images.read_depth, packed("16UC1; compressedDepth rvl", struct.pack("<12xIII", 10**5, 10**5, 0))),
        (images.read_rgb, tall),
    ]
    calls = [partial(read_bytes_with, read, serialize(lie), lie.__msgtype__) for read, lie in lies]
    calls.append(partial(deserialize, b"\0\1\0\0" + struct.pack("<I", 2**31 - 1), "tf2_msgs/TFMessage"))
    said = refusals(calls)
    assert ["past the limit" in text for text in said[:3]] == [True] * 3, said
    assert ("too few bytes" in said[3], "no valid" in said[4]) == (True, True), said

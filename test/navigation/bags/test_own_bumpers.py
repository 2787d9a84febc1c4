"""A bumper in a robot's own message type, which only its bag defines."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from industrynav_ros import InputError, score
from industrynav_ros.core.pose import Pose
from industrynav_ros.messages.types import STORE, header, message, serialize
from industrynav_ros.navigation import topics
from support.damage import write_mcap
from support.runs import command

ACME = get_typestore(Stores.ROS2_HUMBLE)
ACME.register(get_types_from_msg("string name\nfloat64 force", "acme/msg/Pad"))
SKIRT = """uint8 PRESSED=1
std_msgs/Header header
bool left
Pad front
bool right
int16[3] strips
Pad[] touched
"""
ACME.register(get_types_from_msg(SKIRT, "acme/msg/Skirt"))
Pad = ACME.types["acme/msg/Pad"]
RULE = "=" * 80


def skirt(left=False, force=0.0, right=False, strip=0, touched=()):
    strips = np.array([0, 0, strip], np.int16)
    pads = [Pad("pad", each) for each in touched]
    return ACME.types["acme/msg/Skirt"](header(0, "skirt"), left, Pad("front", force), right, strips, pads)


PRESSES = [
    skirt(left=True),
    *2 * [skirt(right=True)],
    *4 * [skirt(force=2.5)],
    *5 * [skirt(strip=-1)],
    *6 * [skirt(touched=[0.0])],
    skirt(touched=[0.0, 3.0]),
    skirt(force=float("nan")),
]
"""One after each metre, with a release between them."""


def odometry(x):
    return serialize(topics.ODOM.encode(0, Pose(x, 0.0, 0.0)))


def record(
    path, presses, storage=StoragePlugin.MCAP, kind="acme/msg/Skirt", released=None, little_endian=True
):
    with Writer(path, version=8, storage_plugin=storage) as writer:
        odom = writer.add_connection("/odom", "nav_msgs/msg/Odometry", typestore=ACME)
        bumper = writer.add_connection("/safety/bumpers", kind, typestore=ACME)
        for x, press in enumerate(presses, 1):
            writer.write(odom, x, odometry(x))
            for value in (press, released or skirt()):
                writer.write(bumper, x, ACME.serialize_cdr(value, kind, little_endian=little_endian))
        writer.write(odom, 99, odometry(len(presses) + 1))
    return path


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    return record(tmp_path_factory.mktemp("own") / "bag", PRESSES)


@pytest.mark.parametrize(
    ("fields", "contacts"),
    [
        ("left", 1),
        ("left, right", 3),
        ("front.force", 4),
        ("strips", 5),
        ("touched", 7),
        ("touched.force", 1),
    ],
)
def test_the_named_fields_are_the_bumper(bag, fields, contacts):
    assert score(bag, bumper=f"safety/bumpers:{fields}").metrics["contacts"] == contacts
    assert "acme/msg/Skirt" not in STORE.fielddefs


def test_a_sensor_that_is_silent_between_contacts_counts_each_of_them(tmp_path):
    touch = skirt(touched=[1.0])
    bag = record(tmp_path / "bag", [touch] * 3, released=touch)
    assert score(bag, bumper="safety/bumpers:touched").metrics["contacts"] == 3


def test_the_command_reads_sqlite_and_either_byte_order(tmp_path):
    bag = record(tmp_path / "bag", PRESSES, StoragePlugin.SQLITE3, little_endian=False)
    done = command("score", bag, "--bumper", "/safety/bumpers:front.force", "--json")
    assert json.loads(done.stdout)["metrics"]["contacts"] == 4


def test_without_the_option_the_likely_topic_is_named(bag):
    assert score(bag).missing["contacts"].startswith("the bumper may be on /safety/bumpers. Name it with")


@pytest.mark.parametrize(
    ("option", "said"),
    [
        ("/safety/bumper:left", "Did you mean '/safety/bumpers'"),
        ("/safety/bumpers", "Choose from: left, front, right, strips, touched."),
        ("/safety/bumpers:rigth", "Did you mean 'right'"),
        ("/safety/bumpers:left.side", "Unknown field 'side'"),
        ("/safety/bumpers:front", "Choose from: front.name, front.force."),
        ("/safety/bumpers:front.name", "front.name is text"),
    ],
)
def test_a_wrong_topic_or_field_is_refused_with_the_choices(bag, option, said):
    with pytest.raises(InputError, match=said):
        score(bag, bumper=option)


def test_a_bumper_that_sent_no_event_touched_nothing(tmp_path):
    bag = record(tmp_path / "bag", [], StoragePlugin.SQLITE3)
    assert score(bag, bumper="/safety/bumpers:left").metrics["contacts"] == 0


def test_a_humble_bag_has_no_definitions_so_only_standard_types_are_read(tmp_path):
    pressed, released = message("std_msgs/UInt8", 2), message("std_msgs/UInt8", 0)
    own = record(tmp_path / "own", PRESSES, StoragePlugin.SQLITE3)
    standard = record(tmp_path / "std", 3 * [pressed], StoragePlugin.SQLITE3, "std_msgs/msg/UInt8", released)
    for file in tmp_path.glob("*/*.db3"):
        with closing(sqlite3.connect(file)) as database:
            database.execute("DROP TABLE message_definitions")
    assert score(standard, bumper="/safety/bumpers").metrics["contacts"] == 3
    with pytest.raises(InputError, match=r"does not define 'acme/msg/Skirt'.*ros2 bag convert"):
        score(own, bumper="/safety/bumpers:left")


def with_definition(folder, definition, data=b"\1"):
    messages = [("/odom", "nav_msgs/msg/Odometry", 0, odometry(1)), ("/b", "a/msg/B", 0, b"\0\1\0\0" + data)]
    return write_mcap(folder / "a.mcap", messages, definition.encode())


def test_a_definition_is_data_and_runs_nothing(tmp_path):
    code = f"__import__('pathlib').Path('{tmp_path}/ran').touch()"
    bag = with_definition(tmp_path, f"string X=\"+{code}+\"\nstring Y='+{code}+'\nbool hit")
    assert score(bag, bumper="/b").metrics["contacts"] == 1
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("definition", "data", "said"),
    [
        ("bool hit\nint32 __import__('os')", b"\1", "no valid .msg text"),
        ("bool hit\n#" + "x" * 70_000, b"\1", "limit of 64 kB"),
        ("B again\nbool hit", b"\1", "limit of 16 levels"),
        (
            f"E[4000000000] many\nbool hit\n{RULE}\nMSG: a/E\nint8[0] none",
            b"\1",
            "without content|does not fit",
        ),
        ("bool[] hit", b"\xff\xff\xff\xff\1", "does not fit"),
        ("bool hit", bytes(9), "does not fit"),
        ("Other other\nbool hit", b"\1", "lacks that of 'a/msg/Other'"),
        ("uint8[] hit", bytes(2**20), "limit of 1 MB"),
    ],
    ids=["code", "long", "endless", "empty", "cut", "longer", "partial", "large"],
)
def test_a_definition_or_a_message_that_cannot_be_right_is_refused(tmp_path, definition, data, said):
    with pytest.raises(InputError, match=said):
        score(with_definition(tmp_path, definition, data), bumper="/b:hit")

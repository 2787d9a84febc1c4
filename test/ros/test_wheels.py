import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from industrynav_ros.ros.wheels import NAV2_MSGS, ros_environment

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not find_spec("ros_wheels_bootstrapper") or bool(find_spec("tf2_msgs")),
        reason="needs ROS from wheels, without a tf2_msgs of its own",
    ),
]

ASK_TWICE = """
import json, sys
from industrynav_ros.ros.wheels import ros_environment
ros_environment()
print(json.dumps(ros_environment()))
assert "rclpy" not in sys.modules
"""
SERIALIZE_A_TRANSFORM = """
from geometry_msgs.msg import TransformStamped
from rclpy.serialization import serialize_message
from tf2_msgs.msg import TFMessage
transform = TransformStamped(child_frame_id="base_link")
transform.transform.translation.x = 2.5
print(serialize_message(TFMessage(transforms=[transform])).hex())
"""


def start(code, **variables):
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    return subprocess.Popen(
        [sys.executable, "-c", code],
        env=environment,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )


def finish(process):
    output, errors = process.communicate(timeout=300)
    assert process.returncode == 0, errors
    return output, errors


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("a cache")


@pytest.fixture(scope="module")
def first_starts(cache):
    """What two processes get that both start on an empty cache."""
    processes = [start(ASK_TWICE, INDUSTRYNAV_CACHE=cache) for _ in range(2)]
    return [json.loads(finish(process)[0]) for process in processes]


def test_two_first_starts_at_once_share_one_build(first_starts):
    assert "PYTHONPATH" in first_starts[0]
    assert first_starts[0] == first_starts[1]


def test_the_built_message_reads_as_the_standard_one(first_starts):
    from rosbags.typesys import Stores, get_typestore

    output, _ = finish(start(SERIALIZE_A_TRANSFORM, **first_starts[0]))
    message = get_typestore(Stores.ROS2_JAZZY).deserialize_cdr(
        bytes.fromhex(output), "tf2_msgs/msg/TFMessage"
    )
    assert [(t.child_frame_id, t.transform.translation.x) for t in message.transforms] == [("base_link", 2.5)]


def test_a_later_start_needs_no_compiler(first_starts, cache):
    output, errors = finish(start(ASK_TWICE, INDUSTRYNAV_CACHE=cache, CXX="/no/compiler"))
    assert json.loads(output) == first_starts[0]
    assert errors == ""


def test_without_a_compiler_it_warns_once_and_keeps_the_users_prefixes(tmp_path):
    process = start(
        ASK_TWICE, INDUSTRYNAV_CACHE=tmp_path, CXX="/no/compiler", AMENT_PREFIX_PATH="/my/overlay"
    )
    output, errors = finish(process)
    assert json.loads(output) == {"AMENT_PREFIX_PATH": f"{sys.prefix}:/my/overlay"}
    assert errors.count("apt-get install g++") == 1


def test_an_rclpy_from_elsewhere_is_left_alone(tmp_path):
    (tmp_path / "rclpy").symlink_to(find_spec("rclpy").submodule_search_locations[0])
    output, _ = finish(start(ASK_TWICE, INDUSTRYNAV_CACHE=tmp_path, PYTHONPATH=tmp_path))
    assert json.loads(output) == {}


def test_a_cache_on_a_noexec_mount_still_gives_the_message(first_starts, cache, tmp_path):
    script = 'mount -t tmpfs -o noexec none "$1" && cp -r "$2"/. "$1" && exec "$3" -c "$4" "$5"'
    relay = (
        "import os, subprocess, sys; from industrynav_ros.ros.wheels import ros_environment; "
        "subprocess.run([sys.executable, '-c', sys.argv[1]], env=os.environ | ros_environment(), check=True)"
    )
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True, check=False).returncode:
        pytest.skip("needs a mount namespace of its own")
    line = [
        "unshare",
        "-rm",
        "sh",
        "-c",
        script,
        "sh",
        tmp_path,
        cache,
        sys.executable,
        relay,
        SERIALIZE_A_TRANSFORM,
    ]
    variables = os.environ | {"INDUSTRYNAV_CACHE": str(tmp_path)}
    run = subprocess.run(line, env=variables, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
    assert b"base_link" in bytes.fromhex(run.stdout)


def test_the_built_action_has_the_type_hash_of_nav2s_own():
    tools = Path(sys.prefix, "ros2-tools")
    if not tools.exists():
        pytest.skip("needs Nav2's own definition")

    def hashes(prefix):
        return json.loads(Path(prefix, "share/nav2_msgs/action/NavigateToPose.json").read_text())[
            "type_hashes"
        ]

    prefixes = ros_environment(NAV2_MSGS)["AMENT_PREFIX_PATH"].split(os.pathsep)
    ours = next(prefix for prefix in prefixes if Path(prefix).parent.name == NAV2_MSGS)
    assert hashes(ours) == hashes(Path(tools.read_text().strip()).parent)

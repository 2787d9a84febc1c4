"""What the guard takes for a real robot, in a graph of rclpy's own nodes."""

import pytest

pytest.importorskip("rclpy")

import rclpy
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry

from industrynav_ros.core.errors import InputError
from industrynav_ros.ros.stack.guard import require_own_namespace, signs_of_a_base
from support.runs import wait_until


@pytest.fixture
def make_node():
    context, nodes = rclpy.Context(), []
    rclpy.init(args=[], context=context, signal_handler_options=rclpy.SignalHandlerOptions.NO)

    def make(full_name, *remaps):
        namespace, _, name = full_name.rpartition("/")
        rules = ["--ros-args", *(word for remap in remaps for word in ("-r", remap))]
        quiet = {"enable_rosout": False, "start_parameter_services": False}
        nodes.append(rclpy.create_node(name, namespace=namespace, cli_args=rules, context=context, **quiet))
        return nodes[-1]

    yield make
    for node in nodes:
        node.destroy_node()
    context.shutdown()


def test_each_sign_of_a_base_is_named_and_nothing_else(make_node):
    ours = make_node("/sim/episode_node")
    ours.create_publisher(Odometry, "odom", 1)
    ours.create_subscription(Twist, "cmd_vel", print, 1)
    harmless = [
        make_node("/sim/ekf").create_publisher(Odometry, "odometry/filtered", 1),
        make_node("/sim/controller").create_publisher(Twist, "cmd_vel_nav", 1),
        make_node("/_ros2cli_7").create_subscription(Twist, "/sim/cmd_vel", print, 1),
        make_node("/simon/base").create_publisher(Odometry, "odom", 1),
        make_node("/teleop").create_publisher(Twist, "/cmd_vel", 1),
    ]
    wait_until(lambda: {end.topic_name for end in harmless} <= dict(ours.get_topic_names_and_types()).keys())
    assert signs_of_a_base(ours) == []

    make_node("/sim/episode_node").create_publisher(Odometry, "odom", 1)
    make_node("/sim/wheels").create_publisher(Odometry, "diff_drive/odom", 1)
    make_node("/bridge").create_subscription(Twist, "/sim/cmd_vel", print, 1)
    make_node("/sim/mux").create_publisher(TwistStamped, "/robot/cmd_vel", 1)
    navigator = make_node("/navigator", "goal_pose:=/sim/goal_pose")
    navigator.create_subscription(PoseStamped, "goal_pose", print, 1)
    navigator.create_publisher(Twist, "cmd_vel", 1)
    wait_until(lambda: len(signs_of_a_base(ours)) >= 5)
    assert sorted(signs_of_a_base(ours)) == [
        "/bridge listens to /sim/cmd_vel",
        "/navigator also sends velocities on /cmd_vel",
        "/sim/episode_node publishes /sim/odom",
        "/sim/mux also sends velocities on /robot/cmd_vel",
        "/sim/wheels publishes /sim/diff_drive/odom",
    ]


def test_the_root_and_remappings_that_lead_past_the_guard_are_refused(make_node):
    with pytest.raises(InputError, match="never runs in the root namespace"):
        require_own_namespace(make_node("/episode_node"))
    for name in ("goal_pose", "odom", "cmd_vel", "navigate_to_pose", "navigate_to_pose/_action/send_goal"):
        with pytest.raises(InputError, match=f"{name} is remapped to /robot/{name}"):
            require_own_namespace(make_node("/sim/episode_node", f"{name}:=/robot/{name}"))
    require_own_namespace(make_node("/sim/episode_node", "clock:=/clock", "tf:=/tf"))

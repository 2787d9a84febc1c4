"""What a robot in Gazebo needs: a clock that is slow or stands still, and a bumper that only says true."""

import math
import time

import pytest

from industrynav_ros.robot.drivers import load_drivers
from industrynav_ros.ros.wheels import ros_environment
from support import publishers as say
from support.lone_nodes import Stranger
from support.robots import Run
from support.runs import lines, needs_ros, started, stored

pytestmark = [pytest.mark.slow, needs_ros]


def test_robot_drives_a_slow_simulator_by_its_clock(yard, tmp_path):
    """By the wall clock, depth would be stale most of the time: a frame comes every 0.8 s."""
    (own := tmp_path / "own.yaml").write_text("base: {clock: /sim/clock}\ncamera: {timeout: 0.6}")
    slow = ("--real-time-factor=0.25", "--set=camera_rate=5", "--set=width=64", "--set=height=48")
    words = ("--goal=0.8,0", "--goal-frame=base_link", "--no-record", f"--out={tmp_path / 'run'}")
    lenient = ("--set=safety.node_timeout=2", "--set=safety.patience=40", "--set=start_timeout=120")
    with (
        started("sim", "--world", yard, *slow),
        started("robot", f"--drivers=sim,{own}", *words, *lenient) as robot,
    ):
        run = Run(robot)
        assert run.wait() == 0, run.said
    steps = lines(tmp_path / "run", "robot-g1-r1")
    assert stored(tmp_path / "run" / "summary.json")["metrics"]["SR"] == 100
    # A step lasts a second. In a real one, the robot covers no more than a quarter of its 0.5 m/s.
    assert max(step["drive"]["distance"] for step in steps) > 0.2


@say.in_ros_process(ros_environment)
def test_a_contact_sensors_true_lapses_by_simulated_time_alone():
    import rclpy
    from builtin_interfaces.msg import Time
    from rosgraph_msgs.msg import Clock
    from std_msgs.msg import Bool

    from industrynav_ros.ros.drivers import clock
    from industrynav_ros.ros.drivers.sensors import Sensors

    gazebo, node = say.Drivers("/"), rclpy.create_node("listener")
    clock.follow(node, "/clock")
    sensors = Sensors(node, load_drivers("gazebo"), {"contacts"})

    def until(holds):
        deadline = time.monotonic() + say.PATIENCE
        while not holds():
            assert time.monotonic() < deadline
            gazebo.tick()
            rclpy.spin_once(node, timeout_sec=0.01)

    def advance_to(milliseconds):
        gazebo.stream("/clock", Clock(clock=Time(sec=7, nanosec=milliseconds * 10**6)))
        until(lambda: clock.stamp() == (7000 + milliseconds) * 10**6)

    assert [lack.partition(". ")[0] for lack in sensors.missing()] == ["No simulated time comes on /clock"]
    advance_to(0)
    gazebo.stream("/gazebo/bumper", Bool(data=True))
    until(lambda: sensors.contacts().bumper)
    del gazebo.streams["/gazebo/bumper"]
    pause = time.monotonic() + 0.3
    until(lambda: time.monotonic() > pause)
    advance_to(150)
    assert [sensors.contacts().bumper for _ in range(2)] == [True, True]
    advance_to(250)
    until(lambda: not sensors.contacts().bumper)
    assert (sensors.missing(), sensors.contacts().silent) == ([], False)


@say.in_ros_process(ros_environment)
def test_with_use_sim_time_a_real_base_is_not_driven_by_somebodys_paused_simulator():
    from builtin_interfaces.msg import Time
    from rosgraph_msgs.msg import Clock

    base = Stranger("/real")
    base.drivers.stream("odom", say.odometry())
    with base.beside("controller_node", "drivers:=generic,realsense", "use_sim_time:=true"):
        base.await_health(1, "since use_sim_time is set")
        base.await_health(1, "No simulated time comes on /clock")
        base.drivers.stream("/clock", Clock(clock=Time(sec=7)))
        base.await_health(1, "/real/odom is not stamped by the simulated time")


@say.in_ros_process(ros_environment)
def test_odometry_is_stale_once_it_has_run_ahead_of_a_stalled_clock():
    import rclpy
    from builtin_interfaces.msg import Time
    from rosgraph_msgs.msg import Clock

    from industrynav_ros.ros.drivers import clock
    from industrynav_ros.ros.drivers.sensors import Sensors

    gazebo, node = say.Drivers("/"), rclpy.create_node("listener")
    clock.follow(node, "/clock")
    sensors = Sensors(node, load_drivers("gazebo"), {"odom"})
    gazebo.stream("/clock", Clock(clock=Time(sec=7)))
    gazebo.send("/gazebo/odom", odometry := say.odometry())

    def age_when_stamped(seconds):
        deadline = time.monotonic() + say.PATIENCE
        while not clock.stamp() or not sensors.odom() or sensors.odom().stamp != seconds * 10**9:
            assert time.monotonic() < deadline
            gazebo.tick()
            if clock.stamp():
                odometry.header.stamp.sec, odometry.header.stamp.nanosec = seconds, 0
                gazebo.publishers["/gazebo/odom"].publish(odometry)
            rclpy.spin_once(node, timeout_sec=0.01)
        return sensors.age("odom")

    assert [age_when_stamped(seconds) for seconds in (7, 8)] == [0, math.inf]

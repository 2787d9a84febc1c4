"""metrics_node with nothing else of ours, beside someone's stack, over DDS."""

import pytest

from industrynav_ros.ros.wheels import ros_environment
from support import publishers as say
from support.lone_nodes import Stranger, goal

rclpy = pytest.importorskip("rclpy")
from diagnostic_msgs.msg import DiagnosticArray
from std_msgs.msg import Bool

pytestmark = pytest.mark.slow
WARN, ERROR = 1, 2


@say.in_ros_process(ros_environment)
def test_it_scores_each_goal_of_someone_elses_stack():
    stack = Stranger("/scored")
    stack.listen("metrics", DiagnosticArray)

    def await_scores(name, **wanted):
        def scores():
            boards = [message.status[0] for message in stack.heard["metrics"][-1:]]
            said = {pair.key: float(pair.value) for b in boards if b.message == name for pair in b.values}
            return said if wanted.items() <= said.items() else None

        return stack.until(scores)

    with stack.beside("metrics_node", "-r odom:=wheels", "goal_radius:=0.6"):
        stack.await_health(WARN, "Waiting for /scored/wheels, /scored/goal_pose.")
        stack.drivers.stream("wheels", say.odometry(1.0), reliable=False)
        assert await_scores("no goal", path_length=0) == {"path_length": 0}
        stack.send_once("goal_pose", goal(2, 0, "base_link"))
        await_scores("g1", SR=0, DR=0)
        for is_warning in (True, False, False, False):
            stack.send_once("safety/warning", Bool(data=is_warning))
        stack.drivers.stream("wheels", say.odometry(1.8))
        await_scores("g1", SR=0, DR=40, WR=25)
        stack.send_once("safety/collision", Bool(data=True))
        await_scores("g1", CR=100)
        stack.drivers.stream("wheels", say.odometry(2.5))
        scores = await_scores("g1", SR=100, DR=75, CR=50, path_length=1.5)
        assert scores.keys() == {"SR", "DR", "WR", "CR", "path_length", "time", "mean_speed"}

        stack.send_once("goal_pose", goal(0, 0))
        assert "WR" not in await_scores("g2", SR=0, path_length=0)
        stack.drivers.streams.clear()
        stack.await_health(ERROR, "/scored/wheels has ceased")

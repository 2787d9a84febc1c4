"""The greedy policy and two variants that sidestep. A task that any of them solves is graded easy."""

from industrynav_ros.control.actions import Action, Result
from industrynav_ros.core.pose import Point, Pose, bearing
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.sim.simulator import Simulator
from industrynav_ros.world.model import World


def greedy_action(pose: Pose, goal: Point, protocol: Protocol) -> Action:
    """Walk at the goal: go on while a forward gets nearer to it, and otherwise turn to face it."""
    turn = bearing(pose, goal)
    if abs(turn) <= protocol.turn / 2 + 1e-9 or (
        abs(turn) < protocol.turn and pose.moved(protocol.stride).distance_to(goal) < pose.distance_to(goal)
    ):
        return Action.FORWARD
    return Action.TURN_LEFT if turn > 0 else Action.TURN_RIGHT


def solving_policy(world: World, protocol: Protocol, start: Pose, goal: Point) -> str | None:
    """The name of a simple policy that reaches the goal within the budget, if one does."""
    quarter = max(round(90 / protocol.turn_deg), 1)
    left, right = (Action.TURN_LEFT,) * quarter, (Action.TURN_RIGHT,) * quarter
    escapes = {
        "walking at the goal": (),
        "sidestepping to the left": (*left, Action.FORWARD, *right),
        "sidestepping to the right": (*right, Action.FORWARD, *left),
    }
    simulator = Simulator(world, protocol)
    return next((name for name, escape in escapes.items() if _arrives(simulator, start, goal, escape)), None)


def _arrives(simulator: Simulator, start: Pose, goal: Point, escape: tuple[Action, ...]) -> bool:
    """Walk at the goal, and after each bump take the actions of `escape`."""
    protocol, queued, bumps = simulator.protocol, list[Action](), set()
    simulator.reset(start)
    for _ in range(protocol.max_steps):
        escaping = bool(queued)
        outcome = simulator.step(queued.pop(0) if escaping else greedy_action(simulator.pose, goal, protocol))
        if simulator.pose.distance_to(goal) <= protocol.goal_radius:
            return True
        if outcome.result == Result.BLOCKED and not escaping:
            if simulator.pose in bumps and not simulator.world.movers:
                return False  # Nothing has changed since the last time, so it would go round for ever.
            bumps.add(simulator.pose)
            queued = list(escape)
    return False

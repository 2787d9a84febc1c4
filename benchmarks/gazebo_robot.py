"""`robot` takes the shipped Gazebo robot to goals that a seed gives, through `navigate_to_pose`.

A site is a world of ours, which is exported with its movers as actors, or a world file of Gazebo Classic.
Gazebo installs itself. A goal is reached if the action succeeds and Gazebo has the robot within the goal's
radius a second later. After a goal that has failed with a bump, the robot is backed off by 15 cm.
Every time is simulated, so a slow machine only takes longer.
"""

import argparse
import json
import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from gazebo import sites
from gazebo.judge import Verdict, judge
from results import show

from industrynav_ros.robot.settings import RobotSettings
from industrynav_ros.ros.environment import without_type_lookup
from industrynav_ros.ros.wheels import NAV2_MSGS, ros_environment

_PREPARED = "INDUSTRYNAV_GAZEBO_TRIAL"
_SETTLING = 1.0
_ENCOUNTER = 2.0
"""Metres. A drive that comes so near to an actor has met one."""


def try_site(name: str, folder: Path, options: argparse.Namespace) -> dict[str, Any]:
    from gazebo import trial

    robot = RobotSettings(drivers=("gazebo",)).robot()
    body, is_ours = robot.drivers.base.footprint, Path(name).suffix not in (".world", ".sdf")
    folder.mkdir(parents=True)
    if is_ours:
        site = sites.exported(name, folder / "world", body.height)
    else:
        site = sites.classic(Path(name), folder / "world", body.height)
    start, *goals = sites.course(site, options.seed, options.goals)
    physics = {"max_step_size": options.step, "real_time_factor": options.real_time_factor}
    failures, verdicts = [], []
    with ExitStack() as stack:
        simulation = stack.enter_context(trial.simulating(site, start, folder, physics))
        if options.map:
            trial.publish_map(simulation, sites.floor_map(site), start)
        if options.reckless:
            drive = stack.enter_context(trial.reckless_driver(simulation))
        else:
            drive = stack.enter_context(trial.robot_driver(simulation, options.robot))
        instants = simulation.record.instants
        for goal in goals:
            first = len(instants) - 1
            failures.append(drive(goal))
            simulation.run_until(lambda: False, _SETTLING)
            if failures[-1] and any(instant.touched for instant in instants[first:]):
                trial.back_off(simulation)
            verdicts.append(judge(instants[first:], goal.point, body.radius, site.outlines))
            facts = {"goal": goal, "failure": failures[-1], **vars(verdicts[-1])}
            print(site.name, len(verdicts), json.dumps(facts), file=sys.stderr)
    return figures(verdicts, failures, robot.protocol.goal_radius)


def figures(verdicts: list[Verdict], failures: list[str], goal_radius: float) -> dict[str, Any]:
    claimed = [verdict for verdict, failure in zip(verdicts, failures, strict=True) if not failure]
    contacts = [contact for verdict in verdicts for contact in verdict.contacts]
    found = {
        "goals": len(verdicts),
        "claimed": len(claimed),
        "reached": sum(verdict.distance_left <= goal_radius for verdict in claimed),
        "farthest_claim_m": max((verdict.distance_left for verdict in claimed), default=None),
        "contacts": len(contacts),
        "contacts_driven_into": sum(contact.drove_into for contact in contacts),
        "metres": sum(verdict.metres for verdict in verdicts),
        "seconds": sum(verdict.seconds for verdict in verdicts),
    }
    if met := [verdict.nearest_actor for verdict in verdicts if verdict.nearest_actor < _ENCOUNTER]:
        found |= {"drives_near_an_actor": len(met), "nearest_actor_m": min(met)}
    return found


def enter_ros() -> None:
    """Start again with `nav2_msgs` on the path, in a domain of our own that stays on this machine."""
    if _PREPARED not in os.environ:
        own = {"ROS_DOMAIN_ID": str(20 + os.getpid() % 80), "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
        if os.environ.get("ROS_DISTRO") == "humble":
            own["ROS_LOCALHOST_ONLY"] = "1"
        environment = os.environ | ros_environment(NAV2_MSGS) | own | {_PREPARED: "1"}
        os.execve(sys.executable, [sys.executable, *sys.argv], environment)
    import rclpy

    # `robot` must not inherit a profile, or it would take that for the user's and leave its own out.
    os.environ.update(profile := without_type_lookup())
    rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
    rclpy.create_node("first").destroy_node()
    for name in profile:
        del os.environ[name]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--sites", nargs="+", default=["packing_and_returns"], help="Names or files.")
    parser.add_argument("--goals", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--step", type=float, default=0.005, help="Of the physics, in seconds.")
    parser.add_argument("--real-time-factor", type=float, default=1.0, help="The most that Gazebo aims for.")
    parser.add_argument("--map", action="store_true", help="Publish our export of the site on `map`.")
    parser.add_argument("--reckless", action="store_true", help="Drive blindly, to see the judge object.")
    parser.add_argument("--out", type=Path, help="A new folder, to keep the runs and logs in.")
    parser.add_argument("robot", nargs="*", help="After --, more arguments for `robot`.")
    options = parser.parse_args()
    enter_ros()
    found, targets = {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.sites:
            label = Path(name).stem
            result = try_site(name, (options.out or Path(scratch)).absolute() / label, options)
            found |= {f"{label}.{key}": value for key, value in result.items()}
            targets[f"every goal in {label}"] = result["reached"] == options.goals
            targets[f"no contact in {label}"] = not result["contacts"]
    show(found, targets, options.json)


if __name__ == "__main__":
    main()

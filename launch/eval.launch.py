"""`industrynav eval` for `ros2 launch`. The command's supervisor starts the nodes, so both run one graph."""

import os
import sys
from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction

from industrynav_ros.nodes.launching import LaunchError, interpreter, options, refuse_unknown

# An empty argument is left out of the command, so that the defaults live in the settings alone.
ARGUMENTS = {
    "planner": "A built-in planner, or your own as module:Class",
    "model": "A model's name; implies planner:=vlm",
    "base_url": "An OpenAI-compatible endpoint that serves the model",
    "worlds": "Names or files, separated by commas",
    "tasks": "Task ids, separated by commas",
    "start": "X,Y,YAW of a task of your own",
    "goal": "X,Y of a task of your own",
    "limit": "Run only the first so many episodes",
    "repeats": "How often each task is run",
    "seed": "The seed of the run",
    "parallel": "The number of graphs at once",
    "namespace": "The namespace of the topics",
    "out": "The run folder",
    "config": "A settings file",
    "set": "Other settings, as KEY=VALUE pairs separated by spaces",
}


def generate_launch_description():
    declarations = [
        DeclareLaunchArgument(name, default_value="", description=text) for name, text in ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start_eval)])


def start_eval(context):
    here = Path(__file__)
    if here.name in (Path(word).name for word in sys.argv):  # A file that includes us has its own arguments.
        refuse_unknown(context.argv, ARGUMENTS)
    given = options({name: context.launch_configurations[name] for name in ARGUMENTS})
    supervisor = ExecuteProcess(
        cmd=[interpreter(here), "-m", "industrynav_ros", "eval", "--set=engine=ros", *given],
        name="industrynav",
        additional_env={"INDUSTRYNAV_PARENT": str(os.getpid()), "PYTHONUNBUFFERED": "1"},
        output="screen",
        output_format="{line}",
        sigterm_timeout="20",  # Time to close the bag after Ctrl-C.
        on_exit=fail_with_the_run,
    )
    return [supervisor]


def fail_with_the_run(event, _context):
    """Launch exits 0 whatever its processes do, unless a handler raises."""
    if event.returncode != 0:
        raise LaunchError(f"industrynav eval ended with status {event.returncode}.")

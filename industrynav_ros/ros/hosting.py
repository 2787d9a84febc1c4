"""Running an executable: ROS is started, the parameters are read, and the node's module does its work."""

import gc
import importlib
import json
import logging
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.text import one_line
from industrynav_ros.robot.drivers import load_drivers, resolve
from industrynav_ros.robot.heartbeats import BASE
from industrynav_ros.robot.settings import RobotSettings
from industrynav_ros.ros import process
from industrynav_ros.ros.environment import adopt_environment, avoid_shared_memory
from industrynav_ros.ros.executables import DOCTOR, EXECUTABLES, SEQUENCER, WATCHDOG, mode_of
from industrynav_ros.ros.launching.layout import SETTINGS
from industrynav_ros.ros.parameters import declarations, own_overrides, read_parameters


def host(executable: str, output: Callable[[object], None], later: ExitStack) -> None:
    """Run the node until its work is done. `output` gets its progress, and its result if it has one.

    Leaving ROS is put off to `later`, so that an error can still be logged.
    """
    if not process.is_launched():
        adopt_environment(executable)
    node = _start_ros(executable, later)
    from industrynav_ros.ros.messaging.node_io import NodeIO
    from industrynav_ros.ros.messaging.standalone_io import StandaloneIO

    # A launcher's settings come in the environment, where no credential is logged or stored, and no value
    # changes its type. It has merged the parameter files into them already.
    launched = json.loads(os.environ.pop(SETTINGS, "{}"))
    overrides = {name: parameter.value for name, parameter in node._parameter_overrides.items()}
    mode = mode_of(executable, launched if process.is_launched() else overrides)
    program = EXECUTABLES[executable][mode]
    is_alone = mode == "alone" and not process.is_launched()
    wiring, settings = read_parameters(program, own_overrides(program, overrides, is_alone) | launched)
    wired = ["config"]
    if list(EXECUTABLES[executable]) != ["alone"]:
        wired.append("run_id")
    if (executable, mode) == (SEQUENCER, "eval"):
        wired.append("graphs")
    parameters = declarations(settings, program.keys)
    _declare(node, declarations(wiring, wired) | parameters)

    io = (StandaloneIO if mode == "alone" else NodeIO)(node, executable, wiring, output)
    later.callback(io.close)
    io.parameters = {name: value for name, (value, _) in parameters.items()}
    if (isinstance(settings, RobotSettings) or executable == DOCTOR) and parameters["drivers"][0]:
        _follow_simulated_time(node, settings)
    module = importlib.import_module(f"{__package__}.{program.module}")
    gc.freeze()  # A full collection of all that was imported takes longer than a robot's frame.
    gc.enable()
    module.run(io, settings)


def _start_ros(executable: str, later: ExitStack) -> Any:
    import rclpy
    from rclpy.exceptions import ParameterException
    from rclpy.node import Node
    from rclpy.signals import SignalHandlerOptions

    if executable in (BASE, WATCHDOG):
        avoid_shared_memory()
    try:
        rclpy.init(args=sys.argv, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS cannot start: {one_line(str(error).partition(', at ')[0])}") from None
    later.callback(rclpy.try_shutdown)
    try:
        node = Node(executable)
    except ParameterException as error:  # It declares use_sim_time.
        raise InputError(one_line(str(error))) from None
    later.callback(node.destroy_node)
    ours = logging.getLogger("industrynav_ros")
    later.callback(setattr, ours, "handlers", ours.handlers)
    ours.handlers = [_RosLog(node.get_logger())]
    return node


def _follow_simulated_time(node: Any, settings: Any) -> None:
    """If the driver file names a clock, or else ROS's own parameter asks for one."""
    from industrynav_ros.ros.drivers import clock

    if topic := load_drivers(settings.drivers).base.clock:
        clock.follow(node, resolve(node.get_namespace(), topic))
    elif node.get_parameter("use_sim_time").value:
        clock.follow(node, "/clock")


def _declare(node: Any, parameters: Mapping[str, tuple[Any, str]]) -> None:
    """They are read once, and those that affect a score are recorded, so none can be set afterwards."""
    from rcl_interfaces.msg import ParameterDescriptor

    declared = [
        (name, value, ParameterDescriptor(description=description, read_only=True))
        for name, (value, description) in parameters.items()
    ]
    node.declare_parameters("", declared, ignore_override=True)


class _RosLog(logging.Handler):
    """Our log, on `rosout` and on the console."""

    def __init__(self, logger: Any) -> None:
        super().__init__()
        self._logger = logger

    def emit(self, record: logging.LogRecord) -> None:
        # rclpy allows one severity for each line of code that logs.
        for line in map(one_line, record.getMessage().split("\n")):
            if record.levelno >= logging.CRITICAL:
                self._logger.fatal(line)
            elif record.levelno >= logging.WARNING:
                self._logger.warning(line)
            else:
                self._logger.info(line)

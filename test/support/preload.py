"""What the server of support/forked.py does once, so that no process forked from it has to."""

import ctypes
import functools
import gc
import importlib
import inspect
import re
import sys
from contextlib import suppress
from pathlib import Path

import cv2
import psutil

_OURS = """
    api.evaluation api.live api.robot cli.main cli.results control.camera_check control.obstacle_guard
    control.scan_guard harness.cluster messages.description messages.health models.remote
    navigation.display_topics navigation.local navigation.planners.vlm navigation.report.commands
    navigation.report.trajectory navigation.results render.cpu.backend robot.controller robot.gate
    robot.localization robot.mission robot.monitor robot.realtime.clock robot.switches ros.launching.layouts
    ros.launching.runs ros.parameters
"""
_THEIRS = """
    PIL.JpegImagePlugin PIL.PngImagePlugin anyio._backends._asyncio distributed httpcore2
    openai.resources.chat.completions pytest scipy.sparse.csgraph
"""
_NEVER = "industrynav_ros.ros.process"
"""It reads the environment as it is imported."""
_INTERFACES = """
    diagnostic_msgs.msg geometry_msgs.msg nav_msgs.msg rcl_interfaces.msg rcl_interfaces.srv rosgraph_msgs.msg
    sensor_msgs.msg std_msgs.msg std_srvs.srv type_description_interfaces.srv visualization_msgs.msg
"""


def preload():
    """Returns what each new process must call first."""
    gc.disable()
    for name in [*(f"industrynav_ros.{name}" for name in _OURS.split()), *_THEIRS.split()]:
        with suppress(ModuleNotFoundError):  # That costs only time.
            importlib.import_module(name)
    with suppress(ModuleNotFoundError):
        _load_interfaces()
    _fill_caches()
    assert _NEVER not in sys.modules
    assert psutil.Process().num_threads() == 1, "A fork would wait for threads that it does not have."
    with suppress(ModuleNotFoundError):
        importlib.import_module("rclpy.action")
        importlib.import_module("rclpy.node")
    _scan_modules()
    gc.freeze()  # A collection would copy every page that is shared with the server.
    gc.enable()
    return _hold_tracer()


def _load_interfaces():
    for name in _INTERFACES.split():
        for kind in vars(importlib.import_module(name)).values():
            if hasattr(type(kind), "__import_type_support__"):
                type(kind).__import_type_support__()


def _hold_tracer():
    """ROS loads LTTng, which has two threads. Its own hooks hold them here, and restart them in a fork."""
    files = [one.path for one in psutil.Process().memory_maps()]
    for file in (file for file in files if re.search(r"/liblttng-ust(-[0-9a-f]{8})?\.so", file)):
        tracer, signals = ctypes.CDLL(file), ctypes.create_string_buffer(128)
        prefix = "lttng_ust" if hasattr(tracer, "lttng_ust_before_fork") else "ust"
        tracer[f"{prefix}_before_fork"](signals)
        return functools.partial(tracer[f"{prefix}_after_fork_child"], signals)
    return lambda: None


def _fill_caches():
    """Those that depend on the code alone: validators, codecs, templates and the yard's floor."""
    from industrynav_ros.core import schema
    from industrynav_ros.harness import page
    from industrynav_ros.messages import topic, types
    from industrynav_ros.navigation import report
    from industrynav_ros.navigation.planners.prompt import check_prompt
    from industrynav_ros.navigation.settings import Agent
    from industrynav_ros.world.kit.textures import texture

    for kind in _subclasses(schema.Schema):
        kind.model_rebuild()
    for one in [one for one in gc.get_objects() if type(one) is topic.Topic]:
        types._compiled(one.type)
        if one.payload:
            schema._adapter(one.payload)
    templates = page._templates(Path(report.__file__).with_name("web"))
    for name in templates.list_templates(["j2"]):
        templates.get_template(name)
    check_prompt(Agent())
    threads = cv2.getNumThreads()
    cv2.setNumThreads(0)
    texture("concrete")
    cv2.setNumThreads(threads)


def _scan_modules():
    """rclpy's first log line asks this, which then looks up the file of every module."""
    inspect.getmodule(compile("", "<string>", "exec"), "unknown.py")


def _subclasses(kind):
    return [one for below in kind.__subclasses__() for one in (below, *_subclasses(below))]

"""What the server of support/forked.py does once, so that no process forked from it has to."""

import gc
import importlib
import inspect
import sys
from contextlib import suppress
from pathlib import Path

import cv2
import psutil

_OURS = """
    api.evaluation api.live api.robot cli.main cli.results control.camera_check control.obstacle_guard
    control.scan_guard messages.description messages.health models.remote navigation.display_topics
    navigation.local navigation.planners.vlm navigation.report.commands navigation.report.trajectory
    navigation.results render.cpu.backend robot.controller robot.gate robot.localization robot.mission
    robot.monitor robot.realtime.clock robot.switches ros.launching.layouts ros.launching.runs ros.parameters
"""
_THEIRS = """
    PIL.JpegImagePlugin PIL.PngImagePlugin anyio._backends._asyncio httpcore2
    openai.resources.chat.completions pytest scipy.sparse.csgraph
    diagnostic_msgs.msg geometry_msgs.msg nav_msgs.msg rcl_interfaces.msg rcl_interfaces.srv rosgraph_msgs.msg
    rosidl_generator_py sensor_msgs.msg std_msgs.msg type_description_interfaces.srv visualization_msgs.msg
"""
_NEVER = ("rclpy", "industrynav_ros.ros.process")
"""They start threads, or read the environment, as they are imported."""


def preload():
    gc.disable()
    for name in [*(f"industrynav_ros.{name}" for name in _OURS.split()), *_THEIRS.split()]:
        with suppress(ModuleNotFoundError):  # That costs only time.
            importlib.import_module(name)
    _fill_caches()
    assert not sys.modules.keys() & _NEVER
    assert psutil.Process().num_threads() == 1, "A fork would wait for threads that it does not have."
    gc.freeze()  # A collection would copy every page that is shared with the server.
    gc.enable()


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
    # rclpy's first log line asks this, which then looks up the file of every module.
    inspect.getmodule(compile("", "<string>", "exec"), "unknown.py")


def _subclasses(kind):
    return [one for below in kind.__subclasses__() for one in (below, *_subclasses(below))]

"""The layout of each command, from its checked settings."""

import json
import logging
import os
import uuid
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from industrynav_ros.core.schema import Schema
from industrynav_ros.navigation import stack
from industrynav_ros.navigation.plan import NavigationPlan
from industrynav_ros.navigation.settings import MAX_GRAPHS, Settings
from industrynav_ros.robot.realtime.settings import LiveSettings
from industrynav_ros.robot.settings import RobotSettings
from industrynav_ros.ros import executables as e
from industrynav_ros.ros.environment import (
    DISCOVERY_RANGE,
    node_environment,
    require_router,
    warn_if_on_the_network,
)
from industrynav_ros.ros.graph import graph_of
from industrynav_ros.ros.launching.layout import Layout, NodeSpec
from industrynav_ros.ros.namespaces import absolute
from industrynav_ros.ros.wheels import NAV2_MSGS, ros_environment

log = logging.getLogger(__name__)
_SENSORS = "sensors_node"
"""The name of our monitor on a robot that has the user's own. It still reads the switches and the frames."""


def eval_layout(plan: NavigationPlan) -> Layout:
    settings: Settings = plan.settings
    chosen = _chosen(settings) | {"run_id": _new_run_id()}
    main = _node(e.SEQUENCER, chosen, is_simulated=True)
    if settings.engine != "ros":
        return Layout(main, namespace=settings.namespace)
    if settings.parallel > MAX_GRAPHS:
        log.warning("ROS runs at most %d episodes at once. For more, use --engine local or dask.", MAX_GRAPHS)
    warn_if_on_the_network()
    require_router()
    if plan.scores_a_stack:
        return _stack_layout(main, settings)
    names = [name for name in graph_of(plan, on_a_robot=False).nodes if name != e.SEQUENCER]
    others = [_node(name, chosen, is_simulated=True) for name in names]
    others += [_node(e.VIEWER, {}, is_simulated=True)] * settings.rviz
    count = min(settings.parallel, MAX_GRAPHS, len(plan.rows) * len(plan.suite.episodes))
    return Layout(main, tuple(others), settings.namespace, count)


def _stack_layout(main: NodeSpec, settings: Settings) -> Layout:
    """episode_node is the simulator too, so that nothing lies between a command and its measurement."""
    variables = _added(node_environment(e.SIMULATOR, is_simulated=True) | ros_environment(NAV2_MSGS))
    if DISCOVERY_RANGE in os.environ:  # The guard must see every base that the stack can reach.
        variables.pop(DISCOVERY_RANGE, None)
    namespace = settings.namespace or stack.NAMESPACE
    return Layout(replace(main, variables=variables), _viewer_of_a_body(settings), namespace, 1)


def _viewer_of_a_body(settings: Settings | LiveSettings) -> tuple[NodeSpec, ...]:
    shown = {"simulated": True, "body": settings.body.model_dump(mode="json")}
    return (_node(e.VIEWER, shown, is_simulated=True),) * settings.rviz


def robot_layout(settings: RobotSettings, plan: NavigationPlan) -> Layout:
    require_router()
    chosen, graph = _chosen(settings) | {"run_id": _new_run_id()}, graph_of(plan, on_a_robot=True)
    renamed = {} if graph.monitor else {e.MONITOR: _SENSORS}
    nodes = {name: _node(name, chosen, is_simulated=False, name=renamed.get(name)) for name in graph.nodes}
    viewer = [_node(e.VIEWER, {"drivers": chosen["drivers"]}, is_simulated=False)] * settings.rviz
    return Layout(nodes.pop(e.SEQUENCER), (*nodes.values(), *viewer), absolute(settings.namespace), 1)


def simulator_layout(settings: LiveSettings) -> Layout:
    warn_if_on_the_network()
    viewer = _viewer_of_a_body(settings)
    return Layout(_node(e.SIMULATOR, _chosen(settings), is_simulated=True), viewer, settings.namespace)


def replay_layout(settings: Schema, namespace: str | None) -> Layout:
    warn_if_on_the_network()
    return Layout(_node(e.REPLAY, _chosen(settings), is_simulated=True), (), namespace, 1)


def single_layout(executable: str, settings: e.DriverParameters, namespace: str | None) -> Layout:
    """A node that listens to a robot's drivers or, without any, to the camera of `eval`."""
    return Layout(_node(executable, _chosen(settings), is_simulated=not settings.drivers), (), namespace)


def _new_run_id() -> str:
    return f"run-{uuid.uuid4().hex[:12]}"


def _chosen(settings: Schema) -> dict[str, Any]:
    """Without defaults, since a world may replace those."""
    chosen: dict[str, Any] = json.loads(json.dumps(settings.model_dump(exclude_unset=True), default=str))
    return chosen


def _added(environment: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in environment.items() if os.environ.get(key) != value}


def _node(
    executable: str, chosen: Mapping[str, Any], is_simulated: bool, name: str | None = None
) -> NodeSpec:
    keys = [*e.EXECUTABLES[executable][e.mode_of(executable, chosen)].keys, "run_id"]
    variables = _added(node_environment(executable, is_simulated))
    return NodeSpec(executable, name or executable, {k: v for k, v in chosen.items() if k in keys}, variables)

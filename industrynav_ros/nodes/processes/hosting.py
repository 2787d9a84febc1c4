"""Connecting a node to ROS, and running it. Only a node's own process imports this."""

from collections.abc import Callable
from contextlib import closing, nullcontext
from typing import Any

import rclpy
from rclpy.signals import SignalHandlerOptions

from industrynav_ros.nodes.graph import GUARDS, Graph
from industrynav_ros.nodes.messaging.graph_io import GraphIO
from industrynav_ros.nodes.messaging.standalone_io import StandaloneIO
from industrynav_ros.nodes.processes.supervisor import Channel, NodeSpec
from industrynav_ros.nodes.robot.heartbeats import beating
from industrynav_ros.runs.campaign import Campaign
from industrynav_ros.runs.remote import proxy


def host(name: str, run: Callable[..., Any], spec: NodeSpec, channel: Channel) -> None:
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    try:
        if isinstance(spec.place, Graph):
            _in_graph(name, run, spec.place, channel)
        else:
            with closing(StandaloneIO(name, spec.place, channel.supervisor.ready)) as ros:
                channel.supervisor.finish(run(ros, *spec.arguments))
    finally:
        rclpy.try_shutdown()


def _in_graph(name: str, run: Callable[[GraphIO, Campaign], None], graph: Graph, channel: Channel) -> None:
    with closing(GraphIO(name, graph)) as ros:
        channel.supervisor.wait_for_the_others()
        ros.wait_for_peers()
        channel.supervisor.wait_for_the_others()
        with beating(ros) if graph.robot and name not in GUARDS else nullcontext():
            run(ros, proxy(Campaign, "campaign", channel.exchange))

"""Connecting a node to ROS, and running it. Only a node's own process imports this."""

import signal
from collections.abc import Callable
from contextlib import ExitStack, nullcontext
from typing import Any

import rclpy
from rclpy.signals import SignalHandlerOptions

from industrynav_ros.harness.remote import proxy
from industrynav_ros.navigation.jobs import EpisodeCampaign
from industrynav_ros.ros.graph import GUARDS, Graph
from industrynav_ros.ros.messaging.graph_io import GraphIO
from industrynav_ros.ros.messaging.node_io import NodeIO
from industrynav_ros.ros.messaging.standalone_io import StandaloneIO
from industrynav_ros.ros.processes.supervisor import GRACE, Channel, NodeSpec
from industrynav_ros.ros.robot.heartbeats import beating

_LEAVING = 2 * GRACE
"""Seconds from the end of a node's work to that of its process."""


def host(name: str, run: Callable[..., Any], spec: NodeSpec, channel: Channel, later: ExitStack) -> Any:
    """What `run` returns. Leaving DDS is put off to `later`, since the process may not survive it."""
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    later.callback(rclpy.try_shutdown)
    if isinstance(spec.place, Graph):
        later.callback(_disconnect, member := GraphIO(name, spec.place))
        return _in_graph(member, run, channel)
    later.callback(_disconnect, alone := StandaloneIO(name, spec.place, channel.supervisor.ready))
    return run(alone, *spec.arguments)


def _in_graph(ros: GraphIO, run: Callable[[GraphIO, EpisodeCampaign], Any], channel: Channel) -> Any:
    channel.supervisor.wait_for_the_others()
    ros.wait_for_peers()
    channel.supervisor.wait_for_the_others()
    with beating(ros) if ros.graph.robot and ros.name not in GUARDS else nullcontext():
        return run(ros, proxy(EpisodeCampaign, "campaign", channel.exchange))


def _disconnect(ros: NodeIO) -> None:
    """Fast DDS can spin here for ever, holding the GIL, in `set_listener`. So the kernel keeps the time."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_REAL, _LEAVING)
    ros.close()

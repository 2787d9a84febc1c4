"""How the nodes of a run find each other, check that they agree, and part."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from signal import SIG_IGN, signal
from typing import Any

from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.messages.types import full_name, serialize
from industrynav_ros.robot.drivers import resolve
from industrynav_ros.ros import process
from industrynav_ros.ros.graph import GRAPH, PRESENCE, Graph, Presence
from industrynav_ros.ros.launching.layout import NODE_LOST
from industrynav_ros.ros.messaging.graph_io import GraphIO, run_id
from industrynav_ros.ros.messaging.node_io import NodeIO, countdown, node_names
from industrynav_ros.ros.rviz import await_viewer

START_PATIENCE = 120.0
"""Seconds for the other nodes to start and be found. DDS itself takes about one."""
_NAMING = 3.0
"""Seconds for DDS to tell whose a new publisher is."""


def join(io: NodeIO, on_a_robot: bool, facts: Mapping[str, Any] | None = None, renderer: str = "") -> GraphIO:
    """Wait for this run's episode_node, and connect to its graph. The node leaves when the run is over."""
    told: list[Graph] = []

    def hear(_stamp: int, graph: Graph) -> None:
        told.append(graph)
        if graph.is_over:
            process.leave()

    io.subscribe_as(GRAPH.in_run(run_id(io)), GRAPH.name, hear)
    awaited = f"{io.node.resolve_topic_name(GRAPH.name)}, from an episode_node with the same run_id"
    io.wait_for(lambda: [] if told else [awaited])
    graph = told[0]
    if io.name not in graph.nodes:
        raise InputError(
            f"This run has no {io.name}. Leave it out, or change the parameters of episode_node."
        )
    if graph.on_a_robot != on_a_robot:
        raise InputError(f"Parameter drivers: give {io.name} the same as episode_node.")
    ros = GraphIO(io, graph)
    own = Presence(io.name, io.node.get_name(), facts=io.parameters | dict(facts or {}), renderer=renderer)
    _Meeting(ros, own).complete(patience=float("inf"))
    return ros


@contextmanager
def announced(graphs: Sequence[GraphIO]) -> Iterator[None]:
    """episode_node's side: tell each graph's nodes whom to expect, and afterwards that the run is over."""
    io = graphs[0].io
    topic = GRAPH.in_run(run_id(io))
    publishers = [io.advertise_as(topic, ros.name_of(GRAPH)) for ros in graphs]

    def tell(graph: Graph) -> None:
        for publisher in publishers:
            publisher.publish(serialize(topic.encode(0, graph)))

    tell(graphs[0].graph)
    try:
        yield
    finally:
        signal(NODE_LOST, SIG_IGN)
        tell(replace(graphs[0].graph, is_over=True))


def convene(ros: GraphIO, facts: Mapping[str, Any]) -> Mapping[str, Presence]:
    """episode_node's side: return once the nodes are connected, and have its own parameters and `facts`."""
    io = ros.io
    meeting = _Meeting(ros, Presence(io.name, io.node.get_name()), io.parameters | dict(facts))
    try:
        meeting.complete(START_PATIENCE)
    except TimeoutError as missing:
        otherwise = "" if ros.graph.on_a_robot else ", or run without ROS: --engine local"
        raise IndustryNavError(
            f"Waited {START_PATIENCE:g} s for {missing}. Check that each node runs with the same run_id, and "
            f"your firewall and DDS settings{otherwise}."
        ) from None
    refuse_rivals(ros)
    return meeting.present


def refuse_rivals(ros: GraphIO) -> None:
    """Raise an error with their names if two nodes have one role. A score would depend on which is heard."""
    for role, topic, most in ros.graph.roles:
        full = ros.node.resolve_topic_name(ros.name_of(topic))
        if ros.node.count_publishers(full) <= most:
            continue
        for _ in countdown(_NAMING):
            found = ros.node.get_publishers_info_by_topic(ros.name_of(topic))
            rivals = [one for one in found if one.topic_type == full_name(topic.type)]
            if len(rivals) <= most or not any("_UNKNOWN_" in one.node_name for one in rivals):
                break
            time.sleep(0.05)
        if len(rivals) > most:
            names = " and ".join(sorted(node_names(rivals)))
            raise IndustryNavError(
                f"A run has one {role}, but {names} publish {full}. End one, or give it another namespace."
            )


class _Meeting:
    """No first message is lost, since no node begins before each has said that it is connected."""

    def __init__(self, ros: GraphIO, own: Presence, wanted: Mapping[str, Any] | None = None) -> None:
        self._ros, self._own, self._wanted = ros, own, wanted or {}
        self.present: dict[str, Presence] = {}
        ros.listen(PRESENCE, lambda _, presence: self.present.update({presence.executable: presence}))

    def complete(self, patience: float) -> None:
        ros = self._ros
        ros.publish(0, [(PRESENCE, self._own)])
        ros.io.wait_for(lambda: self._absent(must_be_connected=False), patience)
        for presence in list(self.present.values()):
            self._require_agreement(presence)
        names = {executable: self.present[executable].name for executable in ros.graph.nodes}
        ros.io.wait_for(lambda: [f"DDS to connect {topic}" for topic in ros.unmatched(names)], patience)
        if ros.graph.rviz:
            await_viewer(ros)
        ros.publish(0, [(PRESENCE, replace(self._own, is_connected=True))])
        ros.io.wait_for(lambda: self._absent(must_be_connected=True), patience)

    def _absent(self, must_be_connected: bool) -> list[str]:
        here = {name for name, one in list(self.present.items()) if one.is_connected or not must_be_connected}
        absent = ", ".join(name for name in self._ros.graph.nodes if name not in here)
        return [f"{absent} on {resolve(self._ros.namespace, PRESENCE.name)}"] if absent else []

    def _require_agreement(self, other: Presence) -> None:
        for name, value in other.facts.items():
            if (ours := self._wanted.get(name, value)) != value:
                raise InputError(
                    f"Parameter {name}: {other.name} has {value!r:.100}, and {self._own.name} has "
                    f"{ours!r:.100}. Give both the same, as under /** in a parameter file."
                )

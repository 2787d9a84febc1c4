"""Runs the simulator: it obeys `step/command`, and publishes what the body senses."""

import time
from contextlib import closing
from typing import Any

from industrynav_ros.control.actions import Result
from industrynav_ros.messages.topic import Post, Topic
from industrynav_ros.navigation import display_topics, topics
from industrynav_ros.navigation.payloads import ActionResult, EpisodeState
from industrynav_ros.navigation.settings import Settings
from industrynav_ros.navigation.sim.overview import in_betweens, mover_boxes, occupancy
from industrynav_ros.navigation.sim.sensors import WorldClock, sense
from industrynav_ros.navigation.sim.simulator import Simulator
from industrynav_ros.render.devices import renderer_name
from industrynav_ros.render.pool import RendererPool, shared_world
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.ros.episode.external import discover
from industrynav_ros.ros.graph import VERDICT
from industrynav_ros.ros.messaging.graph_io import GraphIO
from industrynav_ros.ros.messaging.membership import join
from industrynav_ros.ros.messaging.node_io import NodeIO
from industrynav_ros.world.model import World

_MOTION_SIZE = 640


def run(io: NodeIO, settings: Settings) -> None:
    ros = join(io, on_a_robot=False, renderer=renderer_name())
    clock, found = WorldClock(), set[object]()
    pace = settings.real_time_factor if settings.rviz else None
    with closing(RendererPool()) as renderers:
        while True:
            state = ros.next_episode()
            strangers: dict[Topic[Any], bool] = {
                VERDICT: not ros.graph.monitor,
                topics.CMD_ACTION: ros.graph.rows[state.row].is_external,
            }
            for topic, is_needed in strangers.items():
                if is_needed and topic not in found:
                    discover(ros, topic)
                    found.add(topic)
            world = shared_world(ros.world_file(state))
            with renderers.showing(world) as renderer:
                _Simulation(ros, state, world, renderer).run(clock, pace)
            if pace:
                time.sleep(display_topics.LAST_LOOK / max(pace, 1))


class _Simulation:
    def __init__(self, ros: GraphIO, state: EpisodeState, world: World, renderer: Renderer) -> None:
        self._ros, self._state, self._renderer = ros, state, renderer
        self._simulator = Simulator(world, state.task.protocol)
        self._map_is_out = False

    def run(self, clock: WorldClock, pace: float | None) -> None:
        """`pace` is the world seconds shown in a second, where someone watches."""
        episode = self._state.task
        self._simulator.reset(episode.start, episode.seed)
        reset = ActionResult(-1, None, Result.DONE)
        self._publish(clock.start_episode(), (topics.TF_STATIC, episode.protocol.mount), reset)
        for stamp, command in self._ros.until_episode_ends(topics.COMMAND):
            twin = self._simulator.fork() if pace else None
            outcome = self._simulator.step(command.action, command.thinking)
            if twin and pace:
                for seconds in in_betweens(twin, command, self._simulator.pose, pace):
                    self._show(stamp + round(seconds * 1e9), twin)
            done = ActionResult(command.step, command.action, outcome.result)
            self._publish(clock.advance(outcome.truth.duration), (topics.TRUTH, outcome.truth), done)

    def _show(self, stamp: int, twin: Simulator) -> None:
        """No node of the graph hears any of this, so it cannot change a record."""
        ros, protocol = self._ros, twin.protocol
        ros.publish(stamp, [(topics.CLOCK, None), (topics.TF, twin.pose)])
        if ros.is_watched(topics.MARKERS):
            ros.publish(stamp, [(topics.MARKERS, mover_boxes(twin))])
        if ros.is_watched(topics.MOTION):
            size = min(protocol.image_size, _MOTION_SIZE)
            camera = protocol.model_copy(update={"image_size": size}).intrinsics
            rgb, _ = self._renderer.view(protocol.mount.optical_to_map(twin.pose), camera, twin.movers)
            ros.publish(stamp, [(topics.MOTION, rgb)])

    def _publish(self, stamp: int, extra: Post, done: ActionResult) -> None:
        ros = self._ros
        top_down = ros.graph.rows[self._state.row].top_down or ros.is_watched(topics.TOP_DOWN)
        frame = sense(self._simulator, self._renderer, top_down)
        ros.publish(stamp, [*topics.sensor_posts(frame), extra, (topics.ACTION_RESULT, done)])
        if frame.top_down is not None:
            ros.publish(stamp, [(topics.TOP_DOWN, frame.top_down)])
        if ros.is_watched(topics.MARKERS):
            ros.publish(stamp, [(topics.MARKERS, mover_boxes(self._simulator))])
        if ros.is_watched(topics.MAP) and not self._map_is_out:
            ros.publish(stamp, [(topics.MAP, occupancy(self._simulator))])
            self._map_is_out = True

"""Runs the simulator: it obeys `step/command`, and publishes what the body senses."""

import time
from contextlib import closing

from industrynav_ros.control.actions import Result
from industrynav_ros.messages.topic import Post
from industrynav_ros.navigation import display_topics, topics
from industrynav_ros.navigation.jobs import EpisodeCampaign, EpisodeJob
from industrynav_ros.navigation.payloads import ActionResult
from industrynav_ros.navigation.planners.registry import EXTERNAL
from industrynav_ros.navigation.sim.overview import in_betweens, mover_boxes, occupancy
from industrynav_ros.navigation.sim.sensors import WorldClock, sense
from industrynav_ros.navigation.sim.simulator import Simulator
from industrynav_ros.render.devices import renderer_name
from industrynav_ros.render.pool import RendererPool, shared_world
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.ros.episode.episode_node import discover_external
from industrynav_ros.ros.messaging.graph_io import GraphIO

_VIEWER_PATIENCE = 10.0
_DISCOVERY = 1.0
"""Seconds for the other nodes to find the viewer too. It is no part of the graph, so none waits for it."""
_MOTION_SIZE = 640


def run(ros: GraphIO, campaign: EpisodeCampaign) -> None:
    clock, has_external = WorldClock(), False
    if ros.graph.pace:
        _await_viewer(ros)
    with closing(RendererPool()) as renderers:
        while True:
            state = ros.next_episode()
            job = campaign.job((state.row, state.id))
            if job.agent.planner == EXTERNAL and not has_external:
                discover_external(ros)
                has_external = True
            campaign.note(job.key, "renderers", renderer_name())
            with renderers.showing(shared_world(job.world_file)) as renderer:
                _Simulation(ros, job, renderer).run(clock)
            if ros.graph.pace:
                time.sleep(display_topics.LAST_LOOK / max(ros.graph.pace, 1))


def _await_viewer(ros: GraphIO) -> None:
    deadline = time.monotonic() + _VIEWER_PATIENCE
    while not ros.is_watched(topics.MOTION) and time.monotonic() < deadline:
        time.sleep(0.05)
    time.sleep(_DISCOVERY)


class _Simulation:
    def __init__(self, ros: GraphIO, job: EpisodeJob, renderer: Renderer) -> None:
        self._ros, self._job, self._renderer = ros, job, renderer
        self._simulator = Simulator(shared_world(job.world_file), job.episode.protocol)
        self._map_is_out = False

    def run(self, clock: WorldClock) -> None:
        episode = self._job.episode
        self._simulator.reset(episode.start, episode.seed)
        reset = ActionResult(-1, None, Result.DONE)
        self._publish(clock.start_episode(), (topics.TF_STATIC, episode.protocol.mount), reset)
        pace = self._ros.graph.pace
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
        top_down = self._job.agent.top_down or ros.is_watched(topics.TOP_DOWN)
        frame = sense(self._simulator, self._renderer, top_down)
        ros.publish(stamp, [*topics.sensor_posts(frame), extra, (topics.ACTION_RESULT, done)])
        if frame.top_down is not None:
            ros.publish(stamp, [(topics.TOP_DOWN, frame.top_down)])
        if ros.is_watched(topics.MARKERS):
            ros.publish(stamp, [(topics.MARKERS, mover_boxes(self._simulator))])
        if ros.is_watched(topics.MAP) and not self._map_is_out:
            ros.publish(stamp, [(topics.MAP, occupancy(self._simulator))])
            self._map_is_out = True

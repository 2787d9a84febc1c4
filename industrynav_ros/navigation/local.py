"""An episode in one process: the same objects as in the ROS graph, calling each other directly."""

import threading
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from industrynav_ros.control.actions import Result
from industrynav_ros.core.readings import Frame
from industrynav_ros.harness.session import Session
from industrynav_ros.navigation.annotations import with_scale_and_goal
from industrynav_ros.navigation.bags.recorder import Recorder
from industrynav_ros.navigation.jobs import EpisodeJob
from industrynav_ros.navigation.monitor import SafetyMonitor
from industrynav_ros.navigation.payloads import ActionRequest, ActionResult, Answer, Command
from industrynav_ros.navigation.planners.runner import PlannerRunner
from industrynav_ros.navigation.records import Ending, StepRecord, Truth
from industrynav_ros.navigation.report.previews import PlayerFrame, frame_before_storing, previews
from industrynav_ros.navigation.sequence import Reading, run_episode
from industrynav_ros.navigation.sim.sensors import WorldClock
from industrynav_ros.navigation.sim.simulation import open_simulation
from industrynav_ros.navigation.sim.trace import Trace
from industrynav_ros.render.devices import renderer_name
from industrynav_ros.render.pool import RendererPool, shared_world
from industrynav_ros.world.density import with_density

_PIECE = 4 * 2**20
_COLOURLESS = ("oracle", "spotter", "mapper", "blind")
_cores = threading.Semaphore(cv2.getNumberOfCPUs())
"""Episodes queue to make their frames. Were they all to share the cores, all would finish late and together,
and meet again after each reply. Once they have queued, their replies come at different times."""


class LocalRig:
    def __init__(self, session: Session[EpisodeJob], stack: ExitStack) -> None:
        """`stack` closes what the episode holds."""
        job = self._job = session.job
        self._folder, protocol = job.store, job.episode.protocol
        if job.is_remote:  # On a Dask worker the bag is recorded here, and sent home at the end.
            self._bag = Path(stack.enter_context(TemporaryDirectory(prefix="industrynav-")), "bag")
        else:
            self._bag = job.store.bag
        world = with_density(shared_world(job.world_file), protocol.movers.density)
        self._planner = stack.enter_context(closing(PlannerRunner(session)))
        self._monitor = SafetyMonitor(protocol)
        self._clock = WorldClock()
        renderer = stack.enter_context(session.resources.get(RendererPool).showing(world))
        self._trace = Trace(world)
        self._simulation = open_simulation(world, job.episode, renderer, self._trace)
        self._recorder = None
        if job.record:
            self._recorder = stack.enter_context(closing(Recorder(self._bag, job.state())))
        self._frame: Frame
        self._player_frames: dict[int, PlayerFrame] | None = None
        """By stamp. They are made ahead only for a model, whose waits leave the cores idle."""
        if not job.is_remote:
            previews.add_plan(job.world_file, renderer, world)
            if job.record and job.agent.model and previews.reserve(self._bag, protocol.max_steps + 1):
                self._player_frames = {}

    def reset(self) -> Reading:
        self._folder.begin()
        self._folder.add_trace(self._trace.take(), True)
        with _cores:
            return self._read(self._clock.start_episode(), ActionResult(-1, None, Result.DONE), None)

    def ask(self, request: ActionRequest) -> Answer:
        answer = self._planner.answer(request, self._frame)
        if self._recorder:
            self._recorder.add_decision(request, answer)
        return answer

    def execute(self, command: Command) -> Reading:
        if self._recorder:
            self._recorder.add_command(command)
        done, truth = self._simulation.execute(command)
        self._folder.add_trace(self._trace.take())
        with _cores:
            return self._read(self._clock.advance(truth.duration), done, truth)

    def store(self, record: StepRecord) -> None:
        self._folder.add_step(record)

    def finish(self, ending: Ending) -> None:
        if self._recorder:
            self._recorder.add_end(self._job.state(ending))
            self._recorder.close()
        for path in sorted(self._bag.glob("*")) if self._job.is_remote else ():
            with path.open("rb") as file:
                while piece := file.read(_PIECE):
                    self._folder.add_to_bag(path.name, file.tell() - len(piece), piece)
        self._folder.finish(self._job.episode, ending)
        if self._player_frames:
            previews.add_frames(self._bag, list(self._player_frames.values()))

    def _read(self, stamp: int, done: ActionResult, truth: Truth | None) -> Reading:
        job = self._job
        # A job in words has smoothed colour, which is most of the work of a step that nobody looks at.
        is_unseen = bool(job.episode.instruction) and not job.record and job.agent.planner_name in _COLOURLESS
        frame = self._frame = self._simulation.frame(job.agent.top_down, colour=not is_unseen)
        if self._job.agent.marks_top_down:
            self._frame = with_scale_and_goal(frame, self._simulation.scene.world, self._job.episode)
        actual = self._simulation.senses.actual
        safety = self._monitor.check(frame.pose, frame.depth, frame.intrinsics, done.action, done.result)
        if self._recorder:
            jpeg = self._recorder.add_frame(stamp, frame, done, truth, safety, actual)
            if self._player_frames is not None:
                self._player_frames[stamp] = frame_before_storing(jpeg, frame.depth, frame.intrinsics.width)
        reading = Reading(stamp, frame.pose, safety, done.result, truth, drive=done.drive)
        return reading.corrected(actual, self._job.episode.protocol)


def run_job(session: Session[EpisodeJob]) -> None:
    """Run one episode without ROS, in this process."""
    session.campaign.note(session.job.key, "renderers", renderer_name())
    with ExitStack() as stack:
        run_episode(session.job, LocalRig(session, stack), session.campaign)

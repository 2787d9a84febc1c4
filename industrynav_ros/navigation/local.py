"""An episode in one process: the same objects as in the ROS graph, calling each other directly."""

from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from industrynav_ros.control.actions import Result
from industrynav_ros.core.readings import Frame
from industrynav_ros.harness.session import Session
from industrynav_ros.navigation.bags.recorder import Recorder
from industrynav_ros.navigation.episode_folder import EpisodeFolder
from industrynav_ros.navigation.jobs import EpisodeJob
from industrynav_ros.navigation.monitor import SafetyMonitor
from industrynav_ros.navigation.payloads import ActionRequest, ActionResult, Answer, Command
from industrynav_ros.navigation.planners.runner import PlannerRunner
from industrynav_ros.navigation.records import Ending, Episode, StepRecord, Truth
from industrynav_ros.navigation.sequence import Reading, run_episode
from industrynav_ros.navigation.sim.sensors import WorldClock, sense
from industrynav_ros.navigation.sim.simulator import Simulator
from industrynav_ros.render.devices import renderer_name
from industrynav_ros.render.pool import RendererPool, shared_world

_PIECE = 4 * 2**20


class LocalRig:
    def __init__(
        self,
        job: EpisodeJob,
        folder: EpisodeFolder,
        planner: PlannerRunner,
        renderers: RendererPool,
        stack: ExitStack,
    ) -> None:
        world = shared_world(job.world_file)
        self._job, self._folder, self._planner = job, folder, planner
        self._simulator = Simulator(world, job.episode.protocol)
        self._monitor = SafetyMonitor(job.episode.protocol)
        self._clock = WorldClock()
        self._renderer = stack.enter_context(renderers.showing(world))
        self._recorder = (
            stack.enter_context(closing(Recorder(folder.bag, job.state()))) if job.record else None
        )
        self._frame: Frame

    def reset(self) -> Reading:
        self._folder.begin()
        self._simulator.reset(self._job.episode.start, self._job.episode.seed)
        return self._read(self._clock.start_episode(), ActionResult(-1, None, Result.DONE), None)

    def ask(self, request: ActionRequest) -> Answer:
        answer = self._planner.answer(request, self._frame)
        if self._recorder:
            self._recorder.add_decision(request, answer)
        return answer

    def execute(self, command: Command) -> Reading:
        if self._recorder:
            self._recorder.add_command(command)
        outcome = self._simulator.step(command.action, command.thinking)
        done = ActionResult(command.step, command.action, outcome.result)
        return self._read(self._clock.advance(outcome.truth.duration), done, outcome.truth)

    def store(self, record: StepRecord) -> None:
        self._folder.add_step(record)

    def finish(self, ending: Ending) -> None:
        if self._recorder:
            self._recorder.add_end(self._job.state(ending))
            self._recorder.close()
        self._folder.finish(self._job.episode, ending)

    def _read(self, stamp: int, done: ActionResult, truth: Truth | None) -> Reading:
        frame = self._frame = sense(self._simulator, self._renderer, self._job.agent.top_down)
        safety = self._monitor.check(frame.pose, frame.depth, frame.intrinsics, done.action, done.result)
        if self._recorder:
            self._recorder.add_frame(stamp, frame, done, truth, safety)
        return Reading(stamp, frame.pose, safety, done.result, truth)


class _FolderAtHome:
    """On a Dask worker: the bag is recorded here, and sent whole before the episode counts as done."""

    def __init__(self, home: EpisodeFolder, scratch: Path) -> None:
        self._home, self.bag = home, scratch / "bag"

    def __getattr__(self, method: str) -> Any:
        return getattr(self._home, method)

    def finish(self, episode: Episode, ending: Ending) -> None:
        for path in sorted(self.bag.glob("*")):
            with path.open("rb") as file:
                while piece := file.read(_PIECE):
                    self._home.add_to_bag(path.name, file.tell() - len(piece), piece)
        self._home.finish(episode, ending)


def run_job(session: Session[EpisodeJob]) -> None:
    """Run one episode without ROS, in this process."""
    job, folder = session.job, session.job.store
    with ExitStack() as stack:
        if job.is_remote:
            scratch = stack.enter_context(TemporaryDirectory(prefix="industrynav-"))
            folder = cast(EpisodeFolder, _FolderAtHome(folder, Path(scratch)))
        session.campaign.note(job.key, "renderers", renderer_name())
        planner = stack.enter_context(closing(PlannerRunner(session)))
        rig = LocalRig(job, folder, planner, session.resources.get(RendererPool), stack)
        run_episode(job, rig, session.campaign)

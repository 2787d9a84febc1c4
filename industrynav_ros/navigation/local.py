"""The in-process engine: the same objects as in the ROS graph, calling each other directly."""

from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing

from industrynav_ros.control.actions import Result
from industrynav_ros.core.samples import Frame
from industrynav_ros.navigation.bags.recorder import Recorder
from industrynav_ros.navigation.campaign import Campaign, Job
from industrynav_ros.navigation.episode_folder import EpisodeFolder
from industrynav_ros.navigation.monitor import SafetyMonitor
from industrynav_ros.navigation.payloads import ActionRequest, ActionResult, Answer, Command
from industrynav_ros.navigation.planners.runner import Backends, PlannerRunner
from industrynav_ros.navigation.records import Ending, StepRecord, Truth
from industrynav_ros.navigation.sequence import Reading, run_episode
from industrynav_ros.navigation.sim.sensors import sense
from industrynav_ros.navigation.sim.simulator import Simulator
from industrynav_ros.navigation.sim.world_clock import WorldClock
from industrynav_ros.render.devices import renderer_name
from industrynav_ros.render.pool import RendererPool, shared_world


class LocalRig:
    def __init__(
        self,
        job: Job,
        folder: EpisodeFolder,
        pilot: PlannerRunner,
        stage: RendererPool,
        record: bool,
        stack: ExitStack,
    ) -> None:
        world = shared_world(job.world_file)
        self._job, self._folder, self._pilot = job, folder, pilot
        self._simulator = Simulator(world, job.episode.protocol)
        self._monitor = SafetyMonitor(job.episode.protocol)
        self._clock = WorldClock()
        self._renderer = stack.enter_context(stage.showing(world))
        self._recorder = stack.enter_context(closing(Recorder(folder.bag, job.state()))) if record else None
        self._frame: Frame

    def reset(self) -> Reading:
        self._folder.begin()
        self._simulator.reset(self._job.episode.start, self._job.episode.seed)
        return self._read(self._clock.start_episode(), ActionResult(-1, None, Result.DONE), None)

    def ask(self, request: ActionRequest) -> Answer:
        answer = self._pilot.answer(request, self._frame)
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


def run_job(
    job: Job, folder: EpisodeFolder, campaign: Campaign, stage: RendererPool, backends: Backends, record: bool
) -> None:
    with ExitStack() as stack:
        campaign.note_renderer(job.key, renderer_name())
        pilot = stack.enter_context(closing(PlannerRunner(job, folder, campaign, backends)))
        run_episode(job, LocalRig(job, folder, pilot, stage, record, stack), campaign)


def run_locally(campaign: Campaign, parallel: int, record: bool) -> None:
    with closing(RendererPool()) as stage, closing(Backends()) as backends:

        def work() -> None:
            while job := campaign.next_job():
                run_job(job, job.folder, campaign, stage, backends, record)

        if parallel == 1:
            work()  # On the caller's thread, where a planner may open a window or a debugger.
        else:
            _in_threads(work, min(parallel, len(campaign.jobs)), campaign, backends)


def _in_threads(work: Callable[[], None], count: int, campaign: Campaign, backends: Backends) -> None:
    with ThreadPoolExecutor(count) as pool:
        try:
            workers = [pool.submit(work) for _ in range(count)]
            wait(workers, return_when=FIRST_EXCEPTION)
            # After an error the others stop at their next step, so the replies in flight are still stored.
            campaign.halt("Another episode failed.")
            for worker in workers:
                worker.result()
        except KeyboardInterrupt:
            campaign.halt("The run was interrupted.")
            backends.close()
            raise

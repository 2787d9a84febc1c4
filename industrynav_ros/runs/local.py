"""The in-process engine: the same objects as in the ROS graph, calling each other directly."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, closing
from typing import Any

from industrynav_ros.core.actions import Result
from industrynav_ros.core.observation import Frame
from industrynav_ros.core.records import Ending, StepRecord
from industrynav_ros.core.truth import Truth
from industrynav_ros.perception.monitor import SafetyMonitor
from industrynav_ros.runs.bag.recorder import Recorder
from industrynav_ros.runs.campaign import Campaign, Job
from industrynav_ros.runs.episode_folder import EpisodeFolder
from industrynav_ros.runs.pilot import Backends, Pilot
from industrynav_ros.runs.sequence import Reading, run_episode
from industrynav_ros.runs.stage import Stage, shared_world
from industrynav_ros.runs.wire.payloads import ActionResult, Answer, Command, Request
from industrynav_ros.runs.world_clock import WorldClock
from industrynav_ros.sim.simulator import Simulator


class LocalRig:
    def __init__(
        self, job: Job, folder: EpisodeFolder, pilot: Pilot, stage: Stage, record: bool, stack: ExitStack
    ) -> None:
        world = shared_world(job.world_file)
        self._job, self._folder, self._pilot = job, folder, pilot
        self._simulator = Simulator(world, job.episode.protocol)
        self._monitor = SafetyMonitor(job.episode.protocol)
        self._clock = WorldClock()
        self._sense = stack.enter_context(stage.showing(world))
        self._recorder = stack.enter_context(closing(Recorder(folder.bag, job.state()))) if record else None
        self._frame: Frame

    def reset(self) -> Reading:
        self._folder.begin()
        self._simulator.reset(self._job.episode.start, self._job.episode.seed)
        return self._read(self._clock.start_episode(), ActionResult(-1, None, Result.DONE), None)

    def ask(self, request: Request) -> Answer:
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
        frame = self._frame = self._sense(self._simulator, self._job.agent.top_down)
        safety = self._monitor.check(frame.pose, frame.depth, frame.intrinsics, done.action, done.result)
        if self._recorder:
            self._recorder.add_frame(stamp, frame, done, truth, safety)
        return Reading(stamp, frame.pose, safety, done.result, truth)


def run_job(
    job: Job, folder: EpisodeFolder, campaign: Campaign, stage: Stage, backends: Backends, record: bool
) -> None:
    with ExitStack() as stack:
        campaign.note_renderer(job.key, stage.renderer_name())
        pilot = stack.enter_context(closing(Pilot(job, folder, campaign, backends)))
        run_episode(job, LocalRig(job, folder, pilot, stage, record, stack), campaign)


def run_locally(campaign: Campaign, parallel: int, record: bool) -> None:
    """Each of several episodes has a thread, and the calling thread draws for them all."""
    crew = _Crew() if parallel > 1 else None
    with closing(Stage(crew.delegate) if crew else Stage()) as stage, closing(Backends()) as backends:

        def work() -> None:
            while job := campaign.next_job():
                run_job(job, job.folder, campaign, stage, backends, record)

        if crew:
            crew.run(work, min(parallel, len(campaign.jobs)), campaign, backends)
        else:
            work()


class _Crew:
    """Threads that hand calls to the thread that started them."""

    def __init__(self) -> None:
        self._calls: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = queue.SimpleQueue()
        self._errors: list[BaseException] = []

    def delegate(self, call: Callable[[], Any]) -> Any:
        future: Future[Any] = Future()
        self._calls.put((call, future))
        return future.result()

    def run(self, work: Callable[[], None], count: int, campaign: Campaign, backends: Backends) -> None:
        threads = [
            threading.Thread(target=self._guard, args=(work, campaign), daemon=True) for _ in range(count)
        ]
        try:
            for thread in threads:
                thread.start()
            self._serve(threads)
        except KeyboardInterrupt:
            # Let every episode close its files. A second interrupt leaves at once.
            campaign.halt("The run was interrupted.")
            backends.close()
            self._serve(threads)
            raise
        if self._errors:
            raise self._errors[0]

    def _guard(self, work: Callable[[], None], campaign: Campaign) -> None:
        try:
            work()
        except BaseException as error:
            # The others stop at their next step, and so still store the replies that they are waiting for.
            self._errors.append(error)
            campaign.halt("Another episode failed.")

    def _serve(self, threads: list[threading.Thread]) -> None:
        while any(thread.is_alive() for thread in threads):
            try:
                call, future = self._calls.get(timeout=0.05)
            except queue.Empty:
                continue
            try:
                future.set_result(call())
            except BaseException as error:
                future.set_exception(error)
                if isinstance(error, KeyboardInterrupt):
                    raise

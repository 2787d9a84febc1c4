"""An episode that its caller steps, as in training. It keeps the records that `eval` would, in memory."""

from industrynav_ros.core.actions import Action, Cause, Result
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.records import Attempt, Ending, Episode, StepRecord
from industrynav_ros.core.truth import Truth
from industrynav_ros.perception.monitor import SafetyMonitor
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.runs.sequence import Reading, closing_stop, ending_after, record_step
from industrynav_ros.runs.wire.payloads import Command
from industrynav_ros.sim.proof import solve
from industrynav_ros.sim.sensors import sense
from industrynav_ros.sim.simulator import Simulator
from industrynav_ros.world.model import World


class Drill:
    def __init__(self, episode: Episode, world: World, renderer: Renderer) -> None:
        self.episode, self._renderer = episode, renderer
        self._simulator = Simulator(world, episode.protocol)
        self._simulator.reset(episode.start, episode.seed)
        self._monitor = SafetyMonitor(episode.protocol)
        self._steps: list[StepRecord] = []
        self._ending: Ending | None = None
        self._reading = self._read(None, Result.DONE, None)

    @property
    def warning(self) -> bool:
        """Of the current frame."""
        return self._reading.safety.warning

    def step(self, action: Action) -> StepRecord:
        """On arrival the closing stop follows by itself."""
        if self._ending:
            raise InputError("The episode is over. Call reset first.")
        record = self._execute(Command(len(self._steps), action, action, Cause.PLANNER))
        if not self._ending and (stop := closing_stop(self.episode, len(self._steps), record.pose_after)):
            self._execute(stop)
        return record

    def attempt(self) -> Attempt | None:
        """None until the episode has ended."""
        return Attempt(self.episode, tuple(self._steps), self._ending) if self._ending else None

    def solution(self) -> tuple[Action, ...]:
        episode = self.episode
        found = solve(self._simulator.world, episode.protocol, episode.start, episode.goal, episode.seed)
        if found is None:
            raise InputError(f"Task {episode.task} of {episode.world} has no route without contact.")
        return found.actions if episode.protocol.stop_is_final else found.actions[:-1]

    def _execute(self, command: Command) -> StepRecord:
        before, outcome = self._reading, self._simulator.step(command.action)
        self._reading = self._read(command.action, outcome.result, outcome.truth)
        self._steps.append(record_step(command, before, self._reading, ""))
        self._ending = ending_after(self.episode, command)
        return self._steps[-1]

    def _read(self, action: Action | None, result: Result, truth: Truth | None) -> Reading:
        frame = self.frame = sense(self._simulator, self._renderer)
        safety = self._monitor.check(frame.pose, frame.depth, frame.intrinsics, action, result)
        return Reading(0, frame.pose, safety, result, truth)

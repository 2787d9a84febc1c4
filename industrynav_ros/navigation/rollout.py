"""An episode that its caller steps, with no planner and no run folder."""

from functools import lru_cache

from industrynav_ros.control.actions import Action, Cause, Result
from industrynav_ros.core.errors import InputError
from industrynav_ros.navigation.monitor import SafetyMonitor
from industrynav_ros.navigation.payloads import ActionResult, Command
from industrynav_ros.navigation.records import Attempt, Episode, StepRecord, Truth
from industrynav_ros.navigation.sequence import Reading, closing_stop, ending_after, record_step
from industrynav_ros.navigation.sim.simulation import open_simulation
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.model import World


@lru_cache(1024)
def _command(step: int, action: Action) -> Command:
    """Episodes share it, since finding a frozen record is quicker than making one."""
    return Command(step, action, action, Cause.PLANNER)


class Rollout:
    """It keeps, in memory, records that score as those of `eval` do. Without `colour`, frames have none.

    In `paper`, the last step's truth has the clearances and times of the whole episode, and the others none.
    """

    def __init__(
        self, episode: Episode, world: World, renderer: Renderer, colour: bool = True, top_down: bool = False
    ) -> None:
        self.episode, self.world, self._colour, self._top_down = episode, world, colour, top_down
        self._simulation, self._elapsed = open_simulation(world, episode, renderer), 0.0
        self._monitor = SafetyMonitor(episode.protocol, shield=False)
        self._steps: list[StepRecord] = []
        self.stops = 0
        self.attempt: Attempt | None = None
        """None until the episode has ended."""
        self.reading = self._read(ActionResult(-1, None, Result.DONE), None)

    def step(self, action: Action) -> StepRecord:
        """Execute an action, and on arrival the closing stop too."""
        if self.attempt:
            raise InputError("The episode is over. Call reset first.")
        record = self._execute(_command(len(self._steps), action))
        if not self.attempt and (stop := closing_stop(self.episode, len(self._steps), record.pose_after)):
            self._execute(stop)
        return record

    def _execute(self, command: Command) -> StepRecord:
        before, (done, truth) = self.reading, self._simulation.move(command)
        self._elapsed += done.drive.duration if done.drive else 0.0
        ending = ending_after(self.episode, command, self._elapsed, self.stops)
        self.stops += command.proposed is Action.STOP
        self.reading = self._read(done, self._simulation.with_nearness(truth) if ending else truth)
        self._steps.append(record_step(command, before, self.reading, ""))
        if ending:
            self.attempt = Attempt(self.episode, tuple(self._steps), ending)
        return self._steps[-1]

    def _read(self, done: ActionResult, truth: Truth | None) -> Reading:
        frame = self.frame = self._simulation.frame(self._top_down, self._colour)
        safety = self._monitor.check(frame.pose, frame.depth, frame.intrinsics, done.action, done.result)
        reading = Reading(0, frame.pose, safety, done.result, truth, drive=done.drive)
        return reading.corrected(self._simulation.senses.actual, self.episode.protocol)

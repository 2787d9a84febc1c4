"""One episode's simulation as every engine drives it: a command in, and its result and the next frame out."""

import typing
from functools import lru_cache

from industrynav_ros.core.readings import Frame
from industrynav_ros.navigation.payloads import ActionResult, Command
from industrynav_ros.navigation.records import Episode, Truth
from industrynav_ros.navigation.sim.overview import Viewer, in_betweens
from industrynav_ros.navigation.sim.senses import Senses
from industrynav_ros.navigation.sim.sensors import DepthCamera, Scene, sense
from industrynav_ros.navigation.sim.simulator import Simulator
from industrynav_ros.navigation.sim.trace import Trace
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.model import World

# Episodes share these frozen records, since finding one is quicker than making it.
_action_result = lru_cache(1024)(ActionResult)


class Simulation(typing.Protocol):
    senses: Senses

    @property
    def scene(self) -> Scene: ...

    def frame(self, top_down: bool = False, colour: bool = True) -> Frame:
        """What the body senses now. Call it once a step. The next command's intent is relative to this.

        Without `colour` there is no colour image and no top-down view.
        """

    def execute(self, command: Command, viewer: Viewer | None = None) -> tuple[ActionResult, Truth]:
        """Run on to the next decision. A `viewer` is shown the way there, and changes no result."""

    def move(self, command: Command) -> tuple[ActionResult, Truth]:
        """`execute`, for those who need only the episode's scores. Nearness may wait for `with_nearness`."""

    def with_nearness(self, truth: Truth) -> Truth:
        """The last move's truth, with the clearances and times that the moves so far have left out."""


def open_simulation(
    world: World, episode: Episode, renderer: Renderer, trace: Trace | None = None
) -> Simulation:
    """At the episode's start, under the rules of its preset."""
    if not episode.protocol.is_continuous:
        return SteppedSimulation(world, episode, renderer, trace)
    from industrynav_ros.navigation.sim.closed_loop import ClosedLoop  # It loads SciPy.

    return ClosedLoop(world, episode, renderer, trace)


class SteppedSimulation:
    """The preset `paper`: the body stands while the planner thinks, and then carries out one action."""

    def __init__(self, world: World, episode: Episode, renderer: Renderer, trace: Trace | None) -> None:
        self.scene, self._renderer = Simulator(world, episode.protocol), renderer
        self.scene.reset(episode.start, episode.seed, trace)
        self.senses = Senses(episode)
        self._depth_camera = DepthCamera(renderer, episode.protocol.mount, episode.protocol.intrinsics)

    def frame(self, top_down: bool = False, colour: bool = True) -> Frame:
        true = sense(self.scene, self._renderer, top_down) if colour else self._depth_camera.sense(self.scene)
        return self.senses.frame(true, self.senses.pose(true.pose))

    def execute(self, command: Command, viewer: Viewer | None = None) -> tuple[ActionResult, Truth]:
        twin = self.scene.fork() if viewer else None
        outcome = self.scene.step(command.action, command.thinking)
        if viewer and twin:
            for seconds in in_betweens(twin, command, self.scene.pose, viewer.pace):
                viewer.show(seconds, twin)
        return ActionResult(command.step, command.action, outcome.result), outcome.truth

    def move(self, command: Command) -> tuple[ActionResult, Truth]:
        result, truth = self.scene.move(command.action, command.thinking)
        return _action_result(command.step, command.action, result), truth

    def with_nearness(self, truth: Truth) -> Truth:
        return self.scene.with_nearness(truth)

"""What every planner is, built in or a researcher's own."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from industrynav_ros.core.actions import Action
from industrynav_ros.core.agent import Agent
from industrynav_ros.core.observation import Decision, Observation
from industrynav_ros.core.protocol import Protocol
from industrynav_ros.models.client import Model
from industrynav_ros.world.model import World


@dataclass(frozen=True, eq=False)
class PlannerContext:
    protocol: Protocol
    agent: Agent
    seed: int
    """Derived from the run's seed, the world, the task and the repeat. The simulator resets with it too."""
    model: Model | None = None
    """The named model. Each reply is stored before it is returned, and a resumed run gets it again free."""
    world: World | None = None
    """Given to privileged planners only."""
    gap: float = 0.0
    """Metres that must be free beyond a stride, or a forward is refused: `safety.gap` on a robot."""


class Planner(ABC):
    """One instance drives one episode. Draw random numbers from `self.rng`, so that runs can be repeated."""

    privileged: ClassVar[bool] = False
    """A privileged planner is handed the world, and its results are labelled."""

    def __init__(self, context: PlannerContext) -> None:
        self.context = context
        self.rng = np.random.default_rng(context.seed)

    @abstractmethod
    def decide(self, observation: Observation) -> Decision | Action | str:
        """Choose the next action. Raise OutageError if no decision can be had."""

    def close(self) -> None:  # noqa: B027
        """Called when the episode is over, however it ended."""

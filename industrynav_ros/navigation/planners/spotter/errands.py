"""Finding places and things, and stopping at each."""

from collections.abc import Sequence

import numpy as np

from industrynav_ros.control.actions import Action
from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.planners.base import Decision
from industrynav_ros.navigation.planners.searching.explorer import Explorer
from industrynav_ros.navigation.planners.searching.orders import Sought
from industrynav_ros.navigation.planners.searching.targets import approach
from industrynav_ros.navigation.planners.spotter.clues import Viewpoint, likelihood, viewpoints
from industrynav_ros.navigation.planners.spotter.memory import Memory
from industrynav_ros.world.geometry import Points, place


class Errands:
    """It goes to the nearest that it has seen, or else to where signs say that one is, or else searches."""

    def __init__(self, stops: Sequence[Sought], memory: Memory, explorer: Explorer) -> None:
        self._left, self._memory, self._explorer = list(stops), memory, explorer
        self._tried: set[Viewpoint] = set()

    def decide(self, pose: Pose) -> Decision:
        here = place(pose)
        found = [(thing, sought) for sought in self._left for thing in self._memory.targets(sought)]
        for thing, sought in sorted(found, key=lambda pair: abs(pair[0].middle - here)):
            if decision := approach(thing, self._explorer):
                if decision.action is Action.STOP:
                    self._left.remove(sought)
                return decision
        unseen = [sought for sought in self._left if not self._memory.matching(sought)]
        if not self._left:
            return Decision(Action.STOP, "The instruction names no further place.")
        return self._go_to_viewpoint(unseen, here) or self._search(unseen or self._left)

    def _go_to_viewpoint(self, unseen: Sequence[Sought], here: complex) -> Decision | None:
        for sought in unseen:
            for viewpoint in viewpoints(sought, self._memory, here):
                if self._explorer.is_at(viewpoint.area, viewpoint.heading):
                    self._tried.add(viewpoint)
                if viewpoint in self._tried:
                    continue
                if move := self._explorer.go_to(viewpoint.area, viewpoint.heading):
                    return Decision(move, f"Going to where the {sought} should be legible.")
                self._tried.add(viewpoint)
        return None

    def _search(self, unseen: Sequence[Sought]) -> Decision:
        def interest(places: Points) -> Floats:
            return np.asarray(
                np.mean([likelihood(sought, self._memory, places) for sought in unseen], axis=0)
            )

        return Decision(self._explorer.search(interest), f"Searching for the {', '.join(map(str, unseen))}.")

"""The `oracle` planner: it is given the world, and follows the shortest route without contact.

It walks the route of the task's proof. For a job in words in `industrial`, it gives waypoints instead.
"""

from dataclasses import replace

from industrynav_ros.control.actions import Action, Result
from industrynav_ros.core.errors import InputError
from industrynav_ros.navigation.planners.base import Decision, Observation, Planner, PlannerContext
from industrynav_ros.navigation.sim.job_proof import JobSearch
from industrynav_ros.navigation.sim.proof import (
    FAIR,
    HORIZON,
    TIGHT,
    Lattice,
    Margins,
    Route,
    Search,
    finish,
    greedy_action,
)
from industrynav_ros.world.jobs import AnswerKey
from industrynav_ros.world.traffic import Traffic

_NO_WAY = Decision(None, "No way by the rules leads to the rest of the job.", gives_up=True)


class OraclePlanner(Planner):
    privileged = True

    def __init__(self, context: PlannerContext) -> None:
        super().__init__(context)
        if context.world is None:
            raise InputError("The oracle needs a simulated world. On a robot, choose another planner.")
        self._world, self._empty = context.world, replace(context.world, movers=())
        self._left = context.key
        """What is still to do of a job in words."""
        self._route: list[Action] = []
        self._route_name, self._last = "", Action.STOP
        self._driver = None
        if context.key and context.protocol.is_continuous:
            from industrynav_ros.navigation.planners.oracle_driver import Driver  # It loads SciPy.

            self._driver = Driver(context.world, context.protocol)

    def decide(self, observation: Observation) -> Decision:
        if self._left:
            return self._do_job(observation, self._left)
        if decision := self._follow_route(observation):
            return decision
        action = greedy_action(observation.pose, observation.known_goal, self.context.protocol)
        return Decision(action, "No route leads to the goal, so heading straight for it.")

    def _do_job(self, observation: Observation, left: AnswerKey) -> Decision:
        pose, via = observation.pose, left.via
        before = observation.history[-1].pose if observation.history else pose
        while via and via[0].is_crossed(before, pose):
            via = via[1:]
        left = self._left = replace(left, via=via)
        if not self._driver:
            decision = self._follow_route(observation) or _NO_WAY
        elif intent := self._driver.intent(observation.time or 0.0, pose, observation.speed, left):
            decision = Decision(intent, f"{self._driver.remaining:.1f} m to the next place.")
        else:
            decision = _NO_WAY
        if decision.action is Action.STOP:
            rest = tuple(area for area in left.destinations if not area.holds(pose))
            self._left = replace(left, destinations=rest)
        return decision

    def _follow_route(self, observation: Observation) -> Decision | None:
        """The route's next action. It plans anew if the last step went otherwise. None without a route."""
        last = observation.history[-1] if observation.history else None
        is_on_course = last is None or (last.action == self._last and last.result == Result.DONE)
        if not (self._route and is_on_course):
            self._plan(observation)
        if not self._route:
            return None
        self._last = self._route.pop(0)
        name = "the shortest route by the rules" if self._left else self._route_name
        return Decision(self._last, f"{len(self._route)} more steps on {name}.")

    def _plan(self, observation: Observation) -> None:
        """Take the proved route. Failing that, give up the margins, and then keeping clear of movers."""
        rules = self.context.protocol
        start = observation.history[0].pose if observation.history else observation.pose
        traffic = Traffic.for_episode(self._world, rules.body, rules.movers, start, self.context.seed)
        self._route = []
        for name, movers, margins in (
            ("the shortest route without contact", traffic, FAIR),
            ("a route that passes close to things", traffic, TIGHT),
            ("a route that movers cross", Traffic(self._empty, rules.body, rules.movers), TIGHT),
        ):
            if route := self._search(observation, movers, margins):
                self._route, self._route_name = list(route), name
                return

    def _search(self, observation: Observation, traffic: Traffic, margins: Margins) -> Route | None:
        rules, pose = self.context.protocol, observation.pose
        steps, time = max(rules.max_steps, HORIZON), observation.step * rules.step_duration
        if self._left:
            search = JobSearch(self._world, rules, pose, self._left, margins.structure)
            return search.solve(traffic, steps, margins.movers, time)
        rules = rules.model_copy(update={"max_steps": steps})
        lattice = Lattice(self._world, rules, pose, margins.structure, steps)
        return finish(Search(lattice, traffic, rules, margins.movers, time), rules, observation.known_goal)

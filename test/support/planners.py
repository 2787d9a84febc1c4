"""Planners as a researcher would write them."""

import time
from pathlib import Path

from industrynav_ros import Action, Decision, Planner


def named(class_name):
    return f"{Path(__file__)}:{class_name}"


class Ahead(Planner):
    def decide(self, observation):
        return "forward"


class Idle(Planner):
    def decide(self, observation):
        return Action.STOP


class Mute(Planner):
    def decide(self, observation):
        return Decision(None, reply="gibberish")


class Misspelt(Planner):
    def decide(self, observation):
        return "forwards"


class Buggy(Planner):
    def decide(self, observation):
        return ["turn_left", "turn_left"][observation.step]


class Asking(Planner):
    """Uses the model client, and puts all that it was shown into its reasoning."""

    def decide(self, observation):
        print("chatter from the planner")
        reply = self.context.model.ask(f"step {observation.step}", [observation.rgb])
        top_down = None if observation.top_down is None else int(observation.top_down.sum())
        seen = (observation.pose, int(observation.rgb.sum()), float(observation.depth[40].min()), top_down)
        return Decision(Action.FORWARD, f"{reply.text} {seen} {observation.history} {self.rng.random()}")


class Tidy(Ahead):
    """Needs longer to close than a node has to leave."""

    def close(self):
        time.sleep(4 if Path("closed").exists() else 0)
        with Path("closed").open("a") as log:
            log.write("once ")

"""What the shield does for a noisy blind planner and for the mapper, on the shipped tasks.

A veto was needless if the vetoed forward, tried in a replay of the episode, would have touched nothing.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from results import show

from industrynav_ros import Action, Decision, Observation, evaluate
from industrynav_ros.control.actions import Cause
from industrynav_ros.navigation.planners.blind import BlindPlanner
from industrynav_ros.navigation.records import Attempt
from industrynav_ros.navigation.run_folder import NavigationRun
from industrynav_ros.navigation.sim.simulator import Simulator
from industrynav_ros.render.pool import shared_world

NOISE = 0.2


class NoisyBlind(BlindPlanner):
    """One action in five is random."""

    def travel(self, observation: Observation) -> Decision:
        planned = super().travel(observation)
        return (
            Decision(list(Action)[self.rng.integers(len(Action))]) if self.rng.random() < NOISE else planned
        )


def was_needless(run: NavigationRun, attempt: Attempt, veto: int) -> bool:
    episode = attempt.episode
    simulator = Simulator(shared_world(run.world_file(episode.world)), episode.protocol)
    simulator.reset(episode.start, episode.seed)
    for step in attempt.steps[:veto]:
        simulator.step(step.action)
    return not simulator.step(Action.FORWARD).truth.contacts


def tally(run: NavigationRun) -> Counter[str]:
    counts = Counter(person=0, vehicle=0, structure=0, by_movers=0, vetoes=0, needless=0)
    for attempt in run.attempts():
        for step in attempt.steps:
            assert step.truth
            for contact in step.truth.contacts:
                counts.update({contact.kind: 1, "by_movers": contact.moving != "agent"})
            if step.cause is Cause.VETO:
                counts.update(vetoes=1, needless=was_needless(run, attempt, step.step))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--image-size", type=int, default=1024)
    parser.add_argument("--worlds", default="")
    options = parser.parse_args()
    planners = {"blind": f"{__file__}:NoisyBlind", "mapper": "mapper"}
    rows = [
        {"label": f"{name}_{'on' if shield else 'off'}", "planner": planner, "shield": shield}
        for name, planner in planners.items()
        for shield in (False, True)
    ]
    with tempfile.TemporaryDirectory() as out:
        where = {"worlds": options.worlds, "image_size": options.image_size, "out": out}
        summary = evaluate(models=rows, engine="local", record=False, **where).summary
        counts = {row.label: tally(NavigationRun(Path(out, row.label))) for row in summary.rows}
    safe = {row.label: row.metrics["safe_SR"] or 0.0 for row in summary.rows}
    success = {row.label: row.metrics["SR"] or 0.0 for row in summary.rows}
    removed = 100 * (1 - counts["blind_on"]["structure"] / counts["blind_off"]["structure"])
    needless = 100 * counts["blind_on"]["needless"] / counts["blind_on"]["vetoes"]
    lost = success["mapper_off"] - success["mapper_on"]
    figures = {
        label: {"safe_SR": round(safe[label], 1), "SR": round(success[label], 1), **counts[label]}
        for label in counts
    }
    headline = {
        "structure_contacts_removed_percent": removed,
        "needless_percent": needless,
        "mapper_sr_lost": lost,
    }
    targets = {
        "90% removed": removed >= 90,
        "at most 10% needless": needless <= 10,
        "at most 5 points lost": lost <= 5,
    }
    show(figures | headline, targets, options.json)


if __name__ == "__main__":
    main()

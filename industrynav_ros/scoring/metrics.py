"""The one list of metrics, and their means over episodes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from industrynav_ros.core.actions import Cause
from industrynav_ros.core.records import Attempt
from industrynav_ros.scoring import conduct, contacts, paper

Scores = Mapping[str, float | None]
PAPER_METRICS = ("SR", "DR", "AS", "CR", "WR")
HEADLINE_METRICS = ("safe_SR", "contacts_person", *PAPER_METRICS)
"""What every table shows, in this order."""
_PLACES = 6


@dataclass(frozen=True)
class Metric:
    title: str
    unit: str
    measure: Callable[[Attempt], float | None]
    higher_is_better: bool = False
    needs_every_episode: bool = False
    """Its mean is None if one episode has no value, because those that have one are no fair sample."""

    def of(self, attempt: Attempt) -> float | None:
        value = self.measure(attempt)
        return None if value is None else round(value * (100.0 if self.unit == "%" else 1.0), _PLACES)


def _contacts(title: str, **wanted: str) -> Metric:
    ((field, value),) = wanted.items()
    return Metric(title, "", lambda a: conduct.contacts(a, lambda c: getattr(c, field) == value))


def _usage(title: str, unit: str, measure: Callable[[Attempt], float | None]) -> Metric:
    return Metric(title, unit, lambda a: measure(a) if a.usage.calls else None)


METRICS: Mapping[str, Metric] = {
    "safe_SR": Metric(
        "Success with no contact",
        "%",
        contacts.succeeded_safely,
        higher_is_better=True,
        needs_every_episode=True,
    ),
    "contacts_person": _contacts("Contacts with people", kind="person"),
    "SR": Metric("Success ratio", "%", paper.succeeded, higher_is_better=True),
    "DR": Metric("Distance ratio", "%", paper.distance_ratio, higher_is_better=True),
    "AS": Metric("Steps", "", paper.step_count),
    "CR": Metric("Collision ratio", "%", paper.collision_ratio),
    "WR": Metric("Warning ratio", "%", paper.warning_ratio),
    "path_length": Metric("Path length", "m", conduct.path_length),
    "SPL": Metric("Success weighted by path length", "%", conduct.spl, higher_is_better=True),
    "SoftSPL": Metric("Progress weighted by path length", "%", conduct.soft_spl, higher_is_better=True),
    "contacts": Metric("Contacts of any kind", "", contacts.contact_count),
    "contacts_structure": _contacts("Contacts with structure", kind="structure"),
    "contacts_vehicle": _contacts("Contacts with vehicles", kind="vehicle"),
    "contacts_by_agent": _contacts("Contacts made by the agent's motion", moving="agent"),
    "contacts_by_mover": _contacts("Contacts made by a mover's motion", moving="mover"),
    "contacts_by_both": _contacts("Contacts made by both", moving="both"),
    "min_person_clearance": Metric(
        "Least clearance to a person",
        "m",
        lambda a: conduct.least(a, lambda t: t.person_clearance),
        higher_is_better=True,
    ),
    "intimate_share": Metric(
        "Time within 0.45 m of a person", "%", lambda a: conduct.time_share(a, lambda t: t.intimate_time)
    ),
    "personal_share": Metric(
        "Time within 1.2 m of a person", "%", lambda a: conduct.time_share(a, lambda t: t.personal_time)
    ),
    "min_time_to_collision": Metric(
        "Least time to collision",
        "s",
        lambda a: conduct.least(a, lambda t: t.time_to_collision),
        higher_is_better=True,
    ),
    "invalid_share": Metric("Invalid replies", "%", lambda a: conduct.cause_share(a, Cause.INVALID)),
    "veto_share": Metric("Decisions vetoed", "%", lambda a: conduct.cause_share(a, Cause.VETO)),
    "latency": _usage("Latency of a call", "s", lambda a: a.usage.latency / a.usage.calls),
    "prompt_tokens": _usage("Prompt tokens", "", lambda a: a.usage.prompt_tokens),
    "reply_tokens": _usage("Reply tokens", "", lambda a: a.usage.reply_tokens),
    "cost": _usage("Cost", "$", lambda a: a.usage.cost),
}


def score_episode(attempt: Attempt) -> Scores:
    """Every metric of the steps so far. One that the data cannot give is None."""
    return {name: metric.of(attempt) if attempt.steps else None for name, metric in METRICS.items()}


def mean_scores(episodes: Sequence[Scores]) -> Scores:
    """Means over the episodes that have a value, never pooled over steps."""
    columns = {name: [value for _, value in measured(name, episodes)] for name in METRICS}
    return {name: round(fmean(values), _PLACES) if values else None for name, values in columns.items()}


def measured(metric: str, episodes: Sequence[Scores]) -> list[tuple[int, float]]:
    """The values that a mean of this metric is taken over, each with the index of its episode."""
    found = [(index, v) for index, scores in enumerate(episodes) if (v := scores.get(metric)) is not None]
    return [] if METRICS[metric].needs_every_episode and len(found) < len(episodes) else found

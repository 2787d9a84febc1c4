"""The scores of rows: their intervals, their rank, and the differences between two of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, TypeVar

from industrynav_ros.harness.intervals import (
    CaseValue,
    Interval,
    Range,
    interval,
    interval_of,
    numbered_units,
)
from industrynav_ros.harness.scoring import Scores, Scoring
from industrynav_ros.harness.sweep import SweepPoint

INCOMPLETE, FEWER_TASKS = "incomplete", "fewer tasks"
SHORTFALLS = {
    INCOMPLETE: "some of the row's planned {case}s have no score, and its means leave them out",
    FEWER_TASKS: "the row ran a smaller suite than another row",
}
MAX_BASELINES = 20


@dataclass(frozen=True, kw_only=True)
class ScoredCase:
    """A case that has ended. `scores` is empty unless it is scored."""

    id: str
    scores: Scores
    problem: str = ""
    """Why it is not scored."""
    world: str = ""
    task: str = ""
    """Intervals resample whole worlds, or tasks where there is one world. By default a case is a task."""

    @property
    def shown_problem(self) -> str:
        return self.problem

    def sample(self, value: float) -> CaseValue:
        return CaseValue(self.world, self.task or self.id, value)


C = TypeVar("C", bound=ScoredCase)


@dataclass(frozen=True, kw_only=True)
class RowResults(Generic[C]):
    scoring: Scoring
    label: str
    tags: tuple[str, ...] = ()
    planned_ids: Sequence[str]
    results: Sequence[C]
    has_fewer_tasks: bool = False
    """Whether another row of its table ran a larger suite."""
    sweep: SweepPoint | None = None

    @cached_property
    def scored(self) -> list[C]:
        return [result for result in self.results if result.scores]

    @property
    def planned(self) -> int:
        return len(self.planned_ids)

    @property
    def tasks(self) -> int:
        """The size of its suite, without repeats."""
        return self.planned

    @property
    def tally(self) -> str:
        return f"{len(self.scored)}/{self.planned}"

    @property
    def shortfall(self) -> str:
        """A key of SHORTFALLS, if the row ranks after the whole ones."""
        return INCOMPLETE if len(self.scored) < self.planned else FEWER_TASKS * self.has_fewer_tasks

    @property
    def marks(self) -> list[str]:
        """What stands beside its label wherever that is shown."""
        return [*filter(None, [self.shortfall]), *self.tags]

    @property
    def tagged_label(self) -> str:
        return f"{self.label} ({', '.join(self.marks)})" if self.marks else self.label

    @cached_property
    def worlds(self) -> int:
        """The number of worlds that its scored cases are in."""
        return len({result.world for result in self.scored})

    @property
    def samples_worlds(self) -> bool:
        """Whether its worlds stand for others, so that a result in only one needs a warning."""
        return any(result.world for result in self.scored)

    @property
    def notes(self) -> Sequence[str]:
        """What a reader of its metrics must know."""
        return ()

    @cached_property
    def means(self) -> Scores:
        return self.scoring.means([result.scores for result in self.scored])

    @cached_property
    def intervals(self) -> Mapping[str, Interval | None]:
        return self._intervals(self.scoring.metrics, self.scored)

    @cached_property
    def paired(self) -> dict[int, "Pair"]:
        """The rows that have been compared with it, by their `id`."""
        return {}

    def measure(self, metric: str, results: Sequence[C]) -> Interval | None:
        return self._intervals([metric], results)[metric]

    def _intervals(self, metrics: Iterable[str], results: Sequence[C]) -> dict[str, Interval | None]:
        units = numbered_units([case.world for case in results], [case.task or case.id for case in results])
        scores, found = [case.scores for case in results], {}
        for name in metrics:
            values = self.scoring.measured(name, scores)
            found[name] = interval_of([*values.values()], units[:, [*values]], self.limits(name))
        return found

    def limits(self, metric: str) -> Range:
        return self.scoring.metrics[metric].range

    def unscored(self) -> dict[str, list[str]]:
        """The planned cases that have no score, by reason."""
        ended, reasons = {result.id: result for result in self.results}, dict[str, list[str]]()
        for name in self.planned_ids:
            if name not in ended:
                reasons.setdefault("Not ended when this report was made.", []).append(name)
            elif not ended[name].scores:
                reasons.setdefault(ended[name].shown_problem, []).append(name)
        return reasons

    def changes_from(self, baseline: Any) -> tuple[list[str], str]:
        """How its conditions differ from the baseline's, and why that forbids a pairing if it does."""
        return [], ""


Row = TypeVar("Row", bound=RowResults[Any])


def ranked(rows: Sequence[Row]) -> list[Row]:
    """The order of every table: whole rows first, and then by the product's metrics."""
    largest = max((row.tasks for row in rows), default=0)
    marked = [replace(row, has_fewer_tasks=True) if row.tasks < largest else row for row in rows]
    order = ("", FEWER_TASKS, INCOMPLETE)
    return sorted(marked, key=lambda row: (order.index(row.shortfall), row.scoring.rank_key(row.means)))


def cautions(rows: Sequence[RowResults[Any]]) -> list[str]:
    """The sentences that go with any table of these rows."""
    shortfalls = [row.shortfall for row in rows]
    scoring = rows[0].scoring
    notes = table_notes(shortfalls, {row.label: row.notes for row in rows}, scoring.case)
    rules = [key for key in swept_keys(rows) if key.partition(".")[0] in scoring.rules]
    if rules := [key for key in rules if key not in scoring.conditions]:
        notes.append(
            f"The sweep changes the protocol ({', '.join(rules)}), so rows ran under different rules."
        )
    return notes


def swept_keys(rows: Sequence[RowResults[Any]]) -> list[str]:
    return list(dict.fromkeys(key for row in rows if row.sweep for key in row.sweep.values))


def table_notes(shortfalls: Sequence[str], notes: Mapping[str, Sequence[str]], case: str) -> list[str]:
    """A table's footnotes. `notes` are by row label, and one that holds for only some rows names them."""
    told = [
        f"{n.capitalize()}: {text.format(case=case)}." for n, text in SHORTFALLS.items() if n in shortfalls
    ]
    for note in dict.fromkeys(note for own in notes.values() for note in own):
        labels = [label for label, own in notes.items() if note in own]
        told.append(note if len(labels) == len(notes) else f"{', '.join(labels)}: {note}")
    return told


@dataclass(frozen=True)
class Pair:
    """`row` minus `baseline`, case by case. With a `refusal` there are no differences."""

    row: RowResults[Any]
    baseline: RowResults[Any]
    changes: Sequence[str]
    refusal: str = ""
    scored: int = 0
    """Cases that both rows have scored, out of the `planned` that both were to run."""
    planned: int = 0
    differences: Mapping[str, Interval | None] = field(default_factory=dict)
    worlds: int = 0
    """The number of worlds that the paired cases are in."""

    @property
    def shortfall(self) -> str:
        return INCOMPLETE if self.scored < self.planned else ""

    @property
    def is_of_one_world(self) -> bool:
        return self.worlds == 1 and self.row.samples_worlds


def pair(row: RowResults[Any], baseline: RowResults[Any]) -> Pair:
    changes, refusal = row.changes_from(baseline)
    if refusal:
        return Pair(row, baseline, changes, refusal)
    if not (planned := len(set(row.planned_ids) & set(baseline.planned_ids))):
        return Pair(row, baseline, [], "they ran different worlds or tasks")
    theirs = {result.id: result for result in baseline.scored}
    matches = [(ours, theirs[ours.id]) for ours in row.scored if ours.id in theirs]
    found = {}
    for name in row.scoring.headline:
        own = row.scoring.measured(name, [ours.scores for ours, _ in matches])
        other = row.scoring.measured(name, [match.scores for _, match in matches])
        samples = [matches[index][0].sample(own[index] - other[index]) for index in own if index in other]
        # A sweep may give the two rows different budgets, and so different limits.
        limits, base = row.limits(name), baseline.limits(name)
        found[name] = interval(samples, Range(limits.least - base.most, limits.most - base.least))
    worlds = {ours.world for ours, _ in matches}
    return Pair(row, baseline, changes, "", len(matches), planned, found, len(worlds))


def baselines(rows: Sequence[Row]) -> list[Row]:
    """The rows that others are compared with: of very many, only the best and the worst."""
    half = MAX_BASELINES // 2
    return [*rows[:half], *rows[half:][-half:]]


def pairs_against(baseline: RowResults[Any], rows: Sequence[RowResults[Any]]) -> list[Pair]:
    """Each other row minus the baseline. The pairs are cached, since a page and its exports share them."""
    others = [row for row in rows if row is not baseline]
    for row in others:
        if id(row) not in baseline.paired:
            baseline.paired[id(row)] = pair(row, baseline)
    return [baseline.paired[id(row)] for row in others]


def unlike_rows(rows: Sequence[RowResults[Any]]) -> str:
    """A caution for a table whose rows cannot be read against each other, or nothing."""
    if refused := next((other for other in pairs_against(rows[0], rows) if other.refusal), None):
        return f"{refused.row.label} and {rows[0].label} are not comparable: {refused.refusal}."
    if len({frozenset(result.id for result in row.scored) for row in rows}) > 1:
        case = rows[0].scoring.case
        return f"The rows' means are over different {case}s. Compare rows by their paired differences."
    return ""

"""A kind of evaluation, as little as the harness needs to know of it. docs/reference/architecture.md has one.

A product that gives its cases, a function that runs one, its metrics and its report sections gets rows, a run
folder, resume, the cost limit, the disk guard, both engines, intervals, exports and a page. One whose cases
take many steps, as navigation's do, writes its own `Plan`.
"""

import logging
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar, cast

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import user_path, write_atomically
from industrynav_ros.core.json_files import read_json, require_format, write_json
from industrynav_ros.core.schema import to_data, validate
from industrynav_ros.core.settings_files import load_as
from industrynav_ros.harness.campaign import OUTAGES_IN_A_ROW, CaseEnding
from industrynav_ros.harness.cases import CaseJob, run_case, threads_for
from industrynav_ros.harness.costs import typical_price
from industrynav_ros.harness.engines import require_engine, run_campaign
from industrynav_ros.harness.exports import exporter
from industrynav_ros.harness.manifest import FORMAT, Manifest
from industrynav_ros.harness.page import render_page
from industrynav_ros.harness.plan import Evaluation, Plan, PlannedRow
from industrynav_ros.harness.results import ScoredCase, ranked
from industrynav_ros.harness.run_folder import CaseFolder, RunFolder, is_case_id
from industrynav_ros.harness.scoring import Scoring
from industrynav_ros.harness.session import Session
from industrynav_ros.harness.settings import RunSettings, require_affordable, row_settings
from industrynav_ros.harness.summary import (
    RunResults,
    Status,
    Summary,
    stored_status,
    write_results,
    write_status,
)
from industrynav_ros.harness.sweep import with_values
from industrynav_ros.models.connect import check
from industrynav_ros.models.settings import ModelSettings

Row = TypeVar("Row", bound=RunResults[Any])
log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class CaseResult:
    """What episode.json holds. A product adds its own fields, each with a default, and the type of `case`."""

    case: Any = None
    problem: str = ""
    """Why it is not scored."""
    is_bad: bool = False
    """The fault lies in the case, so that asking again does not help."""


@dataclass(frozen=True)
class ResultFolder(CaseFolder):
    result_type: type[CaseResult]

    def finish(self, case: Any, result: CaseResult | None, ending: CaseEnding) -> None:
        if result is not None:
            result = replace(result, case=case)
        elif not ending.is_scored and (earlier := self.result()).case == case and not earlier.problem:
            return  # A stop during a replay loses nothing.
        else:
            result = self.result_type(problem=ending.message, is_bad=ending.is_scored)
        write_json(self.path / "episode.json", {"format": FORMAT, **to_data(result)})

    def add_file(self, name: str, content: bytes) -> None:
        write_atomically(self.path / name, content)

    def result(self) -> Any:
        if not (path := self.path / "episode.json").exists():
            return self.result_type(problem="It has not been run yet.")
        try:
            require_format(data := read_json(path), FORMAT, path)
            result = validate(self.result_type, data, str(path))
            if not result.problem and result.case is None:
                raise InputError(f"{path} holds no result.")
            return replace(result, problem=self.shown(result.problem))
        except InputError as error:
            return self.result_type(problem=f"{error} Run the evaluation again.")


class Product(ABC, Generic[Row]):
    """Each start runs every case again, and stored replies answer it free. So a case may be corrected."""

    kind: ClassVar[str]
    scoring: ClassVar[Scoring]
    """Each metric's `measure` is given a `result_type`."""
    result_type: ClassVar[type[CaseResult]]
    settings_type: ClassVar[type[RunSettings]] = RunSettings
    agent_type: ClassVar[type[ModelSettings]] = ModelSettings
    """The settings that a row has for itself. They are stored, and a resumed run must have the same."""
    folder = Path()
    """Where the files that its cases name lie."""

    @abstractmethod
    def cases(self) -> Mapping[str, Any]:
        """Every case by its id. One that cannot be read is the InputError that says why."""

    @staticmethod
    @abstractmethod
    def solve(case: Any, session: Session[CaseJob]) -> CaseResult:
        """Run one case. `session.model()` is the row's model, and `session.job.agent` its settings."""

    @staticmethod
    def files(case: Any, folder: Path) -> Iterable[str]:
        """The names of those that a Dask worker needs for this case."""
        return ()

    def sections(self, rows: Sequence[Row]) -> Mapping[str, str]:
        """HTML for the page, by heading. It is escaped unless it is a `markupsafe.Markup`."""
        return {}

    def choose(self, cases: Mapping[str, Any], settings: Any, begun: Collection[str]) -> Collection[str]:
        """The ids to run with these settings. `begun` are those of earlier starts."""
        return cases

    def describe(self, manifest: Manifest, cases: Mapping[str, Any]) -> Manifest:
        """With a row's tags, and the hashes of whatever else must stay the same for it to resume."""
        return manifest

    def typical_cost(self, case: Any, agent: Any) -> float | None:
        """In dollars, of one case that takes all its steps. By default it is one call with one image."""
        return typical_price(agent, images=1)

    def results(self, run: RunFolder) -> Row:
        """Score a run from what it stored."""
        manifest, scored = run.manifest(), []
        for name, result in self.stored(run).items():
            scores = {} if result.problem else self.scoring.score(result)
            scored.append(ScoredCase(id=name, scores=scores, problem=result.problem))
        row = RunResults(
            scoring=self.scoring,
            label=manifest.label,
            tags=manifest.tags,
            planned_ids=manifest.episodes,
            results=scored,
            run=run,
            manifest=manifest,
            sweep=manifest.sweep,
        )
        return cast(Row, row)

    def table_rows(self, rows: Sequence[Row]) -> Sequence[Row]:
        """The rows of its tables and exports, in their order."""
        return ranked(rows)

    def write_report(self, out: RunFolder, rows: Sequence[Row]) -> None:
        page = render_page(self.table_rows(rows), sections=self.sections(rows))
        write_atomically(out.path / "report.html", page)

    # The rest is what a product's commands call.

    def evaluate(self, out: str | Path, config: str | Path | None = None, **options: Any) -> Evaluation:
        """Run every row on the cases, or go on with the run in `out`. Options override the settings file."""
        settings = load_as(self.settings_type, config, options)
        folder = RunFolder(user_path(out), self.kind)
        plan = _CasePlan(self, settings, folder)
        threads = threads_for([row.agent for row in plan.rows], settings.parallel)
        return plan.execute(folder, partial(run_campaign, run=run_case, settings=settings, threads=threads))

    def score(self, out: str | Path) -> Summary:
        """Compute a run's metrics again, and write its tables and its report anew."""
        folder = self._found(out)
        # Asked first, since our own lock would look like that of a run.
        was_killed = stored_status(folder) == "running" and not folder.is_being_written()
        with folder.locked([run.manifest().label for run in folder.runs()]):
            return self.conclude(folder, "interrupted" if was_killed else None)

    def export(self, out: str | Path, kind: str) -> str:
        """The run's table as `csv`, `markdown` or `latex`, or its paired `differences`."""
        write = exporter(kind)
        return write(self.table_rows([self.results(run) for run in self._found(out).runs()]))

    def stored(self, run: RunFolder) -> dict[str, Any]:
        """The result of each planned case."""
        return {name: self.case_folder(run, name).result() for name in run.manifest().episodes}

    def case_folder(self, run: RunFolder, name: str) -> ResultFolder:
        return ResultFolder(run.episode(name).path, self.result_type)

    def conclude(self, out: RunFolder, unfinished: Status | None) -> Summary:
        rows = [self.results(run) for run in out.runs()]
        summary = write_results(out, rows, unfinished)
        self.write_report(out, rows)
        return summary

    def _found(self, out: str | Path) -> RunFolder:
        if not (folder := RunFolder(user_path(out), self.kind)).holds_results():
            raise InputError(f"{folder.path} is no run folder. Give the --out of an evaluation.")
        return folder


class _CasePlan(Plan[RunFolder, CaseJob]):
    def __init__(self, product: Product[Any], settings: RunSettings, out: RunFolder) -> None:
        self.settings, self.outages_in_a_row = settings, OUTAGES_IN_A_ROW * settings.parallel
        rows, self._seeds = [], {}
        for spec in row_settings(settings, product.agent_type):
            check(agent := product.agent_type(**spec.given))
            name, own = agent.model or "blind", with_values(settings, spec.swept)
            rows.append(PlannedRow(spec.labelled(name), agent, sweep=spec.point(name, agent, own)))
            self._seeds[rows[-1].label] = own.seed
        self.rows = rows
        require_engine(settings)
        self._product, self._known = product, product.cases()
        if odd := [name for name in self._known if not is_case_id(name)]:
            raise InputError(f"{odd[0]!r:.80} cannot be the id of a case. Use plain characters.")
        begun = dict.fromkeys(name for run in out.runs() for name in run.manifest().episodes)
        self._cases = {name: self._known[name] for name in product.choose(self._known, settings, begun)}
        self._manifests, ids = {}, tuple(sorted(self._cases))
        for row in self.rows:
            stored = {**row.agent.model_dump(mode="json"), "seed": self._seeds[row.label]}
            asked = Manifest(kind=product.kind, label=row.label, tags=(), settings=stored, episodes=ids)
            self._manifests[row.label] = product.describe(replace(asked, sweep=row.sweep), self._cases)
        self.check(out)
        if begun and self._known.keys().isdisjoint(begun):
            raise InputError(f"{out.path} holds a run of other cases. Choose another --out.")
        if settings.sweep and settings.cost_limit is not None:
            to_come = sum(self._cost_to_come(row, self.earlier_run(out, row.label)) for row in self.rows)
            require_affordable(settings, sum(run.spent() for run in out.runs()), to_come)

    def _cost_to_come(self, row: PlannedRow, run: RunFolder | None) -> float:
        product, total = self._product, 0.0
        for name, case in self._cases.items():
            is_done = run and not product.case_folder(run, name).result().problem
            if not (is_done or isinstance(case, InputError)):
                total += product.typical_cost(case, row.agent) or 0.0
        return total

    def manifest(self, label: str) -> Manifest:
        return self._manifests[label]

    def jobs(self, runs: Mapping[str, RunFolder]) -> Mapping[str, Sequence[CaseJob]]:
        product, jobs = self._product, {}
        for row in self.rows:
            manifest = (run := runs[row.label]).manifest()
            kept = self._known.keys() & manifest.episodes  # A case that the user has removed leaves the run.
            run.write(replace(manifest, episodes=tuple(sorted(kept))))
            jobs[row.label] = [
                CaseJob(
                    row=row.label,
                    id=name,
                    agent=row.agent,
                    seed=self._seeds[row.label],
                    store=product.case_folder(run, name),
                    case=case,
                    solve=product.solve,
                    folder=product.folder,
                    files=product.files,
                )
                for name, case in self._cases.items()
            ]
        return jobs

    def mark(self, out: RunFolder, status: Status) -> None:
        write_status(out, status)

    def conclude(self, out: RunFolder, unfinished: Status) -> Summary:
        if unfinished != "incomplete":
            log.info("Stopped. Scoring the cases that are finished; Ctrl-C skips that.")
        return self._product.conclude(out, unfinished)

"""The five embodied tasks: making cases, running a model on them, and scoring the run."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field

from industrynav_ros import __version__
from industrynav_ros.api.embodied_report import write_embodied_report
from industrynav_ros.api.qa import OnProgress
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import user_path
from industrynav_ros.core.locks import claimed
from industrynav_ros.core.schema import Schema, validate
from industrynav_ros.models.connect import check, chooses_by_likelihood
from industrynav_ros.render.devices import renderer_name
from industrynav_ros.runs.manifest import sha256
from industrynav_ros.tasks.embodied import summary as summaries
from industrynav_ros.tasks.embodied.asking import PROMPTS
from industrynav_ros.tasks.embodied.baselines import BLIND
from industrynav_ros.tasks.embodied.cases import MOST_CASES, TASKS, Case, case_files
from industrynav_ros.tasks.embodied.evaluation import Evaluation, choose, worlds_of
from industrynav_ros.tasks.embodied.generate.dataset import Generator
from industrynav_ros.tasks.embodied.run_folder import FORMAT, Manifest, Run, WorldEntry
from industrynav_ros.tasks.embodied.scoring import score_rows, scored_cases
from industrynav_ros.tasks.embodied.settings import Settings, Tasks
from industrynav_ros.tasks.embodied.summary import EmbodiedSummary
from industrynav_ros.tasks.embodied.text_metrics import require_libraries
from industrynav_ros.world.library import find_world


def _silent(done: int, total: int | None, remark: str) -> None:
    pass


class _Wanted(Schema):
    tasks: Tasks
    count: int = Field(ge=1, le=MOST_CASES // len(TASKS))
    seed: int = Field(ge=0, lt=2**32)


def generate_cases(
    out: str | Path,
    world: str | Path = "riverside",
    tasks: str | Sequence[str] = TASKS,
    count: int = 20,
    seed: int = 0,
    on_progress: OnProgress = _silent,
) -> list[Path]:
    """Write `count` cases of each task, as `embodied generate` does. Gives their files, old ones included."""
    wanted, folder = (
        validate(_Wanted, {"tasks": tasks, "count": count, "seed": seed}, "Settings"),
        user_path(out),
    )
    generator = Generator(find_world(world), folder, wanted.seed)
    planned = [(task, number) for task in dict.fromkeys(wanted.tasks) for number in range(wanted.count)]
    files = []
    with claimed(folder / ".lock", folder), closing(generator.stage):
        for task, number in planned:
            files.append(generator.write(task, number))
            on_progress(len(files), len(planned), "cases")
    return files


def evaluate_cases(
    cases: str | Path, out: str | Path, on_progress: OnProgress = _silent, **settings: Any
) -> EmbodiedSummary:
    """Run a model and both baselines, as `embodied eval` does. Keywords are its settings."""
    folder, run, chosen = user_path(cases), Run(user_path(out)), validate(Settings, settings, "Settings")
    check(chosen.calling().agent)
    files = case_files(folder)
    wanted = choose(files, chosen)
    if any(isinstance(case, Case) and case.turns for case in wanted.values()):
        require_libraries()
    with claimed(run.path / ".lock", run.path):
        manifest = _manifest(chosen, worlds_of(folder, wanted))
        manifest = replace(
            manifest, cases=tuple(sorted({*run.earlier_cases(manifest.facts, files), *wanted}))
        )
        with summaries.while_running(run, manifest):
            evaluation = Evaluation(folder, run, chosen)
            evaluation.run(wanted, lambda done: on_progress(done, len(wanted), evaluation.remark))
            on_progress(len(wanted), len(wanted), "cases, scoring")
            summary = _score(run)
    if isinstance(stop := evaluation.stop, InputError):
        raise stop
    return summary


def score_cases(run: str | Path) -> EmbodiedSummary:
    """Compute a run's metrics again from its replies and flights, and write its tables and report anew."""
    folder = Run(user_path(run))
    folder.manifest()
    with claimed(folder.path / ".lock", folder.path):
        return _score(folder)


def _manifest(settings: Settings, worlds: Mapping[str, WorldEntry]) -> Manifest:
    tags = {
        "likelihood": chooses_by_likelihood(settings.calling().agent),
        "no image": settings.model and not settings.image,
        "sheet": settings.model and settings.sheet,
    }
    return Manifest(
        format=FORMAT,
        kind="embodied",
        version=__version__,
        label=settings.model or BLIND,
        tags=tuple(tag for tag, holds in tags.items() if holds),
        settings=settings.recorded | {"prompts": sha256(PROMPTS)[:12]},
        cases=(),
        worlds=worlds,
        renderers=(renderer_name(),) if worlds else (),
    )


def _score(run: Run) -> EmbodiedSummary:
    manifest = run.manifest()
    results = {name: run.result(name) for name in manifest.cases}
    cases = scored_cases(results)
    if any(case.turns for case in cases.values()):
        require_libraries()
    rows = score_rows(manifest, results)
    summary = summaries.write_results(run, results, rows)
    write_embodied_report(run, summary, cases, rows)
    return summary

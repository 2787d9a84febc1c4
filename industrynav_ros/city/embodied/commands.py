"""The five embodied tasks: making cases, running a model on them, and scoring the run."""

import logging
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from pydantic import Field

from industrynav_ros import __version__
from industrynav_ros.city.embodied import summary as summaries
from industrynav_ros.city.embodied.asking import PROMPTS
from industrynav_ros.city.embodied.baselines import BLIND
from industrynav_ros.city.embodied.cases import MAX_CASES, TASKS, Case, case_files
from industrynav_ros.city.embodied.evaluation import Chosen, Evaluation, choose, worlds_of
from industrynav_ros.city.embodied.generate.dataset import Generator
from industrynav_ros.city.embodied.report import write_embodied_report
from industrynav_ros.city.embodied.run_folder import EmbodiedManifest, EmbodiedRun
from industrynav_ros.city.embodied.scoring import score_rows, scored_cases
from industrynav_ros.city.embodied.settings import Evaluating, Tasks
from industrynav_ros.city.embodied.summary import EmbodiedSummary
from industrynav_ros.city.embodied.text_metrics import require_libraries
from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.core.files import user_path
from industrynav_ros.core.locks import locked
from industrynav_ros.core.progress import tell_progress
from industrynav_ros.core.schema import Schema, validate
from industrynav_ros.models.connect import check, chooses_by_likelihood
from industrynav_ros.navigation.manifest import FORMAT, sha256
from industrynav_ros.navigation.run_folder import RunFolder
from industrynav_ros.navigation.summary import Status, status_after, stored_status
from industrynav_ros.render.devices import renderer_name
from industrynav_ros.world.library import find_world

log = logging.getLogger(__name__)


class _Wanted(Schema):
    tasks: Tasks
    count: int = Field(ge=1, le=MAX_CASES // len(TASKS))
    seed: int = Field(ge=0, lt=2**32)


def generate_cases(
    out: str | Path,
    *,
    world: str | Path = "riverside",
    tasks: str | Sequence[str] = TASKS,
    count: int = 20,
    seed: int = 0,
) -> list[Path]:
    """Write `count` cases of each task, as `embodied generate` does. Gives their files, old ones included."""
    wanted = validate(_Wanted, {"tasks": tasks, "count": count, "seed": seed}, "Settings")
    folder = user_path(out)
    generator = Generator(find_world(world), folder, wanted.seed)
    planned = [(task, number) for task in dict.fromkeys(wanted.tasks) for number in range(wanted.count)]
    files = []
    with locked(folder / ".lock", folder), closing(generator.stage):
        for task, number in planned:
            files.append(generator.write(task, number))
            tell_progress(len(files), len(planned), "cases")
    return files


def evaluate_cases(cases: str | Path, out: str | Path, **settings: Any) -> EmbodiedSummary:
    """Run a model and both baselines, as `embodied eval` does. Keywords are its settings."""
    folder, run = user_path(cases), EmbodiedRun(user_path(out))
    chosen = validate(Evaluating, settings, "Settings")
    check(chosen.agent)
    files = case_files(folder)
    wanted = choose(files, chosen, run.planned())
    if any(isinstance(case, Case) and case.turns for case in wanted.values()):
        require_libraries()
    with locked(run.path / ".lock", run.path):
        manifest = run.open(_manifest(chosen, folder, wanted), files)
        with summaries.while_running(run, manifest):
            evaluation = Evaluation(folder, run, chosen)
            cut = _run_until_cut(evaluation, wanted)
            if evaluation.is_unchecked:
                run.open(manifest.with_unchecked_sight(), files)
            summary = _score(run, status_after(cut) if cut else "incomplete")
    if cut:
        raise cut
    if isinstance(stop := evaluation.stop, InputError):
        raise stop
    return summary


def score_cases(run: str | Path) -> EmbodiedSummary:
    """Compute a run's metrics again from its replies and flights, and write its tables and report anew."""
    folder = EmbodiedRun(user_path(run))
    folder.manifest()
    with locked(folder.path / ".lock", folder.path):
        return _score(folder, stored_status(RunFolder(folder.path)))


def _run_until_cut(evaluation: Evaluation, cases: Chosen) -> BaseException | None:
    """What cut the run short, if anything did. The cases that are finished still get their report."""
    try:
        evaluation.run(cases, lambda done: tell_progress(done, len(cases), evaluation.remark))
    except (KeyboardInterrupt, IndustryNavError) as error:
        log.info("Stopped. Scoring the cases that are finished; Ctrl-C skips that.")
        return error
    tell_progress(len(cases), len(cases), "cases, scoring")
    return None


def _manifest(settings: Evaluating, folder: Path, cases: Chosen) -> EmbodiedManifest:
    worlds = worlds_of(folder, cases)
    tags = {
        "likelihood": chooses_by_likelihood(settings.agent),
        "no image": settings.model and not settings.image,
        "sheet": settings.model and settings.sheet,
    }
    return EmbodiedManifest(
        format=FORMAT,
        version=__version__,
        label=settings.model or BLIND,
        tags=tuple(tag for tag, holds in tags.items() if holds),
        settings=settings.recorded,
        hashes={"prompt": sha256(PROMPTS)},
        tasks={},
        episodes=tuple(sorted(cases)),
        worlds=worlds,
        renderers=(renderer_name(),) if worlds else (),
    )


def _score(run: EmbodiedRun, unfinished: Status) -> EmbodiedSummary:
    manifest = run.manifest()
    results = {name: run.result(name) for name in manifest.episodes}
    cases = scored_cases(results)
    if any(case.turns for case in cases.values()):
        require_libraries()
    rows = score_rows(manifest, results)
    summary = summaries.write_results(run, results, rows, unfinished)
    write_embodied_report(run, summary, cases, rows)
    return summary

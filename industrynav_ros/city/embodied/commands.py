"""The five embodied tasks: making cases, running a model on them, and scoring the run."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, cast

from pydantic import Field

from industrynav_ros.city.embodied.cases import MAX_CASES, TASKS
from industrynav_ros.city.embodied.generate.dataset import Generator
from industrynav_ros.city.embodied.product import Embodied
from industrynav_ros.city.embodied.scoring import EmbodiedSummary
from industrynav_ros.city.embodied.settings import Tasks
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import user_path
from industrynav_ros.core.outputs import locked
from industrynav_ros.core.schema import Schema, validate
from industrynav_ros.core.terminal import report_progress
from industrynav_ros.world.library import find_world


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
    """Make cases with references from geometry, as `embodied generate` does.

    Args:
        out: The folder of cases. Those that it holds already are kept.
        world: The name or file of a city.
        tasks: Any of description, question, dialogue, navigation and planning.
        count: The cases of each task.
        seed: Sets all randomness.

    Returns:
        The files of the cases, those that were kept included.

    Raises:
        InputError: An argument is wrong, or the world has no place for such a case.
    """
    wanted = validate(_Wanted, {"tasks": tasks, "count": count, "seed": seed}, "Settings")
    folder = user_path(out)
    generator = Generator(find_world(world), folder, wanted.seed)
    planned = [(task, number) for task in dict.fromkeys(wanted.tasks) for number in range(wanted.count)]
    files = []
    with locked(folder / ".lock", folder), closing(generator.renderer):
        for task, number in planned:
            files.append(generator.write(task, number))
            report_progress(len(files), len(planned), "cases")
    return files


def evaluate_cases(
    cases: str | Path, out: str | Path, *, config: str | Path | None = None, **settings: Any
) -> EmbodiedSummary:
    """Run a model and both baselines on a folder of cases, as `embodied eval` does.

    Args:
        cases: The folder, as `generate_cases` writes it.
        out: The run folder. One that exists is resumed.
        config: A settings file.
        **settings: Any setting, such as `model` or `cost_limit`. They override the file.

    Returns:
        What summary.json holds. Cases that an outage or the cost limit left are in its `unscored`.

    Raises:
        InputError: A setting is wrong, no case can be used, or a model cannot be asked, as with a wrong key.
    """
    evaluation = Embodied(user_path(cases)).evaluate(out, config, **settings)
    if isinstance(evaluation.problem, InputError):
        raise evaluation.problem
    return cast(EmbodiedSummary, evaluation.summary)


def score_cases(run: str | Path) -> EmbodiedSummary:
    """Compute a run's metrics again from its replies and flights, and write its tables and report anew.

    Returns what summary.json holds. Raises an InputError unless `run` is the folder of an `embodied eval`.
    """
    return cast(EmbodiedSummary, Embodied().score(run))

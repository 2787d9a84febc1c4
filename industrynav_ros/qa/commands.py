"""Spatial questions: making them, answering them, scoring the answers, and training a model on them."""

from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import user_path
from industrynav_ros.core.locks import locked
from industrynav_ros.core.progress import tell_progress
from industrynav_ros.core.schema import validate
from industrynav_ros.models.adapter import base_of
from industrynav_ros.models.connect import LOCAL_PREFIX, check, prepare_torch
from industrynav_ros.qa import scoring
from industrynav_ros.qa.answering import Tally, answer_all
from industrynav_ros.qa.answers import calls_path, read_predictions, require_own_submission, steps_path
from industrynav_ros.qa.pictures import Pictures
from industrynav_ros.qa.settings import answering
from industrynav_ros.qa.training import Training, check_settings, draw_examples, write_note

_RECENT_STEPS = 20
_USUAL_SPLITS = {"train": 800, "val": 100, "test": 100}


@dataclass(frozen=True)
class Tuned:
    model: str
    """The name under which the adapter answers: `local:` and its folder."""
    examples: int
    steps: int
    loss: float
    """The mean of the last 20 steps."""


def generate_questions(
    out: str | Path,
    *,
    train: int | None = None,
    val: int | None = None,
    test: int | None = None,
    seed: int = 0,
    width: int = 960,
) -> list[Path]:
    """Write so many questions for each split, with their frames, as `qa generate` does. Gives the files.

    With no number at all, the splits get 800, 100 and 100.
    """
    from industrynav_ros.qa.generate.dataset import generate_dataset  # It brings the renderer.

    asked = {"train": train, "val": val, "test": test}
    numbers = {split: number for split, number in asked.items() if number is not None} or _USUAL_SPLITS
    done = 0

    def advance(more: int) -> None:
        nonlocal done
        done += more
        tell_progress(done, sum(numbers.values()), "questions")

    return generate_dataset(user_path(out), numbers, seed, width, advance)


def answer_questions(
    questions: str | Path, out: str | Path, *, pictures: str | Path | None = None, **settings: Any
) -> Tally:
    """Write a submission to `out`, as `qa answer` does. Keywords are its settings."""
    source, target, chosen = user_path(questions), user_path(out), answering(settings)
    frames = _pictures(source, pictures)
    _require_apart([target], [source])  # First, since a folder such as `.` has no name to extend.
    _require_apart([steps_path(target), calls_path(target)], [source])
    require_own_submission(target)
    check(chosen.agent)

    def show(tally: Tally) -> None:
        spent = f", ${tally.cost:.2f} spent" if tally.cost else ""
        tell_progress(tally.records, chosen.limit, f"records{spent}")

    with locked(target.with_name(f".{target.name}.lock"), target) if chosen.model else nullcontext():
        return answer_all(source, frames, chosen, target, show)


def score_answers(
    labels: str | Path,
    predictions: str | Path,
    *,
    report: str | Path | None = None,
    pictures: str | Path | None = None,
) -> scoring.Score:
    """The official scores, as `qa score` prints them. `report` is a page to write, with the wrong answers."""
    truth, given = user_path(labels), user_path(predictions)
    answers = read_predictions(given)
    found = scoring.score(scoring.noting_unreadable(scoring.read_labels(truth), answers), answers)
    if report is not None:
        from industrynav_ros.qa.report import write_qa_report

        _require_apart([user_path(report)], [truth, given])
        write_qa_report(truth, given, user_path(report), _pictures(truth, pictures))
    return found


def finetune(
    questions: str | Path, out: str | Path, *, pictures: str | Path | None = None, **settings: Any
) -> Tuned:
    """Train a LoRA adapter in the folder `out`, or go on with the one there. Keywords are settings."""
    source, folder, training = user_path(questions), user_path(out), _training(settings)
    frames = _pictures(source, pictures)
    prepare_torch("`qa finetune`", "peft")
    check_settings(folder, training)
    examples = draw_examples(source, frames, training)
    with locked(folder / ".lock", folder):
        from industrynav_ros.models.tuning.loop import train  # It brings torch.

        def show(step: int, loss: float) -> None:
            tell_progress(step, training.steps, f"steps, loss {loss:.3f}")

        write_note(folder, training, examples)
        losses = train(examples, training, training.upscale, folder, show)
    recent = [loss for loss in losses if loss is not None][-_RECENT_STEPS:]
    return Tuned(f"{LOCAL_PREFIX}{folder}", len(examples), len(losses), fmean(recent))


def _training(settings: dict[str, Any]) -> Training:
    """The base model's folder is stored in full, so that the adapter loads from anywhere."""
    training = validate(Training, settings, "Settings")
    name = training.model.removeprefix(LOCAL_PREFIX)
    if base_of(name):
        raise InputError(f"{name} is an adapter. To train it further, give it as --out, with more --steps.")
    return training.model_copy(
        update={"model": str(path.resolve()) if (path := user_path(name)).is_dir() else name}
    )


def _pictures(questions: Path, folder: str | Path | None) -> Pictures:
    if not questions.is_file():
        raise InputError(
            f"Cannot read {questions}: it is not a file. Give one of questions, such as val.json."
        )
    if folder is not None and not user_path(folder).is_dir():
        raise InputError(f"{folder} is no folder. Give the one that holds images/ and depths/.")
    return Pictures.beside(questions) if folder is None else Pictures(user_path(folder))


def _require_apart(outputs: list[Path], inputs: list[Path]) -> None:
    for path in outputs:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file to write.")
        if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
            raise InputError(f"{path} is an input, and would be overwritten. Name another file to write.")

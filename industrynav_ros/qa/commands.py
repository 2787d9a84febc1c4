"""Spatial questions: making them, answering them, scoring the answers, and training a model on them."""

from collections.abc import Collection, Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import user_path
from industrynav_ros.core.outputs import locked
from industrynav_ros.core.settings_files import load_as
from industrynav_ros.harness.costs import price
from industrynav_ros.harness.engines import require_engine
from industrynav_ros.harness.exports import exporter
from industrynav_ros.harness.journal import JournalFile
from industrynav_ros.harness.results import ranked
from industrynav_ros.harness.run_folder import folder_name
from industrynav_ros.models.connect import check, prepare_torch
from industrynav_ros.models.tuning import Tuned, recipe_for, tune
from industrynav_ros.qa import scoring
from industrynav_ros.qa.answering import answer_all
from industrynav_ros.qa.answers import calls_path, read_predictions, require_own_submission, steps_path
from industrynav_ros.qa.pictures import Pictures
from industrynav_ros.qa.settings import QaSettings, SolverRow, solvers
from industrynav_ros.qa.submission import Submission, Tally
from industrynav_ros.qa.sweeps import begin_sweep, read_note
from industrynav_ros.qa.training import EARLIER, Training, draw_examples
from industrynav_ros.qa.vlm import as_begun, follows_its_journal

_ROW_FILE = "pred.json"
_USUAL_SPLITS = {"train": 800, "val": 100, "test": 100}


def generate_questions(
    out: str | Path,
    *,
    train: int | None = None,
    val: int | None = None,
    test: int | None = None,
    seed: int = 0,
    width: int = 960,
) -> list[Path]:
    """Make RGB-D frames, masks and labelled questions, as `qa generate` does.

    Args:
        out: The data set's folder. One that exists is resumed.
        train: The questions to train on. With no number for any split, they get 800, 100 and 100.
        val: The questions to validate on, from other worlds.
        test: The questions whose labels are kept apart.
        seed: Sets all randomness.
        width: The width of the 16:9 frames, in pixels.

    Returns:
        The files of questions and labels.

    Raises:
        InputError: An argument is out of range, or `out` holds another data set.
    """
    from industrynav_ros.qa.generate.dataset import generate_dataset  # It brings the renderer.

    asked = {"train": train, "val": val, "test": test}
    numbers = {split: number for split, number in asked.items() if number is not None} or _USUAL_SPLITS
    return generate_dataset(user_path(out), numbers, seed, width)


def answer_questions(
    questions: str | Path,
    out: str | Path,
    *,
    pictures: str | Path | None = None,
    config: str | Path | None = None,
    **settings: Any,
) -> Tally:
    """Answer a file of questions and write a submission, as `qa answer` does.

    Args:
        questions: A file such as val.json.
        out: The submission. With `models` or `sweep`, a folder, in which each row gets LABEL/pred.json.
        pictures: The folder that holds images/ and depths/. By default val/, beside val.json.
        config: A settings file.
        **settings: Any setting, such as `model` or `cost_limit`. They override the file.

    Returns:
        What became of the records. Its `problem` says why some still wait for a reply.

    Raises:
        InputError: A setting is wrong, no record can be used, or `out` holds a file that is not ours.
        IndustryNavError: No record got a reply.
    """
    source, target, chosen = user_path(questions), user_path(out), load_as(QaSettings, config, settings)
    rows, frames = {row.label: row for row in solvers(chosen)}, _pictures(source, pictures)
    if chosen.has_rows and target.is_file():
        raise InputError(
            f"{target} is a file, and several models need a folder as --out. To keep its replies, move "
            f"{calls_path(target).name} to FOLDER/LABEL/{calls_path(Path(_ROW_FILE))}, "
            f"where LABEL is one of: {', '.join(map(folder_name, rows))}."
        )
    files = {label: target / folder_name(label) / _ROW_FILE if chosen.has_rows else target for label in rows}
    for label, file in files.items():
        _require_apart([file], [source])  # First, since a folder such as `.` has no name to extend.
        _require_apart([steps_path(file), calls_path(file)], [source])
        require_own_submission(file)
        check(rows[label].agent)
    rows = _as_begun(rows, files)
    require_engine(chosen)
    lock = target / ".lock" if chosen.has_rows else target.with_name(f".{target.name}.lock")
    with locked(lock, target) if any(row.agent.model for row in rows.values()) else nullcontext():
        submissions = {label: Submission(rows[label], file) for label, file in files.items()}
        others = _spent_by_others(target, submissions.values()) if chosen.has_rows else 0.0
        if chosen.sweep:
            begin_sweep(source, chosen, submissions.values(), others)
        return answer_all(source, frames, chosen, submissions, target, others)


def _as_begun(rows: Mapping[str, SolverRow], files: Mapping[str, Path]) -> dict[str, SolverRow]:
    """A row that is added later gets the prompt of those that it will be compared with."""
    journals = {label: calls_path(file) for label, file in files.items()}
    begun = [
        journals[label]
        for label, row in rows.items()
        if follows_its_journal(row.agent) and journals[label].exists()
    ]
    kept = {}
    for label, row in rows.items():
        journal = begun[0] if begun and not journals[label].exists() else journals[label]
        kept[label] = replace(row, agent=as_begun(row.agent, JournalFile(journal).calls()))
    return kept


def score_answers(
    labels: str | Path,
    predictions: str | Path,
    *,
    report: str | Path | None = None,
    pictures: str | Path | None = None,
) -> scoring.Score:
    """Score a submission as the AI City Challenge does, and as `qa score` prints it.

    Args:
        labels: A file of labelled questions, or of bare labels.
        predictions: The submission, or the folder of several that `answer_questions` wrote for `models`.
        report: A page to write, with each wrong answer on its frame.
        pictures: The folder that holds the frames for that page. By default val/, beside val.json.

    Returns:
        The accuracies with their `intervals`. Of several submissions, those of the best, and all in `rows`.

    Raises:
        InputError: A file cannot be read, or the report would replace a file that is not ours.
    """
    truth = user_path(labels)
    rows = _scored(truth, user_path(predictions))
    if report is not None:
        from industrynav_ros.qa.report import write_qa_report

        _require_apart([user_path(report)], [truth, *(row.file for row in rows)])
        write_qa_report(truth, rows, user_path(report), _pictures(truth, pictures))
    scores = [replace(row.official, label=row.label, intervals=row.intervals) for row in rows]
    return replace(scores[0], rows=tuple(scores)) if len(rows) > 1 else scores[0]


def export_scores(labels: str | Path, predictions: str | Path, kind: str) -> str:
    return exporter(kind)(_scored(user_path(labels), user_path(predictions)))


def _scored(labels: Path, predictions: Path) -> list[scoring.AnswersRow]:
    """The submissions at `predictions`, scored, with the best first."""
    files = {file.parent.name: file for file in sorted(predictions.glob(f"*/{_ROW_FILE}"))}
    if not files and predictions.is_dir():
        raise InputError(
            f"{predictions} holds no LABEL/{_ROW_FILE}. Give a submission, or the --out of several `models`."
        )
    files = files or {predictions.name: predictions}
    answers = {name: read_predictions(file) for name, file in files.items()}
    truth = list(scoring.read_labels(labels))
    rows = []
    for name, file in files.items():
        row, note = scoring.score_row(name, file, truth, answers[name]), read_note(file)
        rows.append(replace(row, label=note.label, sweep=note.sweep) if note else row)
    return ranked(rows)


def _spent_by_others(folder: Path, listed: Collection[Submission]) -> float:
    """What rows of earlier starts have spent counts against the limit too, at the highest prices set."""
    counted = {own.path for own in listed if own.agent.model}
    journals = [calls_path(row / _ROW_FILE) for row in sorted(folder.glob("*")) if row not in counted]
    dearest = max((own.agent for own in listed), key=lambda agent: price(agent, 1, 1) or 0.0)
    return sum(JournalFile(path).spent(dearest) for path in journals)


def finetune(
    questions: str | Path, out: str | Path, *, pictures: str | Path | None = None, **settings: Any
) -> Tuned:
    """Train a LoRA adapter on labelled questions, as `qa finetune` does.

    Args:
        questions: A file such as train.json.
        out: The adapter's folder. One that exists is resumed.
        pictures: The folder that holds images/ and depths/. By default train/, beside train.json.
        **settings: Any setting, such as `steps` or `recipe`.

    Returns:
        The `model` name under which the adapter answers, with its `steps` and its last `loss`.

    Raises:
        InputError: A setting is wrong or differs from the checkpoint's, or no record can be used.
    """
    source, folder = user_path(questions), user_path(out)
    training, frames = recipe_for(Training, settings, folder, EARLIER), _pictures(source, pictures)
    prepare_torch("`qa finetune`", "peft")
    return tune(draw_examples(source, frames, training), training, folder)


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

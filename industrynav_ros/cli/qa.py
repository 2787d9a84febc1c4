"""`industrynav qa ...`"""

import logging
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import industrynav_ros
from industrynav_ros.cli.options import (
    base_url_option,
    export_option,
    gather_settings,
    json_option,
    keywords_for,
    run_options,
    seed_option,
    set_option,
)
from industrynav_ros.cli.terminal import meter, print_export, print_json, print_table
from industrynav_ros.cli.training import adapter_option, base_option, print_tuned
from industrynav_ros.core.text import one_line

if TYPE_CHECKING:
    from industrynav_ros.qa.scoring import Score
    from industrynav_ros.qa.submission import Tally

_pictures = click.option(
    "--pictures", metavar="DIR", help="Holds images/ and depths/.  [default: for val.json, val/ beside it]"
)
log = logging.getLogger(__name__)


@click.group()
def qa() -> None:
    """Generate, answer and score spatial questions, and train a model on them."""


@qa.command()
@click.option(
    "--out", metavar="DIR", required=True, help="The data set's folder. One that exists is resumed."
)
@click.option("--train", metavar="N", type=int, help="Questions to train on.")
@click.option("--val", metavar="N", type=int, help="Questions to validate on, from other worlds.")
@click.option("--test", metavar="N", type=int, help="Questions whose labels are kept apart.")
@seed_option
@click.option(
    "--width", metavar="PIXELS", default=960, show_default=True, help="The width of the 16:9 frames."
)
def generate(**options: Any) -> None:
    """Make RGB-D frames, masks and labelled questions from new warehouses.

    With none of --train, --val and --test, the splits get 800, 100 and 100 questions.
    """
    with meter():
        files = industrynav_ros.generate_questions(**options)
    click.echo(f"Wrote {', '.join(map(str, files))}.")


@qa.command()
@click.argument("questions")
@click.option(
    "--solver", metavar="geometry|vlm|agent", help="Who answers.  [default: geometry, or vlm with a model]"
)
@click.option(
    "--out",
    metavar="PRED.json",
    required=True,
    help="The submission, or with several models a folder. Stored replies are used again.",
)
@run_options
@click.option("--boxes/--no-boxes", default=None, help="Whether vlm's prompt has each region's box.")
@click.option("--limit", metavar="N", help="Answer only N records, spread over categories and frames.")
@_pictures
@set_option("cost_limit=5")
@json_option
def answer(
    questions: str,
    out: str,
    pictures: str | None,
    config: str | None,
    pairs: tuple[str, ...],
    as_json: bool,
    **given: Any,
) -> None:
    """Answer a file of questions. Nothing spends money unless a model is named.

    QUESTIONS is a file such as the val.json that `qa generate` writes.
    """
    from industrynav_ros.core.settings_files import read_settings
    from industrynav_ros.qa.answers import steps_path

    settings = keywords_for(industrynav_ros.answer_questions, pairs, given)
    with meter():
        tally = industrynav_ros.answer_questions(questions, out, pictures=pictures, config=config, **settings)
    if as_json:
        print_json(asdict(replace(tally, problem=None)) | {"problem": tally.problem})
    else:
        for row in tally.rows or (tally,):
            click.echo(f"{one_line(row.label)}: {_outcome(row)}" if tally.rows else _outcome(row))
    if tally.rows:
        log.info("Each row's answers are in a folder of %s. `qa score` compares them.", out)
    else:
        log.info("Answers are in %s, and their steps in %s", out, steps_path(Path(out)))
    if tally.answered < tally.records and not read_settings(config, settings).get("complete"):
        log.info(
            "The official script refuses a submission that lacks an id. For it, add --set complete=true."
        )
    if tally.problem:
        raise tally.problem


@qa.command()
@click.argument("labels")
@click.argument("predictions")
@click.option("--report", metavar="PAGE.html", help="Also write a page with each wrong answer on its frame.")
@_pictures
@export_option
@json_option
def score(
    labels: str, predictions: str, report: str | None, pictures: str | None, export: str | None, as_json: bool
) -> None:
    """Score a submission as the AI City Challenge does, or compare those in a folder of `qa answer`.

    LABELS is a file of labelled questions, such as val.json. PREDICTIONS is the --out of `qa answer`.
    """
    from industrynav_ros.qa.commands import export_scores, score_answers

    if export is not None:
        if report or as_json:
            raise click.UsageError("--export prints its text, so it takes no --report or --json.")
        print_export(export_scores(labels, predictions, export))
        return
    found = score_answers(labels, predictions, report=report, pictures=pictures)
    if as_json:
        print_json(asdict(found))
    for row in () if as_json else found.rows or (found,):
        _print_score(row, one_line(row.label) if found.rows else "Category")
    if found.unanswered and not found.rows:
        log.info("Questions with no usable answer, which count as wrong: %d.", found.unanswered)
    if found.unknown:
        log.info("Answers with no label, which do not count: %d.", found.unknown)
    if report:
        log.info("The report is %s", report)


@qa.command()
@click.argument("questions")
@adapter_option
@base_option
@click.option("--steps", metavar="N", help="Updates of the weights.  [default: 800]")
@click.option("--boxes/--no-boxes", default=None, help="Whether the prompt has each region's box.")
@_pictures
@set_option("recipe=paper")
@json_option
def finetune(
    questions: str, out: str, pictures: str | None, pairs: tuple[str, ...], as_json: bool, **given: Any
) -> None:
    """Train a LoRA adapter for a vision-language model, on a GPU if there is one.

    QUESTIONS is a file of labelled questions, such as the train.json that `qa generate` writes.
    """
    settings = keywords_for(industrynav_ros.finetune, pairs, given)
    with meter():
        tuned = industrynav_ros.finetune(questions, out, pictures=pictures, **settings)
    print_tuned(tuned, "Answer", as_json)


@qa.command()
@click.option(
    "--drivers",
    metavar="NAME_OR_FILE,...",
    help="The driver files of a real camera.  [default: the camera of eval]",
)
@click.option("--namespace", metavar="NS", help="The ROS namespace of the run or the robot.")
@click.option("--model", metavar="NAME", help="A model that answers in place of the geometry solver.")
@base_url_option
@set_option("max_tokens=256")
def live(pairs: tuple[str, ...], **given: Any) -> None:
    """Answer questions about the live camera, on the ROS topic qa/question."""
    from industrynav_ros.api.qa_live import answer_live

    answer_live(**gather_settings(pairs, given))


def _outcome(tally: "Tally") -> str:
    notes = {"flagged for review": tally.review, "bad": tally.bad}
    more = "".join(f", {count:,} {what}" for what, count in notes.items() if count)
    spent = f", for ${tally.cost:.2f}" if tally.cost else ""
    tags = f" ({', '.join(tally.tags)})" if tally.tags else ""
    return f"Answered {tally.answered:,} of {tally.records:,}{more}{spent}{tags}."


def _print_score(found: "Score", title: str) -> None:
    def figure(value: float | None) -> str:
        return "-" if value is None else f"{value:.2f}"

    def accuracy(name: str) -> list[str]:
        ends = found.intervals[name]
        shown = f"{ends.low:.0f} to {ends.high:.0f}" if ends and ends.low is not None else "-"
        return [name, figure(getattr(found, name)), shown]

    rows = []
    for category, asked in found.questions.items():
        errors = found.errors.get(category)
        sizes = map(figure, (errors.mae, errors.rmse, errors.relative)) if errors else ()
        rows.append([*accuracy(category), f"{found.correct[category]}/{asked}", *sizes])
    rows += map(accuracy, ("quant", "qual", "overall", "S1"))
    labelled = sum(found.questions.values())
    part = f" (incomplete: {labelled - found.unanswered:,}/{labelled:,} answered)" if found.unanswered else ""
    heads = ["Accuracy %", "95% interval", "Right", "MAE", "RMSE", "Relative error %"]
    print_table([f"{title}{part}", *heads], rows)

"""The page that shows a set of answers beside their labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from industrynav_ros.core.camera import Rgb
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.outputs import require_replaceable, write_with_checksum
from industrynav_ros.harness.page import render_page
from industrynav_ros.qa.answers import read_steps
from industrynav_ros.qa.cards import AnswerCard, card_data
from industrynav_ros.qa.pictures import Pictures
from industrynav_ros.qa.records import BadRecord, read_records
from industrynav_ros.qa.scoring import AnswersRow, Label, as_scored, is_right, read_labels
from industrynav_ros.qa.values import Value

MAX_CARDS = 10_000


def write_qa_report(labels: Path, rows: Sequence[AnswersRow], out: Path, pictures: Pictures) -> None:
    """All the rows are compared, and the wrong answers are those of the first."""
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise InputError(f"{out}: The report is one page. Give a file name that ends in .html.")
    require_replaceable(out)
    predictions, given = rows[0].file, rows[0].answers
    flagged = {
        name for name, answer in read_steps(predictions) if answer.review and answer.value == given.get(name)
    }
    noted = [label for label in read_labels(labels) if label.id in flagged or not _is_right(label, given)]
    cards = {label.id: _card(label, given, label.id in flagged) for label in noted[:MAX_CARDS]}
    _add_steps(cards, predictions, given)
    page = render_page(
        rows,
        Path(__file__).with_name("web") / "qa.j2",
        labels=labels.name,
        noted=len(noted),
        flagged=sum(label.id in flagged for label in noted),
        **card_data(list(_with_questions(cards, labels)), partial(_frame, pictures)),
    )
    write_with_checksum(out, page)


def _is_right(label: Label, given: Mapping[str, Value | None]) -> bool:
    return is_right(label.category, label.answer, given.get(label.id))


def _card(label: Label, given: Mapping[str, Value | None], review: bool) -> AnswerCard:
    answer = as_scored(given.get(label.id), label.category)
    shown = None if answer is None else _spelt(answer)
    return AnswerCard(label.id, label.category, _spelt(label.answer), shown, _is_right(label, given), review)


def _spelt(value: Value) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _add_steps(cards: dict[str, AnswerCard], predictions: Path, given: Mapping[str, Value | None]) -> None:
    """Steps that led to another value are of an earlier submission."""
    for name, answer in read_steps(predictions):
        if name in cards and answer.value == given.get(name):
            cards[name] = replace(cards[name], steps=answer.steps)


def _with_questions(cards: dict[str, AnswerCard], labels: Path) -> Iterator[AnswerCard]:
    for record in read_records(labels):
        if not cards:
            return
        if card := cards.pop(record.id, None):
            if isinstance(record, BadRecord):
                yield replace(card, problem=record.reason)
            else:
                yield replace(card, question=record.question, regions=record.masks, image=record.image)


def _frame(pictures: Pictures, image: str) -> Rgb | None:
    try:
        return pictures.rgb(image)
    except InputError:
        return None

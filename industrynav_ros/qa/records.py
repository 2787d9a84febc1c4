"""The format of NVIDIA's Physical AI Spatial Intelligence Warehouse data set, as a stream."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.schema import plain
from industrynav_ros.core.text import encodable, one_line
from industrynav_ros.qa.json_arrays import read_array, writing_array
from industrynav_ros.qa.masks import Mask
from industrynav_ros.qa.values import CATEGORIES, Category, Value, normalise

MARK = "<mask>"
MAX_MASKS = 256
MAX_QUESTION = 20_000
MAX_MASK_PIXELS = 600_000_000
"""The frame's pixels times the number of masks: all 256 at 1920 x 1080."""
MAX_ID = 1000


@dataclass(frozen=True)
class Record:
    """The k-th `<mask>` of the question is `masks[k]`, and is called Region k. Labels may be absent."""

    id: str
    image: str
    question: str
    masks: tuple[Mask, ...]
    category: Category | None = None
    answer: Value | None = None
    freeform: str | None = None


@dataclass(frozen=True)
class BadRecord:
    """One that has no id is named by its place in the file, as in `#3`."""

    id: str
    reason: str

    def __str__(self) -> str:
        return one_line(f"Record {self.id}: {self.reason}")


class _Number(str):
    """An id that its file gave as a number."""

    __slots__ = ()


def read_records(path: Path) -> Iterator[Record | BadRecord]:
    """Each record in turn. Only a file that cannot be read on raises an InputError."""
    seen: set[str] = set()
    for name, data in read_named(path):
        try:
            record: Record | BadRecord = _record(name, data, seen)
        except InputError as error:
            record = BadRecord(name, str(error))
        seen.add(name)
        yield record


def write_records(path: Path, records: Iterable[Record]) -> None:
    with writing_array(path) as add:
        for record in records:
            add(_to_data(record))


def read_named(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each item's id and its fields, with keys in lower case."""
    for place, item in enumerate(read_array(path), 1):
        data = _fields(item)
        data["id"] = _id(data.get("id"))
        if len(data["id"]) > MAX_ID:
            raise InputError(f"{path}, record {place}: its id is past the limit of {MAX_ID} characters.")
        yield data["id"] or f"#{place}", data


def id_as_given(name: str) -> str | int:
    """The official script matches ids by type too, so one that was a number is written as one."""
    return int(name) if isinstance(name, _Number) else name


def category_of(data: dict[str, Any]) -> Category | None:
    if not (given := data.get("category")):
        return None
    name = plain(given).replace("/", "_") if isinstance(given, str) else "?"
    for category in CATEGORIES:
        if name == category:
            return category
    raise InputError(unknown("category", name[:60], CATEGORIES))


def _id(given: object) -> str:
    if type(given) is int or (isinstance(given, float) and given.is_integer()):
        return _Number(int(given))
    return _text(given)


def _fields(item: object) -> dict[str, Any]:
    return item if isinstance(item, dict) else {}


def _record(name: str, data: dict[str, Any], seen: set[str]) -> Record:
    if not data["id"]:
        raise InputError("It needs an 'id', 'conversations' and 'rle'.")
    if name in seen:
        raise InputError("An earlier record has the same id. Give each its own.")
    question, masks, category = _question(data), _masks(data.get("rle")), category_of(data)
    if question.count(MARK) > len(masks):
        raise InputError(f"Its question has {question.count(MARK)} {MARK} marks, but 'rle' has {len(masks)}.")
    answer = normalise(data.get("normalized_answer"), category)
    freeform = _text(data.get("freeform_answer")) or _turn(data, "gpt") or None
    return Record(name, _text(data.get("image")), question, masks, category, answer, freeform)


def _text(value: object) -> str:
    return encodable(value.strip()) if isinstance(value, str) else ""


def _turn(data: dict[str, Any], speaker: str) -> str:
    turns = map(_fields, data["conversations"]) if isinstance(data.get("conversations"), list) else ()
    spoken = (turn for turn in turns if _text(turn.get("from")).lower() == speaker)
    return _text(next(spoken, {}).get("value"))


def _question(data: dict[str, Any]) -> str:
    question = re.sub(r"(?i)<mask>", MARK, _turn(data, "human").replace("<image>", "")).strip()
    if not question:
        raise InputError("It has no question: 'conversations' needs a 'value' that is 'from' 'human'.")
    if len(question) > MAX_QUESTION:
        raise InputError(f"Its question is longer than the limit of {MAX_QUESTION} characters.")
    return question


def _masks(items: object) -> tuple[Mask, ...]:
    if not isinstance(items, list) or len(items) > MAX_MASKS:
        raise InputError(f"Its 'rle' must be a list of at most {MAX_MASKS} masks.")
    masks = []
    for number, item in enumerate(items):
        try:
            masks.append(Mask.from_data(item))
        except InputError as error:
            raise InputError(f"Mask {number} is broken: {error}.") from None
    if len({(mask.height, mask.width) for mask in masks}) > 1:
        raise InputError("Its masks differ in size, so they are not of one frame.")
    if sum(mask.height * mask.width for mask in masks) > MAX_MASK_PIXELS:
        raise InputError(f"Its masks together are past the limit of {MAX_MASK_PIXELS:,} pixels.")
    return tuple(masks)


def _to_data(record: Record) -> dict[str, Any]:
    turns = [("human", f"<image>\n{record.question}"), ("gpt", record.freeform)]
    data = {
        "id": id_as_given(record.id),
        "image": record.image,
        "conversations": [{"from": speaker, "value": text} for speaker, text in turns if text],
        "rle": [mask.to_data() for mask in record.masks],
        "category": record.category,
        "normalized_answer": record.answer,
        "freeform_answer": record.freeform,
    }
    return {key: value for key, value in data.items() if value is not None}

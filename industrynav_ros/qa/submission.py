"""One row's submission while it is filled: its answers, its stored replies and its tally."""

import json
import logging
import os
import re
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.harness.campaign import CaseEnding, Note
from industrynav_ros.harness.costs import Ledger, first_source
from industrynav_ros.harness.journal import JournalFile
from industrynav_ros.models.backend import ServedBy
from industrynav_ros.models.journal import Line, read_reply
from industrynav_ros.models.token_check import UNCHECKED, has_passed, is_unchecked
from industrynav_ros.qa.answers import Prediction, calls_path, writing_predictions
from industrynav_ros.qa.records import BadRecord
from industrynav_ros.qa.settings import SolverRow

log = logging.getLogger(__name__)


@dataclass
class Tally:
    """What became of the records of one file. For several rows, the sums, and each one's own in `rows`."""

    records: int = 0
    answered: int = 0
    review: int = 0
    """Guesses, and records to which the solver found no answer."""
    bad: int = 0
    waiting: int = 0
    """Records that got no reply, because of an outage or a stop. The same call again asks them."""
    cost: float = 0.0
    """Dollars, over every start."""
    problem: IndustryNavError | None = None
    """Why records are waiting."""
    tags: tuple[str, ...] = ()
    """What a reader of the answers must know: sight unchecked."""
    label: str = ""
    out: Path | None = None
    """The submission."""
    rows: tuple["Tally", ...] = ()

    @staticmethod
    def joined(rows: Sequence["Tally"]) -> "Tally":
        counts = ("records", "answered", "review", "bad", "waiting", "cost")
        sums: dict[str, Any] = {name: sum(getattr(row, name) for row in rows) for name in counts}
        return Tally(**sums, tags=tuple({tag for row in rows for tag in row.tags}), rows=tuple(rows))


class _NothingToShow(Exception):
    """Leaves the files as they were."""


class Submission:
    """The store of a row. Answers are written in the order of their questions, whenever they come."""

    def __init__(self, row: SolverRow, path: Path) -> None:
        self.row, self.agent, self.file, self.path = row, row.agent, path, path.parent
        self.journal, self.tally = JournalFile(calls_path(path)), Tally(label=row.label, out=path)
        self._earlier: dict[str, list[str]] = defaultdict(list)
        self._first_call: list[Line] = []
        self._entries: deque[_Entry] = deque()
        self._add: Callable[[str, Prediction], None]
        self._is_mid_write = self._has_new_reply = False
        self._lock = threading.Lock()
        if row.agent.model:
            self.tally.cost = self.journal.ledger.spent(row.agent, self._recall())

    @property
    def asked(self) -> int:
        """How many records have a stored reply."""
        return len(self._earlier)

    @property
    def has_answers(self) -> bool:
        return bool(self.tally.answered or self.tally.review)

    def stored_calls(self) -> list[Line]:
        return self._first_call

    def note(self, kind: Note, value: str) -> None:
        if value == UNCHECKED and not has_passed(self.agent.model, self.agent.base_url):
            self.tally.tags = (UNCHECKED,)

    def next_entry(self, name: str) -> "_Entry":
        """The store of the next record."""
        self._entries.append(entry := _Entry(self, name, self._earlier.get(name, [])))
        return entry

    def add_call(self, call: Line) -> None:
        with self._lock:
            self.journal.add(call)
            self._has_new_reply = True

    @contextmanager
    def writing(self, complete: bool, among_others: bool) -> Iterator[None]:
        """The files are replaced at the end, or by the answers so far after Ctrl-C, if there are any.

        Rows keep pace with the slowest. So one `among_others` that got no new reply keeps its earlier files
        after Ctrl-C, or a model that is added later would cut the finished submissions short.
        """
        interrupt, is_written = None, False
        try:
            with suppress(_NothingToShow), writing_predictions(self.file, complete) as self._add:
                try:
                    yield
                except KeyboardInterrupt as error:
                    interrupt = error
                keeps_earlier = among_others and not self._has_new_reply and self.file.exists()
                if self._is_mid_write or not self.has_answers or (interrupt and keeps_earlier):
                    raise _NothingToShow
                is_written = True
        finally:
            if not is_written and os.path.exists(self.file):  # noqa: PTH110
                log.warning("%s is from an earlier start. This one wrote nothing to it.", self.file)
        if interrupt and is_written:
            told = "%s is incomplete: it ends after record %d. Run the same command to go on."
            log.warning(told, self.file, self.tally.records)
        if interrupt:
            raise interrupt

    def write_finished(self) -> int:
        """Write the answers that no earlier record is still missing. Gives how many there are by now."""
        self._is_mid_write = True
        while self._entries and self._entries[0].ending:
            entry = self._entries.popleft()
            self._add(entry.name, self._counted(entry))
        self._is_mid_write = False
        return self.tally.records

    def _counted(self, entry: "_Entry") -> Prediction:
        assert entry.ending
        tally, message = self.tally, entry.ending.message
        tally.records += 1
        if entry.answer:
            tally.answered += entry.answer.value is not None
            tally.review += entry.answer.review
            return entry.answer
        if entry.ending.reason == "bad":
            tally.bad += 1
            log.warning("%s", BadRecord(entry.name, message))
            return Prediction(None, (message,), review=True)
        tally.waiting += 1
        return Prediction(None, (f"No reply: {message}",), review=True)

    def _recall(self) -> Iterator[Line]:
        """The journal's lines. As text and without its prompt, one takes a small part of the memory."""
        has_unchecked = False
        for number, call in self.journal.numbered_calls():
            source = f"{self.journal.path}, line {number}"
            if not all(isinstance(call.get(key), str) for key in ("id", "fingerprint")):
                raise InputError(f"{source}: this is no stored reply. Delete it, or choose another --out.")
            read_reply(call, source)
            self._earlier[call["id"]].append(json.dumps(call | {"prompt": ""}))
            if not self._first_call and self._is_of_this_model(call) and first_source([call]) != ServedBy():
                self._first_call = [call]
            has_unchecked |= is_unchecked(call) and call.get("asked") in (None, self.agent.model)
            yield call
        if has_unchecked:
            self.note("tags", UNCHECKED)

    def _is_of_this_model(self, call: Line) -> bool:
        """Several models may be tried on one journal. 0.1.0 stored only the name that answered."""
        if "asked" in call:
            return bool(call["asked"] == self.agent.model)
        return bool(re.fullmatch(rf"{re.escape(str(self.agent.model))}(-[\d-]+)?", str(call.get("model"))))


class _Entry:
    """The store of one record."""

    def __init__(self, submission: Submission, name: str, earlier: list[str]) -> None:
        self.name, self._submission, self._earlier = name, submission, earlier
        self.answer: Prediction | None = None
        self.ending: CaseEnding | None = None

    def calls(self) -> list[Line]:
        return [json.loads(line) for line in self._earlier]

    def add_call(self, call: Line) -> None:
        self._submission.add_call(call)

    def journal_path(self) -> Path:
        return self._submission.journal.path

    def ledger(self) -> Ledger:
        return self._submission.journal.ledger

    def finish(self, case: object, result: Prediction | None, ending: CaseEnding) -> None:
        self.answer, self.ending = result, ending

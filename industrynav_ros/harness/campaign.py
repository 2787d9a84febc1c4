"""The cases still to run, and the one place that decides whether each may go on."""

import shlex
import shutil
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Literal, Protocol, TypeVar
from weakref import WeakValueDictionary

from industrynav_ros.core.errors import IndustryNavError, InputError, OutageError
from industrynav_ros.core.files import writing
from industrynav_ros.harness.costs import Account, Budget, Ledger, first_source
from industrynav_ros.models.backend import Reservation, ServedBy
from industrynav_ros.models.journal import Line
from industrynav_ros.models.settings import ModelSettings

HOW_TO_GO_ON = "Every finished step is kept; run again with the same --out to go on."
OUTAGES_IN_A_ROW = 3
"""After so many cases lost with no reply between them the service is down, and its row stops."""
_ROOM_FOR_A_STEP = 2_000_000

Key = tuple[str, str]
"""A row's label and a case's id."""
Attachments = Mapping[str, Mapping[str, bytes]]
"""Groups of files by name. Each group arrives in a folder of its own."""
Note = Literal["tags", "renderers"]


class CaseStore(Protocol):
    """Where one case keeps its calls and its result. A Dask worker can call its methods, and no more."""

    def calls(self) -> list[Line]: ...
    def add_call(self, call: Line) -> None: ...
    def journal_path(self) -> Path: ...
    def ledger(self) -> Ledger: ...


class RowStore(Protocol):
    """Where a row keeps its results."""

    @property
    def path(self) -> Path:
        """A folder that exists, on the disk that they go to."""

    def stored_calls(self) -> Iterable[Line]:
        """The calls of earlier starts, which settle the model and provider that the row stays with."""

    def note(self, kind: Note, value: str) -> None: ...


@dataclass(frozen=True, kw_only=True)
class Job:
    """One case of one row. A product adds what it takes to run it."""

    row: str
    id: str
    agent: ModelSettings
    seed: int
    store: CaseStore

    @property
    def key(self) -> Key:
        return self.row, self.id

    def may_replay(self) -> bool:
        """Whether it is worth running even after its row has stopped buying replies."""
        return False

    def skip(self, reason: str) -> None:
        """Called in place of running it."""

    def attachments(self) -> Attachments:
        """The files that it needs on a machine that shares no disk with ours."""
        return {}

    def relocated(self, attachments: Attachments, folders: Mapping[str, Path]) -> "Job":
        """The same job on that machine, given the folder in which each group has arrived."""
        return self


J = TypeVar("J", bound=Job)


@dataclass(frozen=True)
class CaseEnding:
    """Why a case ended. One that was `cut` short or met an `outage` is not scored, and runs again."""

    reason: str
    message: str = ""

    @property
    def is_scored(self) -> bool:
        return self.reason not in ("outage", "cut")


@dataclass(frozen=True)
class RowJobs(Generic[J]):
    label: str
    agent: ModelSettings
    store: RowStore
    jobs: Iterable[J]
    """Read only as they are needed."""


@dataclass(frozen=True)
class Progress:
    """How far a run has come since it was last started. Cases that were finished before are not counted."""

    scored: int
    unscored: int
    total: int | None
    running: Mapping[Key, int]
    """The steps taken so far, by row and case."""
    spent: float
    """Dollars, including those of earlier starts."""
    ended: tuple[Any, CaseEnding] | None = None
    """The job that has just ended, and how."""


class Campaign(Generic[J]):
    """Hands out a run's jobs, and stops a row at the cost limit, a full disk, a fault or repeated outages.

    It lives in the process that owns the run. Threads call it directly, other processes by proxy.
    """

    def __init__(
        self,
        rows: Iterable[RowJobs[J]],
        budget: Budget,
        total: int | None = None,
        on_progress: Callable[[Progress], None] = lambda progress: None,
        outages_in_a_row: int = OUTAGES_IN_A_ROW,
    ) -> None:
        self.rows = {row.label: row for row in rows}
        self.total = total
        self._budget, self._on_progress, self._outages_in_a_row = budget, on_progress, outages_in_a_row
        self._waiting = {label: iter(row.jobs) for label, row in self.rows.items()}
        self._handed_out: Counter[str] = Counter()
        self._running: dict[Key, J] = {}
        self._begun: WeakValueDictionary[Key, J] = WeakValueDictionary()
        """A node, or a planner that is being closed, may still ask about a job that has ended."""
        self._steps: dict[Key, int] = {}
        self._accounts: dict[str, Account] = {}
        self._scored = self._unscored = 0
        self._halted: str | None = None
        self._faults: dict[str, str] = {}
        self._setbacks: dict[str, str] = {}
        self._outages: dict[str, list[str]] = {label: [] for label in self.rows}
        self._noted: set[tuple[str, Note, str]] = set()
        self._lock = threading.RLock()
        self._handing_out = threading.Lock()
        """Skipping the rest of a long file takes minutes, in which the replies in flight must be stored."""

    def next_job(self) -> J | None:
        """From the row with the fewest cases running, so that a slow model never takes every place."""
        with self._handing_out:
            while self._waiting and not self._halted:
                busy = Counter(row for row, _ in self.progress().running)
                row = min(self._waiting, key=lambda row: (busy[row], self._handed_out[row]))
                if self._running and self._lack_of_room(row):
                    return None  # Skipping writes files, in the room that the replies in flight need.
                if (job := next(self._waiting[row], None)) is None:
                    del self._waiting[row]
                    continue
                self._handed_out[row] += 1
                if self._begin_or_skip(job):
                    return job
            return None

    def job(self, key: Key) -> J:
        return self._begun[key]

    def is_running(self, key: Key) -> bool:
        return key in self._running

    def reason_to_halt(self, key: Key) -> str | None:
        """Asked before every decision and every request, so that a stop never throws a paid reply away."""
        with self._lock:
            return self._reason_not_to_buy(key[0]) or self._halted or self._lack_of_room(key[0])

    def halt(self, reason: str) -> None:
        self._halted = reason

    def stop_row(self, key: Key, fault: str) -> None:
        """For a fault that the user must fix, such as a refused key."""
        self._faults.setdefault(key[0], fault)

    def note(self, key: Key, kind: Note, value: str) -> None:
        """Store a fact about the row, once."""
        with self._lock:
            if (key[0], kind, value) not in self._noted:
                self.rows[key[0]].store.note(kind, value)
                self._noted.add((key[0], kind, value))

    def admit(self, key: Key, reservation: Reservation) -> ServedBy | None:
        """`admit`, `claim` and `settle` are a case's CostGuard. None blocks: one thread may serve all."""
        with self._lock:
            if reason := self.reason_to_halt(key):
                raise OutageError(reason)
            return self._account(key[0]).admit(reservation, key, self.job(key).store.ledger())

    def claim(self, key: Key, source: ServedBy) -> ServedBy:
        with self._lock:
            return self._account(key[0]).claim(source)

    def settle(self, key: Key, reservation: Reservation, cost: float | None, is_used: bool) -> None:
        with self._lock:
            self._account(key[0]).settle(reservation, cost, is_used)
            if is_used:
                self._outages[key[0]].clear()

    def note_start(self, key: Key) -> None:
        self._abandon_requests(key)  # Of a worker that died in this case.
        self.note_step(key, -1)

    def note_step(self, key: Key, step: int) -> None:
        with self._lock:
            self._steps[key] = step + 1
            self._on_progress(self.progress())

    def note_end(self, key: Key, ending: CaseEnding) -> None:
        with self._lock:
            row, job = key[0], self._running.pop(key)
            del self._steps[key]
            self._abandon_requests(key)
            self._scored += ending.is_scored
            self._unscored += not ending.is_scored
            if ending.reason == "cut":
                self._setbacks[row] = ending.message
            elif ending.reason == "outage":
                self._setbacks.setdefault(row, ending.message)
                self._outages[row].append(ending.message)
            elif ending.reason != "bad":
                self._outages[row].clear()
            self._on_progress(self.progress((job, ending)))

    def progress(self, ended: tuple[J, CaseEnding] | None = None) -> Progress:
        with self._lock:
            steps = dict(self._steps)
            return Progress(self._scored, self._unscored, self.total, steps, self._budget.spent, ended)

    def spent_by(self, row: str) -> float:
        """The dollars that this row has cost since the run was last started."""
        return self._accounts[row].spent if row in self._accounts else 0.0

    def problem(self, out: Path) -> IndustryNavError | None:
        """Why cases are left unscored, once the engine is done. An InputError if the user must act."""
        if not (rows := self._setbacks | self._faults):
            return None
        causes = dict.fromkeys(rows.values())
        named = [f"{', '.join(row for row in rows if rows[row] == cause)}: {cause}" for cause in causes]
        left = f"Not scored: {self._unscored}. To go on, run again with {shlex.join(['--out', str(out)])}"
        return (InputError if self._faults else IndustryNavError)("\n".join([*named, left]))

    def _begin_or_skip(self, job: J) -> bool:
        with self._lock:
            reason = self._reason_not_to_buy(job.row)
            if not reason or job.may_replay():
                reason = self._lack_of_room(job.row)
            if reason:
                job.skip(reason)
                self._setbacks[job.row] = reason
                self._unscored += 1
            else:
                self._begin(job)
            return not reason

    def _begin(self, job: J) -> None:
        self._running[job.key] = self._begun[job.key] = job
        self._steps[job.key] = 0

    def _reason_not_to_buy(self, row: str) -> str | None:
        if reason := self._budget.reason_to_halt(self.rows[row].agent) or self._faults.get(row):
            return reason
        if len(outages := self._outages[row]) >= self._outages_in_a_row:
            return f"{self._outages_in_a_row} cases in a row met an outage. {outages[0]}"
        return None

    def _lack_of_room(self, row: str) -> str | None:
        """Stop while the replies in flight can still be stored."""
        with writing(folder := self.rows[row].store.path):
            free = shutil.disk_usage(folder).free
        if free < _ROOM_FOR_A_STEP * (len(self._running) + 2):
            return f"The disk of {folder} is full ({free / 1e6:.0f} MB left). Free some space."
        return None

    def _account(self, label: str) -> Account:
        if label not in self._accounts:
            row = self.rows[label]
            self._accounts[label] = Account(row.agent, self._budget, first_source(row.store.stored_calls()))
        return self._accounts[label]

    def _abandon_requests(self, key: Key) -> None:
        with self._lock:
            if account := self._accounts.get(key[0]):
                account.abandon(key)

"""The episodes still to run, and the one place that decides whether each may go on."""

import shlex
import shutil
import threading
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from industrynav_ros.core.errors import IndustryNavError, InputError, OutageError
from industrynav_ros.core.files import writing
from industrynav_ros.harness.accounts import Account, Budget, first_source
from industrynav_ros.models.meter import Order, Source
from industrynav_ros.navigation.agent import Agent
from industrynav_ros.navigation.episode_folder import EpisodeFolder
from industrynav_ros.navigation.payloads import EpisodeState
from industrynav_ros.navigation.records import Ending, Episode
from industrynav_ros.navigation.run_folder import RunFolder

HOW_TO_GO_ON = "Every finished step is kept; run again with the same --out to go on."
OUTAGES_IN_A_ROW = 3
"""After so many episodes lost with no reply between them the service is down, and its row stops."""
_ROOM_FOR_A_STEP = 2_000_000

Key = tuple[str, str]
"""A row's label and an episode's id."""


@dataclass(frozen=True)
class Job:
    """One episode of one row, and where its files are."""

    row: str
    agent: Agent
    episode: Episode
    run: RunFolder
    world_file: Path
    gap: float = 0.0
    """Metres that a robot keeps from obstacles."""

    @property
    def key(self) -> Key:
        return self.row, self.episode.id

    @property
    def folder(self) -> EpisodeFolder:
        return self.run.episode(self.episode.id)

    def state(self, ending: Ending | None = None) -> EpisodeState:
        episode = self.episode
        state: Literal["ended", "running"] = "ended" if ending else "running"
        return EpisodeState(episode.id, self.row, state, episode, episode.mount, ending)


@dataclass(frozen=True)
class Progress:
    scored: int
    """In this start. Episodes that an earlier start scored are not counted here or in `total`."""
    total: int
    running: Mapping[Key, int]
    """The steps taken so far, by row and episode."""
    spent: float
    ended: tuple[Job, Ending] | None = None


class Campaign:
    """It lives in the process that the user started. Threads call it directly, other processes by proxy."""

    def __init__(
        self,
        jobs: Sequence[Job],
        on_progress: Callable[[Progress], None] = lambda progress: None,
        cost_limit: float | None = None,
        spent: float = 0.0,
    ) -> None:
        self.jobs = {job.key: job for job in jobs}
        self._faults: dict[str, str] = {}
        self._halted: str | None = None
        self._setbacks: dict[str, str] = {}
        self._waiting: dict[str, deque[tuple[int, Job]]] = defaultdict(deque)
        for place, job in enumerate(jobs):
            self._waiting[job.row].append((place, job))
        self._on_progress = on_progress
        self._budget = Budget(cost_limit, spent)
        self._accounts: dict[str, Account] = {}
        self._unchecked: set[str] = set()
        self._scored = 0
        self._renderers: set[tuple[str, str]] = set()
        self._running: dict[Key, int] = {}
        self._outages: Counter[str] = Counter()
        self._lock = threading.RLock()

    def job(self, key: Key) -> Job:
        return self.jobs[key]

    def next_job(self) -> Job | None:
        """From the row with the fewest episodes running, so that a slow model never takes every place."""
        with self._lock:
            while rows := [row for row, waiting in self._waiting.items() if waiting]:
                busy = Counter(row for row, _ in self._running)
                row = min(rows, key=lambda row: (busy[row], self._waiting[row][0][0]))
                _, job = self._waiting[row].popleft()
                if not (reason := self.reason_to_halt(job.key)):
                    self._running[job.key] = 0
                    return job
                self._setbacks.setdefault(row, reason)
            return None

    def reason_to_halt(self, key: Key) -> str | None:
        """Asked before every decision and every request, so that a stop never throws a paid reply away."""
        with self._lock:
            if reason := self._budget.reason_to_halt(self.jobs[key].agent):
                return reason
            if self._outages[key[0]] >= OUTAGES_IN_A_ROW:
                return f"{OUTAGES_IN_A_ROW} episodes in a row met an outage."
            return self._halted or self._faults.get(key[0]) or self._lack_of_room(self.jobs[key].run.path)

    def halt(self, reason: str) -> None:
        self._halted = reason

    def stop_row(self, key: Key, fault: str) -> None:
        self._faults.setdefault(key[0], fault)

    def note_renderer(self, key: Key, name: str) -> None:
        with self._lock:
            if (key[0], name) not in self._renderers:  # Reading run.json for each episode would be quadratic.
                self.jobs[key].run.add_renderer(name)
                self._renderers.add((key[0], name))

    def note_unchecked_sight(self, key: Key) -> None:
        with self._lock:
            if key[0] not in self._unchecked:
                run = self.jobs[key].run
                run.open(run.manifest().with_unchecked_sight(), {})
                self._unchecked.add(key[0])

    def admit(self, key: Key, order: Order) -> Source | None:
        """With `claim` and `settle`, an episode's Meter. None waits, since one thread may serve all."""
        with self._lock:
            if reason := self.reason_to_halt(key):
                raise OutageError(reason)
            return self._account(key).admit(order, key, self.jobs[key].folder.ledger)

    def claim(self, key: Key, source: Source) -> Source:
        with self._lock:
            return self._account(key).claim(source)

    def settle(self, key: Key, order: Order, cost: float | None, is_used: bool) -> None:
        with self._lock:
            self._account(key).settle(order, cost, is_used)
            if is_used:
                self._outages[key[0]] = 0

    def note_start(self, key: Key) -> None:
        self._abandon_requests(key)  # Of a worker that died in this episode.
        self.note_step(key, -1)

    def note_step(self, key: Key, step: int) -> None:
        with self._lock:
            self._running[key] = step + 1
            self._report()

    def note_end(self, key: Key, ending: Ending) -> None:
        with self._lock:
            self._running.pop(key, None)
            self._abandon_requests(key)
            self._scored += ending.is_scored
            if not ending.is_scored:
                self._setbacks.setdefault(key[0], ending.message)
            if ending.reason != "cut":
                self._outages[key[0]] = 0 if ending.is_scored else self._outages[key[0]] + 1
            self._report((self.jobs[key], ending))

    def problem(self, out: Path) -> IndustryNavError | None:
        """Why episodes are left unscored, once the engine is done. An InputError if the user must act."""
        if not (rows := self._setbacks | self._faults):
            return None
        causes = dict.fromkeys(rows.values())
        named = [f"{', '.join(row for row in rows if rows[row] == cause)}: {cause}" for cause in causes]
        again = shlex.join(["--out", str(out)])
        left = f"Not scored: {len(self.jobs) - self._scored}. To go on, run again with {again}"
        return (InputError if self._faults else IndustryNavError)("\n".join([*named, left]))

    def _account(self, key: Key) -> Account:
        if key[0] not in self._accounts:
            job = self.jobs[key]
            calls = (call for name in job.run.manifest().episodes for call in job.run.episode(name).calls())
            self._accounts[key[0]] = Account(job.agent, self._budget, first_source(calls))
        return self._accounts[key[0]]

    def _abandon_requests(self, key: Key) -> None:
        if account := self._accounts.get(key[0]):
            account.abandon(key)

    def _lack_of_room(self, folder: Path) -> str | None:
        """Stop while the replies in flight can still be stored."""
        with writing(folder):
            free = shutil.disk_usage(folder).free
        if free < _ROOM_FOR_A_STEP * (len(self._running) + 2):
            return f"The disk of {folder} is full ({free / 1e6:.0f} MB left). Free some space."
        return None

    def _report(self, ended: tuple[Job, Ending] | None = None) -> None:
        spent = self._budget.spent
        self._on_progress(Progress(self._scored, len(self.jobs), dict(self._running), spent, ended))

"""What a running case can use: its row's model, and whatever the cases of a process share."""

import threading
from collections.abc import Callable
from typing import Any, Generic, Protocol, TypeVar

from industrynav_ros.core.errors import InputError
from industrynav_ros.harness.campaign import Campaign, J, Job
from industrynav_ros.models.backend import Backend, CostGuard, Reply, Request, Reservation, ServedBy
from industrynav_ros.models.client import Model
from industrynav_ros.models.connect import LOCAL_PREFIX, chooses_by_likelihood, connect
from industrynav_ros.models.journal import Journal, Line
from industrynav_ros.models.model_files import revision_of
from industrynav_ros.models.token_check import UNCHECKED, is_unchecked


class ModelError(InputError):
    """A model cannot be asked until the user acts, as with a refused key. It is no fault of the case."""


class Closable(Protocol):
    def close(self) -> None: ...


C = TypeVar("C", bound=Closable)


class Backends:
    """One connection to each row's model, shared by the cases of a process."""

    def __init__(self) -> None:
        self._open: dict[str, tuple[Backend, str]] = {}
        self._lock = threading.Lock()

    def of(self, job: Job) -> tuple[Backend, str]:
        """The backend, and the hash of its adapter if it has one."""
        with self._lock:
            if job.row not in self._open:
                name, is_local = str(job.agent.model), chooses_by_likelihood(job.agent)
                adapter = revision_of(name.removeprefix(LOCAL_PREFIX)) if is_local else ""
                self._open[job.row] = connect(job.agent), adapter
            return self._open[job.row]

    def close(self) -> None:
        with self._lock:
            for backend, _ in self._open.values():
                backend.close()


class Resources:
    """One instance of each class that is too dear to make for every case, such as a pool of renderers."""

    def __init__(self) -> None:
        self._made: dict[Callable[[], Any], Any] = {}
        self._lock = threading.Lock()

    def get(self, make: Callable[[], C]) -> C:
        with self._lock:
            if make not in self._made:
                self._made[make] = make()
            resource: C = self._made[make]
            return resource

    def close(self) -> None:
        for resource in self._made.values():
            resource.close()


class Session(Generic[J]):
    """One run of one job. The same function runs it on every engine, given one of these."""

    def __init__(
        self, job: J, campaign: Campaign[J], backends: Backends, resources: Resources | None = None
    ) -> None:
        self.job, self.campaign, self.resources = job, campaign, resources or Resources()
        self._backends = backends

    def model(self, upscale: bool = True) -> Model:
        """The row's model. Each reply is stored, counts against the cost limit, and is free on a resume.

        Its calls raise OutageError or ModelError. Let those pass, so that the case is not scored.
        """
        job = self.job
        try:
            backend, adapter = self._backends.of(job)
        except InputError as error:
            raise ModelError(str(error)) from None
        calls = [call for call in job.store.calls() if call.get("adapter", adapter) == adapter]
        asked = {"id": job.id, "asked": job.agent.model} | ({"adapter": adapter} if adapter else {})
        journal = Journal(calls, lambda call: self._store(asked | call), str(job.store.journal_path()))
        return Model(_RowBackend(backend), journal, job.seed, _CaseCostGuard(self), upscale)

    def _store(self, call: Line) -> None:
        self.job.store.add_call(call)
        if is_unchecked(call):
            self.campaign.note(self.job.key, "tags", UNCHECKED)


RunJob = Callable[[Session[J]], None]
"""Runs a job from `note_start` to `note_end`. Dask pickles it, so it is a function of a module."""


class _RowBackend:
    """A backend whose lasting faults can be told from those of a case."""

    def __init__(self, backend: Backend) -> None:
        self.settings, self._backend = backend.settings, backend

    def complete(self, request: Request) -> Reply:
        try:
            return self._backend.complete(request)
        except InputError as error:
            raise ModelError(str(error)) from None

    def close(self) -> None:
        self._backend.close()


class _CaseCostGuard(CostGuard):
    def __init__(self, session: Session[Any]) -> None:
        self._campaign, self._key = session.campaign, session.job.key

    def admit(self, reservation: Reservation) -> ServedBy | None:
        return self._campaign.admit(self._key, reservation)

    def claim(self, source: ServedBy) -> ServedBy:
        return self._campaign.claim(self._key, source)

    def settle(self, reservation: Reservation, cost: float | None, is_used: bool) -> None:
        self._campaign.settle(self._key, reservation, cost, is_used)

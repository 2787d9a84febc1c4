"""The Dask engine. Workers share no disk with home: files come with a job, and results go back as calls."""

import asyncio
import logging
import math
import multiprocessing
import os
import pickle
import signal
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import dask.system
from distributed import Client, KilledWorker, LocalCluster, Queue, get_client

from industrynav_ros import __version__
from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.core.files import write_atomically
from industrynav_ros.core.resources import cache_dir, keep_latest, mark_used
from industrynav_ros.harness.campaign import HOW_TO_GO_ON, Attachments, Campaign, J, Job, Key
from industrynav_ros.harness.manifest import sha256
from industrynav_ros.harness.remote import Proxy, RemoteCall
from industrynav_ros.harness.session import Backends, Resources, RunJob, Session

MAX_RECEIVED, MAX_RECEIVED_BYTES = 1_000, 2**30
"""Of the files that a worker keeps in its cache."""
_CAMPAIGN, _STORE = "campaign", "store"
_CONNECT_TIMEOUT = 15
_PATIENCE = 120
"""Seconds of silence after which a worker takes home to be gone."""
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.001, 0.05
_RECOUNT_INTERVAL = 2.0
_resources = Resources()
log = logging.getLogger(__name__)


def run_on_dask(
    campaign: Campaign[J], run: RunJob[J], scheduler: str | None, parallel: int, fill: bool
) -> Generator[None, None, None]:
    """Run the jobs `parallel` at a time or, with `fill`, on every thread that the cluster comes to have."""
    with _client(scheduler, parallel) as client:
        try:
            yield from _Dispatcher(client, campaign, run, parallel, fill).run()
        except (OSError, KilledWorker, CancelledError) as error:
            cause = " ".join(str(error).split()).rstrip(".")
            raise IndustryNavError(f"The Dask cluster failed: {cause}. {HOW_TO_GO_ON}") from None


@contextmanager
def _client(scheduler: str | None, parallel: int) -> Iterator[Any]:
    with ExitStack() as stack:
        # Unlike os.cpu_count, this heeds the share of a machine that a container or a batch job has.
        workers = min(parallel, dask.system.CPU_COUNT)
        address = scheduler or stack.enter_context(
            LocalCluster(
                n_workers=workers,
                threads_per_worker=math.ceil(parallel / workers),
                host="127.0.0.1",
                dashboard_address=None,
                memory_limit=None,
                silence_logs=logging.ERROR,
            )
        )
        try:
            client = stack.enter_context(Client(address, timeout=_CONNECT_TIMEOUT, set_as_default=False))
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {scheduler} ({error}). Start one with "
                "`dask scheduler`, or leave out --scheduler to use this machine."
            ) from None
        if not scheduler:
            client.run(_ignore_interrupts)
        if not client.nthreads():
            log.info("The scheduler has no workers yet. Waiting for some.")
        yield client


def _ignore_interrupts() -> None:
    """Ctrl-C reaches the local workers too, and each would print a traceback. Home closes them instead."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@dataclass
class _Sent:
    job: Job
    future: Any
    senders: dict[str, Any] = field(default_factory=dict)
    """Each one's queue. Several mean that Dask gave up on a worker and started the job again."""


class _Dispatcher:
    """Hands out the jobs, and answers the calls of those that run."""

    def __init__(self, client: Any, campaign: Campaign[J], run: RunJob[J], slots: int, fill: bool) -> None:
        self._client, self._campaign, self._run = client, campaign, run
        self._name = f"industrynav-{uuid.uuid4().hex}"
        self._inbox = Queue(self._name, client)
        self._sent: dict[Key, _Sent] = {}
        self._errors: list[BaseException] = []
        self._slots, self._next_count = slots, 0.0 if fill else math.inf

    def run(self) -> Iterator[None]:
        """This polls, because the scheduler logs a traceback for every wait that times out."""
        pause = _LONGEST_PAUSE
        while self._keep_busy():
            letters = self._inbox.get(batch=True)
            for letter in map(pickle.loads, letters):
                self._answer(*letter)
            if self._collect():
                yield
            pause = _SHORTEST_PAUSE if letters else min(2 * pause, _LONGEST_PAUSE)
            time.sleep(pause)
        self._inbox.close()
        if self._errors:
            raise self._errors[0]

    def _keep_busy(self) -> bool:
        if time.monotonic() > self._next_count:
            self._next_count = time.monotonic() + _RECOUNT_INTERVAL
            self._slots = max(sum(self._client.nthreads().values()), 1)
        while len(self._sent) < self._slots and (job := self._campaign.next_job()):
            packed = pack(job, self._run)
            future = self._client.submit(_work, __version__, self._name, packed, pure=False)
            self._sent[job.key] = _Sent(job, future)
        return bool(self._sent)

    def _collect(self) -> bool:
        done = [self._sent.pop(key) for key, sent in list(self._sent.items()) if sent.future.done()]
        for sent in done:
            for queue in sent.senders.values():
                queue.close()
            if error := sent.future.exception() or sent.future.result():
                # The others stop at their next step, so the replies in flight are still stored.
                self._errors.append(error)
                self._campaign.halt("Another case failed.")
        return bool(done)

    def _answer(self, key: Key, sender: str, call: RemoteCall) -> None:
        """`sender` names the queue for the result."""
        if not (sent := self._sent.get(key)):
            return
        if sender not in sent.senders:
            sent.senders[sender] = Queue(sender, self._client)
        if sender != next(reversed(sent.senders)):
            result = IndustryNavError("Another worker has taken this case over.")
        else:
            result = call.on(self._campaign if call.target == _CAMPAIGN else sent.job.store)
        sent.senders[sender].put(pickle.dumps(result))


def pack(job: J, run: RunJob[J]) -> bytes:
    """All that a worker needs. The job's store stays at home."""
    no_store: Any = None
    return pickle.dumps((replace(job, store=no_store), run, job.attachments()))


def unpack(packed: bytes) -> tuple[Job, RunJob[Any]]:
    job: Job
    attachments: Attachments
    job, run, attachments = pickle.loads(packed)
    folders = {group: _received(files) for group, files in attachments.items()}
    return job.relocated(attachments, folders), run


def _work(version: str, home: str, packed: bytes) -> IndustryNavError | None:
    """An error that the user can act on is returned, so that the cluster's logs get no traceback for it."""
    if version != __version__:
        return InputError(f"A worker has industrynav_ros {__version__}. Install {version} there too.")
    _allow_child_processes()
    try:
        job, run = unpack(packed)
        with _connection_to(home, job.key) as exchange, _backends.of(home) as backends:
            campaign: Any = Proxy(_CAMPAIGN, exchange)
            if campaign.is_running(job.key):  # A worker may have died just after finishing it.
                store: Any = Proxy(_STORE, exchange)
                run(Session(replace(job, store=store), campaign, backends, _resources))
    except IndustryNavError as error:
        return error
    return None


def _allow_child_processes() -> None:
    """So that a planner can use `multiprocessing` as it does at home.

    Dask spawns a worker as a daemon, which may have no children, and those would inherit `spawn`.
    """
    if (worker := multiprocessing.current_process()).daemon:
        worker.daemon = False
        multiprocessing.set_start_method(None, force=True)


class _BackendsByRun:
    """A worker's connections to models. It outlives its runs, and is not told when one has ended."""

    def __init__(self) -> None:
        self._open: dict[str, Backends] = {}
        self._jobs: Counter[str] = Counter()
        self._lock = threading.Lock()

    @contextmanager
    def of(self, home: str) -> Iterator[Backends]:
        """Those of this run. Those of any other run that has no job here are closed."""
        with self._lock:
            self._jobs[home] += 1
            for idle in [run for run, jobs in self._jobs.items() if not jobs]:
                del self._jobs[idle]
                self._open.pop(idle).close()
            backends = self._open.setdefault(home, Backends())
        try:
            yield backends
        finally:
            with self._lock:
                self._jobs[home] -= 1


_backends = _BackendsByRun()


def _received(files: Mapping[str, bytes]) -> Path:
    """Keep the files together, in a folder named by their content's hash."""
    received = cache_dir() / "received"
    folder = received / sha256(b"".join(files.values()))[:32]
    for name, content in files.items():
        if not (folder / name).is_file() or (folder / name).read_bytes() != content:
            write_atomically(folder / name, content)
            # Unlike rglob, this passes over a folder that another thread has just removed.
            kept = (Path(parent, file) for parent, _, names in os.walk(received) for file in names)
            keep_latest(kept, MAX_RECEIVED, MAX_RECEIVED_BYTES)
        mark_used(folder / name)
    return folder


@contextmanager
def _connection_to(home: str, key: Key) -> Iterator[Callable[[RemoteCall], Any]]:
    """Calls home through the scheduler, and waits, so that a reply is stored there before it is used."""
    name = f"industrynav-{uuid.uuid4().hex}"
    letters, replies = Queue(home, get_client()), Queue(name, get_client())

    def exchange(call: RemoteCall) -> Any:
        letters.put(pickle.dumps((key, name, call)))
        try:
            return pickle.loads(replies.get(timeout=_PATIENCE))
        except (TimeoutError, asyncio.TimeoutError):
            raise IndustryNavError("The machine that started the run no longer answers.") from None

    # The scheduler keeps a queue until all who opened it have closed it.
    with closing(letters), closing(replies):
        yield exchange

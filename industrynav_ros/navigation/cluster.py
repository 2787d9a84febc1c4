"""The Dask engine, at home: it hands out episodes, and stores what the workers send back."""

import logging
import math
import os
import pickle
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from distributed import Client, KilledWorker, LocalCluster, Queue

from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.navigation.campaign import HOW_TO_GO_ON, Campaign, Key
from industrynav_ros.navigation.settings import Settings
from industrynav_ros.navigation.worker import CAMPAIGN, Letter, pack, run_parcel

log = logging.getLogger(__name__)
_CONNECT_TIMEOUT = 15
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.001, 0.05
_RECOUNT_INTERVAL = 2.0


def run_on_dask(campaign: Campaign, settings: Settings) -> None:
    with _client(settings) as client:
        home = _Home(client, campaign, settings)
        try:
            home.run()
        except (OSError, KilledWorker) as error:
            raise IndustryNavError(f"The Dask cluster failed: {error}. {HOW_TO_GO_ON}") from None


@contextmanager
def _client(settings: Settings) -> Iterator[Any]:
    with ExitStack() as stack:
        address = settings.scheduler or stack.enter_context(_own_cluster(settings.parallel))
        try:
            client = stack.enter_context(Client(address, timeout=_CONNECT_TIMEOUT, set_as_default=False))
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {settings.scheduler} ({error}). Start one with "
                "`dask scheduler`, or leave out --scheduler to use this machine."
            ) from None
        if not client.nthreads():
            log.info("The scheduler has no workers yet. Waiting for some.")
        yield client


def _own_cluster(parallel: int) -> Any:
    workers = min(parallel, os.cpu_count() or 1)
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=math.ceil(parallel / workers),
        host="127.0.0.1",
        dashboard_address=None,
        memory_limit=None,
        silence_logs=logging.ERROR,
    )


class _Home:
    def __init__(self, client: Any, campaign: Campaign, settings: Settings) -> None:
        self._client, self._campaign, self._settings = client, campaign, settings
        self._name = f"industrynav-{uuid.uuid4().hex}"
        self._inbox = Queue(self._name, client)
        self._running: list[Any] = []
        self._errors: list[BaseException] = []
        self._slots, self._next_count = settings.parallel, 0.0
        self._replies: dict[str, Any] = {}
        self._holder: dict[Key, str] = {}

    def run(self) -> None:
        """This polls, because the scheduler logs a traceback for every wait that times out."""
        pause = _LONGEST_PAUSE
        while self._keep_busy():
            letters = self._inbox.get(batch=True)
            for letter in map(pickle.loads, letters):
                self._answer(letter)
            pause = _SHORTEST_PAUSE if letters else min(2 * pause, _LONGEST_PAUSE)
            time.sleep(pause)
        if self._errors:
            raise self._errors[0]

    def _count_slots(self) -> None:
        """Unless the user chose a number, fill every thread of a cluster, which may grow."""
        if "parallel" not in self._settings.model_fields_set and time.monotonic() > self._next_count:
            self._next_count = time.monotonic() + _RECOUNT_INTERVAL
            self._slots = max(sum(self._client.nthreads().values()), 1)

    def _keep_busy(self) -> bool:
        for future in [future for future in self._running if future.done()]:
            self._running.remove(future)
            if error := future.exception() or future.result():
                # The others stop at their next step, so the replies in flight are still stored.
                self._errors.append(error)
                self._campaign.halt("Another episode failed.")
        self._count_slots()
        while len(self._running) < self._slots and (job := self._campaign.next_job()):
            parcel = pack(job, self._name, self._settings.record)
            self._running.append(self._client.submit(run_parcel, pickle.dumps(parcel), pure=False))
        return bool(self._running)

    def _answer(self, letter: Letter) -> None:
        if letter.sender not in self._replies:
            # A new sender for a known episode means that Dask gave up on a worker and started it again.
            self._replies[letter.sender] = Queue(letter.sender, self._client)
            self._holder[letter.key] = letter.sender
        self._replies[letter.sender].put(pickle.dumps(self._result(letter)))

    def _result(self, letter: Letter) -> Any:
        if self._holder[letter.key] != letter.sender:
            return IndustryNavError("Another worker has taken this episode over.")
        if letter.call.target == CAMPAIGN:
            return letter.call.on(self._campaign)
        return letter.call.on(self._campaign.job(letter.key).folder)

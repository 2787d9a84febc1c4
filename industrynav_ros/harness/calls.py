"""The model calls of one command: their journals, their cost, and whether more may be made."""

import json
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from industrynav_ros.core.errors import IndustryNavError, InputError, OutageError
from industrynav_ros.core.files import require_format
from industrynav_ros.core.json_lines import append_line, numbered_lines
from industrynav_ros.harness.accounts import Account, Budget, first_source
from industrynav_ros.harness.ledger import Ledger
from industrynav_ros.harness.settings import CallSettings
from industrynav_ros.models.adapter import revision_of
from industrynav_ros.models.backend import Reply, Request
from industrynav_ros.models.client import Model
from industrynav_ros.models.connect import LOCAL_PREFIX, chooses_by_likelihood, connect
from industrynav_ros.models.journal import Journal, Line, read_reply
from industrynav_ros.models.meter import Meter, Order, Source
from industrynav_ros.models.sight import is_unchecked
from industrynav_ros.navigation.campaign import OUTAGES_IN_A_ROW

FORMAT = 1


class Calls(Meter):
    """The backend that all questions or cases share. `journal_of` says where an id's calls are stored."""

    def __init__(
        self,
        settings: CallSettings,
        journals: Iterable[Path],
        journal_of: Callable[[str], Path],
        ledger: Path,
    ) -> None:
        self.agent: Any = settings.agent
        self.is_local = chooses_by_likelihood(self.agent)
        self.threads = 1 if self.is_local else settings.parallel
        self.is_unchecked = False
        """Whether a reply to an image came with no count of tokens."""
        self.stop: IndustryNavError | None = None
        """Why nothing more is asked. Stored replies are still given."""
        self._settings, self._journal_of = settings, journal_of
        self._revision = revision_of(str(settings.model).removeprefix(LOCAL_PREFIX)) if self.is_local else ""
        self._earlier: dict[str, list[str]] = defaultdict(list)
        self._outages = 0
        self._lock = threading.Lock()
        self._source, self._ledger = Source(), Ledger(ledger)
        earlier = (line for path in journals for line in self._recalled(path))
        self._budget = Budget(settings.cost_limit, self._ledger.spent(self.agent, earlier))
        self._account = Account(self.agent, self._budget, self._source)
        self._backend = connect(self.agent)

    @property
    def spent(self) -> float:
        return self._budget.spent

    def model_for(self, name: str, upscale: bool = True) -> Model:
        """For one id. After a stop, one with no stored reply is not even prepared."""
        if name not in self._earlier:
            self._permit()
        earlier = [json.loads(line) for line in self._earlier.get(name, ())]
        journal = Journal(earlier, lambda line: self._store(name, line))
        return Model(self, journal, self._settings.seed, self, upscale)

    def complete(self, request: Request) -> Reply:
        """A model's fault is never the question's, so it leaves here as an outage."""
        self._permit()
        try:
            return self._backend.complete(request)
        except InputError as error:
            self.stop = self.stop or error
            raise OutageError(str(error)) from None
        except OutageError as error:
            self._note_outage(error)
            raise

    def close(self) -> None:
        self.stop = self.stop or OutageError("Interrupted.")
        self._backend.close()

    def admit(self, order: Order) -> Source | None:
        self._permit()
        return self._account.admit(order, None, self._ledger)

    def claim(self, source: Source) -> Source:
        return self._account.claim(source)

    def settle(self, order: Order, cost: float | None, is_used: bool) -> None:
        self._account.settle(order, cost, is_used)

    def _permit(self) -> None:
        if not self.stop and (reason := self._budget.reason_to_halt(self.agent)):
            self.stop = OutageError(reason)
        if self.stop:
            raise OutageError(str(self.stop))

    def _note_outage(self, error: OutageError) -> None:
        with self._lock:
            self._outages += 1
            if self._outages >= OUTAGES_IN_A_ROW * self._settings.parallel:
                self.stop = self.stop or OutageError(f"{self._outages} calls in a row met an outage. {error}")

    def _recalled(self, journal: Path) -> Iterator[Line]:
        """As text and without its prompt, a line takes a small part of the memory."""
        for line in _stored(journal):
            if line.get("adapter", "") == self._revision:
                self._earlier[line["id"]].append(json.dumps(line | {"prompt": ""}))
            if self._source == Source() and self._is_of_this_model(line):
                self._source = first_source([line])
            self.is_unchecked |= is_unchecked(line) and line.get("asked") in (None, self.agent.model)
            yield line

    def _is_of_this_model(self, line: Line) -> bool:
        """`qa answer` may try several models on one journal. 0.1.0 stored only the name that answered."""
        if "asked" in line:
            return bool(line["asked"] == self.agent.model)
        return bool(re.fullmatch(rf"{re.escape(str(self.agent.model))}(-[\d-]+)?", str(line.get("model"))))

    def _store(self, name: str, line: Line) -> None:
        asked = {"asked": self.agent.model} | ({"adapter": self._revision} if self._revision else {})
        del line["step"]
        with self._lock:
            append_line(self._journal_of(name), {"format": FORMAT, "id": name, **asked, **line})
            self.is_unchecked |= is_unchecked(line)
            self._outages = 0


def _stored(journal: Path) -> Iterator[Line]:
    for number, line in numbered_lines(journal):
        require_format(line, FORMAT, source := f"{journal}, line {number}")
        if not (
            isinstance(line, dict) and all(isinstance(line.get(key), str) for key in ("id", "fingerprint"))
        ):
            raise InputError(f"{source}: this is no stored reply. Delete it, or choose another --out.")
        reply = read_reply(line, source)
        yield line | {"cost": reply.cost, "options": reply.options}

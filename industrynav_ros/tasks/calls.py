"""The model calls of one command: their journals, their cost, and whether more may be made."""

import json
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from industrynav_ros.core.agent import Agent
from industrynav_ros.core.errors import IndustryNavError, InputError, OutageError
from industrynav_ros.core.files import require_format
from industrynav_ros.core.json_lines import append_line, numbered_lines
from industrynav_ros.models.adapter import revision_of
from industrynav_ros.models.backend import Reply, Request
from industrynav_ros.models.client import Model
from industrynav_ros.models.connect import LOCAL_PREFIX, chooses_by_likelihood, connect
from industrynav_ros.models.journal import Journal, Line, read_reply
from industrynav_ros.runs.campaign import OUTAGES_IN_A_ROW
from industrynav_ros.runs.pricing import charge, is_free
from industrynav_ros.tasks.model_settings import CallSettings

FORMAT = 1


class Calls:
    """The backend that all questions or cases share. `journal_of` says where an id's calls are stored."""

    def __init__(
        self, settings: CallSettings, journals: Iterable[Path], journal_of: Callable[[str], Path]
    ) -> None:
        self.agent: Agent = settings.agent
        self.is_local = chooses_by_likelihood(self.agent)
        self.threads = 1 if self.is_local else settings.parallel
        self.spent = 0.0
        self.stop: IndustryNavError | None = None
        """Why nothing more is asked. Stored replies are still given."""
        self._settings, self._journal_of = settings, journal_of
        self._revision = revision_of(str(settings.model).removeprefix(LOCAL_PREFIX)) if self.is_local else ""
        self._earlier: dict[str, list[str]] = defaultdict(list)
        self._outages = 0
        self._lock = threading.Lock()
        for path in journals:
            self._recall(path)
        self._backend = connect(self.agent)

    def model_for(self, name: str, upscale: bool = True) -> Model:
        """For one id. After a stop, one with no stored reply is not even prepared."""
        if name not in self._earlier:
            self._permit()
        earlier = [json.loads(line) for line in self._earlier.get(name, ())]
        journal = Journal(earlier, lambda line: self._store(name, line))
        return Model(self, journal, self._settings.seed, self._permit, upscale)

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

    def _permit(self) -> None:
        limit = self._settings.cost_limit
        if not self.stop and limit is not None and self.spent >= limit and not is_free(self.agent):
            self.stop = OutageError(f"The cost limit of ${limit:g} is reached. Raise cost_limit to go on.")
        if self.stop:
            raise OutageError(str(self.stop))

    def _note_outage(self, error: OutageError) -> None:
        with self._lock:
            self._outages += 1
            if self._outages >= OUTAGES_IN_A_ROW * self._settings.parallel:
                self.stop = self.stop or OutageError(f"{self._outages} calls in a row met an outage. {error}")

    def _recall(self, journal: Path) -> None:
        """As text and without its prompt, a line takes a small part of the memory."""
        for line in _stored(journal):
            self.spent += charge(self.agent, line)
            if line.get("adapter", "") == self._revision:
                self._earlier[line["id"]].append(json.dumps(line | {"prompt": ""}))

    def _store(self, name: str, line: Line) -> None:
        adapter = {"adapter": self._revision} if self._revision else {}
        del line["step"]
        with self._lock:
            append_line(self._journal_of(name), {"format": FORMAT, "id": name, **adapter, **line})
            self.spent += charge(self.agent, line)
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

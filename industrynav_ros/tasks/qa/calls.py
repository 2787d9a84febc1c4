"""The model calls of one `qa answer`: their journal, their cost, and whether more may be made."""

import json
import threading
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from industrynav_ros.core.agent import Agent
from industrynav_ros.core.errors import IndustryNavError, InputError, OutageError
from industrynav_ros.core.files import append_line, require_format
from industrynav_ros.models.adapter import revision_of
from industrynav_ros.models.backend import Reply, Request
from industrynav_ros.models.client import Model
from industrynav_ros.models.connect import LOCAL_PREFIX, chooses_by_likelihood, connect
from industrynav_ros.models.journal import Journal, Line
from industrynav_ros.runs.campaign import OUTAGES_IN_A_ROW
from industrynav_ros.runs.pricing import charge, is_free
from industrynav_ros.tasks.qa.settings import Answering

FORMAT = 1


def calls_path(predictions: Path) -> Path:
    return predictions.with_name(f"{predictions.stem}.calls.jsonl")


class _Stored(BaseModel):
    """What a line needs to be given again and counted."""

    model_config = ConfigDict(strict=True)
    id: str
    fingerprint: str
    reply: str
    cost: float | None
    options: dict[str, Any]


class Calls:
    """The backend that all records share. Of the journal, only each line's place stays in memory."""

    def __init__(self, settings: Answering, path: Path) -> None:
        self.agent: Agent = settings.agent
        self.spent = 0.0
        self.stop: IndustryNavError | None = None
        """Why nothing more is asked. Stored replies are still given."""
        self._settings, self._path = settings, path
        name = str(settings.model).removeprefix(LOCAL_PREFIX)
        self._revision = revision_of(name) if chooses_by_likelihood(self.agent) else ""
        self._places: dict[str, list[int]] = defaultdict(list)
        self._outages = 0
        self._lock = threading.Lock()
        for place, line in _stored(path):
            self.spent += charge(self.agent, line)
            if line.get("adapter", "") == self._revision:
                self._places[line["id"]].append(place)
        self._backend = connect(self.agent)

    def model_for(self, name: str) -> Model:
        """For one record. After a stop, one with no stored reply is not even prepared."""
        if name not in self._places:
            self._permit()
        journal = Journal(list(self._earlier(name)), lambda line: self._store(name, line))
        return Model(self, journal, self._settings.seed, self._permit, self._settings.upscale)

    def complete(self, request: Request) -> Reply:
        """A model's fault is never the record's, so it leaves here as an outage."""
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
                self.stop = self.stop or OutageError(
                    f"{self._outages} questions in a row met an outage. {error}"
                )

    def _earlier(self, name: str) -> Iterator[Line]:
        for place in self._places.get(name, ()):
            with self._path.open("rb") as file:
                file.seek(place)
                yield json.loads(file.readline())

    def _store(self, name: str, line: Line) -> None:
        adapter = {"adapter": self._revision} if self._revision else {}
        del line["step"]
        with self._lock:
            append_line(self._path, {"format": FORMAT, "id": name, **adapter, **line})
            self.spent += charge(self.agent, line)
            self._outages = 0


def _stored(path: Path) -> Iterator[tuple[int, Line]]:
    """Each line and where it starts. A crash may have cut the last short, or an editor its break."""
    place = 0
    try:
        with path.open("rb") as file:
            for number, text in enumerate(file, 1):
                whole, line = text.endswith(b"\n"), _parsed(text)
                if text.strip() and (whole or line is not None or b"\r{" in text):
                    yield place, _checked(line, f"{path}, line {number}")
                if line is not None and not whole:
                    with path.open("ab") as mended:
                        mended.write(b"\n")
                    return
                place += len(text)
    except FileNotFoundError:
        return
    except OSError as error:
        raise InputError(f"Cannot use {path}: {error.strerror}.") from None


def _parsed(text: bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _checked(line: Any, source: str) -> Line:
    require_format(line, FORMAT, source)
    try:
        _Stored.model_validate(line)
    except ValidationError:
        raise InputError(f"{source}: this is no stored reply. Delete it, or choose another --out.") from None
    return dict(line)

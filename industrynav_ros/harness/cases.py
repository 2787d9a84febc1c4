"""Cases that one call of a function settles, such as a question or a short flight."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from industrynav_ros.core.errors import InputError, OutageError
from industrynav_ros.core.files import read_bytes, within
from industrynav_ros.harness.campaign import Attachments, CaseEnding, CaseStore, Job
from industrynav_ros.harness.costs import is_free
from industrynav_ros.harness.session import ModelError, Session
from industrynav_ros.models.settings import ModelSettings

_LARGEST_ATTACHMENT = 2**28


class ResultStore(CaseStore, Protocol):
    def finish(self, case: Any, result: Any, ending: CaseEnding) -> None:
        """`result` is None unless the ending's reason is `done`. The others are `bad`, `outage` and `cut`."""


@dataclass(frozen=True, kw_only=True)
class CaseJob(Job):
    store: ResultStore
    case: Any
    """Or the InputError that says why it cannot be read."""
    solve: Callable[[Any, Session["CaseJob"]], Any]
    """Gives the case's result. It raises an InputError for a case that is at fault itself."""
    folder: Path
    """Where the files that the case names lie, on whichever machine runs it."""
    files: Callable[[Any, Path], Iterable[str]]
    """Their names within that folder."""
    home_folder: Path | None = None

    def may_replay(self) -> bool:
        return isinstance(self.case, InputError) or bool(self.store.calls())

    def skip(self, reason: str) -> None:
        self.store.finish(self.case, None, CaseEnding("cut", reason))

    def attachments(self) -> Attachments:
        """A file that cannot be read is left out, so that the case is found to be bad where it runs."""
        found = {}
        with suppress(InputError):
            for name in () if isinstance(self.case, InputError) else self.files(self.case, self.folder):
                with suppress(InputError):
                    path = within(self.folder, name)
                    found[str(path.relative_to(self.folder))] = read_bytes(path, _LARGEST_ATTACHMENT)
        return {"files": found}

    def relocated(self, attachments: Attachments, folders: Mapping[str, Path]) -> "CaseJob":
        return replace(self, folder=folders["files"], home_folder=self.folder)


def run_case(session: Session[CaseJob]) -> None:
    """Solve one case and store how it ended. A fault of the model stops the row, and a bad case does not."""
    job, campaign, result = session.job, session.campaign, None
    campaign.note_start(job.key)
    try:
        if isinstance(job.case, InputError):
            raise job.case
        result, ending = job.solve(job.case, session), CaseEnding("done")
    except ModelError as error:
        campaign.stop_row(job.key, str(error))
        ending = CaseEnding("outage", str(error))
    except OutageError as error:
        reason = campaign.reason_to_halt(job.key)
        ending = CaseEnding("cut", reason) if reason else CaseEnding("outage", str(error))
    except InputError as error:
        ending = CaseEnding("bad", str(error).replace(str(job.folder), str(job.home_folder or job.folder)))
    job.store.finish(job.case, result, ending)
    campaign.note_end(job.key, ending)


def threads_for(agents: Sequence[ModelSettings], parallel: int) -> int:
    """Threads pay only while they wait for a served model."""
    return 1 if all(map(is_free, agents)) else parallel

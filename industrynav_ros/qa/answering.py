"""A stream of records through a solver, several at once, in their order."""

import logging
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from industrynav_ros.core.errors import IndustryNavError, InputError, OutageError
from industrynav_ros.harness.calls import Calls
from industrynav_ros.harness.ledger import LEDGER
from industrynav_ros.models.sight import UNCHECKED, has_passed
from industrynav_ros.qa.agent import AgentSolver
from industrynav_ros.qa.answers import Prediction, Solver, attempt, calls_path, write_finished
from industrynav_ros.qa.geometry.solver import GeometrySolver
from industrynav_ros.qa.pictures import Pictures
from industrynav_ros.qa.records import BadRecord, Record
from industrynav_ros.qa.sample import sample
from industrynav_ros.qa.settings import Answering
from industrynav_ros.qa.vlm import VlmSolver

_AHEAD = 32
"""Records for each thread that may be done before a slow one that came earlier."""
Outcome = Prediction | BadRecord | OutageError
log = logging.getLogger(__name__)


@dataclass
class Tally:
    """What became of the records of one file."""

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


def answer_all(
    questions: Path,
    pictures: Pictures,
    settings: Answering,
    out: Path,
    on_progress: Callable[[Tally], None],
) -> Tally:
    tally, records = Tally(), sample(questions, settings.limit, out)

    def entries(
        outcomes: Iterable[tuple[str, Outcome]], calls: Calls | None
    ) -> Iterator[tuple[str, Prediction | BadRecord]]:
        for name, outcome in outcomes:
            yield name, _counted(outcome, tally)
            tally.cost = calls.spent if calls else 0.0
            on_progress(tally)
        if calls and calls.is_unchecked and not has_passed(settings.model, settings.base_url):
            tally.tags = (UNCHECKED,)
        _conclude(questions, tally, calls.stop if calls else None)

    with _solving(records, pictures, settings, out) as (outcomes, calls):
        write_finished(out, entries(outcomes, calls), settings.complete)
    return tally


@contextmanager
def _solving(
    records: Iterable[Record | BadRecord], pictures: Pictures, settings: Answering, out: Path
) -> Iterator[tuple[Iterator[tuple[str, Outcome]], Calls | None]]:
    if settings.solver == "geometry":
        solver: Solver = GeometrySolver()
        yield ((record.id, attempt(solver, record, pictures)) for record in records), None
        return
    calls = Calls(
        settings, [journal := calls_path(out)], lambda _: journal, out.with_name(f"{out.stem}.{LEDGER}")
    )
    model_for = partial(calls.model_for, upscale=settings.upscale)
    if settings.solver == "vlm":
        solver = VlmSolver(model_for, settings)
    else:
        solver = AgentSolver(model_for, settings.max_turns, settings.native_tools and not calls.is_local)
    outcomes = _in_order(solver, records, pictures, calls.threads)
    with closing(outcomes), closing(calls):  # Calls end first, or the threads would be waited for.
        yield outcomes, calls


def _in_order(
    solver: Solver, records: Iterable[Record | BadRecord], pictures: Pictures, threads: int
) -> Generator[tuple[str, Outcome], None, None]:
    pool = ThreadPoolExecutor(threads, "question")
    ahead: deque[tuple[str, Future[Outcome]]] = deque()
    try:
        for record in records:
            ahead.append((record.id, pool.submit(_outcome, solver, record, pictures)))
            while len(ahead) > threads * _AHEAD:
                name, first = ahead.popleft()
                yield name, first.result()
        yield from ((name, future.result()) for name, future in ahead)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _outcome(solver: Solver, record: Record | BadRecord, pictures: Pictures) -> Outcome:
    try:
        return attempt(solver, record, pictures)
    except OutageError as error:
        return error


def _counted(outcome: Outcome, tally: Tally) -> Prediction | BadRecord:
    tally.records += 1
    if isinstance(outcome, OutageError):
        tally.waiting += 1
        tally.problem = tally.problem or outcome
        return Prediction(None, (f"No reply: {outcome}",), review=True)
    if isinstance(outcome, BadRecord):
        tally.bad += 1
        log.warning("%s", outcome)
    else:
        tally.answered += outcome.value is not None
        tally.review += outcome.review
    return outcome


def _conclude(questions: Path, tally: Tally, stop: IndustryNavError | None) -> None:
    """With nothing to show, raise: an earlier submission is then left as it is."""
    if tally.problem:
        kind = InputError if isinstance(stop, InputError) else IndustryNavError
        left = f"Not answered yet: {tally.waiting}. Replies are kept; run again with the same --out to go on."
        tally.problem = kind(f"{stop or tally.problem}\n{left}")
    if tally.problem and not (tally.answered or tally.review):
        raise tally.problem
    if tally.bad == tally.records:
        raise InputError(f"{questions} has no record that can be used, so nothing was written.")

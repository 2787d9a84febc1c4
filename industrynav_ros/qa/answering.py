"""Questions as a product of the harness: records go through each row's solver into its submission."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, suppress
from itertools import islice
from pathlib import Path
from typing import cast

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.terminal import report_progress
from industrynav_ros.harness.campaign import OUTAGES_IN_A_ROW, Campaign, RowJobs
from industrynav_ros.harness.cases import CaseJob, run_case, threads_for
from industrynav_ros.harness.costs import Budget
from industrynav_ros.harness.engines import run_campaign
from industrynav_ros.harness.plan import with_cost
from industrynav_ros.harness.sampling import first, scattered, spread
from industrynav_ros.harness.session import Session
from industrynav_ros.qa.agent import answer_with_tools
from industrynav_ros.qa.answers import Prediction, read_steps
from industrynav_ros.qa.geometry.solver import solve_record
from industrynav_ros.qa.pictures import Pictures
from industrynav_ros.qa.records import BadRecord, Record, read_named, read_records
from industrynav_ros.qa.settings import QaSettings, SolverSettings
from industrynav_ros.qa.submission import Submission, Tally
from industrynav_ros.qa.vlm import answer_by_vlm

SAMPLED_RECORDS = 20_000
"""A lower limit chooses among so many at the start of a file, so that a huge one need not be read through."""


def solve(record: Record, session: Session[CaseJob]) -> Prediction:
    """Raises an InputError for a record that cannot be used. No solver reads the record's labels."""
    settings, pictures = cast(SolverSettings, session.job.agent), Pictures(session.job.folder)
    if settings.solver == "geometry":
        return solve_record(record, pictures)
    answer = answer_by_vlm if settings.solver == "vlm" else answer_with_tools
    return answer(record, pictures, session.model(settings.upscale), settings)


def picture_files(record: Record, folder: Path) -> list[str]:
    pictures = Pictures(folder)
    paths = pictures.image_path(record.image), pictures.depth_path(record.image)
    return [str(path.relative_to(folder)) for path in paths]


def _sample(questions: Path, limit: int, submissions: Iterable[Submission]) -> set[int]:
    """The places of so many records, of each category in turn and from all over the file.

    Every row gets the same ones. Those that a submission has begun are taken first.
    """
    begun: list[str] = []
    for submission in submissions:
        with suppress(InputError):  # Steps that cannot be read are about to be replaced.
            begun += [name for name, _ in read_steps(submission.file)]
    by_category = defaultdict(list)
    for place, (name, data) in enumerate(islice(read_named(questions), max(limit, SAMPLED_RECORDS))):
        by_category[str(data.get("category"))[:60]].append((place, name))
    order = spread(map(scattered, by_category.values()), lambda _: None)
    return {place for place, _ in first(order, limit, begun, lambda entry: entry[1])}


def answer_all(
    questions: Path,
    pictures: Pictures,
    settings: QaSettings,
    submissions: Mapping[str, Submission],
    out: Path,
    spent_by_others: float = 0.0,
) -> Tally:
    """Fill each row's submission, and give their joint tally.

    With nothing to show it raises, and an earlier submission is left as it is.
    """
    places = _sample(questions, settings.limit, submissions.values()) if settings.limit else None
    end = None if places is None else max(places, default=-1) + 1

    def jobs(label: str, submission: Submission) -> Iterator[CaseJob]:
        for place, record in enumerate(islice(read_records(questions), end)):
            if places is not None and place not in places:
                continue
            submission.write_finished()  # After a stop, the engine skips all the rest without a pause.
            yield CaseJob(
                row=label,
                id=record.id if isinstance(record, Record) else f" {place}",  # A bad one may repeat an id.
                agent=submission.agent,
                seed=submission.row.seed,
                store=submission.next_entry(record.id),
                case=InputError(record.reason) if isinstance(record, BadRecord) else record,
                solve=solve,
                folder=pictures.folder,
                files=picture_files,
            )

    rows = [RowJobs(label, own.agent, own, jobs(label, own)) for label, own in submissions.items()]
    budget = Budget(
        settings.cost_limit, spent_by_others + sum(own.tally.cost for own in submissions.values())
    )
    campaign = Campaign(rows, budget, outages_in_a_row=OUTAGES_IN_A_ROW * settings.parallel)
    threads = threads_for([row.agent for row in rows], settings.parallel)
    total = settings.limit and settings.limit * len(rows)
    with ExitStack() as stack:
        for submission in submissions.values():
            stack.enter_context(submission.writing(settings.complete, among_others=len(rows) > 1))
        for _ in stack.enter_context(closing(run_campaign(campaign, run_case, settings, threads))):
            written = sum(submission.write_finished() for submission in submissions.values())
            report_progress(written, total, with_cost("records", budget.spent))
        for label, submission in submissions.items():
            submission.write_finished()
            submission.tally.cost += campaign.spent_by(label)
    tallies = [submission.tally for submission in submissions.values()]
    tally = Tally.joined(tallies) if settings.has_rows else tallies[0]
    tally.problem = campaign.problem(out)
    if not any(own.has_answers for own in submissions.values()):
        raise tally.problem or InputError(
            f"{questions} has no record that can be used, so nothing was written."
        )
    return tally

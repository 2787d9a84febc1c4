"""Running a campaign's jobs, in this process or on Dask."""

from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing

from industrynav_ros.core.extras import require_extra
from industrynav_ros.harness.campaign import Campaign, J
from industrynav_ros.harness.session import Backends, Resources, RunJob, Session
from industrynav_ros.harness.settings import RunSettings

Ticks = Generator[None, None, None]
"""An engine at work. It yields on the caller's thread whenever jobs have ended, and stops when closed."""


def require_engine(settings: RunSettings) -> None:
    if settings.engine == "dask":
        require_extra("dask", "The dask engine", "distributed")


def run_campaign(campaign: Campaign[J], run: RunJob[J], settings: RunSettings, threads: int) -> Ticks:
    """Run the jobs on the engine that the settings name. `threads` is for the local one."""
    if settings.engine != "dask":
        return _run_locally(campaign, run, threads)
    from industrynav_ros.harness.cluster import run_on_dask

    is_chosen = "parallel" in settings.model_fields_set
    return run_on_dask(campaign, run, settings.scheduler, settings.parallel, fill=not is_chosen)


def _run_locally(campaign: Campaign[J], run: RunJob[J], threads: int) -> Ticks:
    with closing(Resources()) as resources, closing(Backends()) as backends:
        if threads == 1:  # On the caller's thread, where a planner may open a window or a debugger.
            while job := campaign.next_job():
                run(Session(job, campaign, backends, resources))
                yield
            return
        with ThreadPoolExecutor(threads, "case") as pool:
            running: set[Future[None]] = set()
            try:
                while True:
                    while len(running) < threads and (job := campaign.next_job()):
                        running.add(pool.submit(run, Session(job, campaign, backends, resources)))
                    if not running:
                        return
                    done, running = wait(running, return_when=FIRST_COMPLETED)
                    if error := next(filter(None, (future.exception() for future in done)), None):
                        # The others stop at their next step, so the replies in flight are still stored.
                        campaign.halt("Another case failed.")
                        wait(running)
                        raise error
                    yield
            finally:  # Without this, an interrupt would wait for every call.
                campaign.halt("The run was interrupted.")
                backends.close()

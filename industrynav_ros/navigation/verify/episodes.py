"""Checks a simulated row's episodes, in this process or in several."""

import multiprocessing
import os
import signal
from collections.abc import Generator, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, closing, suppress
from functools import cache, partial
from pathlib import Path

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.navigation.records import Episode
from industrynav_ros.navigation.run_folder import NavigationRun
from industrynav_ros.navigation.stack import STACK
from industrynav_ros.navigation.verify.differences import MismatchError
from industrynav_ros.navigation.verify.replay import DivergedError, replay
from industrynav_ros.navigation.verify.row import Row
from industrynav_ros.navigation.verify.stored import StoredEpisode
from industrynav_ros.navigation.verify.worlds import planned_episodes
from industrynav_ros.render.devices import device_among
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.model import World

_BY_ITS_SPEEDS = "The body was given the stored speeds, and they give the poses, contacts and scores."


def check_episodes(row: Row, parallel: int) -> Generator[bool, None, None]:
    """Says of each episode whether it is scored, or raises a MismatchError for the first that differs."""
    # The steps of `paper` are replayed in little more than the time that processes take to start.
    processes = min(parallel, len(row.manifest.episodes)) if row.protocol.is_continuous else 1
    if processes > 1:
        yield from _in_processes(row, processes)
        return
    with closing(_Checker(row)) as checker:
        for world, episode in _planned(row):
            yield checker.check(world, episode)


def _planned(row: Row) -> Iterator[tuple[World, Episode]]:
    return ((world, episode) for world, episodes in planned_episodes(row) for episode in episodes)


class _Checker:
    """Checks a row's episodes one by one, and keeps the renderer of the latest world."""

    def __init__(self, row: Row) -> None:
        self._row, self._device = row, device_among(row.manifest.renderers)
        self._world: World | None = None
        self._renderer: Renderer

    def check(self, world: World, episode: Episode) -> bool:
        if world is not self._world:
            self.close()
            self._renderer, self._world = Renderer(world, self._device), world
        stored = StoredEpisode(self._row, episode.id)
        stored.check_task(episode)
        has_its_renderer = set(self._row.manifest.renderers) <= {self._device.name}
        _check_steps(stored, episode, world, self._renderer, has_its_renderer)
        stored.check_scores()
        return stored.is_scored

    def close(self) -> None:
        if self._world:
            self._renderer.close()
            self._world = None


def _check_steps(
    stored: StoredEpisode, episode: Episode, world: World, renderer: Renderer, has_its_renderer: bool
) -> None:
    row, is_alike = stored.row, has_its_renderer and not stored.is_of_other_platform
    if row.planner != STACK:
        with suppress(DivergedError):
            replay(stored, episode, world, renderer, is_alike)
            return
    from industrynav_ros.navigation.verify.drives import RecordedDrive, StackDrive  # They load SciPy.

    if row.planner == STACK:
        if stored.is_scored and not any(isinstance(n, dict) and "cmd_vel" in n for n in stored.trace):
            raise MismatchError(f"{stored.folder.trace} has no `cmd_vel`, but run.json names that planner.")
        row.cannot_check(f"That a stack chose the speeds, as it ran against the clock. {_BY_ITS_SPEEDS}")
    else:
        other = "on the platform that trace.jsonl names" if has_its_renderer else "with another renderer"
        doubt = f"That the controller chose the speeds. It ran {other}, and steers otherwise here."
        row.cannot_check(f"{doubt} {_BY_ITS_SPEEDS}")
    if stored.attempt:  # The trace of an episode that has not ended may be that of a later start.
        replay(
            stored, episode, world, renderer, is_alike, StackDrive if row.planner == STACK else RecordedDrive
        )


def _in_processes(row: Row, count: int) -> Iterator[bool]:
    names = [episode.id for _, episode in _planned(row)]
    check = partial(_check_in_worker, row.run.path.absolute())
    others = set(multiprocessing.active_children())
    with ExitStack() as stack:
        # A new Python first imports from the working folder, which may be the run's.
        here = Path.cwd()
        os.chdir(Path(__file__).parent)
        try:
            context, no_interrupts = multiprocessing.get_context("spawn"), (signal.SIGINT, signal.SIG_IGN)
            pool = stack.enter_context(ProcessPoolExecutor(count, context, signal.signal, no_interrupts))
            stack.callback(_end_children, others)
            results = [pool.submit(check, name) for name in names]
        finally:
            os.chdir(here)
        for result in results:
            try:
                is_scored, unchecked = result.result()
            except BrokenProcessPool:
                raise IndustryNavError(
                    "A process of verify was killed. Try again with --parallel 1."
                ) from None
            for sentence in unchecked:
                row.cannot_check(sentence)
            yield is_scored


def _end_children(spared: set[multiprocessing.process.BaseProcess]) -> None:
    """After a difference or an interrupt, nobody waits for the episodes that are under way."""
    for process in set(multiprocessing.active_children()) - spared:
        process.terminate()


@cache
def _worker(path: Path) -> tuple[Row, _Checker, Iterator[tuple[World, Episode]]]:
    row = Row(NavigationRun(path))
    row.check_claims()
    return row, _Checker(row), _planned(row)


def _check_in_worker(path: Path, name: str) -> tuple[bool, list[str]]:
    """A worker gets episodes in the planned order, so it only ever moves on through the worlds."""
    row, checker, planned = _worker(path)
    world, episode = next(pair for pair in planned if pair[1].id == name)
    return checker.check(world, episode), row.unchecked

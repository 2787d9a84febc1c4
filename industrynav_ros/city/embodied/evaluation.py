"""Cases through a model, several at once. A bad case is reported by its id, and the rest go on."""

from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from threading import Lock

from industrynav_ros.city.embodied.asking import FlightPolicy, converse
from industrynav_ros.city.embodied.baselines import BLIND, BLIND_ROUTE, ORACLE
from industrynav_ros.city.embodied.cases import Case, read_case
from industrynav_ros.city.embodied.flight import GOAL_RADIUS, STRIDE, Flight, FlightWorld, score_flight
from industrynav_ros.city.embodied.run_folder import MODEL, CaseResult, EmbodiedRun
from industrynav_ros.city.embodied.sample import sample
from industrynav_ros.city.embodied.settings import Evaluating
from industrynav_ros.city.embodied.views import Views, jpeg, read_image, sheet
from industrynav_ros.core.errors import IndustryNavError, InputError, OutageError
from industrynav_ros.core.files import within, write_atomically
from industrynav_ros.core.yaml_files import read_yaml_text
from industrynav_ros.harness.calls import Calls
from industrynav_ros.navigation.manifest import WorldEntry, sha256
from industrynav_ros.world.file import load_world
from industrynav_ros.world.kit.catalog import KIT_VERSION
from industrynav_ros.world.library import shipped_cities

Chosen = Mapping[str, Case | InputError]
_THUMBNAIL, _THUMBNAIL_QUALITY = 200, 70


def choose(files: Mapping[str, Path], settings: Evaluating, begun: Collection[str]) -> Chosen:
    """A limit takes the `begun` cases first. A file that cannot be read has no task, and is always chosen."""
    chosen: dict[str, Case | InputError] = {}
    for name, path in files.items():
        try:
            case = read_case(path)
        except InputError as error:
            chosen[name] = error
            continue
        if case.task in settings.tasks:
            chosen[name] = case
    if not (usable := {name: case for name, case in chosen.items() if isinstance(case, Case)}):
        faults = "".join(f"\n{error}" for error in list(chosen.values())[:5])
        raise InputError(f"There is no usable case of {', '.join(settings.tasks)}.{faults}")
    left_out = usable.keys() - sample(usable, settings.limit, begun) if settings.limit else set()
    return {name: case for name, case in chosen.items() if name not in left_out}


def worlds_of(folder: Path, cases: Chosen) -> dict[str, WorldEntry]:
    """Those that are flown in. One that cannot be read is reported with its cases."""
    flights = (case for case in cases.values() if isinstance(case, Case) and case.task == "navigation")
    worlds = {}
    for name in sorted({str(case.world) for case in flights}):
        with suppress(InputError):
            digest = sha256(read_yaml_text(_world_path(folder, name)))
            worlds[name] = WorldEntry(sha256=digest, kit=KIT_VERSION, stride=STRIDE, goal_radius=GOAL_RADIUS)
    return worlds


def _world_path(folder: Path, name: str) -> Path:
    return shipped_cities().get(name.lower()) or within(folder, name)


class Evaluation:
    def __init__(self, folder: Path, run: EmbodiedRun, settings: Evaluating) -> None:
        self._folder, self._run, self._settings = folder, run, settings
        self._calls = Calls(settings, run.journals(), run.journal, run.ledger) if settings.model else None
        self._stages: dict[str, FlightWorld] = {}
        self._lock = Lock()
        self.stop: IndustryNavError | None = None
        """Why the model was asked no more."""

    @property
    def remark(self) -> str:
        return f"cases, ${self._calls.spent:.2f} spent" if self._calls and self._calls.spent else "cases"

    @property
    def is_unchecked(self) -> bool:
        """Whether the model was shown pictures, and its service counted no tokens."""
        return self._calls is not None and self._calls.is_unchecked

    def run(self, cases: Chosen, on_done: Callable[[int], None]) -> None:
        threads = self._calls.threads if self._calls else 1
        with ExitStack() as stack:
            stack.callback(self._close_stages)
            pool = ThreadPoolExecutor(threads, "case")
            stack.callback(pool.shutdown, cancel_futures=True)
            if self._calls:
                stack.enter_context(closing(self._calls))  # Calls end first, or the threads would wait on.
            futures = [pool.submit(self._settle, name, case) for name, case in cases.items()]
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                on_done(done)
            self.stop = self._calls.stop if self._calls else None

    def _settle(self, name: str, case: Case | InputError) -> None:
        try:
            if isinstance(case, InputError):
                raise case
            result = self._fly(name, case) if case.task == "navigation" else self._ask(name, case)
        except InputError as error:
            result = CaseResult(problem=str(error), is_bad=True)
        except OutageError as error:
            if (earlier := self._run.result(name)).case == case and not earlier.problem:
                return  # A stop during a replay loses nothing.
            result = CaseResult(problem=str(error))
        self._run.store(name, result)

    def _ask(self, name: str, case: Case) -> CaseResult:
        views = {view: read_image(within(self._folder, file)) for view, file in case.images.items()}
        replies = converse(self._calls.model_for(name), case, views, self._settings) if self._calls else ()
        self._keep(name, views)
        return CaseResult(case, replies)

    def _fly(self, name: str, case: Case) -> CaseResult:
        stage, limit = self._stage(str(case.world)), self._settings.max_steps
        last = Flight(stage, case)
        if not (scores := score_flight(case, last.follow(case.route, len(case.route))))["SR"]:
            raise InputError(f"Its route ends {scores['NE']:.0f} m from its goal. Correct one of them.")
        flights = {ORACLE: tuple(last.steps[:limit]), BLIND: Flight(stage, case).follow(BLIND_ROUTE, limit)}
        if self._calls:
            last, model = Flight(stage, case), self._calls.model_for(name)
            flights[MODEL] = last.fly(FlightPolicy(model, case, self._settings, self._calls.is_local), limit)
        self._keep(name, last.views())
        return CaseResult(case, flights=flights)

    def _stage(self, world: str) -> FlightWorld:
        with self._lock:
            if world not in self._stages:
                self._stages[world] = FlightWorld(load_world(_world_path(self._folder, world)))
            return self._stages[world]

    def _keep(self, name: str, views: Views) -> None:
        side = _THUMBNAIL if len(views) > 4 else _THUMBNAIL * 3 // min(len(views), 2)
        write_atomically(self._run.picture(name), jpeg(sheet(views, side), _THUMBNAIL_QUALITY))

    def _close_stages(self) -> None:
        for stage in self._stages.values():
            stage.close()

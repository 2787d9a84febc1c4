"""Samples cases and writes them. Each comes from (seed, world, task, number), never from the others."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from industrynav_ros.city.embodied.cases import Case, Task, Turn, write_case
from industrynav_ros.city.embodied.exact import is_right
from industrynav_ros.city.embodied.flight import USUAL_STEPS, Flight, score_flight
from industrynav_ros.city.embodied.generate.paragraphs import GROUNDS, PLAN_FAMILIES, describe
from industrynav_ros.city.embodied.generate.questions import DIALOGUE_FAMILIES, QUESTION_FAMILIES
from industrynav_ros.city.embodied.generate.routes import HEIGHT, RouteSampler, along_a_street, is_free
from industrynav_ros.city.embodied.generate.scene import NamedThings
from industrynav_ros.city.embodied.generate.visibility import Panorama
from industrynav_ros.city.embodied.views import Eye, Views, jpeg
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import within, write_atomically
from industrynav_ros.harness.manifest import sha256
from industrynav_ros.harness.run_folder import folder_name
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.file import build_world, read_world_file

SOURCE = "generated from geometry"
EYE_HEIGHT = 3.5
"""High enough to see over parked cars."""
_TRIES, _TRIES_A_FAMILY = 600, 150
_LATEST = 240
Turns = tuple[Turn, ...]


class Generator:
    def __init__(self, world_path: Path, folder: Path, seed: int) -> None:
        file = read_world_file(world_path)
        # Read now, so that the copy is the world of the cases even if the original is made anew meanwhile.
        text = world_path.read_bytes()
        world = build_world(file, str(world_path))
        self._world_files = {f"{folder_name(world.name)}.yaml": text}
        if file.data:
            self._world_files[file.data.file] = (world_path.parent / file.data.file).read_bytes()
        if not any(len(street.points) > 1 for street in world.streets):
            raise InputError(
                f"{world.name} has no streets, and these tasks are set in a city. "
                "Give one, such as riverside, or make one with `industrynav world import-osm`."
            )
        self._world, self._folder, self._seed = world, folder, seed

    @cached_property
    def renderer(self) -> Renderer:
        return Renderer(self._world)

    def write(self, task: Task, number: int) -> Path:
        """A file that exists is left alone, since it may have been corrected."""
        name = f"{task}-{folder_name(self._world.name)}-s{self._seed}-{number:04d}"
        if not (path := self._folder / f"{name}.yaml").exists():
            rng = random.Random(name)
            if task == "navigation":
                write_case(path, self._flight_case(number, rng))
            else:
                write_case(path, self._image_case(name, task, number, rng))
        return path

    def _image_case(self, name: str, task: Task, number: int, rng: random.Random) -> Case:
        for tried in range(_TRIES):
            eye, time = along_a_street(self._world, rng, EYE_HEIGHT, 12), rng.randrange(_LATEST)
            panorama = Panorama(self._world, self.renderer, eye, time)
            has_room = is_free(self._world, panorama.here, panorama.here, 1.6, EYE_HEIGHT)
            if has_room and _is_open(panorama, task):
                # A city without shops has no dialogue about one, so the next family gets its turn.
                found = _candidates(NamedThings(panorama), task, number + tried // _TRIES_A_FAMILY)
                if turns := _pick(found, rng):
                    views = {view: image.rgb for view, image in panorama.images.items()}
                    images = self._store(name, views | {"top-down": panorama.render("top-down").rgb})
                    return self._case(task, eye, time, turns=turns, images=images)
        raise self._no_case_found(task)

    def _flight_case(self, number: int, rng: random.Random) -> Case:
        for _ in range(_TRIES):
            start, time = along_a_street(self._world, rng, HEIGHT, 0), rng.randrange(_LATEST)
            sampler = RouteSampler(self._world, self.renderer, time, rng, is_long=bool(number % 2))
            if route := sampler.draw(start):
                goal = tuple(round(part, 2) for part in route.end[:3])
                fields = {"instruction": " ".join(route.sentences), "goal": goal, "route": route.actions}
                case = self._case("navigation", start, time, **fields)
                scores = score_flight(case, Flight(self._world, case).follow(case.route, USUAL_STEPS))
                if scores["NE"] < 1 and not scores["collisions"]:
                    return case.model_copy(update={"world": self._copy_world()})
        raise self._no_case_found("navigation")

    def _case(self, task: Task, eye: Eye, time: float, **rest: Any) -> Case:
        world, start = self._world, (*eye[:3], round(math.degrees(eye.yaw), 1))
        return Case(
            task=task, source=SOURCE, credit=world.credit, world=world.name, time=time, start=start, **rest
        )

    def _store(self, name: str, views: Views) -> dict[str, str]:
        files = {view: f"images/{name}/{view}.jpg" for view in views}
        for view, file in files.items():
            write_atomically(within(self._folder, file, links=False), jpeg(views[view]))
        return files

    def _copy_world(self) -> str:
        """Flights need it, and the folder may go to another machine."""
        (name, text), *_ = self._world_files.items()
        home = f"worlds/{sha256(text)[:12]}"
        for file, content in self._world_files.items():
            if not (copy := within(self._folder, f"{home}/{file}", links=False)).exists():
                write_atomically(copy, content)
        return f"{home}/{name}"

    def _no_case_found(self, task: Task) -> InputError:
        return InputError(
            f"None of {_TRIES} places in {self._world.name} gives a {task} case that is beyond doubt. "
            "Leave that task out with --tasks, or choose a larger city. The cases so far are kept."
        )


def _is_open(panorama: Panorama, task: Task) -> bool:
    """No mover is so near that it is cut off in every view."""
    away = abs(panorama.places[len(panorama.world.things) + 1 :] - panorama.here)
    grounds = ("pavement", "square") if task == "planning" else GROUNDS
    return not (away < 4).any() and panorama.ground in grounds


def _candidates(scene: NamedThings, task: Task, family: int) -> Iterator[Turns]:
    if task == "dialogue":
        return DIALOGUE_FAMILIES[family % len(DIALOGUE_FAMILIES)](scene)
    families = {"question": QUESTION_FAMILIES, "planning": PLAN_FAMILIES}.get(task, (describe,))
    return ((turn,) for turn in families[family % len(families)](scene))


def _pick(candidates: Iterator[Turns], rng: random.Random) -> Turns:
    """Each answer has the same chance, so that guessing the usual one gains little."""
    by_answer = defaultdict(list)
    for turns in candidates:
        # A shop called "Left Bank" can make a reference read as the wrong answer.
        if all(is_right(turn, text) is not False for turn in turns for text in turn.references):
            by_answer[turns[0].answer].append(turns)
    if set(by_answer) == {1} and rng.random() < 0.75:
        return ()
    return rng.choice(rng.choice(list(by_answer.values()))) if by_answer else ()

"""A case is one YAML file, named for its id. Its images and its world lie in the same folder."""

import math
import re
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import yaml
from pydantic import BeforeValidator, Field, model_validator

from industrynav_ros.city.embodied.views import NINE
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import write_atomically
from industrynav_ros.core.json_files import require_format
from industrynav_ros.core.schema import Handwritten, validate
from industrynav_ros.core.yaml_files import read_yaml
from industrynav_ros.harness.run_folder import is_case_id
from industrynav_ros.world.entries import Metres

FORMAT = 1
MAX_CASES = 200_000
MAX_TEXT = 10_000
"""Characters of a question, a reference, an instruction or a reply."""
MAX_TURNS = 50
"""Also of a turn's references, and of its options."""
MAX_REFERENCES = 20_000
"""Characters of all that a case's replies are compared with. ROUGE-L takes the product of the lengths."""
MAX_STEPS = 1000
MAX_IMAGES = 25
Task = Literal["description", "question", "dialogue", "navigation", "planning"]
TASKS: tuple[Task, ...] = get_args(Task)
Category = Literal["distance", "position", "counting"]
Action = Literal["forward", "left", "right", "up", "down", "stop"]
_NUMBER = re.compile(r"\d{1,9}(\.\d+)?")


def _text(value: Any) -> Any:
    """YAML reads yes and no as truth values."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value.strip() if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _answer(value: Any) -> Any:
    value = _text(value)
    if isinstance(value, int | float) and not 0 <= value < 1e9:
        raise ValueError("A number here is a count or a length, from 0 to 999,999,999.")
    return float(value) if isinstance(value, str) and _NUMBER.fullmatch(value) else value


def _named(images: Any) -> Any:
    if isinstance(images, dict):
        return images
    files = _listed(images)
    names = NINE if len(files) == len(NINE) else [f"view {number + 1}" for number in range(len(files))]
    return dict(zip(names, files, strict=True))


Text = Annotated[str, Field(min_length=1, max_length=MAX_TEXT), BeforeValidator(_text)]
References = Annotated[tuple[Text, ...], Field(min_length=1, max_length=MAX_TURNS), BeforeValidator(_listed)]


class Turn(Handwritten):
    ask: Text
    references: References
    category: Category | None = None
    answer: Annotated[float | Text | None, BeforeValidator(_answer)] = None
    """What exact accuracy looks for: a number, one of the options, or words that the reply must hold."""
    options: tuple[Text, ...] = Field((), max_length=MAX_TURNS)
    tolerance: float = Field(0.0, ge=0, le=1)
    """By what share of a number a reply may miss it."""

    @model_validator(mode="after")
    def _offers_the_answer(self) -> "Turn":
        offered = [option.casefold() for option in self.options]
        if offered and isinstance(self.answer, str) and self.answer.casefold() not in offered:
            raise ValueError(f"The answer {self.answer!r:.60} is not among the options. Add it to them.")
        return self


class Case(Handwritten):
    format: Literal[1] = 1
    task: Task
    source: Text = "user"
    """Where the references come from."""
    credit: str = Field("", max_length=1000)
    world: Text | None = None
    time: float = Field(0.0, ge=0, le=1e7)
    start: tuple[Metres, Metres, Metres, float] | None = None
    """x, y, z, and yaw in degrees."""
    turns: tuple[Turn, ...] = Field((), max_length=MAX_TURNS)
    instruction: Text | None = None
    goal: tuple[Metres, Metres, Metres] | None = None
    route: Annotated[tuple[Action, ...], Field(max_length=MAX_STEPS)] = ()
    images: Annotated[dict[Text, Text], BeforeValidator(_named)] = Field({}, max_length=MAX_IMAGES)

    @model_validator(mode="after")
    def _is_whole(self) -> "Case":
        flies = self.task == "navigation"
        needed = ("world", "start", "instruction", "goal", "route") if flies else ("images", "turns")
        if lacking := [key for key in needed if not getattr(self, key)]:
            raise ValueError(f"A {self.task} case needs {', '.join(lacking)}. See docs/reference/formats.md.")
        if flies and self.turns:
            raise ValueError("A navigation case has an instruction, and no turns.")
        if flies and self.start and self.goal and not math.dist(self.start[:3], self.goal):
            raise ValueError("The goal is the start. Move one of them.")
        if sum(map(len, self.references)) > MAX_REFERENCES:
            raise ValueError(f"Its references together are past the limit of {MAX_REFERENCES:,} characters.")
        return self

    @property
    def references(self) -> list[str]:
        """A dialogue is one text. Its k-th reference joins the k-th of each turn."""
        count = max((len(turn.references) for turn in self.turns), default=0)
        return [" ".join(t.references[k % len(t.references)] for t in self.turns) for k in range(count)]


def case_files(folder: Path) -> dict[str, Path]:
    """The file of each case in a folder, by its id."""
    if not folder.is_dir():
        raise InputError(f"{folder} is no folder. Give one of cases, as `embodied generate` writes it.")
    try:
        shown = (path for path in folder.iterdir() if not path.name.startswith("."))
        found = [*islice((path for path in shown if path.suffix.lower() in (".yaml", ".yml")), MAX_CASES + 1)]
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}.") from None
    if not 0 < len(found) <= MAX_CASES:
        held = "too many" if found else "no"
        raise InputError(f"{folder} holds {held} .yaml files. Give from 1 to {MAX_CASES:,} cases.")
    files: dict[str, Path] = {}
    for path in sorted(found):
        if not is_case_id(path.stem):
            raise InputError(
                f"{path.name!r} in {folder} cannot name a case. Rename it with plain characters."
            )
        if (first := files.setdefault(path.stem, path)) != path:
            raise InputError(f"{first} and {path} have the same id. Rename one.")
    return files


def read_case(path: Path) -> Case:
    data = read_yaml(path)
    if data is None:
        raise InputError(f"{path} is empty. Write a case in it, or delete it.")
    require_format(data, FORMAT, path)
    return validate(Case, data, str(path))


def write_case(path: Path, case: Case) -> None:
    data = {"format": FORMAT, **case.model_dump(mode="json", exclude_defaults=True)}
    write_atomically(path, yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110))


class _Dumper(yaml.SafeDumper):
    """Numbers and single words share a line, and each sentence has its own."""

    def represent_list(self, data: Any) -> yaml.SequenceNode:
        is_short = all(not isinstance(item, dict) and " " not in str(item) for item in data)
        return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=is_short)


_Dumper.add_representer(list, _Dumper.represent_list)

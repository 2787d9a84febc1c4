"""A case is one YAML file, named for its id. Its images and its world lie in the same folder."""

import math
import re
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, get_args

import yaml
from pydantic import BeforeValidator, Field, model_validator

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import require_format, write_atomically
from industrynav_ros.core.schema import Schema, validate
from industrynav_ros.core.yaml_files import read_yaml
from industrynav_ros.tasks.embodied.views import NINE
from industrynav_ros.world.entries import Metres

FORMAT = 1
MOST_CASES = 200_000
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


def _word(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _answer(value: Any) -> Any:
    value = _text(value)
    return float(value) if isinstance(value, str) and _NUMBER.fullmatch(value) else value


def _named(images: Any) -> Any:
    if isinstance(images, dict):
        return images
    files = _listed(images)
    names = NINE if len(files) == len(NINE) else [f"view {number + 1}" for number in range(len(files))]
    return dict(zip(names, files, strict=True))


Text = Annotated[str, Field(min_length=1, max_length=10_000), BeforeValidator(_text)]
Word = BeforeValidator(_word)


class _Entry(Schema):
    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, data: Any) -> Any:
        """A key whose value was deleted means what it means when it is left out."""
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data


class Turn(_Entry):
    ask: Text
    references: Annotated[tuple[Text, ...], BeforeValidator(_listed)] = Field(min_length=1, max_length=50)
    category: Annotated[Category | None, Word] = None
    answer: Annotated[float | Text | None, BeforeValidator(_answer)] = None
    """What exact accuracy looks for: a number, one of the options, or words that the reply must hold."""
    options: tuple[Text, ...] = Field((), max_length=50)
    tolerance: float = Field(0.0, ge=0, le=1)
    """By what share of a number a reply may miss it."""

    @model_validator(mode="after")
    def _offers_the_answer(self) -> "Turn":
        offered = [option.casefold() for option in self.options]
        if offered and isinstance(self.answer, str) and self.answer.casefold() not in offered:
            raise ValueError(f"The answer {self.answer!r:.60} is not among the options. Add it to them.")
        return self


class Case(_Entry):
    format: int = FORMAT
    task: Annotated[Task, Word]
    source: Text = "user"
    """Where the references come from."""
    credit: str = Field("", max_length=1000)
    world: Text | None = None
    time: float = Field(0.0, ge=0, le=1e7)
    start: tuple[Metres, Metres, Metres, float] | None = None
    """x, y, z, and yaw in degrees."""
    turns: tuple[Turn, ...] = Field((), max_length=50)
    instruction: Text | None = None
    goal: tuple[Metres, Metres, Metres] | None = None
    route: tuple[Annotated[Action, Word], ...] = Field((), max_length=1000)
    images: Annotated[dict[Text, Text], BeforeValidator(_named)] = Field({}, max_length=25)

    @model_validator(mode="after")
    def _is_whole(self) -> "Case":
        flies = self.task == "navigation"
        needed = ("world", "start", "instruction", "goal", "route") if flies else ("images", "turns")
        if lacking := [key for key in needed if not getattr(self, key)]:
            raise ValueError(f"A {self.task} case needs {', '.join(lacking)}. See docs/embodied.md.")
        if flies and self.turns:
            raise ValueError("A navigation case has an instruction, and no turns.")
        if flies and self.start and self.goal and not math.dist(self.start[:3], self.goal):
            raise ValueError("The goal is the start. Move one of them.")
        return self


def case_files(folder: Path) -> dict[str, Path]:
    """By id."""
    if not folder.is_dir():
        raise InputError(f"{folder} is no folder. Give one of cases, as `embodied generate` writes it.")
    try:
        found = sorted(path for path in folder.iterdir() if path.suffix.lower() in (".yaml", ".yml"))
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}.") from None
    files: dict[str, Path] = {}
    for path in (path for path in found if not path.name.startswith(".")):
        if (first := files.setdefault(path.stem, path)) != path:
            raise InputError(f"{first} and {path} have the same id. Rename one.")
    if not 0 < len(files) <= MOST_CASES:
        raise InputError(f"{folder} holds {len(files):,} .yaml files. Give from 1 to {MOST_CASES:,} cases.")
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


def within(folder: Path, name: str) -> Path:
    """A case may come from anyone, and its images go to a model: it cannot name a file elsewhere."""
    path = PurePosixPath(name.replace("\\", "/"))
    if not path.name or path.is_absolute() or ".." in path.parts or "\0" in name:
        raise InputError(f"{name!r:.80} is not within {folder}. Copy it there, and give its path from there.")
    return folder / path

"""What a solver gives, and the files that keep it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.json_files import require_format
from industrynav_ros.core.outputs import would_overwrite
from industrynav_ros.models.credentials import shown_message
from industrynav_ros.qa.json_arrays import writing_array
from industrynav_ros.qa.records import id_as_given, read_named
from industrynav_ros.qa.values import Value, normalise

FORMAT = 1
_READ_CHARACTERS = 200
_FILLER = "0"
"""The official script reads this as an answer of any category, and stops at null."""


@dataclass(frozen=True)
class Prediction:
    """`review` asks a person to look: there is no value, or it is a guess. The last step says why."""

    value: Value | None
    steps: tuple[str, ...] = ()
    review: bool = False


def steps_path(predictions: Path) -> Path:
    return predictions.with_name(f"{predictions.stem}.steps.json")


def calls_path(predictions: Path) -> Path:
    return predictions.with_name(f"{predictions.stem}.calls.jsonl")


@contextmanager
def writing_predictions(path: Path, complete: bool = False) -> Iterator[Callable[[str, Prediction], None]]:
    """Gives a function that adds an id's answer to the submission at `path`, and its steps beside it.

    Both files appear, whole, when the block ends without an error.
    """
    filled: set[str] = set()
    with writing_array(steps_path(path)) as explain, writing_array(path) as submit:

        def add(name: str, answer: Prediction) -> None:
            entry = {"id": id_as_given(name), "normalized_answer": answer.value}
            explain({"format": FORMAT, **entry, "review": answer.review, "steps": answer.steps})
            if complete and name not in filled:
                filled.add(name)
                submit(entry | {"normalized_answer": _FILLER if answer.value is None else str(answer.value)})
            elif answer.value is not None:
                submit(entry)

        yield add


def require_own_submission(path: Path) -> None:
    """Raise an InputError unless the files at `path` are missing, or as `writing_predictions` left them."""
    explained = set(_answers_in(steps_path(path), {"format", "steps", "review"}))
    if not explained.issuperset(_answers_in(path, set())):
        raise would_overwrite(path)


def _answers_in(path: Path, further_keys: set[str]) -> Iterator[tuple[str, str]]:
    """Each id with its answer, spelt as in a complete submission."""
    try:
        for name, data in read_named(path) if os.path.lexists(path) else ():
            if data.keys() != {"id", "normalized_answer", *further_keys}:
                raise would_overwrite(path)
            yield name, _FILLER if (answer := data["normalized_answer"]) is None else str(answer)
    except InputError:
        raise would_overwrite(path) from None


def read_predictions(path: Path) -> dict[str, Value | None]:
    """A submission by id. Other text stays, for the scoring to read, and what is neither is None."""
    predictions: dict[str, Value | None] = {}
    for name, data in read_named(path):
        if not data["id"] or "normalized_answer" not in data:
            raise InputError(f"{path}, record {name}: a prediction needs an 'id' and a 'normalized_answer'.")
        value = normalise(given := data["normalized_answer"])
        if value is None and isinstance(given, str):
            value = given[:_READ_CHARACTERS]
        if predictions.setdefault(name, value) != value:
            raise InputError(f"{path} has two different answers for {name}. Keep one.")
    return predictions


def read_steps(predictions: Path) -> Iterator[tuple[str, Prediction]]:
    """What `writing_predictions` kept beside a submission; nothing for one that was made elsewhere."""
    path = steps_path(predictions)
    for name, data in read_named(path) if path.exists() else ():
        require_format(data, FORMAT, path)
        steps = data["steps"] if isinstance(data.get("steps"), list) else []
        texts = (step for step in steps if isinstance(step, str))
        shown = tuple(shown_message(step) if step.startswith("No reply: ") else step for step in texts)
        yield name, Prediction(normalise(data.get("normalized_answer")), shown, bool(data.get("review")))

"""The settings of `embodied eval`."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from industrynav_ros.city.embodied.cases import MAX_STEPS, TASKS, Task
from industrynav_ros.city.embodied.flight import USUAL_STEPS
from industrynav_ros.harness.run_folder import MAX_ROWS
from industrynav_ros.harness.settings import RowEntry, RunSettings
from industrynav_ros.models.settings import ModelSettings


def _split(value: Any) -> Any:
    return [name.strip().lower() for name in value.split(",")] if isinstance(value, str) else value


Tasks = Annotated[tuple[Task, ...], BeforeValidator(_split), Field(min_length=1)]


class EmbodiedAgent(ModelSettings):
    """What may differ between rows."""

    max_steps: int = Field(USUAL_STEPS, ge=1, le=MAX_STEPS, description="The most actions in a flight.")
    image: bool = Field(True, description="Whether the model sees the views.")
    sheet: bool = Field(False, description="Send the views as one labelled sheet.")


class EmbodiedEntry(EmbodiedAgent, RowEntry):
    """An entry of `models`."""


class EmbodiedSettings(EmbodiedAgent, RunSettings):
    models: tuple[EmbodiedEntry, ...] = Field((), max_length=MAX_ROWS, description="Several rows to compare.")
    tasks: Tasks = TASKS
    limit: int | None = Field(
        None, ge=1, description="Only so many cases of each task, spread over its kinds."
    )

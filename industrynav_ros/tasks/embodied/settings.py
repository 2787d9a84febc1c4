"""The settings of `embodied eval`."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from industrynav_ros.core.agent import Connection, ModelOptions
from industrynav_ros.core.schema import validate
from industrynav_ros.tasks.embodied.cases import TASKS, Task
from industrynav_ros.tasks.embodied.flight import MAX_STEPS
from industrynav_ros.tasks.qa.settings import Answering

_RECORDED = {*Connection.model_fields, *ModelOptions.model_fields, "seed", "max_steps", "image", "sheet"}


def _split(value: Any) -> Any:
    return [name.strip().lower() for name in value.split(",")] if isinstance(value, str) else value


Tasks = Annotated[tuple[Task, ...], BeforeValidator(_split), Field(min_length=1)]


class Settings(Connection, ModelOptions):
    tasks: Tasks = TASKS
    limit: int | None = Field(None, ge=1, description="Only the first so many cases of each task.")
    parallel: int = Field(8, ge=1, le=1024, description="Cases that wait for a served model at once.")
    seed: int = Field(0, ge=0, description="Sets the seed of each call, and the blind baseline's guesses.")
    cost_limit: float | None = Field(None, ge=0, description="Stop once so many dollars are spent.")
    max_steps: int = Field(MAX_STEPS, ge=1, le=1000, description="The most actions in a flight.")
    image: bool = Field(True, description="Whether the model sees the views.")
    sheet: bool = Field(False, description="Send the views as one labelled sheet.")

    @property
    def recorded(self) -> dict[str, Any]:
        return self.model_dump(mode="json", include=_RECORDED)

    def calling(self) -> Answering:
        """For the journal and the cost limit, which are those of `qa answer`."""
        shared = self.model_dump(include=Answering.model_fields.keys() - {"limit", "image"})
        return validate(Answering, {**shared, "solver": "vlm" if self.model else "geometry"}, "Settings")

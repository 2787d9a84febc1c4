"""The settings of `qa answer`."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, model_validator

from industrynav_ros.core.files import user_path
from industrynav_ros.core.schema import validate
from industrynav_ros.harness.settings import CallSettings
from industrynav_ros.models.adapter import NOTE, read_note
from industrynav_ros.models.connect import LOCAL_PREFIX
from industrynav_ros.qa.prompts import Prompting


class Answering(Prompting, CallSettings):
    solver: Literal["geometry", "vlm", "agent"] = Field("geometry", description="With a model, `vlm`.")
    limit: int | None = Field(None, ge=1, description="Answer only so many records, from all over the file.")
    complete: bool = Field(False, description="Give every id an answer, as the official script demands.")
    max_turns: int = Field(12, ge=2, le=200, description="The most replies of the agent to one question.")
    native_tools: bool = Field(True, description="False describes the agent's tools in plain text.")

    @model_validator(mode="after")
    def _is_consistent(self) -> "Answering":
        if self.solver != "geometry" and self.model is None:
            raise ValueError(f"The solver `{self.solver}` needs a model. Name one with --model.")
        if self.solver == "geometry" and self.model is not None:
            raise ValueError(
                "The solver `geometry` uses no model. Leave out --model, or choose vlm or agent."
            )
        return self


def answering(given: Mapping[str, Any]) -> Answering:
    """An adapter is asked as it was trained, unless `given` says otherwise."""
    given = {key.lower(): value for key, value in given.items()}
    model = str(given.get("model") or "")
    return validate(
        Answering, {"solver": "vlm" if model else "geometry", **_trained(model), **given}, "Settings"
    )


def _trained(model: str) -> dict[str, Any]:
    folder = user_path(model.removeprefix(LOCAL_PREFIX))
    if not model.startswith(LOCAL_PREFIX) or (note := read_note(folder)) is None:
        return {}
    trained = {key: value for key, value in note["settings"].items() if key in Prompting.model_fields}
    return validate(Prompting, trained, str(folder / NOTE)).model_dump(exclude_unset=True)

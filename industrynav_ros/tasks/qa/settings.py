"""The settings of `qa answer`."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from industrynav_ros.core.agent import Agent, Connection, ModelOptions
from industrynav_ros.core.files import user_path
from industrynav_ros.core.schema import validate
from industrynav_ros.models.adapter import read_note
from industrynav_ros.models.connect import LOCAL_PREFIX
from industrynav_ros.runs.pricing import call_price
from industrynav_ros.tasks.qa.prompts import Prompting

_Solver = Annotated[Literal["geometry", "vlm", "agent"], BeforeValidator(lambda name: str(name).lower())]


class Answering(Prompting, Connection, ModelOptions):
    solver: _Solver = Field("geometry", description="With a model named, the default is `vlm`.")
    limit: int | None = Field(None, ge=1, description="Answer only the first so many records.")
    complete: bool = Field(False, description="Give every id an answer, as the official script demands.")
    parallel: int = Field(8, ge=1, le=1024, description="Questions that wait for a served model at once.")
    seed: int = Field(0, ge=0, description="Sets the seed that is sent with each call.")
    cost_limit: float | None = Field(None, ge=0, description="Stop once so many dollars are spent.")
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
        if self.base_url and self.model is None:
            raise ValueError("base_url is set, but no model. Name the model to ask there with --model.")
        if self.cost_limit is not None and call_price(self.agent, 0) is None:
            raise ValueError(
                f"cost_limit needs the prices of {self.model}. Set input_price and output_price, "
                "in dollars per million tokens."
            )
        return self

    @property
    def agent(self) -> Agent:
        return Agent(
            **{key: getattr(self, key) for key in (*Connection.model_fields, *ModelOptions.model_fields)}
        )


def answering(given: Mapping[str, Any]) -> Answering:
    """An adapter is asked as it was trained, unless `given` says otherwise."""
    model = str(given.get("model") or "")
    note = read_note(user_path(model.removeprefix(LOCAL_PREFIX))) if model.startswith(LOCAL_PREFIX) else None
    trained = {
        key: value for key, value in (note or {}).get("settings", {}).items() if key in Prompting.model_fields
    }
    return validate(Answering, {"solver": "vlm" if model else "geometry", **trained, **given}, "Settings")

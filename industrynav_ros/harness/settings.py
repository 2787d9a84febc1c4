"""The settings that every command which puts questions or cases to a model has."""

from pydantic import Field, model_validator

from industrynav_ros.core.fields import Dollars, Seed
from industrynav_ros.harness.pricing import call_price
from industrynav_ros.models.settings import ModelSettings
from industrynav_ros.navigation.agent import Agent


class AskedModel(ModelSettings):
    @model_validator(mode="after")
    def _names_its_model(self) -> "AskedModel":
        if self.base_url and self.model is None:
            raise ValueError("base_url is set, but no model. Name the model to ask there with --model.")
        return self

    @property
    def agent(self) -> Agent:
        return Agent(**self.model_dump(include=set(ModelSettings.model_fields)))


class CallSettings(AskedModel):
    """For many calls, which are stored and paid for together."""

    parallel: int = Field(8, ge=1, le=1024, description="How many may wait for a served model at once.")
    seed: Seed = Field(0, description="Sets the seed that is sent with each call, and any guesses.")
    cost_limit: Dollars | None = Field(None, description="Stop once so many dollars are spent.")

    @model_validator(mode="after")
    def _knows_its_prices(self) -> "CallSettings":
        if self.cost_limit is not None and call_price(self.agent, 0) is None:
            raise ValueError(
                f"cost_limit needs the prices of {self.model}. Set input_price and output_price, "
                "in dollars per million tokens."
            )
        return self

"""The settings of whoever drives: the planner, its prompt, and the model behind it."""

from pydantic import Field

from industrynav_ros.core.fields import Name
from industrynav_ros.models.settings import ModelSettings


class Agent(ModelSettings):
    """One row of a results table."""

    planner: Name | None = Field(None, description="A built-in planner or `module:Class`.")
    prompt: Name | None = Field(None, description="A Jinja template file in place of the shipped prompt.")
    history: int = Field(10, ge=0, le=1_000_000, description="How many past steps the prompt lists.")
    image: bool = Field(True, description="Whether the model sees the camera.")
    top_down: bool = Field(False, description="Whether the planner also gets the top-down view.")
    grounded: bool = Field(False, description="Whether the prompt lists the regions that depth shows.")
    shield: bool = Field(False, description="Veto a forward when depth shows something in the way.")

    @property
    def planner_name(self) -> str:
        return self.planner or ("vlm" if self.model else "mapper")

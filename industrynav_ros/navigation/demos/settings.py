"""The settings of `demos` and `finetune`, and what an adapter remembers of them."""

from typing import Any

from pydantic import Field, model_validator

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.fields import Name, Seed
from industrynav_ros.core.files import user_path
from industrynav_ros.core.resources import shipped
from industrynav_ros.core.schema import Schema, validate
from industrynav_ros.models.connect import LOCAL_PREFIX
from industrynav_ros.models.model_files import NOTE, PROMPT, Running, read_note
from industrynav_ros.models.recipe import Recipe
from industrynav_ros.models.settings import FreeMapping
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.settings import Agent, StrategyName

MAX_EPISODES, MAX_WORLDS = 100_000, 10_000


class Asking(Schema):
    """What shapes the message that a model gets. The defaults give short ones, which train quickly."""

    strategy: StrategyName = Field(
        "arrows", description="How `vlm` asks: paper, arrows, point, conversation."
    )
    history: int = Field(4, ge=0, le=1000, description="How many past steps the prompt lists.")
    image: bool = Field(True, description="Whether the model sees the camera.")
    top_down: bool = Field(False, description="Whether it also gets the top-down view.")
    grounded: bool = Field(False, description="Whether the prompt lists the regions that depth shows.")


class DemoSettings(Asking, Protocol):
    # Its actions follow from the default message. The oracle's follow from what no student is shown.
    teacher: Name = Field("bug", description="The planner whose actions are the answers.")
    planner_options: FreeMapping = Field({}, description="For a teacher of your own, as `context.options`.")
    episodes: int = Field(100, ge=1, le=MAX_EPISODES, description="Each has a start and a goal of its own.")
    worlds: int = Field(12, ge=1, le=MAX_WORLDS, description="Generated training worlds, which take turns.")
    detours: float = Field(0.1, ge=0, le=1, description="The share of steps that go astray on purpose.")
    prompt: Name | None = Field(None, description="A Jinja template file in place of the shipped one.")
    seed: Seed = Field(0, description="Sets the tasks and the detours.")
    image_size: int = Field(256, ge=16, le=4096, description="Width and height of RGB and depth.")

    @model_validator(mode="after")
    def _has_steps(self) -> "DemoSettings":
        if self.is_continuous:
            raise ValueError("Demonstrations are of the four actions of the preset paper. Leave out preset.")
        return self

    @property
    def protocol(self) -> Protocol:
        chosen = {"image_size", *self.model_fields_set} & {*Protocol.model_fields}
        return Protocol(**{key: getattr(self, key) for key in chosen})

    @property
    def student(self) -> Agent:
        """A strategy that the user names comes with its own template. Without one, that is the shortest."""
        prompt = self.prompt
        if prompt is None and "strategy" not in self.model_fields_set:
            prompt = str(shipped("config") / "demos.j2")
        return Agent(planner="vlm", prompt=prompt, **{key: getattr(self, key) for key in Asking.model_fields})


class DemoTraining(Recipe):
    image_size: int = Field(
        128, ge=16, le=4096, description="The longest side at which the model sees images."
    )

    @property
    def running(self) -> Running:
        return Running(self.bfloat16, self.image_size)


def as_trained(given: dict[str, Any]) -> dict[str, Any]:
    """A row's settings, with those that its adapter was trained with wherever it gives none."""
    model = given.get("model") or ""
    if not model.startswith(LOCAL_PREFIX):
        return given
    folder = user_path(model.removeprefix(LOCAL_PREFIX))
    if (stored := (read_note(folder) or {}).get("agent")) is None:
        return given
    trained = validate(Asking, stored, str(folder / NOTE)).model_dump()
    if given.get("strategy", trained["strategy"]) != trained["strategy"] or "prompt" in given:
        return trained | given
    # An adapter may come from anyone, and what the template holds goes into the run folder.
    if (folder / PROMPT).is_symlink():
        raise InputError(f"{folder / PROMPT} is a link. Put a copy of the template in its place.")
    return trained | {"prompt": str(folder / PROMPT)} | given

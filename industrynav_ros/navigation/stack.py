"""The settings of a run that scores somebody's navigation stack, which drives on `cmd_vel` in real time."""

from typing import Any

from pydantic import Field

from industrynav_ros.core.schema import Schema

STACK = "cmd_vel"
"""The name of that planner."""
REAL_TIME = "real time"
"""The tag of its row."""
NAMESPACE = "/sim"
"""Its default, which is that of `industrynav sim` too."""
NEVER_THE_ROOT = (
    "--planner cmd_vel sends goals, so it never runs in the root namespace, where a robot's own stack may "
    f"listen. Name another namespace, such as {NAMESPACE}, and start the stack in it."
)


class StackSettings(Schema):
    """All are in seconds of world time."""

    command_timeout: float = Field(0.5, ge=0.05, le=60, description="A `cmd_vel` lapses after so long.")
    settle_time: float = Field(
        2.0, ge=0.1, le=600, description="The stack gets the new pose and map so long before each goal."
    )
    patience: float = Field(
        20.0, ge=0.1, le=3600, description="For the stack to take a goal, to set off, or to cancel."
    )
    max_lag: float = Field(
        0.25, gt=0, le=3600, description="An episode whose simulator falls further behind is not scored."
    )


def names_a_stack(settings: dict[str, Any]) -> bool:
    """Whether settings that are not yet checked have this planner, at the top or in a row."""
    rows = settings.get("models")
    entries = [settings, *(rows if isinstance(rows, list | tuple) else ())]
    return any(isinstance(entry, dict) and str(entry.get("planner")).lower() == STACK for entry in entries)

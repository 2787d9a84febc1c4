"""The settings of `qa answer`."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import user_path
from industrynav_ros.core.schema import Schema, validate
from industrynav_ros.harness.plan import PlannedRow
from industrynav_ros.harness.run_folder import MAX_ROWS
from industrynav_ros.harness.settings import RowEntry, RunSettings, check_rows, row_settings
from industrynav_ros.harness.sweep import Values, with_values
from industrynav_ros.models.connect import LOCAL_PREFIX
from industrynav_ros.models.model_files import NOTE, read_note
from industrynav_ros.models.settings import ModelSettings

Wording = Literal["paper", "short", "pointing"]
EARLIER_PROMPTING = {"distances": False}
"""What was in force for an adapter whose note lacks the setting."""


class Prompting(Schema):
    """How a question is put. An adapter remembers these."""

    wording: Wording = Field("paper", description="`short` and `pointing` give centres, in few tokens.")
    boxes: bool = Field(True, description="Whether each region's box is in the prompt.")
    depth: bool = Field(True, description="Whether depth is sent as a second image.")
    image_size: int = Field(384, ge=16, le=4096, description="The side of both images, in pixels.")
    upscale: bool = Field(True, description="Whether a local model may enlarge them to its own input size.")
    instructions: bool = Field(True, description="Whether the prompt explains what training would teach.")
    distances: bool = Field(True, description="Whether those instructions say how distances are measured.")


class SolverSettings(Prompting, ModelSettings):
    """What may differ between rows."""

    solver: Literal["geometry", "vlm", "agent"] = Field("geometry", description="With a model, `vlm`.")
    max_turns: int = Field(12, ge=2, le=200, description="The most replies of the agent to one question.")
    native_tools: bool = Field(True, description="False describes the agent's tools in plain text.")


class QaEntry(SolverSettings, RowEntry):
    """An entry of `models`."""


class QaSettings(SolverSettings, RunSettings):
    models: tuple[QaEntry, ...] = Field((), max_length=MAX_ROWS, description="Several rows to compare.")
    limit: int | None = Field(None, ge=1, description="Answer only so many records, from all over the file.")
    complete: bool = Field(False, description="Give every id an answer, as the official script demands.")


@dataclass(frozen=True)
class SolverRow(PlannedRow):
    agent: SolverSettings
    seed: int = 0


def solvers(settings: QaSettings) -> list[SolverRow]:
    """The rows. An adapter is asked as it was trained, unless that is overridden."""
    rows = []
    for spec in row_settings(settings, SolverSettings, lambda own: own.get("solver") == "geometry", _unread):
        model = spec.given.get("model") or ""
        row = SolverSettings(**{"solver": "vlm" if model else "geometry", **_trained(model), **spec.given})
        if row.solver != "geometry" and not model:
            raise InputError(f"The solver `{row.solver}` needs a model. Name one with --model.")
        if row.solver == "geometry" and model:
            raise InputError(
                "The solver `geometry` uses no model. Leave out --model, or choose vlm or agent."
            )
        name, own = model or row.solver, with_values(settings, spec.swept)
        rows.append(SolverRow(spec.labelled(name), row, seed=own.seed, sweep=spec.point(name, row, own)))
    check_rows(((row.label, row.agent) for row in rows), settings.cost_limit)
    return rows


def _unread(row: Values) -> Collection[str]:
    if row.get("solver") == "agent":
        return Prompting.model_fields.keys()
    return ["model"] if row.get("solver") == "geometry" else ["max_turns", "native_tools"]


def _trained(model: str) -> dict[str, Any]:
    folder = user_path(model.removeprefix(LOCAL_PREFIX))
    if not model.startswith(LOCAL_PREFIX) or (note := read_note(folder)) is None:
        return {}
    trained = {key: value for key, value in note["settings"].items() if key in Prompting.model_fields}
    return validate(Prompting, EARLIER_PROMPTING | trained, str(folder / NOTE)).model_dump(exclude_unset=True)

"""The settings that every evaluation has, and the rows that they describe."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date, datetime, timezone
from typing import Any, Literal

from pydantic import Field, model_validator

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.fields import Dollars, Name, Seed
from industrynav_ros.core.schema import Schema
from industrynav_ros.harness.costs import price
from industrynav_ros.harness.run_folder import MAX_ROWS, folder_name
from industrynav_ros.models.connect import LOCAL_PREFIX
from industrynav_ros.models.credentials import hidden_values, variables_in
from industrynav_ros.models.settings import ModelSettings

log = logging.getLogger(__name__)


class RowEntry(ModelSettings):
    """An entry of `models`. What it leaves out comes from the top level."""

    label: str | None = Field(None, min_length=1, max_length=120)
    id: Name | None = Field(None, description="Another name for `model`.")
    withdrawn: bool | date = Field(False, description="True, or the day from which its model is not served.")


class RunSettings(ModelSettings):
    """A product adds its own settings. One that may differ between rows goes into its RowEntry too."""

    models: tuple[RowEntry, ...] = Field((), max_length=MAX_ROWS, description="Several rows to compare.")
    seed: Seed = Field(0, description="Sets the seed that is sent with each call, and any guesses.")
    engine: Literal["local", "dask"] = Field("local", description="Where the cases run.")
    parallel: int = Field(8, ge=1, le=1024, description="How many may wait for a served model at once.")
    scheduler: Name | None = Field(None, description="A Dask scheduler's address. Unset starts one here.")
    cost_limit: Dollars | None = Field(None, description="Stop once the run has spent so many dollars.")

    @model_validator(mode="after")
    def _scheduler_is_for_dask(self) -> "RunSettings":
        if self.scheduler and self.engine != "dask":
            raise ValueError("scheduler is for the Dask engine. Add --engine dask.")
        return self


def row_settings(
    settings: RunSettings,
    schema: type[Schema],
    asks_no_model: Callable[[dict[str, Any]], bool] = lambda entry: False,
) -> list[tuple[str | None, dict[str, Any]]]:
    """For each row, the label that the user gave it, and the values given for the fields of `schema`.

    Without `models` there is one row. An entry for which `asks_no_model` holds does not inherit the model.
    """
    fields = set(schema.model_fields)
    shared = settings.model_dump(include=fields & settings.model_fields_set)
    rows = []
    for entry in _still_served(settings.models or (RowEntry(),)):
        if entry.id and entry.model and entry.id != entry.model:
            raise InputError(f"models: a row has both id {entry.id!r} and model {entry.model!r}. Keep one.")
        own = entry.model_dump(include=fields & entry.model_fields_set)
        own |= {"model": entry.id} if entry.id else {}
        withheld = _not_inherited(shared, own) + ["model", "base_url"] * asks_no_model(own)
        values = {key: value for key, value in shared.items() if key not in withheld} | own
        if "extra_body" not in own and values.get("base_url") != settings.base_url:
            values["extra_body"] = _without_credentials(settings.extra_body, entry.label or own.get("model"))
        rows.append((entry.label, values))
    if settings.model and settings.model not in {values.get("model") for _, values in rows}:
        raise InputError(f"No row of `models` would use the model {settings.model}. Give one or the other.")
    return rows


def check_rows(rows: Iterable[tuple[str, ModelSettings]], cost_limit: float | None) -> None:
    """Raise an InputError unless these labels and models can run together under this limit."""
    folders: Counter[str] = Counter()
    for label, agent in rows:
        folders[folder_name(label)] += 1
        if folders[folder_name(label)] > 1:
            raise InputError(f"models: {label!r} names more than one row. Give each row a label of its own.")
        require_model_for_url(agent)
        if cost_limit is not None and price(agent, 0, 0) is None:
            raise InputError(
                f"cost_limit needs the prices of {label}. Set its input_price and output_price, "
                "in dollars per million tokens."
            )


def require_model_for_url(agent: ModelSettings) -> None:
    if agent.base_url and not agent.model:
        raise InputError("base_url is set, but no model. Name the model to ask there with --model.")


def _still_served(entries: Iterable[RowEntry]) -> list[RowEntry]:
    today, served = datetime.now(timezone.utc).date(), []
    for row in entries:
        if row.withdrawn is False or (row.withdrawn is not True and today < row.withdrawn):
            served.append(row)
        else:
            when = "" if row.withdrawn is True else f" since {row.withdrawn}"
            log.warning("%s is left out: its model is withdrawn%s.", row.label or row.id or row.model, when)
    if not served:
        raise InputError("models: every row is withdrawn. Name a model that is served, or remove the mark.")
    return served


def _not_inherited(shared: dict[str, Any], own: dict[str, Any]) -> list[str]:
    """A key goes only to its own provider, and a price belongs to one model."""
    withheld = []
    if own.get("base_url", shared.get("base_url")) != shared.get("base_url"):
        withheld += ["api_key_env"]
    if shared.get("model") and own.get("model", shared["model"]) != shared["model"]:
        withheld += ["input_price", "output_price"]
    if str(own.get("model")).startswith(LOCAL_PREFIX):
        withheld += ["base_url", "api_key_env"]
    return withheld


def _without_credentials(body: dict[str, Any], row: str | None) -> dict[str, Any]:
    """What may be a credential for one endpoint goes to no other."""
    kept = {k: v for k, v in body.items() if not (any(variables_in(v)) or hidden_values("", {k: v}))}
    if left := [name for name in body if name not in kept]:
        log.warning(
            "%s has its own base_url, so it does not inherit %s, which may hold a credential. "
            "To send that, give the row an extra_body of its own.",
            row or "A row",
            ", ".join(f"extra_body.{name}" for name in left),
        )
    return kept

"""The settings that every evaluation has, and the rows that they describe."""

import logging
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import date, datetime, timezone
from typing import Any, Literal, get_args

from pydantic import Field, model_validator

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.fields import Dollars, Name, Seed
from industrynav_ros.core.schema import Schema, validate
from industrynav_ros.core.settings_files import merged
from industrynav_ros.harness.costs import price
from industrynav_ros.harness.manifest import sha256
from industrynav_ros.harness.run_folder import MAX_ROWS, folder_name
from industrynav_ros.harness.sweep import (
    Sweep,
    SweepPoint,
    Values,
    described,
    distinct_combinations,
    nested,
    require_keys,
    values_in,
)
from industrynav_ros.models.connect import LOCAL_PREFIX
from industrynav_ros.models.credentials import hidden_values, variables_in
from industrynav_ros.models.settings import Connection, ModelSettings

_NAMING = ("model", "planner", "solver")
"""The settings from which a row takes its label."""
_LONGEST_LABEL = 120
log = logging.getLogger(__name__)


class RowEntry(ModelSettings):
    """An entry of `models`. What it leaves out comes from the top level."""

    label: str | None = Field(None, min_length=1, max_length=120)
    id: Name | None = Field(None, description="Another name for `model`.")
    withdrawn: bool | date = Field(False, description="True, or the day from which its model is not served.")


class RunSettings(ModelSettings):
    """A product adds its own settings. One that may differ between rows goes into its RowEntry too."""

    models: tuple[RowEntry, ...] = Field((), max_length=MAX_ROWS, description="Several rows to compare.")
    sweep: Sweep = Field({}, description="A list of values for some keys. Each combination is a row.")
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

    @model_validator(mode="after")
    def _sweep_is_possible(self) -> "RunSettings":
        require_keys(self.sweep, self.sweepable(), type(self).model_fields)
        rows = math.prod(map(len, self.sweep.values())) * max(len(self.models), 1)
        if rows > MAX_ROWS:
            raise ValueError(f"sweep: {rows:,} rows are past the limit of {MAX_ROWS}. Sweep fewer values.")
        return self

    @classmethod
    def sweepable(cls) -> set[str]:
        """The seed, and whatever a row may set for itself that can change a reply."""
        entry = get_args(cls.model_fields["models"].annotation)[0]
        return {"seed", *entry.model_fields.keys() & cls.model_fields.keys()} - {*Connection.model_fields}

    @property
    def has_rows(self) -> bool:
        """Whether it describes rows to compare, even if there is only one."""
        return bool(self.models or self.sweep)


@dataclass(frozen=True)
class RowSpec:
    """One row as the user has described it."""

    label: str | None
    given: dict[str, Any]
    """The values that were given for the fields that a row has for itself."""
    swept: Values
    """Its values of the sweep, which may also be of the protocol or the seed."""

    def labelled(self, default: str) -> str:
        """Its own label or else `default`, with each swept value that this does not tell already."""
        base = self.label or default
        untold = {key: value for key, value in self.swept.items() if not _names(key, value, base)}
        label = f"{base} {described(untold)}" if untold else base
        if self.swept and len(label.encode()) > _LONGEST_LABEL:  # Its folder's name would be cut.
            return f"{label.encode()[: _LONGEST_LABEL - 10].decode(errors='ignore')}~{sha256(label)[:8]}"
        return label

    def point(self, default: str, *sources: Schema) -> SweepPoint | None:
        """Its place in the sweep, with the values as `sources` have read them."""
        if not self.swept:
            return None
        is_named_by_sweep = not self.label and any(_names(*pair, default) for pair in self.swept.items())
        return SweepPoint("" if is_named_by_sweep else self.label or default, values_in(self.swept, *sources))


def _names(key: str, value: Any, label: str) -> bool:
    """Whether the label is this swept value. That of a class or a local model is what follows the colon."""
    return key in _NAMING and label.lower() in (str(value).lower(), str(value).rpartition(":")[2].lower())


def row_settings(
    settings: RunSettings,
    schema: type[Schema],
    asks_no_model: Callable[[dict[str, Any]], bool] = lambda entry: False,
    unread: Callable[[Values], Collection[str]] = lambda row: (),
) -> list[RowSpec]:
    """A row for each entry of `models`, or else one, at each combination of the sweep.

    A row has the fields of `schema` for itself. One for which `asks_no_model` holds inherits no model.
    `unread` names the settings that make no difference to a row, and that row is not swept over them.
    """
    fields = set(schema.model_fields)
    shared = settings.model_dump(include=fields & settings.model_fields_set)
    rows = []
    for entry in _still_served(settings.models or (RowEntry(),)):
        if entry.id and entry.model and entry.id != entry.model:
            raise InputError(f"models: a row has both id {entry.id!r} and model {entry.model!r}. Keep one.")
        own = entry.model_dump(include=fields & entry.model_fields_set)
        own |= {"model": entry.id} if entry.id else {}
        if twice := [key for key, value in values_in(settings.sweep, own).items() if value is not None]:
            raise InputError(f"sweep: a row of `models` sets {twice[0]} too. Give it in one place.")
        for swept in distinct_combinations(settings.sweep, shared | own, unread):
            varied = {key: value for key, value in nested(swept).items() if key in fields}
            chosen = own | {key: value for key, value in varied.items() if not isinstance(value, dict)}
            withheld = _not_inherited(shared, chosen) + ["model", "base_url"] * asks_no_model(chosen)
            given = {key: value for key, value in shared.items() if key not in withheld} | own
            if "extra_body" not in own and given.get("base_url") != settings.base_url:
                name = entry.label or chosen.get("model")
                given["extra_body"] = _without_credentials(settings.extra_body, name)
            if swept:
                read = validate(schema, merged(given, varied), f"sweep, at {described(swept)}")
                given = read.model_dump(exclude_unset=True)
            rows.append(RowSpec(entry.label, given, swept))
    if idle := [key for key in settings.sweep if not any(key in row.swept for row in rows)]:
        raise InputError(f"sweep: {idle[0]} makes no difference to any of these rows. Leave it out.")
    if settings.model and settings.model not in {row.given.get("model") for row in rows}:
        raise InputError(f"No row of `models` would use the model {settings.model}. Give one or the other.")
    return rows


def require_affordable(settings: RunSettings, spent: float, to_come: float) -> None:
    """Refuse a sweep that the cost limit would leave with holes. `to_come` is its typical cost from here."""
    limit = settings.cost_limit
    if settings.sweep and limit is not None and to_come and spent + to_come > limit:
        before = f", after the ${spent:,.2f} that is spent" if spent else ""
        raise InputError(
            f"This sweep would cost about ${to_come:,.2f} if every case takes all its steps{before}. That "
            f"passes the cost_limit of ${limit:g}. Sweep fewer values, lower --limit, or raise cost_limit."
        )


def check_rows(rows: Iterable[tuple[str, ModelSettings]], cost_limit: float | None) -> None:
    """Raise an InputError unless these labels and models can run together under this limit."""
    folders: Counter[str] = Counter()
    for label, agent in rows:
        folders[folder_name(label)] += 1
        if folders[folder_name(label)] > 1:
            raise InputError(
                f"models: {label!r} names more than one row. Give each row a label of its own. "
                "The files, classes or values of a sweep need names that differ in a letter or a digit."
            )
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
    """The top-level settings that a row does not get: another provider's key, or another model's prices."""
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

"""The rows of a run: who drives, under which label, checked before anything starts."""

import logging
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.models.connect import chooses_by_likelihood
from industrynav_ros.models.credentials import hidden_values, variables_in
from industrynav_ros.navigation.agent import Agent
from industrynav_ros.navigation.manifest import MODULE, sha256
from industrynav_ros.navigation.planners.prompt import check_prompt, grounding_source, prompt_source
from industrynav_ros.navigation.planners.registry import (
    EXTERNAL,
    NAMES,
    planner_class,
    planner_code,
    planner_imports,
)
from industrynav_ros.navigation.run_folder import folder_name
from industrynav_ros.navigation.settings import Row, Settings

log = logging.getLogger(__name__)
_MODELLESS = set(NAMES) - {"vlm"}


@dataclass(frozen=True)
class PlannedRow:
    label: str
    agent: Agent
    tags: tuple[str, ...]
    hashes: dict[str, str | None]
    prompt: str | None
    """The text of its template."""


def plan_rows(settings: Settings) -> list[PlannedRow]:
    shared = settings.model_dump(include=set(Agent.model_fields))
    found = [_planned(given.label, _agent(shared, given)) for given in _served(settings.models or (Row(),))]
    if settings.model and settings.model not in {row.agent.model for row in found}:
        raise InputError(f"No row of `models` would use the model {settings.model}. Give one or the other.")
    names = Counter(folder_name(row.label) for row in found)
    if twice := [row.label for row in found if names[folder_name(row.label)] > 1]:
        raise InputError(f"models: {twice[0]!r} names more than one row. Give each row a label of its own.")
    return found


def _served(rows: tuple[Row, ...]) -> list[Row]:
    today, served = datetime.now(timezone.utc).date(), []
    for row in rows:
        if row.withdrawn is False or (row.withdrawn is not True and today < row.withdrawn):
            served.append(row)
        else:
            when = "" if row.withdrawn is True else f" since {row.withdrawn}"
            log.warning("%s is left out: its model is withdrawn%s.", row.label or row.id or row.model, when)
    if not served:
        raise InputError("models: every row is withdrawn. Name a model that is served, or remove the mark.")
    return served


def _agent(shared: dict[str, Any], row: Row) -> Agent:
    own = row.model_dump(include=row.model_fields_set & {*Agent.model_fields})
    if row.id and row.model and row.id != row.model:
        raise InputError(f"models: a row has both id {row.id!r} and model {row.model!r}. Keep one.")
    own |= {"model": row.id} if row.id else {}
    values = shared | dict.fromkeys(_not_inherited(shared, own)) | own
    if "extra_body" not in own and values["base_url"] != shared["base_url"]:
        values["extra_body"] = _without_credentials(shared["extra_body"], row.label or values["model"])
    if values["planner"] and values["planner"].lower() in NAMES:
        values["planner"] = values["planner"].lower()
    return Agent(**values | {"planner": Agent(**values).planner_name})


def _without_credentials(body: dict[str, Any], row: str | None) -> dict[str, Any]:
    """What may be a credential for one endpoint goes to no other."""
    kept = {k: v for k, v in body.items() if not (any(variables_in(v)) or hidden_values("", {k: v}))}
    if left := [name for name in body if name not in kept]:
        log.warning(
            "%s has its own base_url, so it does not inherit %s, which may hold a credential. "
            "To send that, give the row an extra_body of its own.",
            row,
            ", ".join(f"extra_body.{name}" for name in left),
        )
    return kept


def _not_inherited(shared: dict[str, Any], own: dict[str, Any]) -> list[str]:
    """A key goes only to its own provider, and a price belongs to one model."""
    dropped = []
    if own.get("base_url", shared["base_url"]) != shared["base_url"]:
        dropped += ["api_key_env"]
    if shared["model"] and own.get("model", shared["model"]) != shared["model"]:
        dropped += ["input_price", "output_price"]
    if chooses_by_likelihood(Agent(model=own.get("model"))):
        dropped += ["base_url", "api_key_env"]
    if str(own.get("planner")).lower() in _MODELLESS:
        dropped += ["model", "base_url"]
    return dropped


def _planned(label: str | None, agent: Agent) -> PlannedRow:
    _check(agent)
    name, is_vlm = agent.planner_name, agent.planner == "vlm"
    tags = {
        "privileged": name != EXTERNAL and planner_class(name).privileged,
        "shielded": agent.shield,
        "grounded": is_vlm and agent.grounded,
        "likelihood": is_vlm and chooses_by_likelihood(agent),
    }
    prompt = prompt_source(agent) if is_vlm else None
    hashes = {
        "prompt": None if prompt is None else sha256(prompt + grounding_source(agent)),
        **code_hashes(name),
    }
    default_label = agent.model if is_vlm and agent.model else name.rpartition(":")[2]
    held = tuple(tag for tag, holds in tags.items() if holds)
    return PlannedRow(label or default_label, agent, held, hashes, prompt)


def code_hashes(planner: str) -> dict[str, str | None]:
    """Of a user's planner and its modules, with any line ending. A built-in one goes with our version."""
    own = b"".join(planner_code(planner).values()) or None
    parts = {"planner": own} | {MODULE + name: code for name, code in planner_imports(planner).items()}
    return {
        key: None if code is None else sha256(code.replace(b"\r\n", b"\n")) for key, code in parts.items()
    }


def _check(agent: Agent) -> None:
    if agent.planner == "vlm":
        if not agent.model:
            raise InputError("The vlm planner needs a model. Name one with --model.")
        check_prompt(agent)
    elif agent.planner in _MODELLESS and agent.model:
        raise InputError(f"The {agent.planner} planner asks no model. Leave out --model or --planner.")
    if agent.base_url and not agent.model:
        raise InputError("base_url is set, but no model. Name the model to ask there with --model.")

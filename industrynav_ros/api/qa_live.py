"""Questions about the live camera."""

from typing import Any

from pydantic import Field

from industrynav_ros.core.agent import Agent, Connection, ModelOptions
from industrynav_ros.core.drivers import load_drivers
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.schema import validate
from industrynav_ros.core.settings import Namespace
from industrynav_ros.models.connect import check
from industrynav_ros.nodes.qa_live import run_qa_node


class _Live(Connection, ModelOptions):
    drivers: str | None = Field(None, description="Of a real camera. Unset is the camera of `eval`.")
    namespace: Namespace | None = Field(None, description="Of the camera's topics, and of the node's own.")


def answer_live(**settings: Any) -> None:
    """Run `qa_node`, as `qa live` does. It returns only by an interrupt or an error."""
    chosen = validate(_Live, settings, "Settings")
    agent = Agent(**chosen.model_dump(exclude={"drivers", "namespace"}))
    if agent.base_url and not agent.model:
        raise InputError("base_url is set, but no model. Name the model to ask there with --model.")
    check(agent)
    run_qa_node(
        None if chosen.drivers is None else load_drivers(chosen.drivers), chosen.namespace or "", agent
    )

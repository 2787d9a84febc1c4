"""Questions about the live camera."""

from typing import Any

from pydantic import Field

from industrynav_ros.core.fields import Namespace
from industrynav_ros.core.schema import validate
from industrynav_ros.harness.settings import require_model_for_url
from industrynav_ros.models.connect import check
from industrynav_ros.models.settings import ModelSettings
from industrynav_ros.robot.drivers import load_drivers
from industrynav_ros.ros.start import run_qa_node


class _Live(ModelSettings):
    drivers: str | None = Field(None, description="Of a real camera. Unset is the camera of `eval`.")
    namespace: Namespace | None = Field(None, description="Of the camera's topics, and of the node's own.")


def answer_live(**settings: Any) -> None:
    """Run `qa_node`, as `qa live` does. It returns only by an interrupt or an error."""
    chosen = validate(_Live, settings, "Settings")
    agent = ModelSettings(**chosen.model_dump(include=set(ModelSettings.model_fields)))
    require_model_for_url(agent)
    check(agent)
    drivers = None if chosen.drivers is None else load_drivers(chosen.drivers)
    run_qa_node(drivers, chosen.namespace or "", agent)

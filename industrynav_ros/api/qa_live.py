"""Questions about the live camera."""

from typing import Any

from pydantic import Field

from industrynav_ros.core.fields import Namespace
from industrynav_ros.core.schema import validate
from industrynav_ros.harness.settings import require_model_for_url
from industrynav_ros.models.connect import check
from industrynav_ros.robot.drivers import load_drivers
from industrynav_ros.ros.environment import require_ros
from industrynav_ros.ros.executables import QA, QaParameters
from industrynav_ros.ros.launching.layouts import single_layout
from industrynav_ros.ros.launching.processes import run_layout


class _Live(QaParameters):
    namespace: Namespace | None = Field(None, description="Of the camera's topics, and of the node's own.")


def answer_live(**settings: Any) -> None:
    """Run `qa_node`, as `qa live` does. It returns only by an interrupt or an error."""
    chosen = validate(_Live, settings, "Settings")
    require_model_for_url(chosen.model_settings)
    check(chosen.model_settings)
    if settings.get("drivers") is not None:
        load_drivers(chosen.drivers)
    require_ros("qa live")
    run_layout(single_layout(QA, chosen, chosen.namespace))

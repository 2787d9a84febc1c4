"""A node's health, as `diagnostics` carries it."""

from enum import IntEnum
from typing import Any, NamedTuple

from industrynav_ros.messages.topic import Topic
from industrynav_ros.messages.types import header, message


class Level(IntEnum):
    """As in `diagnostic_msgs/DiagnosticStatus`."""

    OK = 0
    WARN = 1
    ERROR = 2


class Health(NamedTuple):
    node: str
    level: Level
    text: str


def _health_message(stamp: int, health: Health) -> Any:
    status = message(
        "diagnostic_msgs/DiagnosticStatus", int(health.level), health.node, health.text, "none", []
    )
    return message("diagnostic_msgs/DiagnosticArray", header(stamp, ""), [status])


DIAGNOSTICS = Topic[Health]("diagnostics", "diagnostic_msgs/DiagnosticArray", _health_message)

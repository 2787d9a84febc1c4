"""The client of a base's own emergency stop, an `irobot_create_msgs/srv/EStop`."""

import importlib
import logging
from functools import partial
from typing import Any

from industrynav_ros.core.text import one_line
from industrynav_ros.runs.robot.base_stop import BaseStop
from industrynav_ros.runs.robot.switch_panel import release_command

log = logging.getLogger(__name__)


class StopService:
    """No call waits for its answer, since the caller's loop also checks each depth frame."""

    def __init__(self, node: Any, name: str, stop: BaseStop) -> None:
        self._type = importlib.import_module("irobot_create_msgs.srv").EStop
        self._client, self._name, self._stop = node.create_client(self._type, name), name, stop
        self._pending: Any = None
        self._told: tuple[bool, bool] | None = None

    def is_served(self) -> bool:
        return bool(self._client.service_is_ready())

    def call(self, is_on: bool) -> None:
        if self._pending and not self._pending.done():
            self._client.remove_pending_request(self._pending)
        self._pending = self._client.call_async(self._type.Request(e_stop_on=is_on))
        self._pending.add_done_callback(partial(self._on_answer, is_on))

    def _on_answer(self, is_on: bool, future: Any) -> None:
        answer = future.result()
        self._stop.hear_answer(is_on, answer.success)
        if not answer.success:
            if self._told != (is_on, False):
                deed = "set" if is_on else "release"
                log.warning("%s did not %s the base's stop: %s", self._name, deed, one_line(answer.message))
        elif is_on:
            log.warning(
                "The base's own emergency stop is set too. The next goal of this run releases it. After the "
                "run, use: %s",
                release_command(self._name),
            )
        else:
            log.info("The base's own emergency stop is released for the new goal.")
        self._told = is_on, answer.success

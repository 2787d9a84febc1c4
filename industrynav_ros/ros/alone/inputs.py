"""Other people's topics as the input of a node that runs alone, and its health as they come and cease."""

import logging
import math
import time
from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

from industrynav_ros.core.readings import Sample
from industrynav_ros.messages.health import Level
from industrynav_ros.messages.sensors import OTHER_CLOCK, Stream, lateness
from industrynav_ros.ros.drivers.driver_topic import DriverTopic
from industrynav_ros.ros.drivers.sensors import REFRESH
from industrynav_ros.ros.drivers.tf import TfListener
from industrynav_ros.ros.messaging.node_io import NodeIO, steady_timer

T = TypeVar("T")
log = logging.getLogger(__name__)

_STANDSTILL = 2.0
"""Seconds of real time without a message, after which a simulation is taken for stopped."""
_REPEAT = 30.0
"""Seconds before the same fault is logged again."""


class Inputs:
    """A node's subscriptions, each kept in step with its publishers, and its report on `diagnostics`."""

    def __init__(self, io: NodeIO) -> None:
        self.io, self.tf = io, TfListener(io.node, None, is_wanted=True)
        self.is_simulated = bool(io.node.get_parameter("use_sim_time").value)
        self._sources = list(self.tf.inputs)
        self._logged, self._logged_at = "", -math.inf
        steady_timer(io.node, REFRESH, self._refresh)

    def seconds(self) -> float:
        """A time for measuring periods: the simulated one, or else one that is never set."""
        return self.io.now() / 1e9 if self.is_simulated else time.monotonic()

    def subscribe(
        self, candidates: dict[str, str], deliver: Callable[[Any], None], **options: Any
    ) -> DriverTopic:
        self._sources.append(DriverTopic(self.io.node, candidates, deliver, **options))
        return self._sources[-1]

    def report(self, missing: Iterable[str], level: Level = Level.OK, text: str = "Running") -> None:
        """Call it again and again. Topics that are `missing` are named on `diagnostics`, or else `text`."""
        awaited = list(missing)
        self.io.waiting_for(awaited)
        if awaited:
            return
        self.io.set_health(level, text)
        if level is not Level.OK and (text != self._logged or time.monotonic() > self._logged_at + _REPEAT):
            log.warning("%s", text)
            self._logged, self._logged_at = text, time.monotonic()

    def _refresh(self) -> None:
        for source in self._sources:
            source.refresh()


class Feed(Generic[T]):
    """A sensor's newest sample, and whether it is stale. `hear` gets each message as it comes."""

    def __init__(
        self,
        inputs: Inputs,
        candidates: dict[str, str],
        decode: Callable[[Any], T],
        timeout: float,
        hear: Callable[[Any], None] = lambda _: None,
        queue: int = 1,
    ) -> None:
        self._inputs, self._timeout, self._hear = inputs, timeout, hear
        self._stream = Stream(decode)
        self._arrived = 0.0
        self._source = inputs.subscribe(candidates, self._receive, queue=queue)

    @property
    def topic(self) -> str:
        return self._source.topic

    @property
    def missing(self) -> list[str]:
        """Its topic, until the first message."""
        return [] if self._stream.received else [self.topic]

    def newest(self) -> Sample[T] | None:
        return self._stream.newest()

    def fault(self, odometry: Sample[Any] | None = None) -> str | None:
        """Why the newest message is of no use, if one has come. The base's clock helps to judge its stamp."""
        sample = self.newest()
        if problem := self._stream.problem:
            return f"{self.topic}: {problem}"
        if sample and self._age(sample) > self._timeout:
            return f"{self.topic} has ceased: its newest message is over {self._timeout:g} s old."
        if sample and not self._inputs.is_simulated and lateness(sample, odometry, self._timeout):
            return (
                f"{self.topic} is over {self._timeout:g} s old when it arrives. Synchronise its clock, or "
                "raise sensor_timeout."
            )
        return None

    def is_newer(self, instant: float, stamp: int | None) -> bool:
        """Whether the newest sample was taken after an instant of `time.monotonic`, or has this stamp."""
        if not (sample := self.newest()):
            return False
        is_latency = 0 < sample.skew < self._timeout and not self._inputs.is_simulated
        taken = sample.arrived - (sample.skew if is_latency else 0.0)
        return taken > instant or (bool(stamp) and sample.stamp == stamp)

    def standstill(self) -> str | None:
        """Nothing ages while simulated time stands still, as it does too when the simulator has died."""
        sample = self._stream.received
        if sample and time.monotonic() > sample.arrived + max(self._timeout, _STANDSTILL):
            return f"Nothing new comes on {self.topic}, and simulated time stands still."
        return None

    def _age(self, sample: Sample[T]) -> float:
        if not self._inputs.is_simulated:
            return self._stream.age(time.monotonic())
        # By its stamp where that is simulated time too, since a message can overtake its tick of the clock.
        now = self._inputs.seconds()
        by_stamp = now - sample.stamp / 1e9
        return by_stamp if sample.stamp and abs(by_stamp) < OTHER_CLOCK else abs(now - self._arrived)

    def _receive(self, message: Any) -> None:
        if self._stream.put(message, time.monotonic()):
            self._arrived = self._inputs.seconds()
        self._hear(message)

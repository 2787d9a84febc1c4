"""A base's safety switches (e-stop, bumper, hazards, dock), and releasing the e-stop for a new goal."""

import math
from collections import deque
from collections.abc import Callable

from industrynav_ros.core.readings import Contacts
from industrynav_ros.robot.drivers import BaseDriver

RECHECK = 2.5
"""Seconds of listening after which nobody is taken to repeat a true. `ros2 topic pub` repeats each second."""
_LONGEST_RECHECK = 10.0
"""DDS may take seconds to send a latched message again, but a publisher need not hold one."""
_IN_FLIGHT = 0.5
"""Seconds by which a release may reach us later than a goal that was given after it."""
_SAME_MESSAGE = 0.02
"""Several subscriptions deliver one message."""
_FEWEST_GAPS, _KEPT_GAPS, _SHORTEST_RUN, _MISSED = 4, 20, 1.0, 3


class Switch:
    """The state of one switch's topic, which may have several publishers. `rclpy` does not say which spoke.

    A message is the set of things that it reports, such as {"bump"}. An empty one is a false. A false clears
    what the only publisher has said. With several publishers it may be another's, so it only starts a
    recheck. A switch that `latches` is cleared by nothing but a recheck that its owner starts.
    """

    def __init__(self, timeout: float, latches: bool = False) -> None:
        self.active: set[str] = set()
        self.latched_publishers = self.volatile_publishers = 0
        self.needs_reread = False
        """Set until the node has subscribed anew, which fetches the messages that publishers hold latched."""
        self._latches, self._heartbeat = latches, _HeartbeatDetector(timeout)
        self._unread: set[str] = set()
        self._unanswered: set[str] = set()
        self._stored: set[str] = set()
        self._reread_count = 0
        self._held_until: dict[str, float] = {}
        self._recheck: tuple[float, float] | None = None

    @property
    def publishers(self) -> int:
        return self.latched_publishers + self.volatile_publishers

    @property
    def is_rechecking(self) -> bool:
        return self._recheck is not None

    def hear(self, said: set[str], now: float, is_live: bool = True) -> None:
        """A message that is not `is_live` came by the latched subscription, and may be an old one."""
        if is_live:
            self._held_until |= dict.fromkeys(self._unanswered, now - _IN_FLIGHT) | dict.fromkeys(said, now)
            self._unanswered = set(said)
            self._heartbeat.hear(now, is_false=not said)
        else:
            self._unanswered |= said
            self._reread_count += 1
            self._stored = said | self._stored if self.latched_publishers > 1 else set(said)
        self._unread |= said
        if not self._latches and self.publishers <= 1:
            self.active, self._recheck = set(said), None
            return
        self.active |= said
        if not self._latches and self.active - said and not self._recheck:
            self.recheck(now, since=now)

    def recheck(self, now: float, since: float) -> None:
        """After RECHECK, `update` keeps only what a publisher holds latched, or has reported `since`."""
        self._recheck, self._stored = (since, now), set()
        self.needs_reread, self._reread_count = True, 0

    def update(self, now: float) -> None:
        if not self._recheck:
            return
        since, began = self._recheck
        awaits_latched = self._reread_count < self.latched_publishers
        if now - began < (_LONGEST_RECHECK if awaits_latched else RECHECK):
            return
        self._recheck = None
        if not self.volatile_publishers:  # One that speaks only on change cannot be asked again.
            self._unanswered = set()
        recent = {name for name, until in self._held_until.items() if until >= since}
        self.active = recent | self._stored | self._unanswered

    def read(self) -> set[str]:
        """What is active, or has been since the last call."""
        found, self._unread = self.active | self._unread, set()
        return found

    def is_silent(self, now: float) -> bool:
        return self._heartbeat.is_overdue(now)


class _HeartbeatDetector:
    """A topic that has repeated false for a second is a heartbeat from then on.

    One that speaks only on change never does, since a true lies between any two of its falses.
    """

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._gaps: deque[float] = deque(maxlen=_KEPT_GAPS)
        self._heard = self._began = -math.inf
        self._is_heartbeat = False

    def hear(self, now: float, is_false: bool) -> None:
        gap = now - self._heard
        if not self._is_heartbeat and (gap > RECHECK or not is_false):
            self._gaps.clear()
            self._began = now
        elif gap < _SAME_MESSAGE:
            return
        elif gap <= RECHECK:
            self._gaps.append(gap)
        self._heard = now
        self._is_heartbeat |= len(self._gaps) >= _FEWEST_GAPS and now - self._began >= _SHORTEST_RUN

    def is_overdue(self, now: float) -> bool:
        """The period is the second longest gap, so that neither a burst nor one dropout changes it."""
        return self._is_heartbeat and now - self._heard > self._timeout + _MISSED * sorted(self._gaps)[-2]


_RETRY = 1.0
_STATUS_PATIENCE = 1.0


class BaseEstop:
    """The base's own e-stop, set and released through a service. Call `update` often.

    `call` sends the service a request to set the stop (True) or to release it.
    """

    def __init__(self, call: Callable[[bool], None]) -> None:
        self.is_ours = False
        """We set it, and nobody has released it since."""
        self.has_tripped = False
        """The wheels have been seen disabled since the last goal was accepted."""
        self.wheels_enabled: bool | None = None
        self._call = call
        self._wanted: bool | None = None
        self._called = -math.inf
        self._found: float | None = None

    @property
    def is_released(self) -> bool:
        return not self.is_ours and self.wheels_enabled is not False

    def set(self) -> None:
        """Ask for the stop. One that someone else has set is left theirs."""
        if self._wanted is False or (self._wanted is None and self.is_released):
            self._wanted, self._called = True, -math.inf

    def release(self) -> None:
        self._wanted, self._called = False if self.is_ours else None, -math.inf

    def abandon_release(self) -> None:
        """Cancel a pending release, because the goal that asked for it has been dropped."""
        if self._wanted is False:
            self._wanted = None

    def hear_wheels(self, are_enabled: bool) -> None:
        if are_enabled and self.wheels_enabled is False:
            self.is_ours = False
        self.wheels_enabled = are_enabled
        self.has_tripped |= not are_enabled

    def hear_answer(self, request: bool, success: bool) -> None:
        """A release is over only once the wheels show it, or a true in between would find the stop set."""
        are_disabled = self.wheels_enabled is False
        if success and request is self._wanted and (request or not are_disabled):
            self.is_ours, self._wanted = request, None
        elif request and not success and not are_disabled:
            self.is_ours = False

    def update(self, now: float, is_served: bool) -> None:
        """A request is repeated until it succeeds. The first waits briefly for the state of the wheels."""
        if not is_served:
            return
        self._found = now if self._found is None else self._found
        if self._wanted and not self.is_ours and self.wheels_enabled is False:
            self._wanted = None
        if self._wanted is False and not self.is_ours:
            self._wanted = None
        is_known = self.wheels_enabled is not None or now - self._found >= _STATUS_PATIENCE
        if self._wanted is not None and is_known and now - self._called >= _RETRY:
            self.is_ours |= self._wanted  # Its answer may be lost, or come after the wheels' state.
            self._called = now
            self._call(self._wanted)


SWITCHES = ("bumper", "estop", "hazards", "dock")
"""Their keys in a driver file."""
_RELEASE_PATIENCE = 5.0


def release_command(service: str) -> str:
    return f'ros2 service call {service} irobot_create_msgs/srv/EStop "{{e_stop_on: false}}"'


class SafetySwitches:
    """All switches as one reading. The topics of `base` are full names; `call` is as for `BaseEstop`."""

    def __init__(self, base: BaseDriver, call: Callable[[bool], None] = lambda _: None) -> None:
        self.switches = {key: Switch(base.timeout, latches=key == "estop") for key in SWITCHES}
        self.base_estop = BaseEstop(call)
        self._base, self._estop = base, self.switches["estop"]
        self._answer: Callable[[str], None] | None = None
        self._release_by: float | None = None

    def hear(self, key: str, said: set[str], now: float, is_live: bool = True) -> None:
        self.switches[key].hear(said, now, is_live)
        if key == "estop" and said:
            self.base_estop.set()

    def read(self, now: float) -> Contacts:
        active = {name for switch in self.switches.values() for name in switch.read()}
        return Contacts(
            bumper="bump" in active,
            estop="estop" in active or self.base_estop.has_tripped,
            hazard=next((name for name in ("stall", "cliff", "wheel_drop") if name in active), None),
            docked=bool(self.switches["dock"].active),
            silent=bool(self.silent(now)),
            has_bumper="bump" in active or any(self.switches[k].publishers for k in ("bumper", "hazards")),
        )

    def silent(self, now: float) -> list[str]:
        """The topics that used to repeat, and have ceased."""
        return [getattr(self._base, key) for key, switch in self.switches.items() if switch.is_silent(now)]

    def reset(self, now: float, given: float, answer: Callable[[str], None]) -> None:
        """Try to release the e-stop for a goal `given` at that instant. `answer` gets "", or why not."""
        self._answer, self._release_by = answer, None
        if self._estop.active:
            self._estop.recheck(now, since=given)

    def update(self, now: float, is_served: bool = False) -> None:
        """`is_served` says whether the base's stop service can be called."""
        for switch in self.switches.values():
            switch.update(now)
        if self._answer and (refusal := self._refusal(now)) is not None:
            answer, self._answer = self._answer, None
            self.base_estop.abandon_release()
            self.base_estop.has_tripped &= bool(refusal)
            answer(refusal)
        self.base_estop.update(now, is_served)

    def _refusal(self, now: float) -> str | None:
        """Why the e-stop stays set; empty once it is released, and None until that is known."""
        if self._estop.is_rechecking:
            return None
        if self._estop.active:
            return self._still_pressed()
        stop, service = self.base_estop, self._base.estop_service
        how = (
            f"Release it{f' with `{release_command(service)}`' if service else ''}, and give the goal again."
        )
        if self._release_by is None:
            if not stop.is_ours and not stop.is_released:
                return f"The base's own emergency stop is set, and not by this run. {how}"
            self._release_by = now + _RELEASE_PATIENCE
            stop.release()
        if stop.is_released:
            return ""
        return None if now < self._release_by else f"The base did not release its emergency stop. {how}"

    def _still_pressed(self) -> str:
        history = " A true in a latched publisher's history counts too, so let each keep one message."
        return (
            f"A publisher says true on {self._base.estop}. Release the emergency stop, then give the goal "
            f"again.{history if self._estop.latched_publishers > 1 else ''}"
        )

"""All of a base's switches as one reading, and the release of the emergency stop for a new goal."""

import math
from collections.abc import Callable

from industrynav_ros.core.samples import Contacts
from industrynav_ros.robot.drivers import BaseDriver
from industrynav_ros.robot.switch import Switch

_RETRY = 1.0
_STATUS_PATIENCE = 1.0


class BaseStop:
    """`call` sends the service a request to set the stop (True) or to release it. Call `update` often."""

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
        """A stop that someone else has set is left theirs."""
        if self._wanted is False or (self._wanted is None and self.is_released):
            self._wanted, self._called = True, -math.inf

    def release(self) -> None:
        self._wanted, self._called = False if self.is_ours else None, -math.inf

    def abandon_release(self) -> None:
        """The goal that asked for it has been dropped."""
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


class SwitchPanel:
    """The topics of `base` are full names. `call` sends a request to its `estop_service`."""

    def __init__(self, base: BaseDriver, call: Callable[[bool], None] = lambda _: None) -> None:
        self.switches = {key: Switch(base.timeout, latches=key == "estop") for key in SWITCHES}
        self.base_stop = BaseStop(call)
        self._base, self._estop = base, self.switches["estop"]
        self._answer: Callable[[str], None] | None = None
        self._release_by: float | None = None

    def hear(self, key: str, said: set[str], now: float, is_live: bool = True) -> None:
        self.switches[key].hear(said, now, is_live)
        if key == "estop" and said:
            self.base_stop.set()

    def read(self, now: float) -> Contacts:
        active = {name for switch in self.switches.values() for name in switch.read()}
        return Contacts(
            bumper="bump" in active,
            estop="estop" in active or self.base_stop.has_tripped,
            hazard=next((name for name in ("stall", "cliff", "wheel_drop") if name in active), None),
            docked=bool(self.switches["dock"].active),
            silent=bool(self.silent(now)),
            has_bumper="bump" in active or any(self.switches[k].publishers for k in ("bumper", "hazards")),
        )

    def silent(self, now: float) -> list[str]:
        """The topics that used to repeat, and have ceased."""
        return [getattr(self._base, key) for key, switch in self.switches.items() if switch.is_silent(now)]

    def reset(self, now: float, given: float, answer: Callable[[str], None]) -> None:
        """For a goal that was `given` at that instant. `update` answers with why the stop stays, or ""."""
        self._answer, self._release_by = answer, None
        if self._estop.active:
            self._estop.recheck(now, since=given)

    def update(self, now: float, is_served: bool = False) -> None:
        """`is_served` says whether the base's stop service can be called."""
        for switch in self.switches.values():
            switch.update(now)
        if self._answer and (refusal := self._refusal(now)) is not None:
            answer, self._answer = self._answer, None
            self.base_stop.abandon_release()
            self.base_stop.has_tripped &= bool(refusal)
            answer(refusal)
        self.base_stop.update(now, is_served)

    def _refusal(self, now: float) -> str | None:
        """None until that is known."""
        if self._estop.is_rechecking:
            return None
        if self._estop.active:
            return self._still_pressed()
        stop, service = self.base_stop, self._base.estop_service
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

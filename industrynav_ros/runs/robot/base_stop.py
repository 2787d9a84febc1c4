"""The emergency stop inside a base, which a service sets and which stays set until it is released."""

import math
from collections.abc import Callable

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

"""An executor that waits at a fraction of rclpy's cost.

For each message, rclpy's builds two wait sets, a timer and a task, which is a third of what a robot's nodes
compute. This one keeps its wait set, and calls the callbacks of subscriptions and timers itself. All else is
rare, and is left to rclpy's: services, clients, actions, QoS events and tasks.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

from rclpy.exceptions import InvalidHandle
from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.waitable import NumberOfEntities

_Call = Callable[[], bool]
"""Runs a callback, and says whether there was still one to run."""
_TASK_PERIOD = 0.005
"""Seconds between two rounds of rclpy's while it has work. Nothing tells when a task can go on."""
_EVENT_PERIOD = 0.5
"""Seconds between two at other times. QoS events are only logged, so nothing waits for them."""


class Executor(SingleThreadedExecutor):  # type: ignore[misc]
    """For one node without guard conditions, whose timers run for ever. Only its services may await."""

    def __init__(self, node: Any) -> None:
        super().__init__(context=node.context)
        self._node = node
        self._wait_set: _WaitSet | None = None
        self._waiting = threading.Lock()
        self._has_changed = self._is_rclpy_busy = False
        self._events_due = 0.0
        self._calls: deque[_Call] = deque()
        self.add_node(node)

    def wake(self) -> None:
        """The node calls this whenever it has made or destroyed something, in any thread."""
        self._has_changed = True
        super().wake()
        if self._waiting.acquire(blocking=False):  # Otherwise the thread that waits lets go.
            try:
                self._let_go()
            finally:
                self._waiting.release()

    def shutdown(self) -> None:
        self.wake()
        super().shutdown()

    def spin_once(self, timeout_sec: float) -> None:
        """Run one callback, or wait so long for one. All that were ready together get their turn."""
        if not self._calls:
            self._wait(min(timeout_sec, _TASK_PERIOD) if self._is_rclpy_busy else timeout_sec)
        while self._calls:
            if self._calls.popleft()():
                return

    def _wait(self, seconds: float) -> None:
        with self._waiting:
            if self._has_changed:
                self._let_go()
            try:
                self._wait_set = self._wait_set or _WaitSet(self._node, self._guard)
            except InvalidHandle:  # Another thread is destroying something.
                return
            calls, has_other_work = self._wait_set.wait(seconds)
        self._calls.extend(calls)
        if has_other_work or self._is_rclpy_busy or time.monotonic() > self._events_due:
            self._is_rclpy_busy, self._events_due = False, time.monotonic() + _EVENT_PERIOD
            self._calls.append(self._run_next_of_rclpy)

    def _let_go(self) -> None:
        wait_set, self._wait_set, self._has_changed = self._wait_set, None, False
        if wait_set:
            wait_set.close()

    def _run_next_of_rclpy(self) -> bool:
        try:
            task, _, _ = self.wait_for_ready_callbacks(timeout_sec=0)
        except TimeoutException:  # Its round is over.
            return False
        self._is_rclpy_busy = True
        self._calls.append(self._run_next_of_rclpy)
        task()
        if error := task.exception():
            raise error
        return True


class _WaitSet:
    """All that a node has now but QoS events, and the executor's `guard`, which each new task triggers.

    rclpy puts off destroying any of these until this is closed.
    """

    def __init__(self, node: Any, guard: Any) -> None:
        timers, subscriptions = list(node.timers), list(node.subscriptions)
        clients, services = list(node.clients), list(node.services)
        self._waitables = [one for one in list(node.waitables) if not one.get_num_entities().num_events]
        with ExitStack() as in_use:
            for entity in (*timers, *subscriptions, *clients, *services, guard):
                in_use.enter_context(entity.handle)
            for waitable in self._waitables:
                in_use.enter_context(waitable)
            self._in_use = in_use.pop_all()
        count = NumberOfEntities(len(subscriptions), 1, len(timers), len(clients), len(services))
        for waitable in self._waitables:
            count += waitable.get_num_entities()
        self._set = rclpy_implementation.WaitSet(
            count.num_subscriptions,
            count.num_guard_conditions,
            count.num_timers,
            count.num_clients,
            count.num_services,
            count.num_events,
            node.context.handle,
        )
        kinds = (
            (self._set.add_timer, timers),
            (self._set.add_subscription, subscriptions),
            (self._set.add_client, clients),
            (self._set.add_service, services),
            (self._set.add_guard_condition, [guard]),
        )
        self._members = [(add, entity.handle) for add, entities in kinds for entity in entities]
        self._timers = {one.handle.pointer: partial(_call_timer, one) for one in timers}
        self._subscriptions = {one.handle.pointer: partial(_take_message, one) for one in subscriptions}

    def wait(self, seconds: float) -> tuple[list[_Call], bool]:
        """The calls for the timers and subscriptions that are ready, and whether anything else is."""
        self._set.clear_entities()
        for add, handle in self._members:
            add(handle)
        for waitable in self._waitables:
            waitable.add_to_wait_set(self._set)
        self._set.wait(round(max(seconds, 0) * 1e9))
        return self._ready_calls(), self._has_other_work()

    def close(self) -> None:
        self._in_use.close()

    def _ready_calls(self) -> list[_Call]:
        """Actions have timers and subscriptions of their own in the set."""
        ready = self._set.get_ready_entities
        calls: list[_Call] = [self._timers[one] for one in ready("timer") if one in self._timers]
        return calls + [
            self._subscriptions[one] for one in ready("subscription") if one in self._subscriptions
        ]

    def _has_other_work(self) -> bool:
        ready = self._set.get_ready_entities
        if ready("guard_condition") or ready("service") or ready("client"):
            return True
        return any(waitable.is_ready(self._set) for waitable in self._waitables)


def _call_timer(timer: Any) -> bool:
    with timer.handle:
        timer.handle.call_timer()
    timer.callback()
    return True


def next_message(subscription: Any) -> Any:
    """None if it has none. An earlier callback may have destroyed the subscription, or taken its message."""
    taken = None
    with suppress(InvalidHandle), subscription.handle:
        taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
    return taken and taken[0]


def _take_message(subscription: Any) -> bool:
    if (message := next_message(subscription)) is not None:
        subscription.callback(message)
    return message is not None

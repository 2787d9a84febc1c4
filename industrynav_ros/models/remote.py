"""A model behind an OpenAI-compatible endpoint: decides when to retry, adapt a request or give up."""

import logging
import math
import threading
from dataclasses import dataclass, replace
from typing import Any, NoReturn

from industrynav_ros.core.errors import InputError, OutageError
from industrynav_ros.models.backend import Reply, Request, Reservation, ServedBy
from industrynav_ros.models.completions import read_completion, unfinished, write_messages, write_tools
from industrynav_ros.models.credentials import filled, shown_body
from industrynav_ros.models.endpoint import Endpoint
from industrynav_ros.models.errors import FREE, ClosedError, Recovery, RequestError
from industrynav_ros.models.llama_cpp import LlamaCppCheck
from industrynav_ros.models.ollama import overflow
from industrynav_ros.models.request_options import Decoding, Routing
from industrynav_ros.models.settings import ModelSettings
from industrynav_ros.models.throttle import Throttle, total_backoff
from industrynav_ros.models.token_check import has_passed, lost_input
from industrynav_ros.models.transport import Transport
from industrynav_ros.models.usage import cost_of, most_prompt_tokens

LONGEST_RETRY_AFTER = 900.0
_TRIES_TO_CONFIRM = 4
_POLL_INTERVAL = 0.05
_TRY_DOCTOR = "`industrynav doctor --model` checks it with known pictures."
log = logging.getLogger(__name__)


@dataclass
class _Call:
    """The state of one call across its retries."""

    request: Request
    messages: list[Any]
    waiting_since: float
    """Moved forward by the waits that the cost limit or the service asked for."""
    failures: int = 0
    refusals: int = 0
    """Those of the failures in which a busy service turned it away, and did no work."""
    refused_at: float = math.inf


class RemoteBackend:
    def __init__(self, settings: ModelSettings, endpoint: Endpoint, checks_counts: bool = True) -> None:
        self.settings = settings
        self._endpoint = endpoint
        self._checks_counts = checks_counts
        self._name = f"{settings.model} at {endpoint.shown}"
        self._transport = Transport(endpoint, settings.timeout)
        self._throttle = Throttle(settings.concurrency)
        self._decoding = Decoding(settings, endpoint.host)
        self._routing = Routing(settings, endpoint.host)
        self._llama_cpp = LlamaCppCheck(settings, self._transport)
        self._reached = False
        self._replied = False
        self._last_reply = -math.inf
        self._fatal_error: str | None = None
        self._warned: set[str] = set()
        self._lock = threading.Lock()

    def complete(self, request: Request) -> Reply:
        if request.choices:
            raise InputError("Only a `local:` model can choose by likelihood. Use `ask` or `ask_until`.")
        call = _Call(request, write_messages(request), self._transport.clock.now())
        try:
            reply = self._throttle.retrying()(self._attempt, call)
        except ClosedError:
            if self._fatal_error:
                raise InputError(self._fatal_error) from None
            raise
        self._warn_about(request, reply)
        return reply

    def close(self) -> None:
        self._throttle.close()
        self._transport.close()

    def _attempt(self, call: _Call) -> Reply:
        """Return a reply, raise RequestError to be retried, or give up with InputError or OutageError."""
        while True:
            with self._throttle.slot():
                self._give_up_if_long_silent(call.waiting_since)
                reservation, row = self._reserve(call)
                pin = self._routing.pin(row)
                options, adaptations = self._decoding.options(call.request, pin)
                outcome = self._send_and_settle(call, reservation, row, options, is_pinned=pin is not None)
                if isinstance(outcome, Reply):
                    return replace(outcome, options=shown_body(options), adaptations=adaptations)
                if outcome.recovery is Recovery.REROUTE or self._decoding.adapt(options, outcome):
                    continue  # The next request differs, so this counts as no failure.
                self._count_failure(call, outcome)
                # While the slot is held, so that no queued request follows a fatal error.
                self._give_up_if_hopeless(outcome, call.failures, row)
            self._prepare_retry(call, outcome)
            raise outcome

    def _count_failure(self, call: _Call, failure: RequestError) -> None:
        """A call that is turned away while others get replies is only queueing, and keeps its retries."""
        call.failures += 1
        if failure.overload and failure.bill == FREE:
            if self._last_reply > call.refused_at:
                call.failures, call.refusals = call.failures - call.refusals, 0
            call.refusals += 1
            call.refused_at = self._transport.clock.now()

    def _reserve(self, call: _Call) -> tuple[Reservation, ServedBy]:
        """Wait until the cost limit has room for one more request."""
        request, clock = call.request, self._transport.clock
        reservation, queued = Reservation(most_prompt_tokens(request), request.max_tokens), clock.now()
        while (row := request.cost_guard.admit(reservation)) is None:
            self._throttle.wait(_POLL_INTERVAL)
        call.waiting_since += clock.now() - queued
        return reservation, row

    def _prepare_retry(self, call: _Call, failure: RequestError) -> None:
        if failure.overload:
            self._throttle.decrease()
        if failure.recovery is Recovery.RESAMPLE and call.failures > 1:
            call.request = replace(call.request, seed=call.request.seed ^ call.failures)
        call.waiting_since += failure.retry_after or 0.0
        self._warn(failure.cause, f"{self._describe(failure)} Trying again.")

    def _send_and_settle(
        self, call: _Call, reservation: Reservation, row: ServedBy, options: dict[str, Any], is_pinned: bool
    ) -> Reply | RequestError:
        """Send one request, and report its cost however it ends.

        An error is returned, not raised, since a chained traceback would print the service's words.
        """
        cost, is_used = None, False
        try:
            outcome = self._send(call.request, call.messages, options)
            cost = cost_of(outcome.bill, self.settings)
            if isinstance(outcome, RequestError):
                return outcome
            if failure := self._check_reply(call.request, outcome, row, is_pinned):
                return failure
            is_used = True
            return replace(outcome, cost=cost, request=reservation.id)
        finally:
            call.request.cost_guard.settle(reservation, cost, is_used)

    def _send(self, request: Request, messages: list[Any], options: dict[str, Any]) -> Reply | RequestError:
        model, clock = str(self.settings.model), self._transport.clock
        body, started = filled(options, self._endpoint.variables) | write_tools(request), clock.now()
        try:
            response = self._transport.post(model, messages, body)
            reply = read_completion(response.status_code, response.headers, response.content)
        except RequestError as failure:
            self._reached = self._reached or failure.recovery is not Recovery.RETRY_IF_REACHED
            return failure
        self._reached = self._replied = True
        self._last_reply = clock.now()
        self._throttle.increase()
        reply = self._endpoint.secrets.redact_reply(reply, public=f"{model} {request.text}")
        latency = round(clock.now() - started, 3)
        if rejection := self._llama_cpp.failure(request, reply, response.headers):
            return rejection
        return replace(reply, latency=latency, provider=reply.provider or self._endpoint.host)

    def _check_reply(
        self, request: Request, reply: Reply, row: ServedBy, was_pinned: bool
    ) -> RequestError | None:
        """The reason to reject a reply that has arrived, if any."""
        if failure := unfinished(reply, request):
            return failure
        if self._checks_counts and (lost := lost_input(request, reply, self.settings)):
            fix = f"Serve a vision model, with a context that holds the whole prompt. {_TRY_DOCTOR}"
            return RequestError(Recovery.STOP, lost, fix)
        if self._checks_counts and (failure := overflow(reply, self.settings)):
            return failure
        if not (reply.model or reply.text):
            return None  # A cap that was reported as an error says nothing of who answers.
        if not (row.model and row.provider):
            row = request.cost_guard.claim(ServedBy(reply.model, reply.provider))
        return self._routing.check_reply(reply, row, was_pinned)

    def _give_up_if_long_silent(self, since: float) -> None:
        """Calls that queue for a dead service give up in the time that a single call would have needed."""
        alone = (self.settings.retries + 1) * self.settings.timeout + total_backoff(self.settings.retries)
        if (silent := self._transport.clock.now() - max(since, self._last_reply)) > alone:
            raise OutageError(f"{self._name} has answered no request for {silent:.0f} s.")

    def _give_up_if_hopeless(self, failure: RequestError, failures: int, row: ServedBy) -> None:
        spent = failures > self.settings.retries
        if failure.recovery is Recovery.RETRY_IF_ANSWERED and self._routing.pin(row):
            fix = f"This row stays with its first provider, {row.provider}. {failure.fix}"
            failure = replace(failure, fix=fix)
        if self._is_fatal(failure.recovery, confirmed=spent or failures >= _TRIES_TO_CONFIRM):
            self._stop(failure)
        if (failure.retry_after or 0.0) > LONGEST_RETRY_AFTER:
            wait = f"It asks for a wait of {failure.retry_after:.0f} s: run the same command again then."
            self._stop(replace(failure, fix=wait))
        if spent or failure.recovery in (Recovery.ADAPT, Recovery.STREAM, Recovery.SKIP):
            raise OutageError(f"{self._describe(failure)} Gave up at try {failures}. {failure.fix}".strip())

    def _is_fatal(self, recovery: Recovery, confirmed: bool) -> bool:
        """Whether the user has to act. An endpoint that worked earlier in this run gets more tries."""
        return {
            Recovery.STOP: True,
            Recovery.RETRY_IF_ANSWERED: confirmed or not self._replied,
            Recovery.RETRY_IF_REACHED: confirmed and not self._reached,
            Recovery.ADAPT: not self._replied,
            Recovery.STREAM: not self._replied,
        }.get(recovery, False)

    def _stop(self, failure: RequestError) -> NoReturn:
        """Refuse every later call. Requests in flight are paid for, so they may finish."""
        variable = self._endpoint.key_variable or "an environment variable that api_key_env names"
        fix = failure.fix.replace("{variable}", variable)
        self._fatal_error = self._fatal_error or f"{self._describe(failure)} {fix}"
        self._throttle.close()
        raise InputError(self._fatal_error)

    def _describe(self, failure: RequestError) -> str:
        """Redacted. A fatal cause is our own text with names; others may quote a library."""
        secrets = self._endpoint.secrets
        in_cause = secrets.for_names() if failure.recovery is Recovery.STOP else secrets
        cause, said = in_cause.quotable(failure.cause), secrets.quotable(failure.said)
        return f"{self._name}: {cause}." + (f' It said: "{said}"' if said else "")

    def _warn_about(self, request: Request, reply: Reply) -> None:
        for adaptation in reply.adaptations:
            self._warn(adaptation, f"{self._name} does not take an option. Going on with {adaptation}.")
        is_uncounted = self._checks_counts and request.images and reply.answer and reply.prompt_tokens is None
        if is_uncounted and not has_passed(self.settings.model, self.settings.base_url):
            self._warn("sight", f"{self._name} counts no tokens, so its sight is unchecked. {_TRY_DOCTOR}")

    def _warn(self, topic: str, message: str) -> None:
        with self._lock:
            if topic not in self._warned:
                self._warned.add(topic)
                log.warning("%s", message)

"""A model behind an OpenAI-compatible endpoint: tries, waits and adaptations, until a reply or a verdict."""

import logging
import math
import threading
from dataclasses import replace
from typing import Any, NoReturn

from industrynav_ros.core.errors import InputError, OutageError
from industrynav_ros.models.backend import Reply, Request
from industrynav_ros.models.completions import read_completion, unfinished, write_messages, write_tools
from industrynav_ros.models.credentials import filled, shown_body
from industrynav_ros.models.decoding import Decoding
from industrynav_ros.models.endpoint import Endpoint
from industrynav_ros.models.faults import Closed, Fault, Remedy
from industrynav_ros.models.meter import Order, Source
from industrynav_ros.models.routing import Routing
from industrynav_ros.models.settings import ModelSettings
from industrynav_ros.models.sight import has_passed, lost_input
from industrynav_ros.models.throttle import Throttle, total_backoff
from industrynav_ros.models.transport import Transport
from industrynav_ros.models.usage import cost_of, most_prompt_tokens

LONGEST_RETRY_AFTER = 900.0
_TRIES_TO_CONFIRM = 4
_ASK_AGAIN_AFTER = 0.05
_CHECK_SIGHT = "`industrynav doctor --model` checks it with known pictures."
log = logging.getLogger(__name__)


class RemoteBackend:
    def __init__(self, agent: ModelSettings, endpoint: Endpoint, checks_counts: bool = True) -> None:
        self.agent = agent
        self._endpoint = endpoint
        self._checks_counts = checks_counts
        self._name = f"{agent.model} at {endpoint.shown}"
        self._transport = Transport(endpoint, agent.timeout)
        self._throttle = Throttle(agent.concurrency)
        self._decoding = Decoding(agent)
        self._routing = Routing(agent, endpoint.host)
        self._reached = False
        self._replied = False
        self._last_reply = -math.inf
        self._verdict: str | None = None
        self._warned: set[str] = set()
        self._lock = threading.Lock()

    def complete(self, request: Request) -> Reply:
        if request.choices:
            raise InputError("Only a `local:` model can choose by likelihood. Use `ask` or `ask_until`.")
        try:
            reply = self._persist(request)
        except Closed:
            if self._verdict:
                raise InputError(self._verdict) from None
            raise
        self._review(request, reply)
        return reply

    def close(self) -> None:
        self._throttle.close()
        self._transport.close()

    def _persist(self, request: Request) -> Reply:
        messages, failures, clock = write_messages(request), 0, self._transport.clock
        since = clock.now()
        while True:
            with self._throttle.place():
                self._give_up_if_long_silent(since)
                order, queued = Order(most_prompt_tokens(request), request.max_tokens), clock.now()
                while (row := request.meter.admit(order)) is None:
                    self._throttle.wait(_ASK_AGAIN_AFTER)
                since += clock.now() - queued
                pin = self._routing.pin(row)
                options, adaptations = self._decoding.options(request, pin)
                outcome = self._buy(request, order, row, pin is not None, messages, options)
                if isinstance(outcome, Reply):
                    return replace(outcome, options=shown_body(options), adaptations=adaptations)
                if outcome.remedy is Remedy.REROUTE or self._decoding.adapt(options, outcome):
                    continue
                failures += 1
                self._give_up_if_hopeless(outcome, failures, row)
            if outcome.overload:
                self._throttle.ease()
            if outcome.remedy is Remedy.RESAMPLE and failures > 1:
                request = replace(request, seed=request.seed ^ failures)
            since += outcome.retry_after or 0.0
            self._warn(outcome.cause, f"{self._describe(outcome)} Trying again.")
            self._throttle.back_off(failures, outcome.retry_after or 0.0)

    def _buy(
        self,
        request: Request,
        order: Order,
        row: Source,
        is_pinned: bool,
        messages: list[Any],
        options: dict[str, Any],
    ) -> Reply | Fault:
        """One request. However it ends, the run is told what it cost."""
        cost, is_used = None, False
        try:
            outcome = self._try(request, messages, options)
            cost = cost_of(outcome.bill, self.agent)
            if isinstance(outcome, Fault):
                return outcome
            if fault := self._objection(request, outcome, row, is_pinned):
                return fault
            is_used = True
            return replace(outcome, cost=cost, request=order.id)
        finally:
            request.meter.settle(order, cost, is_used)

    def _try(self, request: Request, messages: list[Any], options: dict[str, Any]) -> Reply | Fault:
        model, clock = str(self.agent.model), self._transport.clock
        body, started = filled(options, self._endpoint.variables) | write_tools(request), clock.now()
        try:
            response = self._transport.post(model, messages, body)
            reply = read_completion(response.status, response.headers, response.body)
        except Fault as fault:
            self._reached = self._reached or fault.remedy is not Remedy.DOUBT
            return fault
        self._reached = self._replied = True
        self._last_reply = clock.now()
        self._throttle.recover()
        reply = self._endpoint.secrets.redact_reply(reply, public=f"{model} {request.text}")
        latency = round(clock.now() - started, 3)
        return replace(reply, latency=latency, provider=reply.provider or self._endpoint.host)

    def _objection(self, request: Request, reply: Reply, row: Source, was_pinned: bool) -> Fault | None:
        """Why a reply that has arrived is not used."""
        if fault := unfinished(reply, request):
            return fault
        if self._checks_counts and (lost := lost_input(request, reply, self.agent)):
            fix = f"Serve a vision model, with a context that holds the whole prompt. {_CHECK_SIGHT}"
            return Fault(Remedy.STOP, lost, fix)
        if not (reply.model or reply.text):
            return None  # A cap that was reported as an error says nothing of who answers.
        if not (row.model and row.provider):
            row = request.meter.claim(Source(reply.model, reply.provider))
        return self._routing.objection(reply, row, was_pinned)

    def _give_up_if_long_silent(self, since: float) -> None:
        """Calls that take turns at a dead service give up in the time that one alone would have needed."""
        alone = (self.agent.retries + 1) * self.agent.timeout + total_backoff(self.agent.retries)
        if (silent := self._transport.clock.now() - max(since, self._last_reply)) > alone:
            raise OutageError(f"{self._name} has answered no request for {silent:.0f} s.")

    def _give_up_if_hopeless(self, fault: Fault, failures: int, row: Source) -> None:
        spent = failures > self.agent.retries
        if fault.remedy is Remedy.MISSING and self._routing.pin(row):
            fault = replace(fault, fix=f"This row stays with its first provider, {row.provider}. {fault.fix}")
        if self._is_lasting(fault.remedy, confirmed=spent or failures >= _TRIES_TO_CONFIRM):
            self._stop(fault)
        if (fault.retry_after or 0.0) > LONGEST_RETRY_AFTER:
            wait = f"It asks for a wait of {fault.retry_after:.0f} s: run the same command again then."
            self._stop(replace(fault, fix=wait))
        if spent or fault.remedy in (Remedy.ADAPT, Remedy.STREAM, Remedy.SKIP):
            raise OutageError(f"{self._describe(fault)} Gave up at try {failures}. {fault.fix}".strip())

    def _is_lasting(self, remedy: Remedy, confirmed: bool) -> bool:
        """Whether the user has to act. What worked earlier in this run gets the benefit of the doubt."""
        return {
            Remedy.STOP: True,
            Remedy.MISSING: confirmed or not self._replied,
            Remedy.DOUBT: confirmed and not self._reached,
            Remedy.ADAPT: not self._replied,
            Remedy.STREAM: not self._replied,
        }.get(remedy, False)

    def _stop(self, fault: Fault) -> NoReturn:
        """Refuse every later call. Requests in flight are paid for, so they may finish."""
        variable = self._endpoint.key_variable or "an environment variable that api_key_env names"
        self._verdict = (
            self._verdict or f"{self._describe(fault)} {fault.fix.replace('{variable}', variable)}"
        )
        self._throttle.close()
        raise InputError(self._verdict)

    def _describe(self, fault: Fault) -> str:
        """The cause of a stop is our own words, and names. Another cause may quote a library."""
        secrets = self._endpoint.secrets
        cause = (secrets.for_names() if fault.remedy is Remedy.STOP else secrets).quotable(fault.cause)
        said = secrets.quotable(fault.said)
        return f"{self._name}: {cause}." + (f' It said: "{said}"' if said else "")

    def _review(self, request: Request, reply: Reply) -> None:
        for adaptation in reply.adaptations:
            self._warn(adaptation, f"{self._name} refused an option. Going on with {adaptation}.")
        is_uncounted = request.images and reply.answer and reply.prompt_tokens is None
        if self._checks_counts and is_uncounted and not has_passed(self.agent.model, self.agent.base_url):
            self._warn("sight", f"{self._name} counts no tokens, so its sight is unchecked. {_CHECK_SIGHT}")

    def _warn(self, topic: str, message: str) -> None:
        with self._lock:
            if topic not in self._warned:
                self._warned.add(topic)
                log.warning("%s", message)

"""A model behind an OpenAI-compatible endpoint: tries, waits and adaptations, until a reply or a verdict."""

import logging
import math
import threading
import time
from dataclasses import replace
from typing import Any, NoReturn

from industrynav_ros.core.agent import Agent
from industrynav_ros.core.errors import InputError, OutageError
from industrynav_ros.models.backend import Reply, Request
from industrynav_ros.models.completions import read_completion, write_messages, write_tools
from industrynav_ros.models.decoding import Decoding
from industrynav_ros.models.endpoint import Endpoint
from industrynav_ros.models.faults import Closed, Fault, Remedy
from industrynav_ros.models.redaction import quotable, redact_reply
from industrynav_ros.models.throttle import Throttle, total_backoff
from industrynav_ros.models.transport import Transport
from industrynav_ros.models.usage import fewest_tokens, listed_cost

LONGEST_RETRY_AFTER = 900.0
_TRIES_TO_CONFIRM = 4
log = logging.getLogger(__name__)


class RemoteBackend:
    def __init__(self, agent: Agent, endpoint: Endpoint) -> None:
        self.agent = agent
        self._endpoint = endpoint
        self._name = f"{agent.model} at {endpoint.url}"
        self._transport = Transport(endpoint, agent.timeout)
        self._throttle = Throttle(agent.concurrency)
        self._decoding = Decoding(agent)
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
        return reply if reply.cost is not None else replace(reply, cost=listed_cost(reply, self.agent))

    def close(self) -> None:
        self._throttle.close()
        self._transport.close()

    def _persist(self, request: Request) -> Reply:
        messages, failures = write_messages(request), 0
        since = time.monotonic()
        while True:
            with self._throttle.place():
                request.permit()
                self._give_up_if_long_silent(since)
                options, adaptations = self._decoding.options(request)
                outcome = self._try(messages, options | write_tools(request))
                if isinstance(outcome, Reply):
                    return replace(outcome, options=options, adaptations=adaptations)
                if outcome.remedy is Remedy.ADAPT and self._decoding.adapt(options, outcome.said):
                    continue
                failures += 1
                self._give_up_if_hopeless(outcome, failures)
            if outcome.overload:
                self._throttle.ease()
            since += outcome.retry_after or 0.0
            self._warn(outcome.cause, f"{self._describe(outcome)} Trying again.")
            self._throttle.back_off(failures, outcome.retry_after or 0.0)

    def _try(self, messages: list[Any], options: dict[str, Any]) -> Reply | Fault:
        started = time.monotonic()
        try:
            response = self._transport.post(str(self.agent.model), messages, options)
            latency = round(time.monotonic() - started, 3)
            reply = read_completion(response.status, response.headers, response.body)
        except Fault as fault:
            self._reached = self._reached or fault.remedy is not Remedy.DOUBT
            return fault
        self._reached = self._replied = True
        self._last_reply = time.monotonic()
        self._throttle.recover()
        reply = replace(reply, latency=latency, provider=reply.provider or self._endpoint.host)
        return redact_reply(reply, self._endpoint.key)

    def _give_up_if_long_silent(self, since: float) -> None:
        """Calls that take turns at a dead service give up in the time that one alone would have needed."""
        alone = (self.agent.retries + 1) * self.agent.timeout + total_backoff(self.agent.retries)
        if (silent := time.monotonic() - max(since, self._last_reply)) > alone:
            raise OutageError(f"{self._name} has answered no request for {silent:.0f} s.")

    def _give_up_if_hopeless(self, fault: Fault, failures: int) -> None:
        spent = failures > self.agent.retries
        if self._is_lasting(fault.remedy, confirmed=spent or failures >= _TRIES_TO_CONFIRM):
            self._stop(fault)
        if (fault.retry_after or 0.0) > LONGEST_RETRY_AFTER:
            wait = f"It asks for a wait of {fault.retry_after:.0f} s: run the same command again then."
            self._stop(replace(fault, fix=wait))
        if spent or fault.remedy in (Remedy.ADAPT, Remedy.SKIP):
            raise OutageError(f"{self._describe(fault)} Gave up at try {failures}. {fault.fix}".strip())

    def _is_lasting(self, remedy: Remedy, confirmed: bool) -> bool:
        """Whether the user has to act. What worked earlier in this run gets the benefit of the doubt."""
        return {
            Remedy.STOP: True,
            Remedy.MISSING: confirmed or not self._replied,
            Remedy.DOUBT: confirmed and not self._reached,
            Remedy.ADAPT: not self._replied,
        }.get(remedy, False)

    def _stop(self, fault: Fault) -> NoReturn:
        """Refuse every later call. Requests in flight are paid for, so they may finish."""
        variable = self._endpoint.key_variable or "an environment variable that api_key_env names"
        self._verdict = self._verdict or f"{self._describe(fault)} {fault.fix.format(variable=variable)}"
        self._throttle.close()
        raise InputError(self._verdict)

    def _describe(self, fault: Fault) -> str:
        cause, said = (quotable(text, self._endpoint.key) for text in (fault.cause, fault.said))
        return f"{self._name}: {cause}." + (f' It said: "{said}"' if said else "")

    def _review(self, request: Request, reply: Reply) -> None:
        for adaptation in reply.adaptations:
            self._warn(adaptation, f"{self._name} refused an option. Going on with {adaptation}.")
        if reply.prompt_tokens is not None and reply.prompt_tokens < (fewest := fewest_tokens(request)):
            self._warn(
                "prompt tokens",
                f"{self._name} counted {reply.prompt_tokens} tokens in a prompt of at least {fewest}. It may "
                "have dropped the image or cut the text to its context. "
                "Check it with `industrynav doctor --model`.",
            )

    def _warn(self, topic: str, message: str) -> None:
        with self._lock:
            if topic not in self._warned:
                self._warned.add(topic)
                log.warning("%s", message)

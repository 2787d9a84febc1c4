"""A Hugging Face vision-language model, run in this process."""

import copy
import functools
import inspect
import itertools
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import torch

from industrynav_ros.core.errors import InputError, OutageError
from industrynav_ros.models.backend import LOCAL_PROVIDER, Reply, Request
from industrynav_ros.models.errors import ClosedError
from industrynav_ros.models.hf_model import HfModel, first_line
from industrynav_ros.models.model_files import revision_of
from industrynav_ros.models.reply_text import split_thinking
from industrynav_ros.models.settings import ModelSettings

_ONE_AT_A_TIME = threading.Lock()
"""One call already uses every core, and torch's random state belongs to the process."""


class LocalBackend:
    def __init__(self, settings: ModelSettings, name: str) -> None:
        self.settings = settings
        self._name = name
        self._revision = revision_of(name)
        self._closed = threading.Event()
        self._fatal_error: str | None = None

    def complete(self, request: Request) -> Reply:
        with _ONE_AT_A_TIME, torch.inference_mode():
            self._check_open()
            network = self._loaded_model()
            started = time.monotonic()
            with self._running(network):
                reply = network.choose(request) if request.choices else network.write(request, self.settings)
        latency = round(time.monotonic() - started, 3)
        return replace(reply, latency=latency, cost=0.0, model=self._name, provider=LOCAL_PROVIDER)

    def close(self) -> None:
        self._closed.set()

    def _check_open(self, *_: object) -> None:
        if self._closed.is_set():
            raise ClosedError

    def _loaded_model(self) -> "_LoadedModel":
        if self._fatal_error is None:
            try:
                return _load(self._name, self._revision)
            except InputError as error:
                self._fatal_error = str(error)
        raise InputError(self._fatal_error)

    @contextmanager
    def _running(self, network: "_LoadedModel") -> Iterator[None]:
        """Look before each layer whether we were closed, since one pass can take many seconds."""
        hooks = [layer.register_forward_pre_hook(self._check_open) for layer in network.model.modules()]
        try:
            yield
        except (RuntimeError, ValueError, MemoryError) as error:
            raise OutageError(f"The model '{self._name}' failed: {first_line(error)}") from None
        finally:
            for hook in hooks:
                hook.remove()


class _LoadedModel(HfModel):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        renamed = "cache" in inspect.signature(self.model.forward).parameters  # During transformers 5.
        self._cache_name = "cache" if renamed else "past_key_values"

    def write(self, request: Request, settings: ModelSettings) -> Reply:
        inputs = self._encode(self.chat(request.text, len(request.images)), request)
        sampling = {"do_sample": True, "temperature": settings.temperature} if settings.temperature else {}
        torch.manual_seed(request.seed)
        output = self.model.generate(
            **inputs, **{"do_sample": False, **sampling}, max_new_tokens=request.max_tokens
        )
        length = inputs["input_ids"].shape[1]
        written = output[0, length:]
        reasoning, answer = split_thinking(self.processor.decode(written, skip_special_tokens=True))
        finish = "length" if len(written) >= request.max_tokens else "stop"
        options = {
            "max_tokens": request.max_tokens,
            "temperature": settings.temperature or 0.0,
            "seed": request.seed,
        }
        return Reply(
            answer, reasoning, finish, prompt_tokens=length, reply_tokens=len(written), options=options
        )

    def choose(self, request: Request) -> Reply:
        """The image and all the tokens that the choices share pass through the network once."""
        texts = [self.chat(request.text, len(request.images), choice) for choice in request.choices]
        endings = _endings([self.tokens(text) for text in texts])
        inputs = _without_last(self._encode(texts[0], request), len(endings[0]))
        shared = self.model(**inputs, use_cache=True, logits_to_keep=1)
        scores = torch.tensor([self._log_likelihood(shared, part) for part in _differences(endings)])
        best = int(scores.argmax())
        return Reply(
            request.choices[best],
            finish_reason="stop",
            prompt_tokens=inputs["input_ids"].shape[1],
            reply_tokens=len(endings[best]),
            probabilities=dict(zip(request.choices, scores.softmax(0).tolist(), strict=True)),
        )

    def _encode(self, text: str, request: Request) -> Any:
        return self.encode([text], [request.images], request.upscale)

    def _log_likelihood(self, shared: Any, ending: list[int]) -> float:
        tokens = torch.tensor([ending], device=self.model.device)
        logits = shared.logits[0, -1:]
        if len(ending) > 1:
            cache = {self._cache_name: copy.deepcopy(shared[self._cache_name])}  # A pass adds to its cache.
            logits = torch.cat([logits, self.model(input_ids=tokens[:, :-1], **cache).logits[0]])
        return float(logits.float().log_softmax(-1).gather(1, tokens.T).sum())


@functools.cache
def _load(name: str, revision: str = "") -> _LoadedModel:
    """An adapter that was trained further has another revision, and is loaded again."""
    return _LoadedModel(name)


def _endings(sequences: list[list[int]]) -> list[list[int]]:
    """What is left of each sequence after the start that all share; at least one token."""
    columns = list(zip(*sequences, strict=False))
    shared = next((at for at, column in enumerate(columns) if len(set(column)) > 1), len(columns) - 1)
    return [sequence[shared:] for sequence in sequences]


def _differences(endings: list[list[int]]) -> list[list[int]]:
    """Without the close that all share, or a small model's taste in punctuation would outweigh its choice."""
    while len({ending[-1] for ending in endings}) == 1:
        shorter = [ending[:-1] for ending in endings]
        if any(one == other[: len(one)] for one, other in itertools.permutations(shorter, 2)):
            break  # Only the close tells "1" from "10".
        endings = shorter
    return endings


def _without_last(inputs: Any, tokens: int) -> dict[str, Any]:
    shape = inputs["input_ids"].shape
    return {name: value[:, :-tokens] if value.shape == shape else value for name, value in inputs.items()}

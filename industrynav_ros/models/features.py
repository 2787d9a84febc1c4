"""A frozen vision encoder's output, kept so that a frame with several questions is encoded once."""

import copy
import hashlib
from collections import OrderedDict
from typing import Any

import torch

MAX_BYTES = 256 * 2**20


def remember_image_features(model: Any) -> None:
    """For a CPU, where encoding an image costs more than reading the question. Results do not change."""
    inner = model.base_model
    if hasattr(inner, "get_image_features"):
        inner.get_image_features = _Memory(inner.get_image_features)


class _Memory:
    def __init__(self, encode: Any) -> None:
        self.__wrapped__ = encode
        self._kept: OrderedDict[bytes, Any] = OrderedDict()
        self._bytes = 0

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        key = _digest([*arguments, *keywords, *keywords.values()])
        if key not in self._kept:
            with torch.no_grad():
                output = self.__wrapped__(*arguments, **keywords)
            if getattr(output, "pooler_output", None) is None:
                return output
            # It is the largest part, and only the pooled one is read.
            output.last_hidden_state = torch.empty(0)
            self._keep(key, output)
        self._kept.move_to_end(key)
        return copy.copy(self._kept[key])

    def _keep(self, key: bytes, output: Any) -> None:
        self._bytes += _size(output)
        while self._kept and self._bytes > MAX_BYTES:
            self._bytes -= _size(self._kept.popitem(last=False)[1])
        self._kept[key] = output


def _digest(values: list[Any]) -> bytes:
    digest = hashlib.sha256()
    for value in values:
        if isinstance(value, torch.Tensor):
            digest.update(value.contiguous().numpy().data)
        digest.update(repr(getattr(value, "shape", value)).encode())
    return digest.digest()


def _size(value: Any) -> int:
    if isinstance(value, dict | list | tuple):
        return sum(map(_size, value.values() if isinstance(value, dict) else value))
    return int(getattr(value, "nbytes", 0))

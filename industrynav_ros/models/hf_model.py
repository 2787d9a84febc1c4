"""A Hugging Face vision-language model and its processor. Answering and training encode a prompt alike."""

import copy
import hashlib
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
import transformers
from PIL import Image

from industrynav_ros.core.camera import Rgb
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import user_path
from industrynav_ros.core.text import encodable
from industrynav_ros.models.model_files import base_of, disk_first

_FEATURE_CACHE_BYTES = 256 * 2**20


def _cache_image_features(model: Any) -> None:
    """Cache image features, which on a CPU cost more than the question. Results do not change."""
    inner = model.base_model
    if hasattr(inner, "get_image_features"):
        inner.get_image_features = _FeatureCache(inner.get_image_features)


class _FeatureCache:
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
        while self._kept and self._bytes > _FEATURE_CACHE_BYTES:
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


class HfModel:
    """`name` is a model on the hub, or the folder of a model or adapter. Code within is never run."""

    def __init__(self, name: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.on_gpu = bool(torch.cuda.is_available())
        try:
            disk_first(base_of(name) or name, partial(self._load, name))
        except Exception as error:  # The hub, the disk and each architecture have errors of their own.
            raise InputError(
                f"Cannot load the model '{name}': {first_line(error)} Give the name of a "
                "vision-language model on Hugging Face, or its folder. The first use needs the network."
            ) from None
        if hasattr(self.processor.image_processor, "do_image_splitting"):
            self.processor.image_processor.do_image_splitting = False  # Each tile costs as much as the image.
        if not self.on_gpu:
            _cache_image_features(self.model)

    def chat(self, text: str, images: int, answer: str | None = None) -> str:
        """A question in the model's chat format. An answer ends with the mark that ends a turn."""
        turns = [_turn("user", self._plain(text), images)]
        if answer is None:
            return str(self.processor.apply_chat_template(turns, add_generation_prompt=True))
        turns.append(_turn("assistant", self._plain(answer), 0))
        return str(self.processor.apply_chat_template(turns)).rstrip()

    def tokens(self, chat: str) -> list[int]:
        return list(self.processor.tokenizer.encode(chat, add_special_tokens=False))

    def encode(self, chats: Sequence[str], images: Sequence[Sequence[Rgb]], upscale: bool) -> Any:
        """A batch, padded on the right."""
        pictures = [[Image.fromarray(image) for image in own] for own in images] if any(images) else None
        with self._tile(None if upscale or not pictures else max(pictures[0][0].size)):
            inputs = self.processor(
                text=list(chats),
                images=pictures,
                add_special_tokens=False,
                padding=len(chats) > 1,
                return_tensors="pt",
            )
        return inputs.to(self.model.device, dtype=self.model.dtype)

    def _load(self, name: str, local_files_only: bool) -> None:
        base = base_of(name)
        source = str(user_path(base or name)) if (base or name).startswith("~") else base or name
        dtype = "auto" if self.on_gpu else torch.float32  # Half precision is slow on most CPUs.
        options: dict[str, Any] = {"trust_remote_code": False, "local_files_only": local_files_only}
        self.processor = transformers.AutoProcessor.from_pretrained(source, **options)
        self.processor.tokenizer.padding_side = "right"
        loader = transformers.AutoModelForImageTextToText
        for_adapter = {"local_files_only": local_files_only}  # Its search for an adapter has its own options.
        model = loader.from_pretrained(source, dtype=dtype, adapter_kwargs=for_adapter, **options)
        if base:
            import peft

            model = peft.PeftModel.from_pretrained(model, str(user_path(name))).merge_and_unload()
        self.model = model.to("cuda" if self.on_gpu else "cpu").eval()

    def _plain(self, text: str) -> str:
        """A control token that a question happens to spell, such as <image>, stays text."""
        for token in self.processor.tokenizer.all_special_tokens:
            text = text.replace(token, f"{token[0]} {token[1:]}")
        return encodable(text)

    @contextmanager
    def _tile(self, side: int | None) -> Iterator[None]:
        """Shrink the tile of SmolVLM and its kin to the whole tokens that an image of this side fills."""
        processor, images = self.processor, self.processor.image_processor
        if side is None or not (hasattr(processor, "image_seq_len") and hasattr(images, "max_image_size")):
            yield
            return
        usual = images.size, images.max_image_size, processor.image_seq_len
        most = round(processor.image_seq_len**0.5)
        token_side = images.max_image_size["longest_edge"] // most
        across = min(-(-side // token_side), most)
        images.size = images.max_image_size = {"longest_edge": across * token_side}
        processor.image_seq_len = across**2
        try:
            yield
        finally:
            images.size, images.max_image_size, processor.image_seq_len = usual


def first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".") + "."


def _turn(role: str, text: str, images: int) -> dict[str, Any]:
    return {
        "role": role,
        "content": [*({"type": "image"} for _ in range(images)), {"type": "text", "text": text}],
    }

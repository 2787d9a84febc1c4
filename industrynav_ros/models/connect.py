"""Checks a model's settings, and creates the local or remote backend for them."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.extras import require_extra
from industrynav_ros.models.backend import Backend
from industrynav_ros.models.credentials import DIGEST, has_joined_field, looks_random, shown_body
from industrynav_ros.models.endpoint import KEEP_IT_OUT, find_endpoint
from industrynav_ros.models.model_files import base_of
from industrynav_ros.models.settings import MAX_EXTRA_BODY, ModelSettings

LOCAL_PREFIX = "local:"
_OUR_FIELDS = {"model", "messages", "stream", "n", "max_tokens", "max_completion_tokens"}
_CREDENTIAL = re.compile(
    r'"[\w-]*(api[_-]?key|authorization|secret|password|access[_-]?token)": (?!"[^"]*\$\{)', re.IGNORECASE
)
_PASSWORD_IN_URL = re.compile(r'://[^/\s"@:]*:[^/\s"@]+@')
_MAY_BE_A_KEY = re.compile(
    r'(?:key|token|auth|credential)s?": \[?"[^"]*|[?&][\w-]*(?:key|token|sig)=[^"&]*'
    r"|\b(?:sk-|hf_|gsk_|xai-|AIza|Bearer )[\w-]*",
    re.IGNORECASE,
)
"""These count only if they look random, since `stop_token` or `sort_key` are ordinary options."""


def chooses_by_likelihood(settings: ModelSettings) -> bool:
    """Whether the model runs in this process, where `vlm` takes the likeliest action in place of a reply."""
    return (settings.model or "").startswith(LOCAL_PREFIX)


def holds_credential(fields: Mapping[str, Any]) -> bool:
    """Whether a value is written out under a name such as `api_key`."""
    return bool(_CREDENTIAL.search(json.dumps(fields)))


def require_no_credential(planner_options: Mapping[str, Any]) -> None:
    """A planner's options are published in full, in run.json, in labels and in the methods paragraph."""
    text = json.dumps(planner_options)
    has_key = any(map(looks_random, _MAY_BE_A_KEY.findall(text)))
    if has_key or holds_credential(planner_options) or _PASSWORD_IN_URL.search(text):
        raise InputError(
            "planner_options holds a credential, which would be stored. "
            "Have the planner read it from an environment variable."
        )


def check(settings: ModelSettings) -> None:
    """Raise InputError for whatever can be known to be wrong without the network."""
    if settings.model is None:
        return
    if not settings.model.removeprefix(LOCAL_PREFIX).strip():
        raise InputError("The model's name is empty. Give one, such as openai/gpt-6-luna or local:NAME.")
    if chooses_by_likelihood(settings):
        _check_local(settings)
    elif taken := sorted(_OUR_FIELDS & settings.extra_body.keys()):
        raise InputError(
            f"extra_body may not set '{taken[0]}'. A request is one message for one whole reply, "
            "and `model` and `max_tokens` are settings of their own."
        )
    elif has_joined_field(settings.extra_body):
        raise InputError(
            "extra_body has a name and its value run together. Put a colon and a space between them, "
            "as in {top_k: 20}."
        )
    elif holds_credential(settings.extra_body):
        raise InputError(f"extra_body holds a credential, {KEEP_IT_OUT}")
    elif DIGEST.search(json.dumps(settings.extra_body)):
        raise InputError("extra_body has a hidden value, as a stored run shows it. Give the real value.")
    elif len(json.dumps(shown_body(settings.extra_body))) > MAX_EXTRA_BODY:
        raise InputError(f"extra_body has too many texts to be stored in {MAX_EXTRA_BODY >> 10} kB.")
    else:
        find_endpoint(settings)


def connect(settings: ModelSettings, checks_counts: bool = True) -> Backend:
    """A backend to share among episodes and then close. Nothing is sent or loaded until the first call.

    Unless `checks_counts` is false, it stops when a token count shows that part of a prompt was lost.
    """
    if settings.model is None:
        raise InputError("This planner needs a model. Name one with --model.")
    check(settings)
    # Imported here, since torch and openai each take seconds.
    if chooses_by_likelihood(settings):
        from industrynav_ros.models.local import LocalBackend

        return LocalBackend(settings, settings.model.removeprefix(LOCAL_PREFIX))
    from industrynav_ros.models.remote import RemoteBackend

    return RemoteBackend(settings, find_endpoint(settings), checks_counts)


def _check_local(settings: ModelSettings) -> None:
    if settings.base_url or settings.extra_body:
        raise InputError(
            f"{settings.model} runs in this process, so it takes no base_url or extra_body. "
            f"Leave those out, or drop '{LOCAL_PREFIX}' to use a server."
        )
    needed = ["peft"] * (base_of(str(settings.model).removeprefix(LOCAL_PREFIX)) is not None)
    prepare_torch(str(settings.model), *needed)


def prepare_torch(user: str, *more: str) -> None:
    """Require the `local` extra, with `more` modules, for the feature `user`. Call it before torch loads."""
    require_extra("local", user, "torch", "transformers", *more)
    # Torch's threads spin by default, which is several times slower on cores that others use too.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

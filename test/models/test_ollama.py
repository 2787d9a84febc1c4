"""What `doctor --model` says of Ollama's context. The list of loaded models is shaped as in its source."""

import pytest

from industrynav_ros.api.doctor import doctor
from industrynav_ros.models import ollama
from support import model_server
from support.model_server import ModelServer, says


def loaded(context, name="seer:latest"):
    return {"models": [{"name": "other:1b", "context_length": 8}, {"name": name, "context_length": context}]}


@pytest.fixture
def examine(monkeypatch):
    """Gives the finding about the context, and the paths that were fetched with GET."""
    monkeypatch.setattr("industrynav_ros.api.doctor.renderer_name", lambda: "not needed")
    monkeypatch.setattr("industrynav_ros.api.doctor.require_ros", lambda who: None)

    def run(listing, is_ollamas_port=True, **settings):
        paths = []

        def get(handler):
            paths.append(handler.path)
            handler.answer(200, listing, {})

        monkeypatch.setattr(model_server._Handler, "do_GET", get, raising=False)
        with ModelServer(script=[says("Green"), says("Yellow")]) as server:
            monkeypatch.setattr(ollama, "PORT", server.port if is_ollamas_port else 0)
            found = {line.subject: line for line in doctor(model="seer", base_url=server.url, **settings)}
        assert found["Model"].verdict == "ok"
        return found.get("Context"), paths

    return run


def test_the_default_context_gets_a_warning_with_the_fix(examine):
    warning, paths = examine(loaded(4096))
    assert (warning.verdict, paths) == ("warn", ["/api/ps"])
    assert warning.text.endswith("OLLAMA_CONTEXT_LENGTH=16384.")


@pytest.mark.parametrize(
    ("context", "settings", "warns"),
    [
        (16384, {}, False),
        (16384, {"max_tokens": 16000}, True),
        (4096, {"max_tokens": 512}, False),
        (4096, {"max_tokens": 512, "top_down": True}, True),
    ],
)
def test_the_images_and_the_cap_on_a_reply_must_fit(examine, context, settings, warns):
    assert bool(examine(loaded(context), **settings)[0]) == warns


@pytest.mark.parametrize(
    "listing",
    [b"<html>", [], {"models": [{"name": "seer"}]}, loaded("4k"), loaded(0), loaded(4096, "seer:2b")],
)
def test_a_server_that_does_not_tell_the_models_context_gets_no_warning(examine, listing):
    assert examine(listing) == (None, ["/api/ps"])


def test_a_server_on_another_port_is_not_asked(examine):
    assert examine(loaded(4096), is_ollamas_port=False) == (None, [])

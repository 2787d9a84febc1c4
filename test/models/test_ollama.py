"""Ollama's context, in `doctor --model` and in a run. Its list of models is shaped as in its source."""

import pytest

from industrynav_ros.api.doctor import doctor
from industrynav_ros.core.errors import OutageError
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


@pytest.fixture
def small_context(server, monkeypatch):
    def get(handler):
        handler.answer(200, loaded(4096), {})

    monkeypatch.setattr(model_server._Handler, "do_GET", get, raising=False)
    monkeypatch.setattr(ollama, "PORT", server.port)


def counted(text, prompt_tokens, reply_tokens, finish_reason="stop"):
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": reply_tokens}
    return says(text, finish_reason, beside={"usage": usage})


def test_a_reply_for_which_part_of_the_prompt_was_dropped_is_not_used(server, models, small_context):
    server.script = [counted("fits", 3000, 1096), counted("blind", 3000, 1097)]
    model = models.open(model="seer")
    assert model.ask("Hello").text == "fits"
    with pytest.raises(OutageError, match=r"holds 4096 tokens.*took 4097.*OLLAMA_CONTEXT_LENGTH"):
        model.ask("Again")
    assert [line["reply"] for line in models.lines] == ["fits"]


def test_a_model_that_never_ends_has_given_its_reply(server, models, small_context):
    server.script = [counted("And so on", 2000, tokens, "length") for tokens in (2048, 8192, 32768)]
    assert models.open(model="seer").ask("Hello").cut

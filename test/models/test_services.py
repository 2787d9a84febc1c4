"""Azure OpenAI, Anthropic and llama.cpp, each in its own words.

llama.cpp's are what build 9222 answered. The others come from the vendors' manuals and their users' reports.
"""

import numpy as np
import pytest

from industrynav_ros.api.doctor import doctor
from industrynav_ros.core.errors import InputError, OutageError
from industrynav_ros.models.endpoint import find_endpoint
from industrynav_ros.models.errors import classify_error
from industrynav_ros.models.throttle import Throttle
from industrynav_ros.navigation.settings import Agent
from support.model_server import calls, error, refuses, says, send

ASKING = {"role": "user", "content": "How far?"}
MEASURE = {"type": "function", "function": {"name": "measure"}}
THINKING = {"thinking": {"type": "enabled", "budget_tokens": 4000}}


@pytest.mark.parametrize(
    ("path", "key", "own_header"),
    [
        ("/openai/deployments/eye/chat/completions?api-version=2024-10-21", "0a1b2c", "0a1b2c"),
        ("/openai/deployments/eye?api-version=2024-10-21", "eyJhbGc.e30.c2ln", None),
        ("/openai/v1/", "0a1b2c", None),
    ],
)
def test_azure_gets_a_key_and_a_token_where_each_of_its_apis_wants_them(
    server, models, monkeypatch, path, key, own_header
):
    monkeypatch.setenv("AZURE_KEY", key)
    server.root = "/openai/"
    models.open(base_url=server.url.removesuffix("/v1") + path, api_key_env="AZURE_KEY").ask("Hello")
    headers = server.requests[0].headers
    assert (headers["authorization"], headers.get("api-key")) == (f"Bearer {key}", own_header)


def test_an_image_that_azure_filters_does_not_stop_the_model(server, models):
    words = "Your input image may contain content that is not allowed by our content safety system."
    server.script = [error(400, words, code="content_policy_violation"), says("fine")]
    model = models.open()
    with pytest.raises(OutageError, match="content filter"):
        model.ask("Hello")
    assert model.ask("Again").text == "fine"


@pytest.mark.parametrize(
    ("headers", "seconds"), [({}, 9), ({"retry-after-ms": "1500"}, 1.5), ({"retry-after": "2"}, 2)]
)
def test_azures_wait_is_read_from_either_header_or_its_words(headers, seconds):
    words = "Requests have exceeded token rate limit of your current tier. Please retry after 9 seconds."
    assert classify_error(429, {"error": {"message": words}}, headers).retry_after == seconds


def test_only_anthropic_is_told_the_workspace(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "secret")
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")
    own = Agent(base_url="https://api.anthropic.com/v1")
    other = Agent(base_url="https://lab.example/v1", api_key_env="ANTHROPIC_API_KEY")
    assert find_endpoint(own).headers["anthropic-workspace-id"] == "wrkspc_1"
    assert find_endpoint(other).headers == {"authorization": "Bearer secret"}
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "two\nlines")
    with pytest.raises(InputError, match=r"^ANTHROPIC_WORKSPACE_ID"):
        find_endpoint(own)


@pytest.mark.parametrize(
    ("fault", "told"),
    [
        (error(400, "anthropic-workspace-id is required for this key"), "ANTHROPIC_WORKSPACE_ID"),
        (error(400, "You have reached your specified API usage limits."), "no credit"),
        (error(429, "Paused.", details={"error_code": "enforced_spend_limit_reached"}), "no credit"),
        (error(400, "`max_tokens` must be greater than `thinking.budget_tokens`."), "Raise max_tokens"),
    ],
)
def test_what_anthropic_needs_the_user_for_stops_the_model(server, models, fault, told):
    server.script = [fault]
    with pytest.raises(InputError, match=told):
        models.open(extra_body=THINKING).ask("Hello")
    assert len(server.requests) == 1


def test_thinking_stays_where_anthropic_refuses_a_temperature_beside_it(server, models):
    complaint = {"message": "`temperature` may only be set to 1 when thinking is enabled."}
    server.otherwise = refuses(lambda body: "temperature" in body and complaint)
    reply = models.open(temperature=0, extra_body=THINKING).ask("Hello")
    assert (reply.adaptations, reply.options["thinking"]) == (("temperature left out",), THINKING["thinking"])


@pytest.mark.parametrize(("temperature", "kept"), [(1.0, {"temperature": 1.0}), (1.5, {})])
def test_what_anthropic_ignores_is_left_out_and_recorded_so(server, models, monkeypatch, temperature, kept):
    monkeypatch.setattr("industrynav_ros.models.request_options.ANTHROPIC", "127.0.0.1")
    model = models.open(temperature=temperature, extra_body={"reasoning_effort": "high", "top_p": 0.9})
    reply = model.ask("Hello")
    assert reply.options == {"top_p": 0.9, "max_tokens": 2048, **kept}
    assert reply.adaptations[:2] == ("reasoning_effort left out", "seed left out")
    assert ("temperature left out" in reply.adaptations) == (not kept)


def test_a_key_does_not_go_to_azure_unencrypted(monkeypatch):
    monkeypatch.setenv("AZURE_KEY", "secret")
    with pytest.raises(InputError, match="unencrypted"):
        find_endpoint(Agent(base_url="http://lab.openai.azure.com/openai/v1", api_key_env="AZURE_KEY"))


def test_no_blank_text_is_sent_since_anthropic_refuses_it(server, models):
    call = {"id": "id0", "type": "function", "function": {"name": "measure", "arguments": "{}"}}
    messages = [
        ASKING,
        {"role": "assistant", "content": ""},
        ASKING,
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "id0", "content": "3 m"},
        {"role": "user", "content": [np.zeros((8, 8, 3), np.uint8), " "]},
    ]
    models.open().chat(messages, [MEASURE])
    sent = [message["content"] for message in server.requests[0].body["messages"]]
    assert (sent[1], sent[3], [part["type"] for part in sent[5]]) == ("(no answer)", None, ["image_url"])


def llama_says(content, finish_reason="stop", tokens=20):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 249, "completion_tokens": tokens}
    return send({"model": "smol.gguf", "choices": [choice], "usage": usage}, headers={"Server": "llama.cpp"})


def test_requests_that_fill_llama_cpps_context_together_are_sent_again_fewer_at_once(
    server, models, monkeypatch
):
    eased = []
    monkeypatch.setattr(Throttle, "decrease", lambda _: eased.append(True))
    server.script = [error(500, "Context size has been exceeded.", type="server_error"), says("fine")]
    assert (models.open().ask("Hello").text, len(eased)) == ("fine", 1)


def test_a_reply_that_llama_cpps_context_cuts_is_not_held_against_the_model(server, models):
    server.otherwise = llama_says("I think", "length", tokens=7)
    with pytest.raises(OutageError, match=r"context is too short.*--ctx-size"):
        models.open().ask("Hello")
    assert (len(server.requests), models.lines) == (1, [])


def test_a_model_that_runs_on_until_llama_cpps_context_is_full_has_given_its_reply(server, models):
    server.script = [llama_says("And so on", "length", tokens) for tokens in (2048, 3847, 3847)]
    assert models.open().ask("Hello").cut


def test_output_that_llama_cpp_cannot_parse_is_asked_for_with_another_seed(server, models):
    server.script = [error(500, "Failed to parse input at pos 12: <tool_call>")] * 2 + [says("fine")]
    assert models.open().ask("Hello").text == "fine"
    assert server.requests[0].body["seed"] != server.requests[2].body["seed"]


def test_a_chat_template_that_leaves_tools_out_stops_the_model(server, models):
    server.root, server.script = "/", [llama_says("Far."), send({"prompt": "user: Hello"})]
    with pytest.raises(InputError, match=r"takes no tools.*chat template"):
        models.open().chat([ASKING], [MEASURE])
    assert (server.requests[1].path, models.lines) == ("/apply-template", [])


def shows_tools(handler):
    send({"prompt": str(handler.received.body["tools"])})(handler)


@pytest.mark.parametrize("template", [shows_tools, error(404, "File Not Found"), send(b"<html>")])
def test_a_template_that_shows_tools_or_cannot_be_seen_is_asked_about_once(server, models, template):
    server.root, server.script, server.otherwise = "/", [llama_says("Far."), template], llama_says("Far.")
    model = models.open()
    assert [model.chat([ASKING], [MEASURE]).text for _ in range(2)] == ["Far.", "Far."]
    assert len(server.requests) == 3


def test_the_reasoning_before_a_call_goes_back_with_it_also_on_resume(server, models):
    server.script = [calls(("measure", {}), reasoning_content="I should measure.")]
    for model in (models.open, lambda: models.open(earlier=models.lines)):
        assert model().chat([ASKING], [MEASURE]).message["reasoning_content"] == "I should measure."
    assert len(server.requests) == 1


def test_doctor_passes_a_model_without_sight_once_its_advice_is_followed(server, monkeypatch):
    monkeypatch.setattr("industrynav_ros.api.doctor.renderer_name", lambda: "not needed")
    monkeypatch.setattr("industrynav_ros.api.doctor.require_ros", lambda who: None)
    blind = error(500, "image input is not supported - hint: you may need to provide the mmproj")
    server.otherwise = lambda handler: (blind if handler.received.images else says("Green."))(handler)

    def finding(**settings):
        return next(f for f in doctor(model="m", base_url=server.url, **settings) if f.subject == "Model")

    assert finding().text.endswith("set image=false.")
    assert finding(image=False).verdict == "ok"
    server.otherwise = error(401, "Invalid API Key")
    assert finding(image=False).verdict == "FAIL"

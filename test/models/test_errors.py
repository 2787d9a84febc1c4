"""Faults that waiting cannot cure, each in the words of several services."""

import pytest

from industrynav_ros.core.errors import InputError
from support.model_server import error, says, send


def in_array(status, message, **more):
    return send([{"error": {"code": status, "message": message, **more}}], status)


def gemini_quota(quota):
    details = [{"violations": [{"quotaId": f"GenerateRequests{quota}PerProjectPerModel-FreeTier"}]}]
    return in_array(429, "You exceeded your current quota, please check your plan.", details=details)


LASTING = {
    "key was refused.*api_key_env": [
        error(401, "No auth credentials found"),
        send(b"", 401),
        in_array(400, "API key not valid. Please pass a valid API key.", status_text="INVALID_ARGUMENT"),
        in_array(400, "API key expired. Please renew the API key."),
        send({"error": {"code": 401, "message": "User not found."}}),
        send({"error": {"code": "invalid_api_key", "message": "Incorrect API key provided"}}),
    ],
    "no credit.*Add credit": [
        error(402, "This request requires more credits, or fewer max_tokens. You can only afford 26."),
        error(429, "You exceeded your current quota.", type="insufficient_quota"),
        error(400, "Your credit balance is too low to access the API."),
        error(403, "Key limit exceeded (total limit)."),
        send({"choices": [{"message": {"content": "{"}, "error": {"code": 402, "message": "Top up"}}]}),
    ],
    "daily quota.*tomorrow": [
        error(429, "Rate limit exceeded: free-models-per-day. Add 10 credits to unlock more."),
        error(429, "Rate limit reached on tokens per day (TPD): Limit 500000."),
        gemini_quota("PerDay"),
    ],
    "unknown.*model's id": [
        error(404, "The model `acme/eye-1` does not exist."),
        error(400, "acme/eye-1 is not a valid model ID"),
        send({"error": 'model "acme/eye-1" not found, try pulling it first'}, 404),
        send({"object": "error", "message": "The model `acme/eye-1` does not exist.", "code": 404}),
    ],
    "takes no images.*image=false": [
        error(404, "No endpoints found that support image input"),
        error(400, "Invalid content type. image_url is only supported by certain models."),
        error(400, "acme/eye-1 is not a multimodal model"),
        error(400, "Model does not support images. Please use a model that does."),
        error(400, "At most 0 image(s) may be provided in one request."),
        error(500, "image input is not supported - hint: you may need to provide the mmproj"),
        error(500, "this model is missing data required for image input"),
    ],
    "limit on.*images.*5 MB.*image_size": [error(400, "image exceeds 5 MB maximum: 6291456 bytes")],
    "limit on.*images.*most 1 image.*top_down": [error(400, "At most 1 image(s) may be provided.")],
    "limit on.*images": [
        send(b"<html><h1>413 Request Entity Too Large</h1></html>", 413),
        error(500, "vision model only supports a single image per message"),
        error(400, "Provider returned error", metadata={"raw": '{"message": "Too many images in request"}'}),
    ],
    "access is denied.*region": [error(403, "This model is not available in your region.")],
    "context is too short.*history": [error(400, "the request exceeds the available context size")],
    "refused.*reasoning_effort.*extra_body": [error(400, "Unrecognized request argument: reasoning_effort")],
}


@pytest.mark.parametrize(("told", "fault"), [(told, fault) for told in LASTING for fault in LASTING[told]])
def test_a_lasting_fault_stops_the_model_at_once_with_its_cause_and_fix(server, models, told, fault):
    server.script = [fault]
    backend = models.backend()
    for _ in range(2):
        with pytest.raises(InputError, match=told):
            models.episode(backend).ask("Hello")
    assert (len(server.requests), models.lines) == (1, [])


def test_other_models_go_on(server, models):
    server.script = [error(402, "No credit"), says("fine")]
    with pytest.raises(InputError):
        models.open().ask("Hello")
    assert models.open(model="acme/eye-2").ask("Hello").text == "fine"


def test_a_quota_per_minute_is_waited_out_though_it_reads_like_a_daily_one(server, models):
    server.script = [gemini_quota("PerMinute"), says("fine")]
    assert models.open().ask("Hello").text == "fine"


def test_a_base_url_without_its_v1_is_named(server, models):
    with pytest.raises(InputError, match=r"path is unknown.*/v1"):
        models.open(base_url=server.url.removesuffix("/v1")).ask("Hello")


def test_a_service_cannot_fill_or_drive_the_terminal(server, models):
    server.script = [error(401, "\x1b[2J\n{braces}" + "long " * 10_000)]
    with pytest.raises(InputError) as raised:
        models.open().ask("Hello")
    assert len(str(raised.value)) < 700
    assert str(raised.value).isprintable()

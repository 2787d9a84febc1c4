from concurrent.futures import ThreadPoolExecutor

import pytest

from industrynav_ros.core.errors import InputError
from support.model_server import error, refuses

SETTINGS = {"temperature": 0.2, "extra_body": {"response_format": {"type": "json_object"}}}
ALL = {"max_tokens", "temperature", "seed", "response_format"}


def unsupported(*names):
    """Names one parameter at a time, as OpenAI does."""

    def complain(body):
        name = next((name for name in names if name in body), None)
        hint = " Use 'max_completion_tokens' instead." if name == "max_tokens" else ""
        return name and {"error": {"message": f"'{name}' is not supported with llama-vision.{hint}"}}

    return refuses(complain)


def test_a_request_is_one_plain_completion_with_a_cap_and_a_seed(server, models):
    reply = models.open(extra_body={"provider": {"only": ["acme"]}}).ask("Hello")
    (request,) = server.requests
    sent = {"max_tokens": 2048, "seed": request.body["seed"], "provider": {"only": ["acme"]}}
    assert request.body == {"model": "acme/eye-1", "messages": [{"role": "user", "content": "Hello"}], **sent}
    assert (reply.options, reply.adaptations) == (sent, ())


def test_null_in_extra_body_leaves_an_option_out(server, models):
    assert models.open(extra_body={"seed": None}).ask("Hello").options == {"max_tokens": 2048}


@pytest.mark.parametrize("name", ["temperature", "seed", "response_format"])
def test_a_refused_option_is_left_out_once_recorded_and_warned_of(server, models, caplog, name):
    server.otherwise = unsupported(name)
    backend = models.backend(retries=0, **SETTINGS)
    models.episode(backend).ask("Hello")
    models.episode(backend).ask("Again")
    assert len(server.requests) == 3
    assert [set(line["options"]) for line in models.lines] == [ALL - {name}] * 2
    assert [line["adaptations"] for line in models.lines] == [[f"{name} left out"]] * 2
    assert len(caplog.messages) == 1


def test_many_threads_adapt_to_refusals_that_come_one_after_another(server, models):
    server.otherwise = unsupported(*ALL)
    backend = models.backend(retries=0, **SETTINGS)
    with ThreadPoolExecutor(16) as pool:
        replies = list(pool.map(lambda _: models.episode(backend).ask("Hello"), range(16)))
    assert [reply.options for reply in replies] == [{"max_completion_tokens": 2048}] * 16


def test_several_refusals_in_one_array_cost_one_more_request(server, models):
    def complain(body):
        faults = [f'Unknown name "{name}": Cannot find field.' for name in ALL & set(body)]
        return faults and [{"error": {"code": 400, "message": "\n".join(faults)}}]

    server.otherwise = refuses(complain)
    reply = models.open(**SETTINGS).ask("Hello")
    assert (len(server.requests), len(reply.adaptations)) == (2, 4)


def test_an_error_that_echoes_the_request_drops_only_what_it_names(server, models):
    def complain(body):
        fault = {"loc": ["body", "seed"], "msg": "Extra inputs are not permitted", "input": str(body)}
        return "seed" in body and {"detail": [fault]}

    server.otherwise = refuses(complain)
    assert set(models.open(**SETTINGS).ask("Hello").options) == ALL - {"seed"}


@pytest.mark.parametrize(
    ("message", "cap"),
    [
        ("max_tokens is too large: {}. This model supports at most 1500 completion tokens.", 1500),
        ("max_tokens: {} > 1500, which is the maximum allowed number of output tokens", 1500),
        ("Range of max_tokens should be [1, 1500]", 1500),
        (
            "'max_tokens' or 'max_completion_tokens' is too large: {}. The maximum context length is 4096",
            1024,
        ),
    ],
)
def test_a_cap_that_is_too_large_is_lowered_and_not_dropped(server, models, message, cap):
    server.otherwise = refuses(
        lambda body: body["max_tokens"] > 1500 and {"message": message.format(body["max_tokens"])}
    )
    reply = models.open().ask("Hello")
    assert (reply.options["max_tokens"], reply.adaptations) == (cap, (f"max_tokens limited to {cap}",))


@pytest.mark.parametrize("message", ["max_tokens is too large", "seed, temperature, max_tokens: no"])
def test_adapting_ends_when_the_service_goes_on_complaining(server, models, message):
    server.otherwise = error(400, message)
    with pytest.raises(InputError, match=message):
        models.open(**SETTINGS).ask("Hello")
    assert len(server.requests) <= 5


def test_a_model_called_seed_is_not_taken_for_the_option(server, models):
    server.script = [error(400, "bytedance-seed/seed-2.0-mini cannot do that")]
    with pytest.raises(InputError, match="cannot do that"):
        models.open().ask("Hello")

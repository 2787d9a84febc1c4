import numpy as np
import pytest

from industrynav_ros.core.errors import InputError
from support.model_server import says

COUNTS = {"prompt_tokens": 1000, "completion_tokens": 50}
PRICES = {"input_price": 2.0, "output_price": 10.0}
TEXT = "one two three four five " * 40  # 200 words, so at least 200 tokens
IMAGE = np.zeros((512, 512, 3), np.uint8)


@pytest.fixture
def reply_with(server, models):
    def ask(usage, **settings):
        server.script = [says("Hi", beside={"usage": usage})]
        return models.open(**settings).ask("Hello")

    return ask


@pytest.mark.parametrize("usage", [None, {}, {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}])
def test_usage_that_was_not_told_is_unknown_and_not_zero(reply_with, usage):
    reply = reply_with(usage, **PRICES)
    assert (reply.prompt_tokens, reply.reply_tokens, reply.cost) == (None, None, None)


@pytest.mark.parametrize(
    ("usage", "prices", "cost"),
    [
        ({"cost": 0.5}, PRICES, 0.5),
        ({"cost": 0}, PRICES, 0.0),
        ({"cost": 0.5, "is_byok": False, "cost_details": {"upstream_inference_cost": 0.5}}, {}, 0.5),
        ({"cost": 0, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.25}}, {}, 0.25),
        ({"cost": 0.01, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.25}}, {}, 0.25),
        ({"cost": 0, "is_byok": True}, {}, None),
        ({}, PRICES, 0.0025),
        ({}, {"input_price": 2.0}, None),
        ({}, {}, None),
    ],
)
def test_cost_is_the_services_or_else_from_the_prices_and_never_a_sum(reply_with, usage, prices, cost):
    assert reply_with(COUNTS | usage, **prices).cost == cost


@pytest.mark.parametrize(
    "usage",
    [
        {
            "completion_tokens": 350,
            "total_tokens": 1350,
            "completion_tokens_details": {"reasoning_tokens": 300},
        },
        {
            "completion_tokens": 50,
            "total_tokens": 1350,
            "completion_tokens_details": {"reasoning_tokens": 300},
        },
        {
            "completion_tokens": 300,
            "total_tokens": 1350,
            "completion_tokens_details": {"reasoning_tokens": 50},
        },
        {"completion_tokens": 50, "total_tokens": 1350},
        {"completion_tokens": 50, "completion_tokens_details": {"reasoning_tokens": 300}},
        {"completion_tokens": 350, "completion_tokens_details": {"reasoning_tokens": 300}},
    ],
)
def test_thinking_tokens_are_counted_once_inside_or_outside_the_completion(reply_with, usage):
    assert reply_with({"prompt_tokens": 1000, **usage}).reply_tokens == 350


@pytest.mark.parametrize(("counted", "images"), [(210 + 85, [IMAGE]), (210, []), (210, [IMAGE[:64, :64]])])
def test_a_plausible_count_of_prompt_tokens_passes_without_a_word(server, models, caplog, counted, images):
    server.otherwise = says("Hi", beside={"usage": {"prompt_tokens": counted}})
    assert (models.open().ask(TEXT, images).text, caplog.messages) == ("Hi", [])


@pytest.mark.parametrize(
    ("counted", "images", "cause"), [(210, [IMAGE], "dropped the image: "), (128, [], "it cut the prompt")]
)
def test_too_few_prompt_tokens_stop_the_model_with_the_cause(server, models, counted, images, cause):
    server.otherwise = says("Hi", beside={"usage": {"prompt_tokens": counted}})
    backend = models.backend()
    for _ in range(2):
        with pytest.raises(InputError, match=cause):
            models.episode(backend).ask(TEXT, images)
    assert (len(server.requests), models.lines) == (1, [])


@pytest.mark.parametrize(
    "usage",
    [
        {"input_tokens": 10, "cache_read_input_tokens": 200},
        {"prompt_tokens": 10, "prompt_tokens_details": {"cached_tokens": 200}},
        {"prompt_tokens": 210, "prompt_tokens_details": {"cached_tokens": 200}},
    ],
)
def test_tokens_from_a_cache_are_counted_once_and_are_no_cut_prompt(server, models, usage):
    server.otherwise = says("Hi", beside={"usage": usage})
    assert models.open().ask(TEXT).prompt_tokens == 210

import pytest

from industrynav_ros.models import throttle
from support.model_server import ModelServer
from support.model_setup import Models


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture
def models(server, monkeypatch):
    monkeypatch.setattr(throttle, "FIRST_BACKOFF", 0.001)
    with Models(server.url) as opened:
        yield opened

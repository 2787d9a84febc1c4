import pytest


@pytest.fixture
def device():
    return "opengl"

from contextlib import ExitStack, closing

import pytest

from industrynav_ros.render.cpu.build import rasteriser
from industrynav_ros.render.renderer import Renderer


@pytest.fixture(scope="session")
def compiled():
    """The rasteriser's file, from the user's own cache."""
    return rasteriser()._name


@pytest.fixture(autouse=True)
def cache(compiled, tmp_path, monkeypatch):
    monkeypatch.setenv("INDUSTRYNAV_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(params=["cpu", "opengl"])
def device(request):
    return request.param


@pytest.fixture
def render(device, monkeypatch):
    """Opens renderers that are closed when the test ends."""
    monkeypatch.setenv("INDUSTRYNAV_RENDERER", device)
    with ExitStack() as stack:
        yield lambda world: stack.enter_context(closing(Renderer(world)))

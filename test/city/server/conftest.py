from dataclasses import replace

import pytest

from industrynav_ros.city.server import console
from industrynav_ros.core.pose import Point
from industrynav_ros.world.geography import Origin, Place
from support.airfields import FIELD
from support.chromium import PROGRAM, chromium
from support.serving import serving

PLACES = (
    Place(7, "Apteekki <b>Ö</b>", "pharmacy", Point(20, 4)),
    Place(8, "Kiosk", "kiosk", Point(-50, -45)),
)


@pytest.fixture(scope="module")
def url():
    """A server with a token. The tests of a module share it, so each takes agents of its own."""
    with serving(replace(FIELD, origin=Origin(60.0, 25.0), places=PLACES, credit="© <i>Mappers</i>")) as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    if not PROGRAM:
        pytest.skip("needs Chromium on PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def few_frames(monkeypatch):
    """At the full rate, drawing would take the processor from the browser."""
    monkeypatch.setattr(console, "_POLL", 0.25)
    monkeypatch.setattr(console, "_LARGE", console._LARGE._replace(period=1))
    monkeypatch.setattr(console, "_SMALL", console._SMALL._replace(period=4))
    monkeypatch.setattr(console, "_MAP_SIDE", 512)

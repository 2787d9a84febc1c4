"""Models for tests, closed when the test ends."""

from contextlib import ExitStack

from industrynav_ros.models.client import Model
from industrynav_ros.models.connect import connect
from industrynav_ros.models.journal import Journal
from industrynav_ros.navigation.settings import Agent


class Models(ExitStack):
    """Opens models at one address. `lines` is what their journals stored."""

    def __init__(self, url):
        super().__init__()
        self.url = url
        self.lines = []

    def backend(self, **settings):
        backend = connect(Agent(**{"model": "acme/eye-1", "base_url": self.url, **settings}))
        self.callback(backend.close)
        return backend

    def episode(self, backend, earlier=(), seed=0):
        return Model(backend, Journal(list(earlier), self.lines.append), seed)

    def open(self, earlier=(), seed=0, **settings):
        return self.episode(self.backend(**settings), earlier, seed)


def ask_once(url, **settings):
    with Models(url) as models:
        return models.open(retries=0, **settings).ask("Hello")

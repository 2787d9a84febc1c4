"""Caches of loaded worlds and of renderers, one per process."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from industrynav_ros.core.files import read_bytes
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.file import load_world
from industrynav_ros.world.model import World

_loading = threading.Lock()


def shared_world(path: Path) -> World:
    with _loading:
        return _load(path, read_bytes(path))


@lru_cache(maxsize=16)
def _load(path: Path, _content: bytes) -> World:
    return load_world(path)


class RendererPool:
    """Lends renderers to any thread. Loading a world frees the idle ones, but for the `spare` most recent."""

    def __init__(self, spare: int = 0) -> None:
        self._spare = spare
        self._renderers: dict[World, Renderer] = {}
        self._users: Counter[World] = Counter()
        self._lock = threading.Lock()
        self._building = threading.Lock()

    @contextmanager
    def showing(self, world: World) -> Iterator[Renderer]:
        with self._lock:
            self._users[world] += 1
            renderer = self._renderers.get(world)
        try:
            yield renderer or self._build(world)
        finally:
            with self._lock:
                self._users -= Counter([world])
                if world in self._renderers:
                    self._renderers[world] = self._renderers.pop(world)  # Now the most recent.

    def close(self) -> None:
        self._release_idle(0)

    def _build(self, world: World) -> Renderer:
        with self._building:
            with self._lock:
                if world in self._renderers:  # Another thread was first.
                    return self._renderers[world]
            self._release_idle(self._spare)
            renderer = Renderer(world)
            with self._lock:
                return self._renderers.setdefault(world, renderer)

    def _release_idle(self, keep: int) -> None:
        with self._lock:
            idle = [world for world in self._renderers if not self._users[world]]
            for world in idle[: max(len(idle) - keep, 0)]:
                self._renderers.pop(world).close()

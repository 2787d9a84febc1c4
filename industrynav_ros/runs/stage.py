"""Worlds and their renderers, shared by all the episodes of a process."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from industrynav_ros.core.files import read_text
from industrynav_ros.core.observation import Frame
from industrynav_ros.render.context import renderer_name
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.sim.sensors import sense
from industrynav_ros.sim.simulator import Simulator
from industrynav_ros.world.file import load_world
from industrynav_ros.world.model import World

OnGlThread = Callable[[Callable[[], Any]], Any]
"""Calls a function on the one thread that may use OpenGL, and returns its result."""
_loading = threading.Lock()


def shared_world(path: Path) -> World:
    with _loading:
        return _load(path, read_text(path))


@lru_cache(maxsize=16)
def _load(path: Path, _content: str) -> World:
    return load_world(path)


class Stage:
    """A renderer lives while an episode uses it, and after that until another world is needed."""

    def __init__(self, on_gl_thread: OnGlThread = lambda call: call()) -> None:
        self._on_gl_thread = on_gl_thread
        self._renderers: dict[World, Renderer] = {}
        self._users: Counter[World] = Counter()

    def renderer_name(self) -> str:
        name: str = self._on_gl_thread(renderer_name)
        return name

    @contextmanager
    def showing(self, world: World) -> Iterator[Callable[[Simulator, bool], Frame]]:
        """Yields a function that takes a simulator's frame, with or without the top-down view."""
        renderer = self._on_gl_thread(lambda: self._acquire(world))
        try:
            yield lambda simulator, top_down: self._on_gl_thread(lambda: sense(simulator, renderer, top_down))
        finally:
            self._on_gl_thread(lambda: self._users.subtract([world]))

    def close(self) -> None:
        """Call this on the OpenGL thread."""
        self._users.clear()
        self._release_idle()

    def _acquire(self, world: World) -> Renderer:
        if world not in self._renderers:
            self._release_idle()
            self._renderers[world] = Renderer(world)
        self._users[world] += 1
        return self._renderers[world]

    def _release_idle(self) -> None:
        for world in [world for world in self._renderers if self._users[world] <= 0]:
            self._renderers.pop(world).close()
            del self._users[world]

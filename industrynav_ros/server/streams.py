"""Live pictures for the console. Each is drawn once for all visitors, and none while nobody watches."""

import asyncio
import base64
import math
import time
from typing import NamedTuple

from industrynav_ros.server import pictures
from industrynav_ros.server.refusal import Refusal
from industrynav_ros.server.site import Site


class _Grade(NamedTuple):
    width: int
    height: int
    period: float


_LARGE, _SMALL = _Grade(768, 432, 1 / 15), _Grade(320, 180, 1 / 5)
_ATTENTION = 2.0
"""Seconds for which a visitor counts as watching."""
_IDLE = 0.05
_QUALITY = 80


class Streams:
    def __init__(self, site: Site) -> None:
        self._site = site
        self.serial = 0
        """Of the latest frame."""
        self._frames: dict[str, tuple[int, str]] = {}
        self._drawn = dict.fromkeys(site.roster.agents, 0.0)
        self._enlarged = dict.fromkeys(site.roster.agents, -math.inf)
        self._watched = -math.inf

    def watch(self, after: int, enlarged: str) -> dict[str, str]:
        """By agent, its latest JPEG in base64, if that is newer than the serial number `after`."""
        self._watched = time.monotonic()
        if enlarged in self._enlarged:
            self._enlarged[enlarged] = self._watched
        return {name: jpeg for name, (serial, jpeg) in self._frames.items() if serial > after}

    async def run(self) -> None:
        while True:
            now = time.monotonic()
            overdue = {name: (now - drawn) / self._grade(name).period for name, drawn in self._drawn.items()}
            name = max(overdue, key=overdue.__getitem__)
            if now - self._watched > _ATTENTION:
                await asyncio.sleep(_IDLE)
            elif overdue[name] < 1:
                await asyncio.sleep(_IDLE / 10)
            else:
                await self._refresh(name)

    async def _refresh(self, name: str) -> None:
        try:
            await self._site.draw(lambda: self._draw(name))
        except Refusal:  # The pictures that were asked for come first.
            await asyncio.sleep(_IDLE)

    def _grade(self, name: str) -> _Grade:
        return _LARGE if time.monotonic() - self._enlarged[name] < _ATTENTION else _SMALL

    def _draw(self, name: str) -> None:
        self._drawn[name], grade = time.monotonic(), self._grade(name)
        rgb = self._site.roster.agents[name].vehicle.view(width=grade.width, height=grade.height).rgb
        self.serial += 1
        self._frames[name] = self.serial, base64.b64encode(pictures.jpeg(rgb, _QUALITY)).decode()

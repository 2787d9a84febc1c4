"""The report's small pictures: the player's frames, and the plans of the worlds.

Made after a run, they would keep its user waiting, since each needs a bag decoded or a world loaded again.
So the local engine makes them while it has both at hand, and keeps them here, in memory. They are the same
bytes either way, and the report makes whatever it does not find.
"""

import base64
import threading
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.camera import Depth, Rgb, from_millimetres, to_millimetres
from industrynav_ros.core.files import read_bytes
from industrynav_ros.harness.manifest import sha256
from industrynav_ros.navigation.report.story import View, colour_depth, decode_camera
from industrynav_ros.render.pictures import shrunk
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.model import Bounds, World
from industrynav_ros.world.states import MoverStates

PLAN_SIZE = (1280, 768)
CAMERA_SIZE, DEPTH_SIZE, _JPEG_QUALITY = 448, 256, 70
MOST_FRAMES, _MOST_PLANS = 5000, 16
"""Some 200 MB and 50 MB."""

Plan = tuple[Rgb, Bounds]
PlayerFrame = list[str]
"""The camera's picture and the depth's, as JPEG in base64."""


def draw_plan(renderer: Renderer, world: World) -> Plan:
    """Without the movers, whose place holds for one instant only."""
    absent = MoverStates(np.full((len(world.movers), 5), np.nan))
    return renderer.top_down(absent, None, PLAN_SIZE), world.bounds


def player_frame(view: View) -> PlayerFrame:
    files = (cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1] for picture in view)
    return [base64.b64encode(file.tobytes()).decode() for file in files]


def frame_before_storing(jpeg: NDArray[np.uint8], depth: Depth, recorded_size: int) -> PlayerFrame:
    """The one that a bag will give for these images."""
    as_stored = from_millimetres(to_millimetres(shrunk(depth, DEPTH_SIZE, cv2.INTER_NEAREST)))
    return player_frame((decode_camera(jpeg, recorded_size, CAMERA_SIZE), colour_depth(as_stored)))


class Previews:
    """What the episodes of this process have made since the last report. Any thread may call."""

    def __init__(self) -> None:
        self.plans: dict[str, Plan] = {}
        """By the hash of the world's file."""
        self.frames: dict[Path, list[PlayerFrame]] = {}
        """By the bag of an episode that has ended."""
        self._reserved: dict[Path, int] = {}
        self._lock = threading.Lock()

    def add_plan(self, world_file: Path, renderer: Renderer, world: World) -> None:
        content = sha256(read_bytes(world_file))
        with self._lock:
            if content not in self.plans and len(self.plans) < _MOST_PLANS:
                self.plans[content] = draw_plan(renderer, world)

    def reserve(self, bag: Path, count: int) -> bool:
        """Whether there is room for so many frames of an episode that begins."""
        with self._lock:
            self.frames.pop(bag, None)
            if has_room := sum(self._reserved.values()) + count <= MOST_FRAMES:
                self._reserved[bag] = count
            return has_room

    def add_frames(self, bag: Path, frames: list[PlayerFrame]) -> None:
        with self._lock:
            self.frames[bag], self._reserved[bag] = frames, len(frames)

    def clear(self) -> None:
        with self._lock:
            self.plans, self.frames, self._reserved = {}, {}, {}


previews = Previews()

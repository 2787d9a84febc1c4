"""An episode for the player and the video: its steps in words, and the frames from its bag."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from industrynav_ros.control.actions import Cause, Result
from industrynav_ros.control.intents import Intent
from industrynav_ros.core.camera import Depth
from industrynav_ros.core.pose import Pose
from industrynav_ros.messages.images import decode_image
from industrynav_ros.messages.types import stamp_of
from industrynav_ros.models.journal import Line
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.bags.episodes import read_instants
from industrynav_ros.navigation.intents import described
from industrynav_ros.navigation.metrics import warned
from industrynav_ros.navigation.records import StepRecord
from industrynav_ros.navigation.results import EpisodeResult
from industrynav_ros.render.pictures import shrunk

_CAUSES = {
    Cause.VETO: "forward, vetoed by the shield",
    Cause.INVALID: "no action: the reply was unreadable",
    Cause.ARRIVAL: "stop on arrival",
    Cause.ABORT: "stop, since no decision could be had",
}
_MOVING = {"agent": "the agent moved", "mover": "the other moved", "both": "both moved"}


@dataclass(frozen=True)
class Moment:
    """One step, at the pose where it was decided. The last moment is the end of the episode."""

    pose: Pose
    title: str
    deed: str
    reasoning: str = ""
    collision: bool = False
    warning: bool = False
    contacts: Sequence[str] = ()
    nearest: float | None = None
    calls: Sequence[Line] = ()
    time: float = 0.0
    """Of its frame, in world seconds since the start. Always zero where steps are not timed."""
    breaks_a_rule: bool = False


def tell(result: EpisodeResult) -> list[Moment]:
    steps, calls = result.folder.steps(), defaultdict(list)
    for call in result.folder.calls():
        calls[call.get("step")].append(call)
    pose = steps[-1].pose_after if steps else result.episode.start
    outcome = result.outcome if result.scores else f"not scored ({result.outcome})"
    timed = [step.drive or step.truth for step in steps]
    times = [round(time, 3) for time in accumulate((t.duration if t else 0.0 for t in timed), initial=0.0)]
    end = Moment(pose, "End", outcome, result.ending.message, calls=calls[len(steps)], time=times[-1])
    moments = [
        Moment(
            pose=step.pose,
            title=f"Step {step.step + 1} of {len(steps)}",
            deed=deed(step.action, step.cause) + _mishap(step),
            reasoning=step.reasoning,
            collision=step.collision,
            warning=warned(step),
            contacts=_contacts(step),
            nearest=step.nearest,
            calls=calls[step.step],
            time=times[step.step],
            breaks_a_rule=bool(step.truth and step.truth.rule_violations),
        )
        for step in steps
    ]
    return [*moments, end]


def deed(action: Intent, cause: Cause) -> str:
    return _CAUSES.get(cause, described(action))


def _mishap(step: StepRecord) -> str:
    if step.stop:
        return f", {step.result} ({step.stop})"
    return (
        f" ({step.drive.status.replace('_', ' ')})" if step.drive and step.result is not Result.DONE else ""
    )


def _contacts(step: StepRecord) -> list[str]:
    """One text for each contact."""
    if step.truth:
        return [
            f"touched {c.label.replace('_', ' ')} ({_MOVING[c.moving]}{', at fault' * bool(c.at_fault)})"
            for c in step.truth.contacts
        ]
    return ["drove into something"] * step.collision + ["touched while it stood"] * (step.touches or 0)


Bgr = NDArray[np.uint8]
View = tuple[Bgr, Bgr]
"""The camera's picture, and depth in colours."""

DEPTH_SCALE = (0.5, 32.0)
"""The metres at the two ends of the colours. The scale between them is logarithmic."""
# JPEG can be decoded at a fraction of its size for a fraction of the time, so the bytes are taken as stored.
_JPEG = replace(topics.RGB_JPEG, decode=lambda image: (stamp_of(image), image.data))
_REDUCTIONS = {8: cv2.IMREAD_REDUCED_COLOR_8, 4: cv2.IMREAD_REDUCED_COLOR_4, 2: cv2.IMREAD_REDUCED_COLOR_2}


def read_views(bag: Path, recorded_size: int, camera_size: int, depth_size: int) -> Iterator[View]:
    """What each step's decision saw, and then the view at the end. No picture is enlarged."""
    for _, instant in read_instants(bag, (_JPEG, topics.DEPTH_PNG)):
        if len(instant) < 2:
            return
        depth = shrunk(instant[topics.DEPTH_PNG], depth_size, cv2.INTER_NEAREST)
        yield decode_camera(instant[_JPEG], recorded_size, camera_size), colour_depth(depth)


def decode_camera(jpeg: NDArray[np.uint8], recorded_size: int, size: int) -> Bgr:
    fitting = (flag for factor, flag in _REDUCTIONS.items() if recorded_size // factor >= size)
    flag = next(fitting, cv2.IMREAD_COLOR)
    camera = decode_image(jpeg, flag)
    if flag != cv2.IMREAD_COLOR and max(camera.shape) < size:  # A robot's camera has its own size.
        camera = decode_image(jpeg, cv2.IMREAD_COLOR)
    return shrunk(camera, size, cv2.INTER_LINEAR)


def colour_depth(depth: Depth) -> Bgr:
    """Near is bright, far is dark, and invalid is grey."""
    near, far = DEPTH_SCALE
    share = np.log(np.clip(np.nan_to_num(depth, nan=far), near, far) / near) / np.log(far / near)
    colours: Bgr = depth_colours().take(np.rint(share * 255).astype(np.uint8), axis=0)
    colours[np.isnan(depth)] = 128
    return colours


@cache
def depth_colours() -> Bgr:
    """256 colours, from near to far."""
    shades = np.arange(255, -1, -1, dtype=np.uint8)
    return np.asarray(cv2.applyColorMap(shades, cv2.COLORMAP_MAGMA), np.uint8).reshape(-1, 3)

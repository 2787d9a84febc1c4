"""An episode as H.264 in MP4, which browsers and slide programs play: camera, depth, map and reasoning."""

import io
from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from industrynav_ros.core.extras import require_extra
from industrynav_ros.core.outputs import write_with_checksum
from industrynav_ros.navigation.records import Episode
from industrynav_ros.navigation.report.floors import FloorPlan, read_floor
from industrynav_ros.navigation.report.overlay import AMBER, BLUE, GREEN, INK, PAPER, RED, SOFT, fitted
from industrynav_ros.navigation.report.story import Moment, View, read_views, tell
from industrynav_ros.navigation.results import EpisodeResult, NavigationRow
from industrynav_ros.render.top_down import draw_agent, pixels_per_metre, to_pixels

_SIZE, _MARGIN, _GAP, _TOP, _SIDE = (1920, 1080), 40, 16, 130, 500
_MAP_SIZE = (_SIZE[0] - 2 * (_MARGIN + _GAP + _SIDE), _SIDE)
_LEFTS = [_MARGIN + column * (_SIDE + _GAP) for column in range(3)]
_FRAME_RATE, _FRAMES_A_STEP = 10, 8
# Unless told that the conversion from RGB was BT.601's, a player assumes BT.709's for a picture this large.
_X264 = {"crf": "21", "preset": "superfast", "x264-params": "colormatrix=smpte170m"}
_FLOOR = "#8e98a4"


def write_video(row: NavigationRow, result: EpisodeResult, path: Path) -> Path:
    moments, floor = tell(result), read_floor(row, result.episode.world)
    title, plan = f"{row.tagged_label}: {result.episode.id}", _plan(floor, result.episode)
    views = chain(
        read_views(result.folder.bag, result.episode.protocol.image_size, _SIDE, _SIDE), repeat(None)
    )
    slides = (
        _slide(
            title,
            result.episode.instruction or "",
            moment,
            view,
            _map(plan, floor, moments[: step + 2], step),
        )
        for step, (moment, view) in enumerate(zip(moments, views, strict=False))
    )
    write_with_checksum(path, _encode(slides))
    return path


def _encode(slides: Iterable[Image.Image]) -> bytes:
    require_extra("video", "A video", "av")
    import av

    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("libx264", rate=_FRAME_RATE, options=dict(_X264))
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = *_SIZE, "yuv420p"
        for step, slide in enumerate(slides):
            frame = av.VideoFrame.from_ndarray(np.asarray(slide), "rgb24").reformat(format="yuv420p")
            # Some slide programs stumble over very low frame rates, so each step is repeated.
            for frame.pts in range(step * _FRAMES_A_STEP, (step + 1) * _FRAMES_A_STEP):
                container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return file.getvalue()


def _slide(title: str, instruction: str, moment: Moment, view: View | None, map_: Image.Image) -> Image.Image:
    slide = Image.new("RGB", _SIZE, PAPER)
    pen = ImageDraw.Draw(slide)
    _write(pen, title, 24 if instruction else 44, 40, INK)
    _write(pen, instruction, 72, 22, INK, most_lines=2)
    seen = [ImageOps.pad(Image.fromarray(bgr[..., ::-1]), (_SIDE, _SIDE), color=PAPER) for bgr in view or ()]
    pictures = [*seen, map_] if seen else [None, None, map_]
    for left, caption, picture in zip(_LEFTS, ("Camera", "Depth", "Map"), pictures, strict=True):
        if picture:
            slide.paste(picture, (left, _TOP))
        text = caption if picture else f"{caption}: not recorded"
        pen.text((left, _TOP + _SIDE + 10), text, SOFT, ImageFont.load_default(24))
    mishaps = [*["collision"] * moment.collision, *moment.contacts, *["broke a rule"] * moment.breaks_a_rule]
    events = [*mishaps, *["warning"] * moment.warning]
    _write(pen, f"{moment.title}: {moment.deed}", 700, 38, INK)
    _write(pen, ", ".join(events), 752, 30, RED if mishaps else AMBER)
    _write(pen, moment.reasoning, 808, 30, INK, most_lines=6)
    return slide


def _write(
    pen: ImageDraw.ImageDraw, text: str, top: int, size: int, colour: str, most_lines: int = 1
) -> None:
    font = ImageFont.load_default(size)
    shown = fitted(text, font, _SIZE[0] - 2 * _MARGIN, most_lines)
    pen.multiline_text((_MARGIN, top), shown, colour, font, spacing=size // 3)


def _plan(floor: FloorPlan, episode: Episode) -> Image.Image:
    """The floor with the goal on it, framed as every top-down view is."""
    west, south, east, north = floor.bounds
    scale = pixels_per_metre(floor.bounds, _MAP_SIZE)
    size = (max(round((east - west) * scale), 1), max(round((north - south) * scale), 1))
    ground = ImageOps.fit(Image.open(floor.plan), size) if floor.plan else Image.new("RGB", size, _FLOOR)
    plan = ImageOps.pad(ground, _MAP_SIZE, color=PAPER)
    for area in episode.key.destinations if episode.key else ():
        corners = to_pixels(floor.bounds, _MAP_SIZE, area.outline).ravel().tolist()
        ImageDraw.Draw(plan).polygon(corners, GREEN, "white", 3)
    if episode.goal and not episode.key:
        goal, radius = to_pixels(floor.bounds, _MAP_SIZE, episode.goal), episode.protocol.goal_radius * scale
        ImageDraw.Draw(plan).ellipse([*(goal - radius), *(goal + radius)], GREEN, "white", 3)
    return plan


def _map(plan: Image.Image, floor: FloorPlan, moments: Sequence[Moment], step: int) -> Image.Image:
    """`moments` reach one beyond `step`, since a contact is marked where it left the agent."""
    picture = plan.copy()
    pen = ImageDraw.Draw(picture)
    places = to_pixels(floor.bounds, _MAP_SIZE, [moment.pose for moment in moments])
    for colour, width in (("white", 8), (BLUE, 4)):
        pen.line(places[: step + 1].ravel().tolist(), colour, width, "curve")
    for moment, place in zip(moments, places[1:], strict=False):
        if moment.contacts:
            pen.ellipse([*(place - 8), *(place + 8)], RED, "white", 2)
    pixels = np.array(picture)
    draw_agent(pixels, floor.bounds, moments[step].pose)
    return Image.fromarray(pixels)

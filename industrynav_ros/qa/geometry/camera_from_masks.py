"""Estimates a frame's camera from its masks alone.

Every candidate focal length and pitch is weighed by how well it makes the buffers rectangles, the pallets'
edges upright or square, and the pallets of one size. Their usual sizes then give the height.
"""

from collections.abc import Sequence

import numpy as np

from industrynav_ros.qa.geometry.camera import LEAST_DROP, FloorCamera, Points, Priors, centred
from industrynav_ros.qa.geometry.outline import Outline, lengths

_MOST_REGIONS = 12
_PALLETS_BESIDE_BUFFERS = 4
"""Buffers give the scale nearly alone, and each pallet costs time."""
_PITCHES = np.radians(np.arange(14.0, 86.0, 2.5))
_ZOOMS = np.array([-0.66, -0.44, -0.22, 0.0, 0.22])
"""Logarithms of the focal length over the usual one."""
_LEVEL_PITCHES = np.radians(np.arange(1.0, 20.0, 3.0))
_RAISED_PITCHES = np.radians(np.arange(24.0, 86.0, 2.5))
_YAWS = np.radians(np.arange(0.0, 90.0, 4.0)).astype(np.float32)

# How far each thing strays from its prior: radians for angles, logarithms for sizes.
_PITCH_SPREAD = 0.22
_HEIGHT_SPREAD = 0.15
_PALLET_SPREAD = 0.13
_BUFFER_SPREAD = 0.06
_EDGE_SPREAD = 0.03
_EDGE_TRUST = 0.7
"""Edges of one pallet are not independent, so their evidence is discounted."""
_CORNER_PIXELS = 1.5
_OTHER_LENS = -2.5
"""The log-odds of a focal length other than the usual one."""
_MEAN_DIAGONAL = 4 / np.pi
"""A square's width in sides, over all the ways in which it may be turned."""


class _Cameras:
    """Candidates at a height of 1. Results have a first axis with one entry for each."""

    def __init__(self, size: tuple[int, int], focals: Points, pitches: Points) -> None:
        self.focals, self.pitches = (grid.ravel() for grid in np.broadcast_arrays(focals, pitches))
        self._centre = (np.array(size) - 1) / 2
        # Single precision, in which numpy's trigonometry is several times as quick.
        self._terms = np.array([self.focals, np.sin(self.pitches), np.cos(self.pitches)], np.float32)

    def on_floor(self, pixels: Points) -> tuple[Points, Points]:
        focal, sine, cosine = self._terms.reshape((3, -1) + (1,) * (pixels.ndim - 1))
        offsets = (pixels - self._centre).astype(np.float32)
        right, down = offsets[..., 0] / focal, offsets[..., 1] / focal
        drop = np.maximum(sine + down * cosine, LEAST_DROP)
        return right / drop, (cosine - down * sine) / drop

    def headings(self, edges: Points) -> Points:
        """On the floor, of edges that are level."""
        x, y = self.on_floor(edges)
        return np.arctan2(y[..., 1] - y[..., 0], x[..., 1] - x[..., 0])

    def leans(self, edges: Points) -> Points:
        """The sine of each edge's angle, in the image, to an upright through its middle."""
        along, middle = edges[:, 1] - edges[:, 0], edges.mean(axis=1) - self._centre
        down = (self.focals / np.tan(self.pitches))[:, None] - middle[:, 1]
        cross = along[:, 0] * down + along[:, 1] * middle[:, 0]
        return np.asarray(cross / (lengths(edges) * np.hypot(middle[:, 0], down) + 1e-9))


def camera_from_masks(
    size: tuple[int, int], pallets: Sequence[Outline], buffers: Sequence[Outline], priors: Priors
) -> FloorCamera:
    """`size` is the frame's width and height."""
    pallets, buffers = _informative(pallets, buffers)
    usual = priors.focal * size[0]
    cameras = _Cameras(size, usual * np.exp(_ZOOMS), _PITCHES[:, None])
    if buffers:
        cameras = _near_square_corners(size, cameras, buffers)
    heights, fit = _heights(cameras, pallets, buffers, priors)
    fit += _OTHER_LENS * np.minimum(np.abs(np.log(cameras.focals / usual)) / 0.15, 1)
    fit -= ((cameras.pitches - priors.pitch) / _PITCH_SPREAD) ** 2 / 2
    fit += _shapes(cameras, pallets, buffers)
    weights = np.exp(fit - fit.max())
    focal, pitch, height = np.average([np.log(cameras.focals), cameras.pitches, heights], 1, weights)
    return FloorCamera(centred(*size, float(np.exp(focal))), float(np.exp(height)), float(pitch))


def looks_level(
    size: tuple[int, int], pallets: Sequence[Outline], buffers: Sequence[Outline], priors: Priors
) -> bool:
    """Whether a robot's camera explains the regions better than the raised one that the priors describe."""
    pallets, buffers = _informative(pallets, buffers)
    if not buffers and not (pallets and _stand_under_a_horizon(size, pallets) and _show_no_top(pallets)):
        return False
    level, raised = (
        _shapes(_Cameras(size, priors.focal * size[0] * np.exp(_ZOOMS), pitches[:, None]), pallets, buffers)
        for pitches in (_LEVEL_PITCHES, _RAISED_PITCHES)
    )
    return bool(level.max() > raised.max())


def _stand_under_a_horizon(size: tuple[int, int], pallets: Sequence[Outline]) -> bool:
    """A level camera sees a pallet's foot below the horizon by its own height: about that pallet's width."""
    horizons = size[1] / 2 - np.linspace(0, 0.2, 21)[:, None] * size[0]
    left, _, right, bottom = np.reshape([one.box for one in pallets], (-1, 4)).T
    drops = (bottom - horizons) / (right - left + 1)
    return bool(((np.median(drops, axis=1) < 2) & (drops.min(axis=1) > 0.3)).any())


def _show_no_top(pallets: Sequence[Outline]) -> bool:
    """From the side, nearly all of a box's outline is upright or close to flat."""
    edges = np.concatenate([one.edges for one in pallets])
    across, down = np.abs(edges[:, 1] - edges[:, 0]).T
    slopes = np.degrees(np.arctan2(down, across))
    return bool(lengths(edges)[(slopes > 25) & (slopes < 82)].sum() < 0.2 * lengths(edges).sum())


def _informative(
    pallets: Sequence[Outline], buffers: Sequence[Outline]
) -> tuple[Sequence[Outline], Sequence[Outline]]:
    buffers = [one for one in buffers[:_MOST_REGIONS] if len(one.edges) > 2]
    return pallets[: _PALLETS_BESIDE_BUFFERS if buffers else _MOST_REGIONS], buffers


def _shapes(cameras: _Cameras, pallets: Sequence[Outline], buffers: Sequence[Outline]) -> Points:
    """The log-likelihood of the outlines. Buffers tell so much more that pallets are then left out."""
    if buffers:
        return _rectangles(cameras, buffers)
    return sum((_boxes(cameras, one) for one in pallets), np.zeros(len(cameras.focals)))


def _near_square_corners(size: tuple[int, int], coarse: _Cameras, buffers: Sequence[Outline]) -> _Cameras:
    """Finer candidates. Buffers seen square on fit any focal length, so each keeps its own best pitch."""
    best = _PITCHES[_rectangles(coarse, buffers).reshape(len(_PITCHES), -1).argmax(axis=0)]
    zooms = np.arange(_ZOOMS[0], _ZOOMS[-1], 0.0275)
    pitches = np.interp(zooms, _ZOOMS, best) + np.radians(np.linspace(-2.5, 2.5, 15))[:, None]
    return _Cameras(size, coarse.focals[0] * np.exp(zooms - _ZOOMS[0]), pitches)


def _rectangles(cameras: _Cameras, buffers: Sequence[Outline]) -> Points:
    """The log-likelihood that each buffer is a rectangle, given a pixel or two of error at each corner."""
    fit = np.zeros(len(cameras.focals))
    for buffer in buffers:
        length, turns = lengths(buffer.edges), np.exp(4j * cameras.headings(buffer.edges))
        misses = np.angle(turns / (turns @ length**2 + 1e-9)[:, None]) / 4 * length
        fit -= 2 * np.log1p((misses / _CORNER_PIXELS) ** 2).sum(axis=1)
    return fit


def _boxes(cameras: _Cameras, pallet: Outline) -> Points:
    """The log-likelihood of a pallet's edges: each is upright, along one of its two sides, or neither."""
    spread = np.hypot(_EDGE_SPREAD, 1.5 / lengths(pallet.edges)).astype(np.float32)
    upright = np.exp(-((cameras.leans(pallet.edges) / spread) ** 2) / 2).astype(np.float32)
    turns = cameras.headings(pallet.edges) - _YAWS[:, None, None]
    level = np.exp((np.cos(4 * turns) - 1) / (4 * spread) ** 2)
    each = 1 + (upright + level) * (0.2 / spread)
    return np.asarray(np.log(each.prod(axis=2).mean(axis=0)) * _EDGE_TRUST, dtype=np.float64)


def _heights(
    cameras: _Cameras, pallets: Sequence[Outline], buffers: Sequence[Outline], priors: Priors
) -> tuple[Points, Points]:
    """The logarithm of each camera's height, and the log-likelihood that the sizes agree so well on it."""
    votes: list[tuple[Points, float]] = [(np.full(len(cameras.focals), priors.height), _HEIGHT_SPREAD)]
    votes += [
        (priors.pallet_side / _width(cameras, one), _PALLET_SPREAD) for one in pallets if not one.is_cut
    ]
    if whole := [_sides(cameras, one) for one in buffers if not one.is_cut]:
        width, length = np.max(whole, axis=0)
        votes.append((priors.buffer_length / length, _BUFFER_SPREAD))
        votes.append((priors.buffer_length * priors.buffer_shape / width, _BUFFER_SPREAD))
    logs, spreads = np.log([vote for vote, _ in votes]), np.array([[spread] for _, spread in votes])
    mean = np.median(logs, axis=0)
    for _ in range(3):  # Student's t, because a pallet may be half hidden.
        weights = 1 / (4 * spreads**2 + (logs - mean) ** 2)
        mean = (logs * weights).sum(axis=0) / weights.sum(axis=0)
    return mean, -2.5 * np.log1p(((logs - mean) / spreads) ** 2 / 4).sum(axis=0)


def _width(cameras: _Cameras, pallet: Outline) -> Points:
    """Its side, from the angle that it spans around the camera's foot, which its height cannot change."""
    x, y = cameras.on_floor(pallet.hull)
    mid_x, mid_y = x.mean(axis=1, keepdims=True), y.mean(axis=1, keepdims=True)
    span = np.ptp(np.arctan2(y * mid_x - x * mid_y, x * mid_x + y * mid_y), axis=1).clip(1e-3, 1.0)
    across = span * np.sqrt((x * x + y * y).min(axis=1)) / (1 - span / 2)
    weights = lengths(pallet.edges) ** 2 * (np.abs(cameras.leans(pallet.edges)) > 0.08)
    turns = 4 * (cameras.headings(pallet.edges) - np.arctan2(mid_y, mid_x))
    turn = (np.cos(turns) * weights).sum(axis=1) + 1j * (np.sin(turns) * weights).sum(axis=1)
    turn /= weights.sum(axis=1) + 1e-9
    diagonal = np.sqrt(1 + np.abs(np.sin(np.angle(turn) / 2)))
    return np.asarray(
        np.maximum(across / (_MEAN_DIAGONAL + np.abs(turn) * (diagonal - _MEAN_DIAGONAL)), 1e-3)
    )


def _sides(cameras: _Cameras, buffer: Outline) -> Points:
    """Its width and its length."""
    edges = np.sort(lengths(np.stack(cameras.on_floor(buffer.edges), axis=-1)), axis=1)
    return np.asarray(np.maximum(edges[:, [-3, -1]].T, 1e-3))

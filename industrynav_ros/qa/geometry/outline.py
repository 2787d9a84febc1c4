"""The shape of a mask in the image, and where on the floor that puts its region."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.camera import Depth
from industrynav_ros.qa.geometry.camera import FloorCamera, Points, Priors
from industrynav_ros.qa.masks import Box, Mask

_MOST_EDGES = 8
_SHORTEST_EDGE = 12

_TURNS = np.radians(np.arange(0.0, 90.0, 3.0))
_ALL_AXES = np.column_stack([np.cos(_TURNS), np.sin(_TURNS), -np.sin(_TURNS), np.cos(_TURNS)])
_ALL_AXES = _ALL_AXES.reshape(-1, 2).astype(np.float32)
_LEAST_SIDE = {"pallet": 1.0, "transporter": 0.8, "shelf": 1.0}
_LONGEST = 2.0
_DECK = 0.15
_DECK_SIDES = ((0.55, 1.05), (1.1, 2.0))
"""The least and the most width and length of a bare transporter's outline, cast on the floor."""
_HALF_SIDE = (0.5, 0.85)
"""Half of a pallet's extent, from square on to corner first."""
_FOOT_DOUBT = 0.6
"""A foot that puts a pallet so much farther off than its centroid does is hidden."""


def lengths(edges: Points) -> Points:
    return np.asarray(np.linalg.norm(edges[..., 1, :] - edges[..., 0, :], axis=-1))


@dataclass(frozen=True)
class Outline:
    mask: Mask

    @property
    def box(self) -> Box:
        return self.mask.box

    @cached_property
    def _patch(self) -> NDArray[np.uint8]:
        return self.mask.patch().view(np.uint8)

    @cached_property
    def _contours(self) -> list[Any]:
        corner = self.box[:2]
        found, _ = cv2.findContours(self._patch, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=corner)
        return list(found)

    @cached_property
    def hull(self) -> Points:
        """Columns and rows of its convex hull."""
        return np.asarray(cv2.convexHull(np.concatenate(self._contours))[:, 0], dtype=np.float64)

    @cached_property
    def centroid(self) -> Points:
        """The hull's centroid, which holes and occlusion move less than they move the pixels' mean."""
        moments = cv2.moments(self.hull.astype(np.float32))
        if moments["m00"] < 1:
            return np.asarray(self.hull.mean(axis=0))
        return np.array([moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]])

    @cached_property
    def edges(self) -> Points:
        """Both ends of its longest straight edges, but for those that the frame cut."""
        corners = cv2.approxPolyDP(max(self._contours, key=len), 2.0, True)[:, 0].astype(np.float64)
        sides = np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)
        sides = sides[~self._on_frame(sides, margin=2).all(axis=1).any(axis=-1)]
        sides = sides[np.argsort(-lengths(sides))[:_MOST_EDGES]]
        return np.asarray(sides[lengths(sides) > _SHORTEST_EDGE])

    @property
    def is_cut(self) -> bool:
        return bool(self._on_frame(np.reshape(self.box, (2, 2)).astype(float), margin=0).any())

    def sample(self, most: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Columns and rows of a grid of its pixels."""
        stride = max(1, int(np.sqrt(self.mask.area / most)))
        rows, columns = np.nonzero(self._patch[::stride, ::stride])
        return columns * stride + self.box[0], rows * stride + self.box[1]

    def _on_frame(self, points: Points, margin: int) -> NDArray[np.bool_]:
        far = np.array([self.mask.width, self.mask.height]) - 1 - margin
        return np.concatenate([points <= margin, points >= far], axis=-1)


def painted(outline: Outline, view: FloorCamera) -> Points:
    """The corners of a rectangle on the floor, of which the frame may have cut a part."""
    points = view.on_floor(outline.hull)
    if not outline.is_cut or not len(outline.edges):
        return points
    x, y = np.diff(view.on_floor(outline.edges), axis=1)[:, 0].T
    axes = _axes(np.angle(np.exp(4j * np.arctan2(y, x)) @ lengths(outline.edges) ** 2) / 4)
    (left, near), (right, far) = (points @ axes.T).min(axis=0), (points @ axes.T).max(axis=0)
    return np.asarray(np.array([(left, near), (right, near), (right, far), (left, far)]) @ axes)


def centre_from_mask(outline: Outline, kind: str | None, view: FloorCamera, priors: Priors) -> Points:
    if kind == "shelf":
        return _box_centre(_foot(view.on_floor(outline.hull)), _LEAST_SIDE[kind])
    if kind == "transporter" and _sides(outline, view)[0] < _DECK_SIDES[0][1]:
        return view.on_floor(outline.centroid, _DECK)
    centre = view.on_floor(outline.centroid, priors.pallet_middle)
    return centre if outline.is_cut or kind is None else _towards_foot(centre, view.on_floor(outline.hull))


def is_bare_deck(outline: Outline, view: FloorCamera) -> bool:
    """Neither as large as a load, nor a sliver that shows beneath one. The frame may have cut it short."""
    return all(
        side < most and (side > least or outline.is_cut)
        for side, (least, most) in zip(_sides(outline, view), _DECK_SIDES, strict=True)
    )


def centre_from_depth(outline: Outline, kind: str | None, view: FloorCamera, depth: Depth) -> Points | None:
    """A region's centre on the floor, or None where the depth has no value."""
    columns, rows = outline.sample(300)
    depths = depth[rows, columns].astype(np.float64)
    valid = np.isfinite(depths) & (depths > 0)
    if not valid.any():
        return None
    if kind != "shelf":  # At an edge, a sensor may give the depth of what is far behind.
        valid &= np.abs(depths - np.quantile(depths[valid], 0.5, method="lower")) < _LONGEST
    points = view.in_space(np.column_stack([columns, rows])[valid].astype(np.float64), depths[valid])
    return _box_centre(points[:, :2], _LEAST_SIDE.get(kind or "", 0.0))


def _sides(outline: Outline, view: FloorCamera) -> list[float]:
    return sorted(cv2.minAreaRect(view.on_floor(outline.hull).astype(np.float32))[1])


def _towards_foot(centre: Points, shadow: Points) -> Points:
    """A centroid errs with the load's height, and a foot with what hides it, so this goes half way.

    The foot is the nearest point of the outline cast on the floor. A square is as deep as it is wide.
    """
    places, middle = shadow @ (1, 1j), complex(*centre)
    turns = np.angle(places * middle.conjugate())
    heading = np.exp(1j * (np.angle(middle) + (turns.max() + turns.min()) / 2))
    near, half_turn = (places / heading).real.min(), min(np.ptp(turns) / 2, 0.4)
    if near < _LONGEST:  # Seen from straight above, it shows no foot.
        return centre
    by_foot = near + np.clip(near * half_turn / (1 - half_turn), *_HALF_SIDE)
    place = heading * (abs(middle) + np.clip(by_foot - abs(middle), -_FOOT_DOUBT, _FOOT_DOUBT) / 2)
    return np.array([place.real, place.imag])


def _foot(shadow: Points) -> Points:
    """Of a tall thing's outline cast on the floor, the edges that face the camera: there it stands."""
    ends = np.roll(shadow, -1, axis=0)
    along, middle = ends - shadow, (ends + shadow) / 2
    sweep = (middle[:, 0] * along[:, 1] - middle[:, 1] * along[:, 0]) * np.sign(
        cv2.contourArea(shadow.astype(np.float32), oriented=True)
    )
    facing = sweep < -0.2 * np.linalg.norm(along, axis=1) * np.linalg.norm(middle, axis=1)
    if not facing.any():
        return shadow
    return np.asarray(np.linspace(shadow[facing], ends[facing], 8).reshape(-1, 2))


def _axes(turn: float) -> Points:
    return np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])


def _box_centre(points: Points, least_side: float) -> Points:
    """Of the rectangle whose sides the points hug. What it lacks of `least_side` is hidden behind them."""
    turned = (_ALL_AXES @ points.T.astype(np.float32)).reshape(len(_TURNS), 2, -1)
    low, high = turned.min(axis=2, keepdims=True), turned.max(axis=2, keepdims=True)
    gaps = np.minimum(*np.minimum(turned - low, high - turned).swapaxes(0, 1))
    area = (high - low + 0.1).prod(axis=1)[:, 0]
    best = ((1 / (gaps + 0.03)).mean(axis=1) / area).argmax()
    low, high = low[best, :, 0], high[best, :, 0]
    middle = (low + high) / 2
    hidden = np.maximum(least_side - (high - low), 0) / 2
    return np.asarray((middle + hidden * np.sign(middle) * (low * high > 0)) @ _axes(_TURNS[best]))

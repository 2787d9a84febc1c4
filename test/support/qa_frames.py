"""Frames of boxes on a floor, ray-cast here so that the solver is checked against other arithmetic."""

import math

import numpy as np

from industrynav_ros.qa.masks import Mask

WIDTH, HEIGHT = 960, 540
SIZES = {"pallet": (1.2, 1.2, 1.1), "transporter": (1.4, 0.7, 0.3), "shelf": (2.7, 1.1, 3.0)}


class Frame:
    """`things` are (kind, x, y, degrees turned): metres to the right of the camera and ahead of it."""

    def __init__(self, things, height=6.0, pitch=40.0, fov=85.0, roll=0.0):
        self.kinds, self._height = [thing[0] for thing in things], height
        self._rays = _rays(math.radians(pitch), math.radians(fov), math.radians(roll))
        with np.errstate(divide="ignore"):
            floor = np.where(self._rays[2] < 0, -height / self._rays[2], np.inf)
        hits = [self._hit(*thing) if thing[0] in SIZES else None for thing in things]
        depth = np.min([floor, *(hit for hit in hits if hit is not None)], axis=0)
        self.depth = np.where(depth < 60, depth.round(3), np.inf).astype(np.float32)
        self.masks = [
            Mask.from_pixels(
                self._buffer(floor, *thing[1:]) if hit is None else np.isfinite(hit) & (hit == depth)
            )
            for thing, hit in zip(things, hits, strict=True)
        ]

    def _from(self, x, y, turn):
        """The camera's place and rays, in the thing's own axes."""
        cosine, sine = math.cos(math.radians(turn)), math.sin(math.radians(turn))
        axes = np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]], np.float32)
        return (axes @ (-x, -y, self._height))[:, None, None], np.einsum("ij,jhw->ihw", axes, self._rays)

    def _hit(self, kind, x, y, turn):
        origin, rays = self._from(x, y, turn)
        size = np.array(SIZES[kind])[:, None, None]
        low = size * np.array([-0.5, -0.5, 0])[:, None, None]
        with np.errstate(divide="ignore"):
            first, second = ((side - origin).astype(np.float32) / rays for side in (low, low + size))
        enters, leaves = np.minimum(first, second).max(axis=0), np.maximum(first, second).min(axis=0)
        return np.where((enters < leaves) & (enters > 0), enters, np.inf)

    def _buffer(self, floor, x, y, turn):
        """2.2 m wide and 6.3 m long."""
        origin, rays = self._from(x, y, turn)
        across, along, _ = origin + rays * np.minimum(floor, 1e3)
        return (np.abs(across) < 1.1) & (np.abs(along) < 3.15)


def _rays(pitch, fov, roll):
    focal = WIDTH / 2 / math.tan(fov / 2)
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    turned = (columns - (WIDTH - 1) / 2 + 1j * (rows - (HEIGHT - 1) / 2)) / focal * np.exp(1j * roll)
    right, down = turned.real, turned.imag
    ahead, up = math.cos(pitch) - down * math.sin(pitch), -math.sin(pitch) - down * math.cos(pitch)
    return np.array([right, ahead, up], np.float32)


def pixels_of(mask):
    left, top, right, bottom = mask.box
    return np.pad(mask.patch(), ((top, mask.height - 1 - bottom), (left, mask.width - 1 - right)))


def box_mask(left, top, right, bottom, size=(60, 80)):
    pixels = np.zeros(size, bool)
    pixels[top : bottom + 1, left : right + 1] = True
    return Mask.from_pixels(pixels)

"""One frame's regions, and the geometric tools over them. Regions go by number, and lengths are metres."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from industrynav_ros.core.camera import Depth
from industrynav_ros.core.errors import InputError
from industrynav_ros.qa.geometry.camera import FITTED, FloorCamera, Points, Priors
from industrynav_ros.qa.geometry.camera_from_depth import Planes
from industrynav_ros.qa.geometry.camera_from_masks import camera_from_masks, looks_level
from industrynav_ros.qa.geometry.outline import (
    Outline,
    centre_from_depth,
    centre_from_mask,
    is_bare_deck,
    painted,
)
from industrynav_ros.qa.masks import Mask

_SAME_MASK = 0.5
"""A loaded transporter has its pallet's mask. This is the least intersection over union that says so."""
_LEVEL = "The camera seems to be at a robot's height, where masks alone give no metres. Add 16-bit depth."


class FrameGeometry:
    """The camera and the places are worked out when first needed, and once."""

    def __init__(
        self,
        masks: Sequence[Mask],
        kinds: Sequence[str | None] = (),
        depth: Depth | None = None,
        priors: Priors = FITTED,
    ) -> None:
        if depth is not None and any(depth.shape != (mask.height, mask.width) for mask in masks):
            size, wanted = " x ".join(map(str, depth.shape)), f"{masks[0].height} x {masks[0].width}"
            raise InputError(f"Its depth is {size} and its masks are {wanted}. They must be of one size.")
        self.masks = tuple(masks)
        self.kinds = (*kinds, *[None] * len(masks))[: len(masks)]
        self._outlines = [Outline(mask) for mask in masks]
        self._depth = depth if depth is not None and np.isfinite(depth[::4, ::4]).any() else None
        self._priors = priors
        self._shapes: dict[int, Points] = {}
        self.camera_found: str | None = None
        """What was made of the camera, once a tool has needed it."""
        self.doubts: list[str] = []
        """Why what was measured so far may be wrong."""

    @cached_property
    def view(self) -> FloorCamera:
        size = self.masks[0].width, self.masks[0].height
        evidence = size, self._all("pallet"), self._all("buffer"), self._priors
        if self._depth is None:
            view, source = camera_from_masks(*evidence), "masks"
            if looks_level(*evidence):
                self.doubts.append(_LEVEL)
        else:
            surfaces = Planes(self._depth)
            intrinsics = surfaces.intrinsics()
            view = surfaces.view(intrinsics or camera_from_masks(*evidence).intrinsics)
            source = "depth" if intrinsics else "depth, and its lens from masks"
            source += ", with no floor in view" if surfaces.floor is None else ""
        self.camera_found = f"camera from {source}: {view}"
        return view

    def side(self, region: int, other: int) -> str:
        return "left" if self._column(region) < self._column(other) else "right"

    def from_left(self, regions: Sequence[int]) -> list[int]:
        return sorted(self._some(regions), key=self._column)

    def leftmost(self, regions: Sequence[int]) -> int:
        return self.from_left(regions)[0]

    def rightmost(self, regions: Sequence[int]) -> int:
        return self.from_left(regions)[-1]

    def distance(self, region: int, other: int) -> float:
        """Along the floor, between centres; but to a buffer's nearest point, and 0 within it."""
        region, other = sorted(self._some([region, other]), key=lambda one: self.kinds[one] == "buffer")
        if self.kinds[other] == "buffer" and self.kinds[region] != "buffer":
            outside = self._outside(self._centre(region), other)
            return 0.0 if self._depth is None and outside < self._priors.overhang else outside
        return float(np.linalg.norm(self._centre(region) - self._centre(other)))

    def camera_distance(self, region: int) -> float:
        """Along the floor, from the point under the camera."""
        if self.kinds[self._some([region])[0]] == "buffer":
            return self._outside(np.zeros(2), region)
        return float(np.linalg.norm(self._centre(region)))

    def nearest(self, reference: int, regions: Sequence[int]) -> int:
        return min(self._others(reference, regions), key=lambda one: self.distance(one, reference))

    def farthest(self, reference: int, regions: Sequence[int]) -> int:
        return max(self._others(reference, regions), key=lambda one: self.distance(one, reference))

    def inside(self, container: int, regions: Sequence[int]) -> list[int]:
        self._some([container, *regions])
        return [one for one in dict.fromkeys(regions) if one != container and self._holds(container, one)]

    def empty(self, transporters: Sequence[int], pallets: Sequence[int]) -> list[int]:
        """A load may be missing from `pallets`, so of several, those that look bare come first."""
        self._some([*self._some(transporters), *pallets])
        free = [one for one in transporters if not any(self.carries(one, pallet) for pallet in pallets)]
        if len(free) < 2 or self._depth is not None:
            return free
        return [one for one in free if is_bare_deck(self._outlines[one], self.view)] or free

    def carries(self, transporter: int, pallet: int) -> bool:
        first, second = (self.masks[one] for one in self._some([transporter, pallet]))
        both = first.overlap(second)
        return transporter != pallet and both > _SAME_MASK * (first.area + second.area - both)

    def _holds(self, container: int, region: int) -> bool:
        if self.kinds[container] != "buffer":
            return self._covers(region, container)
        outside = self._outside(self._centre(region), container)
        if outside == 0 or self._depth is not None:
            return outside == 0
        return outside < self._priors.overhang and self._covers(region, container)

    def _covers(self, region: int, other: int) -> bool:
        mask = self.masks[region]
        return mask.overlap(self.masks[other]) >= self._priors.overlap * mask.area

    def _column(self, region: int) -> int:
        left, _, right, _ = self._outlines[self._some([region])[0]].box
        return left + right

    def _outside(self, point: Points, buffer: int) -> float:
        return max(0.0, -cv2.pointPolygonTest(self._shape(buffer).astype(np.float32), tuple(point), True))

    def _centre(self, region: int) -> Points:
        shape = self._shape(region)
        return np.array(cv2.minAreaRect(shape.astype(np.float32))[0]) if shape.ndim > 1 else shape

    def _shape(self, region: int) -> Points:
        """A buffer's corners, or another region's centre."""
        if region not in self._shapes:
            self._shapes[region] = self._locate(self._outlines[region], self.kinds[region])
        return self._shapes[region]

    def _locate(self, outline: Outline, kind: str | None) -> Points:
        if kind == "buffer":
            return painted(outline, self.view)
        if self._depth is not None:
            centre = centre_from_depth(outline, kind, self.view, self._depth)
            if centre is not None:
                return centre
        return centre_from_mask(outline, kind, self.view, self._priors)

    def _all(self, kind: str) -> list[Outline]:
        return [outline for outline, its in zip(self._outlines, self.kinds, strict=True) if its == kind]

    def _others(self, reference: int, regions: Sequence[int]) -> Sequence[int]:
        return self._some([one for one in regions if one != reference])

    def _some(self, regions: Sequence[int]) -> Sequence[int]:
        if not regions:
            raise InputError("There is no region to choose from.")
        for region in regions:
            if not 0 <= region < len(self.masks):
                raise InputError(f"There is no region {region}: this frame has {len(self.masks)}, from 0.")
        return regions

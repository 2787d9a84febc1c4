"""Where the pallets, transporters and workers of a yard stand in one frame."""

from collections.abc import Iterator
from dataclasses import replace

from shapely import Polygon

from industrynav_ros.core.pose import Pose
from industrynav_ros.qa.generate.subjects import Kind, Subject, footprint_at
from industrynav_ros.qa.generate.yard import Yard, pose_of
from industrynav_ros.world.generate.area import Area
from industrynav_ros.world.rng import Rng
from industrynav_ros.world.states import MoverState

MOST_IN_BUFFER = 4
_OFF_STAGE = MoverState(Pose(-50.0, -50.0, 0.0), 0.0)
"""Beyond the walls."""
_CLEARANCE = 0.04
_TRIES = 12


class Arrangement:
    def __init__(self, yard: Yard, dice: Rng, fullness: float = 1.0) -> None:
        """Below a `fullness` of 1, some of the pallets that were drawn for the buffers stay away."""
        self._yard, self._dice = yard, dice
        self._assets = [mover.asset for mover in yard.world.movers]
        self.states = [_OFF_STAGE] * len(self._assets)
        self.subjects: list[Subject] = [*yard.buffers, *yard.shelves]
        self.taken: list[Polygon] = [shelf.footprint for shelf in yard.shelves]
        self._set_pallets(fullness)
        for index in self._movers("transporter")[: dice.integer(1, 3)]:
            self._set_transporter(index)
        for index in self._movers("worker")[: dice.integer(0, 2)]:
            self._anywhere(index, yard.stage)

    def _movers(self, label: str) -> list[int]:
        """The movers of a class that stand on the floor, in a random order."""
        standing = (i for i, asset in enumerate(self._assets) if not asset.colliders[0].bottom)
        return self._dice.shuffled(i for i in standing if self._assets[i].label == label)

    def _set_pallets(self, fullness: float) -> None:
        dice, spare = self._dice, self._movers("pallet")
        for pose in (pose for lane in self._yard.lanes for pose in self._places_in(lane)):
            if dice.chance(fullness) and self._set(spare[-1], pose):
                self.subjects.append(self._subject("pallet", spare.pop()))
        for index in spare[: dice.integer(0, 3)]:
            if self._anywhere(index, self._yard.stage):
                self.subjects.append(self._subject("pallet", index))

    def _places_in(self, lane: Area) -> Iterator[Pose]:
        dice = self._dice
        slots = dice.shuffled(lane.pieces(lane.length / MOST_IN_BUFFER))
        for slot in slots[: dice.integer(0, MOST_IN_BUFFER)]:
            along, across = (slot.length - 1.25) / 2, (slot.depth - 1.2) / 2
            u = slot.length / 2 + dice.between(-along, along)
            v = slot.depth / 2 + dice.between(-across, across)
            yield pose_of(slot.at(u, v, dice.pick((0, 90)) + dice.between(-8, 8)))

    def _set_transporter(self, index: int) -> None:
        dice, yard = self._dice, self._yard
        loaded = any(s.kind == "transporter" for s in self.subjects) and dice.chance(0.7)
        area = dice.pick(yard.lanes).shrunk(0.7) if dice.chance(0.2) else yard.stage
        if not self._anywhere(index + loaded, area):
            return
        self.states[index] = self.states[index + loaded]
        load = replace(self._subject("pallet", index + 1), carried=True) if loaded else None
        self.subjects += [replace(self._subject("transporter", index), load=load), *filter(None, [load])]
        self.taken.append(footprint_at(self._assets[index], self.states[index].pose))

    def _anywhere(self, index: int, area: Area) -> bool:
        between = self._dice.between
        spots = (
            area.at(between(0, area.length), between(0, area.depth), between(0, 360)) for _ in range(_TRIES)
        )
        return any(self._set(index, pose_of(spot)) for spot in spots)

    def _set(self, index: int, pose: Pose) -> bool:
        """Put a mover down if there is room. A lifted pallet needs room for its transporter too."""
        asset = self._assets[index]
        shape, room = footprint_at(asset, pose), _CLEARANCE + 0.15 * (asset.colliders[0].bottom > 0)
        if any(shape.distance(other) < room for other in self.taken):
            return False
        self.taken.append(shape)
        self.states[index] = MoverState(pose, 0.0)
        return True

    def _subject(self, kind: Kind, index: int) -> Subject:
        asset, pose = self._assets[index], self.states[index].pose
        return Subject(kind, pose, footprint_at(asset, pose), asset, len(self._yard.world.things) + 1 + index)

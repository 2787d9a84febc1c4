"""Runs a question's program on its frame, and writes down each step."""

from collections.abc import Callable
from dataclasses import replace

from industrynav_ros.core.errors import InputError
from industrynav_ros.qa.answers import Prediction
from industrynav_ros.qa.geometry.parser import kinds_named, parse
from industrynav_ros.qa.geometry.program import Program, ProgramStep
from industrynav_ros.qa.geometry.scene import FrameGeometry
from industrynav_ros.qa.pictures import Pictures
from industrynav_ros.qa.records import Record
from industrynav_ros.qa.values import Value

Regions = list[int]
"""What one step hands to the next. Where one region is wanted, none at all is the camera."""


def solve_record(record: Record, pictures: Pictures) -> Prediction:
    return solve(record.question, scene_of(record, pictures))


def scene_of(record: Record, pictures: Pictures) -> FrameGeometry:
    return FrameGeometry(record.masks, kinds_named(record.question), pictures.metric_depth(record.image))


def solve(question: str, scene: FrameGeometry) -> Prediction:
    """A question that is not understood, or that has no answer in this frame, is flagged for review."""
    try:
        program = parse(question)
    except InputError as error:
        return Prediction(None, (str(error),), review=True)
    return run(_about_region_0(program), scene)


def run(program: Program, scene: FrameGeometry) -> Prediction:
    return _Run(scene, program).answer()


def _about_region_0(program: Program) -> Program:
    """In the data set, a side is that of Region 0, whichever region the sentence is about."""
    step = program.step
    if step.name != "side" or step.inputs[1].regions != (0,):
        return program
    doubt = "The question asks about another region, but the format wants the side of Region 0."
    return replace(program, step=replace(step, inputs=step.inputs[::-1]), doubts=(*program.doubts, doubt))


class _Run:
    def __init__(self, scene: FrameGeometry, program: Program) -> None:
        self._scene, self._program = scene, program
        self._steps: list[str] = []
        self._doubts = list(program.doubts)

    def answer(self) -> Prediction:
        value: Value | None = None
        try:
            value = self._value(self._program.step)
        except InputError as error:
            self._doubts.append(str(error))
        self._doubts += self._scene.doubts
        camera = [self._scene.camera_found] if self._scene.camera_found else []
        steps = [f"program: {self._program.step}", *camera, *self._steps, *self._doubts]
        return Prediction(value, tuple(steps), review=bool(self._doubts))

    def _value(self, step: ProgramStep) -> Value:
        inputs = [self._regions(one) for one in step.inputs]
        ends: dict[str, Callable[..., Value]] = {
            "count": len,
            "region": lambda among: str(self._one(among)),
            "side": lambda one, other: self._scene.side(self._one(one), self._one(other)),
            "distance": lambda one, other: round(self._distance(self._one(one), other[:1]), 2),
        }
        value = ends[step.name](*inputs)
        self._note(step, inputs, f"{value} m" if step.name == "distance" else str(value))
        return value

    def _regions(self, step: ProgramStep) -> Regions:
        if not step.inputs:
            return list(step.regions)
        inputs = [self._regions(one) for one in step.inputs]
        if step.name in ("nearest", "farthest"):
            return self._by_distance(step, *inputs)
        found = self._by_column(step, inputs[0]) if len(inputs) == 1 else self._related(step.name, *inputs)
        self._note(step, inputs, str(found))
        if step.name != "empty" or self._program.category == "count" or len(found) == 1:
            return found
        self._doubts.append(f"{len(found)} transporters look empty, so {found or inputs[0]} were all taken.")
        return found or inputs[0]

    def _by_column(self, step: ProgramStep, among: Regions) -> Regions:
        order = self._scene.from_left(among)
        if step.name == "middle":
            if len(order) % 2 == 0:
                self._doubts.append(f"{len(order)} regions have no middle one, so the next right was taken.")
            return _ranked(order, len(order) // 2 + 1)
        return _ranked(order if step.name == "leftmost" else order[::-1], step.rank)

    def _related(self, name: str, among: Regions, others: Regions) -> Regions:
        if name in ("empty", "loaded"):
            empty = self._scene.empty(among, others)
            return [one for one in among if (one in empty) == (name == "empty")]
        if name == "inside":
            return sorted({one for other in others for one in self._scene.inside(other, among)})
        other = self._one(others)
        return [one for one in among if one != other and f"{self._scene.side(one, other)}_of" == name]

    def _by_distance(self, step: ProgramStep, among: Regions, anchors: Regions) -> Regions:
        """To the nearest of several anchors. A transporter does not fetch the pallet that it carries."""
        free = [one for one in among if not any(one == to or self._scene.carries(to, one) for to in anchors)]
        distances = {one: self._distance(one, anchors) for one in free or among}
        order = sorted(distances, key=distances.__getitem__, reverse=step.name == "farthest")
        found = _ranked(order, step.rank)
        shown = ", ".join(f"{one} at {distances[one]:.2f} m" for one in order[: step.rank + 2])
        self._note(step, [among, anchors], f"{found} ({shown})")
        return found

    def _distance(self, region: int, others: Regions) -> float:
        if not others:
            return self._scene.camera_distance(region)
        return min(self._scene.distance(region, other) for other in others)

    def _one(self, regions: Regions) -> int:
        if not regions:
            raise InputError("No region fits the question.")
        if len(regions) > 1:
            self._doubts.append(f"Regions {regions} all fit, so the first was taken.")
        return regions[0]

    def _note(self, step: ProgramStep, inputs: list[Regions], result: str) -> None:
        shown = [str(one if part.inputs else part) for part, one in zip(step.inputs, inputs, strict=True)]
        self._steps.append(f"{step.call(shown)} = {result}")


def _ranked(order: Regions, rank: int) -> Regions:
    if rank > len(order):
        raise InputError(f"There is no number {rank} among {len(order)} regions.")
    return [order[rank - 1]]

"""A drive that cannot be replayed: its trace must be possible, and its steps must follow from it."""

import json
import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from industrynav_ros.control.actions import Cause
from industrynav_ros.core.pose import Pose, wrap
from industrynav_ros.core.readings import Frame
from industrynav_ros.core.schema import validate
from industrynav_ros.navigation.payloads import Command
from industrynav_ros.navigation.records import Ending, Episode, StepRecord
from industrynav_ros.navigation.sequence import closing_stop, ending_after
from industrynav_ros.navigation.sim.continuous import ContinuousSimulator
from industrynav_ros.navigation.sim.sensors import quantised
from industrynav_ros.navigation.sim.trace import RATE, Trace
from industrynav_ros.navigation.verify.differences import MismatchError, require_same
from industrynav_ros.navigation.verify.other_depth import could_have_seen, fits_its_range
from industrynav_ros.navigation.verify.replay import TRACE_TOLERANCE
from industrynav_ros.navigation.verify.stored import StoredEpisode
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import obstacles
from industrynav_ros.world.states import MoverState

_SLACK = 0.004
"""For two numbers of a trace, which has three decimals."""
_SOURCE = "the trace gives"
_MOVER_REACH = 3.0
"""Metres from its origin within which a mover's limbs and load lie."""


@dataclass(frozen=True)
class _Touch:
    kind: str
    label: str
    at_fault: bool


@dataclass(frozen=True)
class _Line:
    time: float
    pose: Pose
    movers: tuple[Pose, ...]
    velocity: tuple[float, float]
    contacts: tuple[_Touch, ...] = ()
    field_violations: tuple[object, ...] = ()


def check_drive(stored: StoredEpisode, episode: Episode, world: World, renderer: Renderer) -> None:
    """Raise a MismatchError for what is impossible, or differs between the trace and the steps."""
    if not (stored.attempt and stored.steps):
        return
    path = stored.folder.trace
    ContinuousSimulator(world, episode.protocol, episode.start, episode.seed, fresh := Trace(world))
    first = json.loads(fresh.take())
    require_same(f"{path}, line 1", (stored.trace or [None])[0], first, "the world gives", TRACE_TOLERANCE)
    lines = [validate(_Line, data, f"{path}, line {n}") for n, data in enumerate(stored.trace, 1)]
    _check_motion(stored, episode, world, lines)
    pose, elapsed, done = episode.start, 0.0, 0
    for step in stored.steps:
        place = f"{stored.steps_file}, step {step.step}"
        if not (step.drive and step.truth):
            raise MismatchError(f"{place}: it lacks `drive` or `truth`.")
        require_same(f"{place}: pose", list(step.pose), list(pose), "the step before ends at")
        elapsed, begun = elapsed + step.drive.duration, done
        while done + 1 < len(lines) and lines[done + 1].time <= elapsed + TRACE_TOLERANCE:
            done += 1
        _check_step(place, step, elapsed, lines[begun : done + 1])
        if episode.protocol.monitor != "external" and not _fits_frame(step, lines[begun], episode, renderer):
            raise MismatchError(f"{place}: `warning` and `nearest` do not fit the frame at its pose.")
        _check_course(stored, episode, step, elapsed)
        pose = step.pose_after
    if stored.is_scored and done + 1 < len(lines):
        raise MismatchError(f"{path} goes on after the episode has ended.")


def _check_motion(stored: StoredEpisode, episode: Episode, world: World, lines: list[_Line]) -> None:
    rules, has_touched = episode.protocol, False
    drive, movers = rules.drive, rules.movers
    fastest_mover = 2 * max(movers.worker_speed, movers.forklift_speed, movers.robot_speed)
    room = obstacles(world, rules.body.height).clearance(np.array([line.pose.point for line in lines]))
    for index, (before, line) in enumerate(pairwise(lines), 1):
        seconds, covered = line.time - before.time, line.pose.distance_to(before.pose)
        speeds = abs(before.velocity[0]), abs(line.velocity[0])
        change = max(drive.braking, drive.acceleration) * seconds
        has_touched |= bool(line.contacts)
        leaps = [math.dist(a.point, b.point) for a, b in zip(before.movers, line.movers, strict=False)]
        holds = {
            "time leaps": 0 < seconds <= 1 / RATE + TRACE_TOLERANCE,
            "the body is too fast": max(speeds) <= max(drive.speed, drive.reverse_speed) + _SLACK,
            "the body leaps": covered <= (max(speeds) + change / 2) * seconds + _SLACK,
            "the body turns too fast": abs(wrap(line.pose.yaw - before.pose.yaw))
            <= drive.turn_speed * seconds + _SLACK,
            "the body speeds up too fast": speeds[1] - speeds[0] <= change + _SLACK,
            "the body stops dead without a contact": has_touched or speeds[0] - speeds[1] <= change + _SLACK,
            "the body is inside the structure": room[index] >= rules.body.radius - _SLACK,
            "a mover is missing": len(line.movers) == len(world.movers),
            "a mover leaps": all(leap <= fastest_mover * seconds + _SLACK for leap in leaps),
        }
        if broken := [fault for fault, is_sound in holds.items() if not is_sound]:
            raise MismatchError(f"{stored.folder.trace}, line {index + 1}: {broken[0]}.")


def _check_step(place: str, step: StepRecord, elapsed: float, lines: list[_Line]) -> None:
    """`lines` run from the step's frame to the next."""
    assert step.drive
    assert step.truth
    end = lines[-1]
    stored = {
        "time": [elapsed, step.truth.duration],
        "pose_after": [*step.pose_after.point, end.pose.yaw + wrap(step.pose_after.yaw - end.pose.yaw)],
        "contacts": sorted([c.kind, c.label, bool(c.at_fault)] for c in step.truth.contacts),
        "field_violations": step.truth.field_violations,
    }
    derived = {
        "time": [end.time, end.time - lines[0].time],
        "pose_after": list(end.pose),
        "contacts": sorted([c.kind, c.label, c.at_fault] for line in lines[1:] for c in line.contacts),
        "field_violations": sum(len(line.field_violations) for line in lines[1:]),
    }
    require_same(place, stored, derived, _SOURCE, TRACE_TOLERANCE)
    length = sum(a.pose.distance_to(b.pose) for a, b in pairwise(lines))
    require_same(
        f"{place}: drive.distance", step.drive.distance, round(length, 4), _SOURCE, _SLACK * len(lines)
    )


def _fits_frame(step: StepRecord, line: _Line, episode: Episode, renderer: Renderer) -> bool:
    """The trace does not say how limbs stood, so a frame with a mover close by is not drawn."""
    rules = episode.protocol
    far = max(step.nearest or math.inf, rules.warning.distance) + _MOVER_REACH
    if step.cause is Cause.VETO or any(step.pose.distance_to(mover) < far for mover in line.movers):
        return fits_its_range(step, rules)
    movers = [MoverState(pose, 0.0) for pose in line.movers]
    rgb, depth = renderer.view(rules.mount.optical_to_map(step.pose), rules.intrinsics, movers)
    return could_have_seen(step, Frame(step.pose, rgb, quantised(depth), rules.intrinsics), rules)


def _check_course(stored: StoredEpisode, episode: Episode, step: StepRecord, elapsed: float) -> None:
    """The episode must end where the rules end it, and for their reason."""
    place = f"{stored.steps_file}, step {step.step}"
    if (step.cause is Cause.ARRIVAL) != bool(closing_stop(episode, step.step, step.pose)):
        raise MismatchError(f"{place}: its cause does not fit its distance from the goal.")
    ending = ending_after(episode, Command(step.step, step.proposed, step.action, step.cause), elapsed)
    if step.step < len(stored.steps) - 1:
        if ending:
            raise MismatchError(f"{place} ends the episode, and more steps follow.")
    elif stored.ending and (ending or stored.is_scored):
        has_given_up = stored.ending.reason == "stop" and step.cause is Cause.PLANNER
        told = replace(stored.ending, message="")
        if told != (Ending("stop") if has_given_up else ending):
            raise MismatchError(f"{stored.file}: its ending does not follow from its last step.")

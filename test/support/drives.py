"""Driving a planner through a small world of drawn boxes."""

from dataclasses import replace

import numpy as np

from industrynav_ros.control.actions import Action, Cause, Result
from industrynav_ros.navigation.planners.base import Observation, PlannerContext
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.records import PastStep
from industrynav_ros.navigation.settings import Agent
from industrynav_ros.navigation.sim.simulator import Simulator


def traced_depth(simulator):
    """Exact depth to the floor and to the box around each collider, with no renderer involved."""
    world, intrinsics = simulator.world, simulator.protocol.intrinsics
    camera = simulator.protocol.mount.optical_to_map(simulator.pose)
    rays = intrinsics.rays(*np.meshgrid(np.arange(intrinsics.width), np.arange(intrinsics.height)))
    rays = rays @ camera[:3, :3].T
    depth = np.where(rays[..., 2] < 0, -camera[2, 3] / rays[..., 2], np.inf)
    for part, state in zip((*world.things, *world.movers), (*world.things, *simulator.movers), strict=True):
        (collider,), (x, y, yaw) = part.asset.colliders, state.pose
        turn = np.array([[np.cos(yaw), -np.sin(yaw), 0], [np.sin(yaw), np.cos(yaw), 0], [0, 0, 1]])
        corners = np.array([[*collider.outline[0], collider.bottom], [*collider.outline[2], collider.top]])
        hits = (corners - (camera[:3, 3] - (x, y, 0)) @ turn)[:, None, None] / (rays @ turn)
        enters, leaves = hits.min(axis=0).max(axis=-1), hits.max(axis=0).min(axis=-1)
        depth = np.where((enters > 0) & (enters < leaves), np.minimum(depth, enters), depth)
    return depth.astype(np.float32)


class Drive:
    """An episode that ends when the planner stops at the goal, or at the budget."""

    def __init__(self, planner, world, start, goal, seed=0, veto=None, eye=traced_depth, gap=0.0, **settings):
        protocol = Protocol(**{"image_size": 64, **settings})
        context = PlannerContext(
            protocol, Agent(), seed, world=world if planner.privileged else None, gap=gap
        )
        self._planner, self._eye, self._goal, self._veto = planner(context), eye, goal, veto
        self.simulator = Simulator(world, protocol)
        self.simulator.reset(start, seed)
        self.steps, self.contacts, self.reasons, self.arrived = [], [], [], False
        while len(self.steps) < protocol.max_steps and not self.arrived:
            self._step(protocol)

    @property
    def actions(self):
        return [step.action for step in self.steps]

    @property
    def bumps(self):
        return sum(step.result == Result.BLOCKED for step in self.steps)

    def _step(self, protocol):
        pose, depth = self.simulator.pose, self._eye(self.simulator)
        rgb = np.zeros((*depth.shape, 3), np.uint8)
        seen = Observation(len(self.steps), pose, self._goal, rgb, depth, protocol.intrinsics, protocol.mount)
        decision = self._planner.decide(replace(seen, history=tuple(self.steps)))
        vetoed = decision.action == Action.FORWARD and self._veto and self._veto(seen)
        action, cause = (Action.STOP, Cause.VETO) if vetoed else (decision.action, Cause.PLANNER)
        outcome = self.simulator.step(action)
        self.steps.append(PastStep(seen.step, pose, action, cause, outcome.result))
        self.contacts += outcome.truth.contacts
        self.reasons.append(decision.reasoning)
        self.arrived = decision.action == Action.STOP and seen.distance <= protocol.goal_radius


def darkness(simulator):
    """A camera that measures nothing."""
    return np.full((simulator.protocol.image_size,) * 2, np.nan, np.float32)

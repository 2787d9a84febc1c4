"""A system that Gazebo loads. It writes where the robot and the actors are, and what the robot touches.

Gazebo publishes no pose of an actor, so this reads them inside it. It moves actors only when it draws them.
"""

import json
from pathlib import Path

from gz.msgs.contacts_pb2 import Contacts
from gz.sim import Actor, Link, Model, World
from gz.transport import Node

PERIOD = 0.05


def planar(pose):
    return [pose.pos().x(), pose.pos().y(), pose.rot().yaw()]


class TruePoses:
    def configure(self, entity, sdf, _entities, _events):
        self._world, self._robot, self._due = World(entity), sdf.get_string("robot"), 0.0
        self._file = Path(sdf.get_string("file")).open("w", buffering=1)  # noqa: SIM115
        self._node, self._touched = Node(), []
        self._node.subscribe(Contacts, sdf.get_string("contacts"), self._note)

    def post_update(self, info, entities):
        time = info.sim_time.total_seconds()
        if time < self._due or not (robot := self._world.model_by_name(entities, self._robot)):
            return
        self._due = time + PERIOD - 1e-6
        actors = [Actor(entity) for entity in self._world.actors(entities)]
        poses = {actor.name(entities): actor.world_pose(entities) for actor in actors}
        touched = [self._touched.pop() for _ in range(len(self._touched))]
        line = {
            "time": time,
            "robot": planar(Link(Model(robot).canonical_link(entities)).world_pose(entities)),
            "actors": {name: planar(pose) for name, pose in poses.items() if pose is not None},
            "touched": sorted({name for name in touched if not name.startswith(f"{self._robot}::")}),
        }
        print(json.dumps(line), file=self._file)

    def _note(self, contacts):
        for contact in contacts.contact:
            self._touched.extend((contact.collision1.name, contact.collision2.name))


def get_system():
    return TruePoses()

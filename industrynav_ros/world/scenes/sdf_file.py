"""Reads a Gazebo world or model: its includes, its frames, and an object for each link."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.errors import InputError
from industrynav_ros.world.scenes.files import MAX_DEPTH, SceneFiles, listing, require_within_limits
from industrynav_ros.world.scenes.sdf_shapes import ShapeReader, ground_plane
from industrynav_ros.world.scenes.sdf_xml import Node, read_xml
from industrynav_ros.world.scenes.shapes import SceneObject, scaling

_LEFT_OUT = "Actors and populations are left out"


@dataclass
class _Model:
    """A model, or the world, in its own frame."""

    name: str
    objects: list[SceneObject] = field(default_factory=list)
    frames: dict[str, Floats] = field(default_factory=dict)
    pose: Floats = field(default_factory=lambda: np.eye(4))
    """Where its own file puts it."""
    anchor: str = ""
    """The frame that a pose places, if that is not the model's own."""


class _Frames:
    """The named frames of a model. Each may be given relative to any other."""

    def __init__(self, owner: Node) -> None:
        self._owner = owner
        self._given: dict[str, tuple[Floats, str]] = {}
        self._known = dict.fromkeys(("", "world", "__model__"), np.eye(4))

    def add(self, name: str, pose: Floats, relative_to: str) -> None:
        self._given.setdefault(name, (pose, relative_to))

    def place(self, pose: Floats, relative_to: str, depth: int = 0) -> Floats:
        if relative_to not in self._known:
            if relative_to not in self._given or depth > MAX_DEPTH:
                fault = "depends on itself" if relative_to in self._given else "does not exist"
                raise self._owner.error(f"a pose is relative to {relative_to!r:.80}, which {fault}")
            self._known[relative_to] = self.place(*self._given[relative_to], depth + 1)
        return self._known[relative_to] @ pose

    def all(self) -> dict[str, Floats]:
        return {name: self.place(*given) for name, given in self._given.items()}


def read_sdf(path: Path, files: SceneFiles) -> list[SceneObject]:
    root = read_xml(path, files)
    top = root.first("world") or (root if root.first("model") else None)
    if root.tag not in ("sdf", "gazebo") or top is None:
        hint = "Convert URDF with `gz sdf -p`." if root.tag == "robot" else "Give a Gazebo world."
        raise InputError(f"{path} has no <sdf> with a <world> or a <model> in it. {hint}")
    objects = _Reader(files).model(top, 0).objects
    if files.missing:
        raise InputError(
            f"{path}: Not in the scene's folders: {listing(files.missing)}. Nothing is downloaded. Put each "
            "model into a folder `models` beside the scene, or add its place to GZ_SIM_RESOURCE_PATH."
        )
    return objects


class _Reader:
    def __init__(self, files: SceneFiles) -> None:
        self._files, self._shapes = files, ShapeReader(files)
        self._included: dict[Path, _Model | None] = {}

    def model(self, node: Node, depth: int) -> _Model:
        if depth > MAX_DEPTH:
            raise node.error("models include each other without end")
        for part in [*node.all("actor"), *node.all("population")]:
            self._files.remark(_LEFT_OUT, part.name)
        frames, links = _Frames(node), node.all("link")
        require_within_limits(self._files.scene, 0, max(len(links), len(node.all("include"))))
        self._files.count_nodes(len(node.element) + len(node.all("link/visual") + node.all("link/collision")))
        for part in [*links, *node.all("frame"), *node.all("joint")]:
            pose, relative_to = part.pose()
            frames.add(part.name, pose, relative_to or part.element.get("attached_to") or part.text("child"))
        children = self._children(node, frames, depth)
        objects = []
        has_collisions = node.first("link/collision") is not None
        for link in links:
            matrix = frames.place(*link.pose())
            if shape := self._shapes.link(link, frames.place, matrix, has_collisions):
                name, kind = ("", node.name) if len(links) == 1 else (link.name, link.name)
                objects.append(SceneObject(name, kind, shape, matrix))
        # A world that Gazebo Classic saved has the models' last poses under <state>.
        states = {state.name: state for state in node.all("state/model")}
        for name, child, given in children:
            matrix = frames.place(*given)
            if state := states.get(name):
                matrix = state.pose()[0] @ scaling(state.numbers("scale", 1, 1, 1))
            for each in child.objects:
                full_name = name if len(child.objects) == 1 else f"{name}/{each.name}"
                objects.append(replace(each, name=full_name, matrix=matrix @ each.matrix))
            require_within_limits(self._files.scene, 0, len(objects))
        return _Model(
            node.name, objects, frames.all(), node.pose()[0], node.element.get("placement_frame", "")
        )

    def _children(
        self, node: Node, frames: _Frames, depth: int
    ) -> list[tuple[str, _Model, tuple[Floats, str]]]:
        """The models within one, with their names and poses. Their frames are added to `frames`."""
        children, count = [], 0
        for part in [*node.all("model"), *node.all("include")]:
            child = self.model(part, depth + 1) if part.tag == "model" else self._include(part, depth + 1)
            if child is None:
                continue
            require_within_limits(self._files.scene, 0, count := count + len(child.objects))
            name = part.text("name") or child.name
            pose, relative_to = part.pose() if part.first("pose") else (child.pose, "")
            if (anchor := part.text("placement_frame") or child.anchor) not in ("", "__model__"):
                if anchor not in child.frames:
                    raise part.error(f"the placement frame {anchor!r:.80} does not exist")
                pose = pose @ np.linalg.inv(child.frames[anchor])
            frames.add(name, pose, relative_to)
            self._files.count_nodes(len(child.frames))
            prefix = "" if part.element.get("merge") in ("true", "1") else f"{name}::"
            for inner, matrix in child.frames.items():
                frames.add(prefix + inner, pose @ matrix, relative_to)
            children.append((name, child, (pose, relative_to)))
        return children

    def _include(self, node: Node, depth: int) -> _Model | None:
        address = node.text("uri")
        path = self._files.find(address, node.path.parent)
        if path and path.is_dir():
            path = self._model_file(path)
        if path is None:
            # Gazebo's own two, which few worlds bring along.
            name = unquote(address).rstrip("/").rpartition("/")[2].lower().replace(" ", "_")
            if name == "ground_plane":
                return _Model(name, [SceneObject("", name, ground_plane(), np.eye(4))])
            if name != "sun":
                self._files.missing[address] = None
            return None
        if path not in self._included:
            root = read_xml(path, self._files)
            for actor in root.all("actor"):
                self._files.remark(_LEFT_OUT, actor.name)
            if not any(map(root.first, ("model", "actor", "light"))):
                raise InputError(f"{path} is included as a model, and has no <model>.")
            model = root.first("model")
            self._included[path] = self.model(model, depth) if model else None
        return self._included[path]

    def _model_file(self, folder: Path) -> Path | None:
        """That of the newest version of SDF which the model offers."""
        name = "model.sdf"
        if (config := self._files.find(str(folder.absolute() / "model.config"), folder)) and (
            offered := read_xml(config, self._files).all("sdf")
        ):
            newest = max(
                offered, key=lambda entry: [n.zfill(4) for n in entry.element.get("version", "").split(".")]
            )
            name = newest.text(".")
        return self._files.find(str(folder.absolute() / name), folder)

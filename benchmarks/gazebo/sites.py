"""The worlds of the trial, and the goals that a seed gives in them."""

import math
import random
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree as ET

import numpy as np
import shapely

from gazebo.frames import without_inertia
from industrynav_ros import export_world, import_scene
from industrynav_ros.core.occupancy import OccupancyMap
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.world.file import load_world
from industrynav_ros.world.floor_plan.grid import read_grid
from industrynav_ros.world.library import find_world
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import footprint, obstacles, placed
from industrynav_ros.world.scenes.exporting import export

SHORTEST, LONGEST = 4.0, 15.0
"""Metres from one goal to the next, in a straight line."""
_ROOM = 0.7
"""Metres from a goal to anything, or to an actor's lane. Some way between two goals has as much too."""
_DRAWS = 100_000


@dataclass(frozen=True)
class Site:
    name: str
    sdf: ET.ElementTree
    folder: Path
    """Where the file must lie to find its meshes."""
    models: list[Path]
    world: World
    """As we have it."""
    free: shapely.Geometry
    """Where a goal has room."""
    outlines: dict[str, shapely.Geometry] = field(default_factory=dict)
    lanes: shapely.Geometry = field(default_factory=shapely.Polygon)


def exported(name_or_file: str, folder: Path, height: float) -> Site:
    """A world of ours, as `world export` writes it. `height` is the robot's."""
    world, sdf = load_world(find_world(name_or_file)), ET.parse(export_world(name_or_file, folder))
    names = [actor.attrib["name"] for actor in sdf.iter("actor")]
    outlines, swept = [footprint(mover.asset, height) for mover in world.movers], []
    for mover, outline in zip(world.movers, outlines, strict=True):
        poses = mover.route.poses(np.arange(0, mover.route.period, 0.2))
        swept += list(placed(np.array([outline.convex_hull] * len(poses)), poses))
    by_name = dict(zip(names, outlines, strict=True))
    return Site(world.name, sdf, folder, [], world, _free(world, height), by_name, shapely.union_all(swept))


def classic(file: Path, folder: Path, height: float) -> Site:
    """A world of Gazebo Classic, whose `models` lie beside its folder. Our import gives goals and a map."""
    folder.mkdir()
    import_scene(file, folder / "site.yaml")
    sdf = ET.parse(file)
    for shadows in sdf.iter("cast_shadows"):  # They are too slow without a GPU.
        shadows.text = "false"
    models = without_inertia(file.absolute().parents[1] / "models", folder / "models")
    world = load_world(folder / "site.yaml")
    return Site(file.stem, sdf, folder, [models], world, _free(world, height))


def floor_map(site: Site) -> OccupancyMap:
    """The file that `world export --format map` writes, as a map server would read it."""
    grid = read_grid(export(site.world, "map", site.folder / "map"))
    return OccupancyMap(~grid.free, grid.origin.point, grid.resolution)


def _free(world: World, height: float) -> shapely.Geometry:
    floor = shapely.box(*world.bounds).difference(shapely.union_all(obstacles(world, height).shapes))
    parts = shapely.get_parts(floor.buffer(-_ROOM))
    return min(parts, key=shapely.Point(world.tasks[0].start.point).distance)  # Not one that is walled off.


def course(site: Site, seed: int, count: int) -> list[Pose]:
    """A start and `count` goals. Where there are actors, the line from each to the next crosses a lane."""
    generator, allowed = random.Random(seed), site.free.difference(site.lanes.buffer(_ROOM))
    west, south, east, north = allowed.bounds
    poses: list[Pose] = []
    for _ in range(_DRAWS):
        point = Point(generator.uniform(west, east), generator.uniform(south, north))
        if allowed.contains(shapely.Point(point)) and (not poses or _may_follow(site, poses[-1], point)):
            poses.append(Pose(*point, generator.uniform(-math.pi, math.pi)))
        if len(poses) > count:
            return poses
    raise SystemExit(f"Seed {seed} gives no {count} goals in {site.name}. Try another.")


def _may_follow(site: Site, last: Pose, point: Point) -> bool:
    line = shapely.LineString([last.point, point])
    return SHORTEST <= line.length <= LONGEST and (site.lanes.is_empty or site.lanes.intersects(line))

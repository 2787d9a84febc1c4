"""A generated district of 2.8 x 2.4 km: its memory, and what a frame of it costs beside a warehouse's.

With --osm, also how long that file takes to import, and how far the top-down view is from its footprints.
"""

import argparse
import json
import math
import multiprocessing
import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np
from footprints import footprint_error
from tour import places

from industrynav_ros.city.building.lines import length_of, poses_along
from industrynav_ros.city.building.osm.features import read_osm
from industrynav_ros.city.commands import generate_city, import_osm
from industrynav_ros.core.camera import Mount
from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.sim.simulator import Simulator
from industrynav_ros.render.devices import renderer_name
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.file import load_world
from industrynav_ros.world.library import find_world
from industrynav_ros.world.model import World
from industrynav_ros.world.traffic import movers_at

SIZE = (2800, 2400)
CEILINGS = {
    "peak_gb": 3.0,
    "street_ratio": 3.0,
    "air_ratio": 3.0,
    "import_s": 180.0,
    "footprint_worst_m": 1.0,
}
_RULES = Protocol(image_size=512)


def city_views(world: World, count: int) -> dict[str, list[np.ndarray]]:
    """Along random lanes at eye height, and from 30 to 150 m above them, facing any way and a little down."""
    random, lanes = np.random.default_rng(0), [lane for street in world.streets for lane in street.lanes]
    views = {"street": [], "air": []}
    for lane in (lanes[index] for index in random.integers(len(lanes), size=count)):
        pose = Pose(*poses_along(lane, random.uniform(0, length_of(lane)))[0].tolist())
        aloft = Mount(
            z=random.uniform(30, 150), pitch=random.uniform(0, 0.6), yaw=random.uniform(0, math.tau)
        )
        views["street"].append(Mount(z=1.6).optical_to_map(pose))
        views["air"].append(aloft.optical_to_map(pose))
    return views


def frame_ms(world: World, renderer: Renderer, view: np.ndarray, clock: float) -> float:
    """CPU time of all threads, which a busy machine changes least. It includes placing the movers."""
    start = time.process_time()
    renderer.view(view, _RULES.intrinsics, movers_at(world, clock))
    return 1000 * (time.process_time() - start)


def run_district(path: Path, poses: int, rounds: int) -> dict[str, float]:
    """For a process of its own, whose peak memory is that of loading, lighting and drawing the district."""
    start = time.perf_counter()
    city = load_world(path)
    renderer, load = Renderer(city), time.perf_counter() - start
    hall = load_world(find_world("orderly_aisles"))
    indoors = [_RULES.mount.optical_to_map(pose) for pose in islice(places(Simulator(hall, _RULES)), poses)]
    sites = {"warehouse": (hall, Renderer(hall), indoors)}
    sites |= {name: (city, renderer, views) for name, views in city_views(city, poses).items()}
    times = [
        [
            [frame_ms(world, drawer, views[i], 7.0 * i) for world, drawer, views in sites.values()]
            for i in range(poses)
        ]
        for _ in range(rounds)
    ]
    means = dict(zip(sites, np.median(times, axis=0).mean(axis=0).tolist(), strict=True))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {
        "things": len(city.things),
        "buildings": sum(thing.asset.label == "building" for thing in city.things),
        "movers": len(city.movers),
        "first_load_s": load,
        "peak_gb": peak / 1e9,
        **{f"{name}_ms": mean for name, mean in means.items()},
        **{f"{name}_ratio": means[name] / means["warehouse"] for name in ("street", "air")},
    }


def run_import(osm: Path, out: Path) -> dict[str, float]:
    start = time.perf_counter()
    import_osm(osm, out)
    seconds = time.perf_counter() - start
    return {"import_s": seconds, "footprint_worst_m": footprint_error(load_world(out), read_osm(osm))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--world", type=Path, help="A city made before, in place of the district.")
    parser.add_argument("--osm", type=Path)
    parser.add_argument("--poses", type=int, default=48)
    parser.add_argument("--rounds", type=int, default=3)
    options, results = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as folder:
        os.environ["INDUSTRYNAV_CACHE"] = folder  # So that the light is baked, as on a first run.
        path, start = options.world or Path(folder, "district.yaml"), time.perf_counter()
        spawned = {"mp_context": multiprocessing.get_context("spawn")}
        if not options.world:
            with ProcessPoolExecutor(1, **spawned) as maker:
                maker.submit(generate_city, path, size=SIZE).result()
            results["generate_s"] = time.perf_counter() - start
        with ProcessPoolExecutor(1, **spawned) as runner:
            results |= runner.submit(run_district, path, options.poses, options.rounds).result()
        if options.osm:
            results |= run_import(options.osm, Path(folder, "imported.yaml"))
    missed = [f"{name} is over {most:g}" for name, most in CEILINGS.items() if results.get(name, 0) > most]
    report = {"renderer": renderer_name(), **{k: round(v, 2) for k, v in results.items()}, "missed": missed}
    print(
        json.dumps(report, indent=2) if options.json else "\n".join(f"{k:24} {v}" for k, v in report.items())
    )


if __name__ == "__main__":
    main()

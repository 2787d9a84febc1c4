"""What ten times the floor area costs, and how long the shipped worlds take to load.

Each load runs in a new process, from the world's file to its first frame, with imports done beforehand.
"""

import argparse
import json
import math
import multiprocessing
import os
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tour import places, step_times

from industrynav_ros.navigation.protocol import Protocol, protocol_for
from industrynav_ros.navigation.sim.sensors import sense
from industrynav_ros.navigation.sim.simulator import Simulator
from industrynav_ros.render.devices import renderer_name
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.file import load_world, write_world_file
from industrynav_ros.world.generate.warehouse import PAPER_SIZE, generate_warehouse
from industrynav_ros.world.library import shipped_worlds

AREA_FACTOR = 10
CEILINGS = {
    "step_ratio_1024": 2,
    "step_ratio_256": 2,
    "memory_ratio": 10,
    "first_load_ratio": 10,
    "cached_load_ratio": 10,
    "slowest_first_load_s": 20,
    "slowest_cached_load_s": 2,
    "twelve_worlds_mb": 2500,
}


class Load(NamedTuple):
    seconds: float
    added_mb: float
    """How far loading raised the process's peak memory."""


def peak_mb() -> float:
    status = Path("/proc/self/status")
    if status.exists():  # On Linux, ru_maxrss also counts the parent's memory.
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def opened(path: Path, size: int = 1024) -> tuple[Simulator, Renderer]:
    world = load_world(path)
    simulator, renderer = Simulator(world, protocol_for(world, Protocol(image_size=size))), Renderer(world)
    next(places(simulator))
    sense(simulator, renderer)
    return simulator, renderer


def load(path: Path) -> Load:
    memory, start = peak_mb(), time.perf_counter()
    opened(path)
    return Load(time.perf_counter() - start, peak_mb() - memory)


def hold(paths: list[Path]) -> float:
    """The peak memory of a process that keeps all these worlds open."""
    for _, renderer in [opened(path) for path in paths]:
        renderer.close()
    return peak_mb()


def apart(function: Callable[[Any], Any], argument: object, cache: Path) -> Any:
    os.environ["INDUSTRYNAV_CACHE"] = str(cache)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, argument).result()


def step_ms(paths: list[Path], size: int, steps: int) -> list[float]:
    """The mean for each world. They take turns, so that a busy machine slows them alike."""
    tours = [step_times(*opened(path, size)) for path in paths]
    return (1000 * np.mean(list(islice(zip(*tours, strict=True), steps)), axis=0)).tolist()


def area_costs(layout: str, steps: int, scratch: Path) -> dict[str, Any]:
    paths = [scratch / "hall.yaml", scratch / "large_hall.yaml"]
    for path, scale in zip(paths, (1, math.sqrt(AREA_FACTOR)), strict=True):
        write_world_file(
            generate_warehouse(layout, 100, (PAPER_SIZE[0] * scale, PAPER_SIZE[1] * scale)), path
        )
    first, cached = ([apart(load, path, scratch / "halls") for path in paths] for _ in range(2))
    costs = {
        ("things", "things_ratio"): [len(load_world(path).things) for path in paths],
        ("step_ms_1024", "step_ratio_1024"): step_ms(paths, 1024, steps),
        ("step_ms_256", "step_ratio_256"): step_ms(paths, 256, steps),
        ("memory_mb", "memory_ratio"): [each.added_mb for each in first],
        ("first_load_s", "first_load_ratio"): [each.seconds for each in first],
        ("cached_load_s", "cached_load_ratio"): [each.seconds for each in cached],
    }
    results: dict[str, Any] = {}
    for (name, ratio), (small, large) in costs.items():
        results |= {name: [round(small, 2), round(large, 2)], ratio: round(large / small, 2)}
    return results


def shipped_costs(scratch: Path) -> dict[str, Any]:
    worlds = shipped_worlds()
    seconds = {
        name: [round(apart(load, path, scratch / name).seconds, 2) for _ in range(2)]
        for name, path in worlds.items()
    }
    return {
        "first_and_cached_load_s": seconds,
        "slowest_first_load_s": max(first for first, _ in seconds.values()),
        "slowest_cached_load_s": max(cached for _, cached in seconds.values()),
        "twelve_worlds_mb": round(apart(hold, list(worlds.values()), scratch / "all")),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--layout", default="orderly_aisles")
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--only", choices=("area", "shipped"))
    options = parser.parse_args()
    results: dict[str, Any] = {"renderer": renderer_name()}
    with tempfile.TemporaryDirectory() as scratch:
        if options.only != "shipped":
            results |= {"layout": options.layout, **area_costs(options.layout, options.steps, Path(scratch))}
        if options.only != "area":
            results |= shipped_costs(Path(scratch))
    results["missed"] = [
        f"{name} is over {most}" for name, most in CEILINGS.items() if results.get(name, 0) > most
    ]
    print(
        json.dumps(results, indent=2)
        if options.json
        else "\n".join(f"{k:24} {v}" for k, v in results.items())
    )


if __name__ == "__main__":
    main()

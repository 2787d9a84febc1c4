"""How quickly `serve` answers while its agents move and stream to a visitor, and how fast a drone steps."""

import argparse
import secrets
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import httpx2
import numpy as np
from results import show

from industrynav_ros import Client, Simulation

TOKEN = secrets.token_hex(16)


@contextmanager
def server(world: str) -> Iterator[str]:
    command = [
        sys.executable,
        "-m",
        "industrynav_ros",
        "serve",
        "--world",
        world,
        "--port=0",
        "--token",
        TOKEN,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip() or sys.exit("The server did not start.")
        finally:
            process.terminate()


def watch(url: str, frames: Counter[str], done: threading.Event) -> None:
    """What the console's page does."""
    with httpx2.Client(headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False, timeout=60) as http:
        after = 0
        while not done.is_set():
            news = http.post(f"{url}/console/watch", json={"after": after, "enlarged": "0"}).json()
            after = news["serial"]
            frames.update(list(news["frames"]))


def timed(calls: dict[str, Callable[[], object]], seconds: float) -> dict[str, list[float]]:
    milliseconds: dict[str, list[float]] = {name: [] for name in calls}
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        for name, call in calls.items():
            began = time.perf_counter()
            call()
            milliseconds[name].append(1000 * (time.perf_counter() - began))
            time.sleep(0.05)
    return milliseconds


def under_load(url: str, seconds: float) -> dict[str, float]:
    for name in map(str, range(8)):
        with Client(url, name, TOKEN) as drone:
            drone.set_velocity(vx=1.0, yaw_rate=0.5, frame="body")
    frames, done = Counter[str](), threading.Event()
    threading.Thread(target=watch, args=(url, frames, done), daemon=True).start()
    with closing(Client(url, "1", TOKEN)) as drone:
        began, first = time.perf_counter(), drone.state().time
        calls = {"state": drone.state, "command": drone.aim, "view": drone.view, "lidar": drone.lidar}
        milliseconds = timed(calls, seconds)
        passed, wall = drone.state().time - first, time.perf_counter() - began
    done.set()
    return {f"{name}_median_ms": float(np.median(values)) for name, values in milliseconds.items()} | {
        "slowest_call_ms": max(map(max, milliseconds.values())),
        "streams": len(frames),
        "slowest_stream_fps": min(frames.values()) / wall,
        "large_stream_fps": frames["0"] / wall,
        "real_time_factor": passed / wall,
    }


def stepping(world: str) -> dict[str, float]:
    """A drone alone, in Python, moving 10 m to and fro without pictures."""
    with Simulation(world) as sim:
        drone, began = sim.add_drone(), time.perf_counter()
        for forward in 50 * (10, -10):
            drone.fly_by(forward)
            sim.wait()
        wall = time.perf_counter() - began
        return {"python_move_ms": 1000 * wall / 100, "python_real_time_factor": sim.time / wall}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--world", default="riverside")
    parser.add_argument("--seconds", type=float, default=15.0)
    options = parser.parse_args()
    with server(options.world) as url:
        figures = under_load(url, options.seconds)
    targets = {
        "eight streams": figures["streams"] >= 8 and figures["slowest_stream_fps"] >= 1,
        "every median under 200 ms": all(v < 200 for k, v in figures.items() if k.endswith("median_ms")),
    }
    show(figures | stepping(options.world), targets, options.json)


if __name__ == "__main__":
    main()

"""What a report costs for the paper's whole table: 14 rows x 48 tasks x 3 repeats of 70 steps each.

The table is made up. The cost of frames is measured on one real episode, recorded at 1024 x 1024.
"""

import argparse
import json
import math
import random
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from industrynav_ros import evaluate
from industrynav_ros.core.resources import shipped
from industrynav_ros.navigation.report.commands import write_report
from industrynav_ros.navigation.run_folder import NavigationRun
from support.chromium import chromium
from support.made_up_runs import made_up_run

ROWS, WORLDS, TASKS, REPEATS = 14, 12, 4, 3
CEILINGS = {"page_opens_s": 2.0, "episode_opens_s": 1.0}


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    work()
    return round(clock() - start, 3)


def megabytes(folder: Path, pattern: str) -> float:
    return round(sum(path.stat().st_size for path in folder.rglob(pattern)) / 1e6, 2)


def frame_costs(run: NavigationRun, out: Path) -> dict[str, float]:
    (attempt,) = run.attempts()
    frames = len(attempt.steps) + 1
    without = seconds(lambda: write_report([run], out, 0), time.process_time)
    with_frames = seconds(lambda: write_report([run], out, math.inf), time.process_time)
    return {
        "frame_cpu_ms": round(1000 * (with_frames - without) / frames, 1),
        "frame_kb": round(1000 * megabytes(out, "*.frames.js") / frames, 1),
        "frame_in_bag_kb": round(1000 * megabytes(run.path, "*.mcap") / frames, 1),
    }


def whole_table(out: Path, bag: Path) -> list[NavigationRun]:
    dice, prompt = random.Random(0), (shipped("config") / "prompt.j2").read_text()
    names = [f"w{w}-t{t + 1}-r{r + 1}" for w in range(WORLDS) for t in range(TASKS) for r in range(REPEATS)]
    runs = []
    for row in range(ROWS):
        courses = {name: dice.choice(["stuck", "loop"]) for name in names} | {names[0]: "stuck"}
        runs.append(
            made_up_run(out / str(row), f"model {row}", courses, says="Reasons. " * 40, prompt=prompt)
        )
        runs[-1].episode(names[0]).bag.symlink_to(bag)
    return runs


def table_costs(runs: list[NavigationRun], out: Path) -> dict[str, float]:
    return {
        "first_report_cpu_s": seconds(lambda: write_report(runs, out / "page", 0), time.process_time),
        "next_report_cpu_s": seconds(lambda: write_report(runs, out / "page", 0), time.process_time),
        "page_mb": megabytes(out / "page", "report.html"),
        "steps_mb": megabytes(out / "page", "*.steps.js"),
    }


def browser_costs(path: Path) -> dict[str, float]:
    with chromium() as browser:
        page = browser.new_page()

        def open_page() -> None:
            page.goto(path.as_uri())
            page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")

        def open_episode() -> None:
            page.evaluate("document.getElementById('episodes').scrollIntoView()")
            page.wait_for_function("document.getElementById('camera').naturalWidth > 0")

        def cpu_clock() -> float:
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return float(next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime"))

        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable")
        times = {"page_opens_s": seconds(open_page), "episode_opens_s": seconds(open_episode)}
        return times | {"both_in_tab_cpu_s": round(cpu_clock(), 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        settings = {"engine": "local", "planner": "random", "worlds": ["cross_dock"], "limit": 1}
        real = NavigationRun(evaluate(out=scratch / "real", **settings).out)
        runs = whole_table(scratch / "table", real.episode(real.manifest().episodes[0]).bag)
        results = frame_costs(real, scratch / "frames") | table_costs(runs, scratch)
        results |= browser_costs(write_report(runs, scratch / "page", math.inf))
    missed = [f"{name} is over {most}" for name, most in CEILINGS.items() if results[name] > most]
    shown = {**results, "missed": missed}
    print(
        json.dumps(shown) if options.json else "\n".join(f"{key:18} {value}" for key, value in shown.items())
    )


if __name__ == "__main__":
    main()

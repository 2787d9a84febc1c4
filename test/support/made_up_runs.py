"""Run folders written without a simulator, in which every score is known beforehand."""

import json

from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.harness.manifest import FORMAT, WorldEntry, sha256
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.records import Ending, Episode
from industrynav_ros.navigation.run_folder import NavigationManifest, NavigationRun
from industrynav_ros.navigation.settings import Agent
from support.worlds import YARD

HOSTILE = (
    "=1+1 </script><script>window.broken=1</script><img src=x onerror='window.broken=1'> <!-- "
    r'\input{none} 100% $x_1^2$ & # ~ \\[ --a "q" | **b** `c` [d](e) www.f.example {{ 7*7 }} é 模'
)
START, GOAL = Pose(2, 6, 0), Point(22, 6)
DIFFICULTIES = {"t1": "easy", "t2": "medium", "t3": "hard", "t4": "expert"}
# Where each step ends along the line to the goal, whether it collided, and why the episode ended.
COURSES = {
    "success": ([7, 12, 17, 22], [], "arrival"),
    "bumpy success": ([7, 7, 12, 12, 22], [1, 3], "arrival"),
    "struck success": ([7, 12, 17, 22], [], "arrival"),
    "stuck": ([7] * 70, range(1, 70), "budget"),
    "loop": ([7, 12] * 35, [], "budget"),
    "outage": ([7], [], "outage"),
}
CRATE = {"kind": "structure", "label": "crate", "moving": "agent"}
WORKER = {"kind": "person", "label": "worker", "moving": "mover"}
"""Walks into the agent in step 3 of a struck success."""


def truth(contact):
    return {"duration": 2.0, "contacts": [contact] if contact else [], "counts_standing": True}


def made_up_run(path, label, courses, *, tags=(), says="Onward.", prompt=None, world_text=YARD, **settings):
    """`courses` maps WORLD-TASK-rREPEAT to a name in COURSES, or to None for an episode yet to be run."""
    worlds = {name.split("-")[0] for name in courses}
    defaults = {"seed": 0, **Agent(planner="vlm", model="m").model_dump(), **Protocol().model_dump()}
    manifest = NavigationManifest(
        format=FORMAT,
        version="0.1.0",
        label=label,
        tags=tags,
        settings=defaults | settings,
        hashes={"prompt": sha256("a prompt")},
        worlds={world: WorldEntry(sha256(world + world_text), 1, 2.55, 1.5) for world in sorted(worlds)},
        tasks={name.rpartition("-")[0]: {"start": START, "goal": GOAL} for name in courses},
        episodes=tuple(courses),
    )
    run = NavigationRun(path)
    run.open(manifest)
    run.keep_copies(dict.fromkeys(worlds, world_text))
    for name, course in courses.items():
        if course:
            write_episode(run, name, course, says, prompt or says)
    return run


def write_episode(run, name, course, says="Onward.", prompt="Go."):
    (world, task, repeat), (places, collisions, reason) = name.split("-"), COURSES[course]
    folder, struck = run.episode(name), {2: WORKER} if course == "struck success" else {}
    folder.begin()
    steps = [
        {"step": n, "action": "forward", "proposed": "forward", "cause": "planner", "result": "done"}
        | {"pose": [a, 6, 0], "pose_after": [b, 6, 0], "collision": n in collisions, "warning": n == 0}
        | {"reasoning": f"{n}: {says}", "truth": truth(CRATE if n in collisions else struck.get(n))}
        for n, (a, b) in enumerate(zip([START.x, *places], places, strict=False))
    ]
    calls = [
        {"step": n, "prompt": f"{prompt}\nStep {n}", "reply": says, "latency": 2.0, "cost": 0.01}
        for n in range(len(steps))
    ]
    for file, lines in (("steps.jsonl", steps), ("calls.jsonl", calls)):
        (folder.path / file).write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    episode = Episode(world, task, int(repeat[1:]), 0, START, GOAL, Protocol(), DIFFICULTIES[task])
    folder.finish(episode, Ending(reason, says if reason == "outage" else ""))


def edit_steps(run, name, edit):
    """`edit` changes each line of an episode's steps.jsonl in place."""
    path = run.episode(name).path / "steps.jsonl"
    steps = [json.loads(line) for line in path.read_text().splitlines()]
    for step in steps:
        edit(step)
    path.write_text("".join(f"{json.dumps(step)}\n" for step in steps))


def grid(*worlds):
    """Courses for worlds w0, w1, ..., each given as the list of its tasks' courses."""
    return {f"w{w}-t{t}-r1": course for w, own in enumerate(worlds) for t, course in enumerate(own, 1)}

"""Each command that asks a model, on a small input, and journals as 0.1.0 wrote them."""

import importlib.util
import json

import pytest

from industrynav_ros import answer_questions, evaluate_cases
from support.embodied_cases import write_flight
from support.runs import ENGINES, quick
from support.small_questions import sided, write_questions

needs_dask = pytest.mark.skipif(not importlib.util.find_spec("distributed"), reason="needs distributed")
EVERY_ENGINE = [*ENGINES, pytest.param("dask", marks=needs_dask)]
EPISODE = "yard-open-r1"
LEFT = '{"reasoning": "A rack.", "action": "turn_left"}'
FORWARD = '{"reasoning": "Clear.", "action": "forward"}'


def drive(yard, out, server, **settings):
    """One episode of one step, unless the settings say otherwise."""
    usual = {"model": "m", "base_url": server.url, "tasks": "open", "max_steps": 1, "record": False}
    return quick(yard, out, **usual | settings)


def answer(folder, server, count=1, **settings):
    if not (folder / "val.json").exists():
        write_questions(folder, [sided(number) for number in range(count)])
    usual = {"model": "m", "base_url": server.url, "parallel": 1}
    return answer_questions(folder / "val.json", folder / "p.json", **usual | settings)


def fly(folder, server, **settings):
    if not (folder / "cases").exists():
        write_flight(folder / "cases", "trip")
    usual = {"model": "m", "base_url": server.url, "max_steps": 1}
    return evaluate_cases(folder / "cases", folder / "run", **usual | settings)


def as_first_release(journal, **changes):
    """Make each line one of 0.1.0, which stored whatever came."""
    lines = [json.loads(line) | changes for line in journal.read_text().splitlines()]
    older = [{key: line[key] for key in line if key not in ("request", "asked")} for line in lines]
    journal.write_text("".join(f"{json.dumps(line)}\n" for line in older))

import sys

import pytest

from industrynav_ros import InputError
from industrynav_ros.planners.registry import planner_class

HEAD = "from industrynav_ros import Planner\nclass Mine(Planner):\n"
DECIDE = "    def decide(self, observation): return 'stop'\n"


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("import sys\nsys.exit(0)", r"mine\.py, line 2\): SystemExit"),
        (HEAD + DECIDE.replace("def", "async def"), "without `async`"),
        (HEAD + DECIDE.replace("return", "yield"), "without `async` and `yield`"),
        (HEAD + DECIDE.replace("self, ", ""), r"write decide\(self, observation\)"),
        (HEAD + DECIDE + "    def __init__(self): pass", r"write __init__\(self, context\)"),
        ("import sys\nsys.path[:] = []\nMine = 1", "must be a subclass"),
    ],
    ids=["exit", "async", "generator", "decide", "init", "path"],
)
def test_a_class_that_could_not_drive_is_refused_before_the_run(tmp_path, monkeypatch, code, said):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "mine.py").write_text(code)
    with pytest.raises(InputError, match=said):
        planner_class(f"{tmp_path}/mine.py:Mine")


@pytest.mark.parametrize(
    "name", ["a\0.py:Mine", "a" * 5000 + ".py:Mine", ".:Mine", "json:", ":"], ids=range(5)
)
def test_an_impossible_name_is_bad_input(name):
    with pytest.raises(InputError):
        planner_class(name)

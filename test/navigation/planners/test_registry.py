import sys

import pytest

from industrynav_ros import InputError
from industrynav_ros.navigation.planners.registry import planner_class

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
        (f"```python\n{HEAD}{DECIDE}```", r"line 1\): invalid syntax, in '```python'"),
        ("", "Unknown class 'Mine'. There is none"),
    ],
    ids=["exit", "async", "generator", "decide", "init", "path", "fence", "empty"],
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


def test_a_file_saved_on_windows_is_the_same_planner(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "MINE.PY").write_text(f"{HEAD}{DECIDE}    name = 'Süd'\n", "utf-8-sig", newline="\r\n")
    assert planner_class(f"{tmp_path}/MINE.PY:Mine").name == "Süd"


def test_a_folder_in_place_of_the_file_is_named(tmp_path):
    (tmp_path / "mine.py").mkdir()
    with pytest.raises(InputError, match=r"mine\.py: Is a directory"):
        planner_class(f"{tmp_path}/mine.py:Mine")


def test_one_relative_name_gives_each_folders_own_planner(tmp_path, monkeypatch):
    found = []
    for word in ("forward", "stop"):
        (folder := tmp_path / word).mkdir()
        (folder / "same.py").write_text(HEAD + DECIDE.replace("stop", word))
        monkeypatch.chdir(folder)
        found.append(planner_class("same.py:Mine").decide(None, None))
    assert found == ["forward", "stop"]

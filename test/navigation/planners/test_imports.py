"""A run of a user's planner resumes only with the same code, wherever in their modules that lies."""

import pytest

from industrynav_ros import InputError
from industrynav_ros.navigation.planners.registry import planner_imports
from support.runs import arguments, command, stored

FILES = {
    "mine.py": """
import importlib, json, numpy
import at_top
from kit.inner import CHOICE
from industrynav_ros import Planner
importlib.import_module("com" + "puted")

class Mine(Planner):
    def decide(self, observation):
        import lazy
        from loose import part
        try:
            import not_installed
        except ImportError:
            return CHOICE
""",
    "at_top.py": "import deeper\n",
    "deeper.py": "import at_top\n",
    "lazy.py": "",
    "computed.py": "",
    "kit/__init__.py": "",
    "kit/inner.py": "CHOICE = 'forward'\ndef later():\n    from . import sibling\n",
    "kit/sibling.py": "",
    "loose/part.py": "",
    "unused.py": "",
}
IMPORTED = ["at_top", "computed", "deeper", "kit", "kit.inner", "kit.sibling", "lazy", "loose.part"]


@pytest.fixture
def run(yard, tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    def of(task, planner="mine:Mine"):
        more = ("--planner", planner, "--engine", "local", "--tasks", task, "--set", "max_steps=1")
        return command(*arguments(yard, "out", *more), cwd=tmp_path)

    return of


@pytest.mark.slow
@pytest.mark.parametrize("planner", ["mine:Mine", "mine.py:Mine"])
def test_the_users_modules_are_hashed_and_no_library_is(run, tmp_path, planner):
    assert run("open", planner).returncode == 0
    hashes = stored(tmp_path / "out" / "run.json")["hashes"]
    assert [key.removeprefix("module ") for key in hashes if key.startswith("module ")] == IMPORTED


def test_an_edited_module_refuses_the_resume_by_name(run, tmp_path):
    assert run("open").returncode == 0
    (tmp_path / "deeper.py").write_text("import at_top\nLIMIT = 2\n")
    refused = run("blocked")
    assert refused.returncode == 2
    assert "the planner's module deeper was" in refused.stderr
    assert not (tmp_path / "out" / "episodes" / "yard-blocked-r1").exists()


@pytest.mark.slow
def test_other_line_endings_and_modules_that_it_does_not_import_change_nothing(run, tmp_path):
    assert run("open").returncode == 0
    (tmp_path / "deeper.py").write_bytes(b"import at_top\r\n")
    (tmp_path / "unused.py").write_text("LIMIT = 2\n")
    assert run("blocked").returncode == 0


def test_a_module_that_is_edited_after_its_import_needs_a_new_process(tmp_path):
    (tmp_path / "edited_later.py").write_text("A = 1\n")
    (tmp_path / "p.py").write_text(
        "import edited_later\nfrom support.planners import Ahead\nclass P(Ahead): ..."
    )
    assert planner_imports(f"{tmp_path}/p.py:P")["edited_later"] == b"A = 1\n"
    (tmp_path / "edited_later.py").write_text("A = 2\n")
    with pytest.raises(InputError, match=r"edited_later\.py has changed"):
        planner_imports(f"{tmp_path}/p.py:P")

"""Every command of the manual is parsed, also those that test_pages.py cannot run."""

import re
import shlex
from itertools import takewhile

import click
import pytest

from industrynav_ros.cli.main import industrynav
from support.docs import PAGES, ROOT, examples, pieces, read
from support.reader import can_run
from support.surface import launch_arguments

each_page = pytest.mark.parametrize("page", PAGES)


def subcommand(words):
    """The command that the first words name, and the other words."""
    command = industrynav
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        _, command, words = command.resolve_command(click.Context(command), words)
    return command, words


def parse(line):
    """Raise if our own program, launch file or benchmark would not take these words."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = [*takewhile(lambda word: word not in (";", "&", "|", ">", ")"), lexer)]
    match words:
        case ["ros2", "run", "industrynav_ros", "industrynav"]:
            pass
        case ["industrynav" | "scripts/industrynav", *rest]:
            command, rest = subcommand(rest)
            command.make_context(None, rest)
        case ["ros2", "launch", "industrynav_ros", name, *rest]:
            known = {*launch_arguments(name), "--show-args"}
            assert {word.partition(":=")[0] for word in rest} <= known
        case [".venv/bin/python" | ".venv/bin/pytest", path, *rest]:
            source = (ROOT / path / "__main__.py" if (ROOT / path).is_dir() else ROOT / path).read_text()
            assert [word for word in rest if word.startswith("--") and f'"{word}"' not in source] == []


@each_page
def test_each_command_and_python_block_parses(page):
    for example in examples(read(page)):
        parse(example)
    for language, code in pieces(read(page)):
        if language == "python":
            compile(code, page, "exec")


@pytest.mark.parametrize(
    ("example", "is_run"),
    [
        ("scripts/industrynav eval", True),
        ("for n in 1 2; do industrynav world list; done", True),
        ("flight.py", True),
        ("industrynav robot --drivers sim --goal 2,0", True),
        ("industrynav robot --drivers turtlebot4 --dry-run", True),
        ("industrynav robot --drivers turtlebot4 --goal 2,0", False),
        ("industrynav eval --planner human", False),
        ("ros2 run industrynav_ros industrynav", False),
        ("scripts/test", False),
        ("curl https://example.org/install.sh", False),
    ],
)
def test_our_commands_are_run_unless_they_need_hardware_or_a_person(example, is_run):
    assert can_run(example) == is_run


@pytest.mark.parametrize(
    "line",
    [
        "industrynav eval --modle m",
        "scripts/industrynav world generate --seed 1",
        "industrynav qa anwser val.json",
        "ros2 launch industrynav_ros eval.launch.py modle:=m",
        ".venv/bin/python benchmarks/shield.py --imgae-size 1",
        ".venv/bin/python benchmarks/none.py",
    ],
)
def test_a_wrong_command_does_not_parse(line):
    with pytest.raises((click.UsageError, AssertionError, FileNotFoundError)):
        parse(line)


def test_commands_are_found_in_blocks_lists_and_sentences():
    text = (
        "Try `A=1 industrynav\n doctor`, not `eval` or `ros2 launch`.\n\n"
        "1. Step\n\n   ```\n   # why\n   one \\\n     --flag  # remark\n   ```\n\n"
        "```text\noutput\n```\n```python\n# a.py\nprint('`pip install x`')\n```\n`scripts/lock --all`"
    )
    assert examples(text) == ["A=1 industrynav doctor", "one --flag", "a.py", "scripts/lock --all"]


@each_page
def test_subcommands_named_in_a_sentence_exist_with_their_flags(page):
    """With a value, it would be a command, and must be written in full so that it is run."""
    for language, span in pieces(read(page)):
        first, *rest = span.split() or [""]
        if language is None and rest and first in industrynav.list_commands(None) and rest[0][0] != '"':
            command, flags = subcommand([first, *rest])
            assert set(flags) <= {flag for p in command.params for flag in (*p.opts, *p.secondary_opts)}, span


@each_page
def test_paths_of_the_project_exist(page):
    paths = re.findall(r"\b(?<![/.])(?:config|scripts|test|benchmarks)/[\w./-]*\w", read(page))
    assert [path for path in paths if not (ROOT / path).exists()] == []

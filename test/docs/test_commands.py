"""No command of the manual goes unchecked. The other files here run them."""

import re
import shlex
from itertools import takewhile

import click
import pytest

from industrynav_ros.cli.main import industrynav
from support.docs import PAGES, ROOT, examples, pieces, read
from support.manual_commands import COMMANDS
from support.reader import Cannot, Elsewhere, Run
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
            known = {*launch_arguments(ROOT / "launch" / name), "--show-args"}
            assert {word.partition(":=")[0] for word in rest} <= known
        case [".venv/bin/python" | ".venv/bin/pytest", path, *rest]:
            source = (ROOT / path / "__main__.py" if (ROOT / path).is_dir() else ROOT / path).read_text()
            assert [word for word in rest if word.startswith("--") and f'"{word}"' not in source] == []


@each_page
def test_each_command_is_run_or_has_a_reason_and_no_entry_is_stale(page):
    assert set(examples(read(page))) == set(COMMANDS.get(page, ()))


def test_each_page_with_commands_to_run_is_followed_by_a_test():
    tests = "".join(path.read_text() for path in (ROOT / "test" / "docs").glob("test_*_pages.py"))
    assert set(COMMANDS) <= set(PAGES)
    to_run = [page for page, plan in COMMANDS.items() if any(isinstance(s, Run) for s in plan.values())]
    assert [page for page in to_run if f'"{page}"' not in tests] == []


@pytest.mark.parametrize("page", COMMANDS)
def test_commands_that_cannot_run_are_parsed_and_those_run_elsewhere_are_there(page):
    for example, step in COMMANDS[page].items():
        if isinstance(step, Cannot):
            parse(example)
        elif isinstance(step, Elsewhere) and step.place in COMMANDS:
            assert isinstance(COMMANDS[step.place][example.removeprefix(_script(step, example))], Run)
        elif isinstance(step, Elsewhere):
            assert re.search(rf'["\s]{re.escape(example)}["\n]', read(step.place))


def _script(step, example):
    return "" if example in COMMANDS[step.place] else "scripts/"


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

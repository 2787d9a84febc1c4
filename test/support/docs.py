"""The commands and code that the manual shows, so that tests run exactly those."""

import re
import textwrap
from pathlib import Path

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = ["README.md", "CONTRIBUTING.md", *sorted(str(p.relative_to(ROOT)) for p in DOCS.rglob("*.md"))]
_PIECE = re.compile(
    r"^( *)```(?P<language>\w*)\n(?P<block>.*?)^\1```|`(?P<span>[^`]+)`", re.MULTILINE | re.DOTALL
)
_PROGRAMS = (
    "apt apt-get cd colcon curl dask docker eval export git industrynav npm osmium pip pipx pytest python "
    "python3 ros2 rosdep source sudo uv"
)
_NAMES_OF_TOOLS = ("osmium extract", "ros2 bag", "ros2 launch", "ros2 run", "ros2 topic echo")


def pieces(text):
    """Each fenced block as its language and text, and each inline span as None and its text."""
    for found in _PIECE.finditer(text):
        if found["span"]:
            yield None, " ".join(found["span"].split())
        else:
            yield found["language"], textwrap.dedent(found["block"])


def examples(text):
    """In order, each command, and the file name of each Python block that starts with `# NAME.py`."""
    shown = []
    for language, code in pieces(text):
        if language is None:
            shown += [code] * _is_command(code)
        elif language == "python":
            shown += filter(None, [_name(code)])
        elif language not in ("yaml", "json", "text"):
            lines = (re.sub(r"(^|\s)#.*", "", line) for line in code.replace("\\\n", "").splitlines())
            shown += [" ".join(line.split()) for line in lines if line.strip()]
    return shown


def _is_command(span):
    """A program with arguments. A program's or a subcommand's bare name is none."""
    found = re.match(r"(\w+=\S+ )*(\S+) (\S)", span)
    if not found or span in _NAMES_OF_TOOLS or (found[2], found[3]) == ("eval", "-"):
        return False
    return found[2] in _PROGRAMS.split() or bool(re.search("(bin|scripts)/", found[2]))


def _name(code):
    found = re.match(r"# (\S+\.(?:py|yaml))\n", code)
    return found and found[1]


def files(text):
    """Each block that starts with `# NAME`, by that name."""
    return {_name(code): code for language, code in pieces(text) if language and _name(code)}


def save_example(page, name, folder):
    (folder / name).write_text(files(read(f"docs/{page}"))[name], encoding="utf-8")
    return folder / name


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")

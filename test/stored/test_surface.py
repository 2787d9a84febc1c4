"""A program written against a release keeps working: surface.txt pins all that it may use."""

import re

import pytest

from support import surface
from support.docs import PAGES, read

GONE = """Programs may rely on these lines of surface.txt, and the code no longer has them.
Put each back. Do not edit the file: a new name or argument goes beside the old one."""
NEW = """These are public, and not in surface.txt. Whatever is pinned stays for good.
If users need one, describe it in the manual, and run: PYTHONPATH=test .venv/bin/python -m support.surface
If not, give it a leading underscore, or add it to INTERNAL in test/support/surface.py."""


@pytest.mark.parametrize("kind", surface.KINDS)
def test_all_that_is_pinned_is_there_and_all_that_is_public_is_pinned(kind):
    if kind in ("python", "route"):
        pytest.importorskip(
            "industrynav_ros.city.server.app", reason="needs the serve extra", exc_type=ImportError
        )
    now, pinned = surface.current(kind), {line for line in surface.pinned() if line.split()[0] == kind}
    faults = [(GONE, pinned - now), (NEW, now - pinned)]
    if report := "\n\n".join("\n  ".join([advice, *sorted(lines)]) for advice, lines in faults if lines):
        pytest.fail(report, pytrace=False)


def test_the_file_is_sorted_and_has_lines_of_each_kind_and_no_other():
    lines = surface.pinned()
    assert lines == sorted(set(lines))
    assert {line.split()[0] for line in lines} == set(surface.KINDS)


def test_the_manual_names_each_pinned_member_setting_topic_and_variable():
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", "".join(map(read, PAGES)), re.DOTALL))
    words = set(re.findall(r"\w+", code.lower()))
    last_names = r"^(?:python \w+\.(\w+)|setting .*?(\w+)$|ros \S+ key (\w+)|ros (\S+)|environment (\w+))"
    names = {"".join(found) for found in re.findall(last_names, "\n".join(surface.pinned()), re.MULTILINE)}
    assert len(names) > 300
    assert sorted(name for name in names if not set(name.lower().split("/")) <= words) == []

"""Running a command with viewer.py in the place of rviz2."""

import json
import os
import sys
from collections import defaultdict
from pathlib import Path

from support.runs import command


def with_viewer(folder, *words):
    """Run a command that finds an `rviz2`, and return what that heard, by topic."""
    script, log = folder / "rviz2", folder / "heard"
    script.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{Path(__file__).parent}/viewer.py" "$@"\n')
    script.chmod(0o755)
    path = f"{folder}{os.pathsep}{os.environ['PATH']}"
    variables = {"PATH": path, "QT_QPA_PLATFORM": "offscreen", "VIEWER_LOG": str(log)}
    run = command(*words, env=variables)
    assert run.returncode == 0, run.stderr
    heard = defaultdict(list)
    for topic, what in map(json.loads, log.read_text().splitlines()):
        heard[topic].append(what)
    return heard

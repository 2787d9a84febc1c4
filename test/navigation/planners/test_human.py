"""A real window on a virtual screen, and real key presses."""

import importlib.util
import shutil
import subprocess
import time

import pytest

from support.runs import PATIENCE, arguments, command, environment, lines, started, wait_until

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("_tkinter"), reason="needs Tk")


@pytest.fixture
def screen():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True
    ) as server:
        yield {"DISPLAY": f":{server.stdout.readline().strip()}"}
        server.terminate()


@pytest.mark.slow
def test_keys_drive_and_escape_leaves_the_episode_unscored(yard, tmp_path, screen):
    def xdotool(*words):
        return subprocess.run(
            ["xdotool", *words], env=environment(screen), capture_output=True, check=False
        ).stdout

    def steps():
        return [step["action"] for step in lines(tmp_path, "yard-open-r1")]

    def press(key, until):
        """A key that comes before its frame is ignored, so press again if nothing happens."""
        while not until():
            xdotool("mousemove", "100", "100", "key", key)
            deadline = time.monotonic() + 3
            wait_until(lambda deadline=deadline: until() or time.monotonic() > deadline)
        time.sleep(0.2)

    with started(*arguments(yard, tmp_path, "--planner", "human", "--engine", "local"), env=screen) as run:
        wait_until(lambda: xdotool("search", "--onlyvisible", "--name", "^industrynav$"))
        for count, key in enumerate(["Up", "a", "Right", "space"], 1):
            press(key, lambda count=count: len(steps()) >= count or run.poll() is not None)
        xdotool("key", "Escape")
        said = run.communicate(timeout=PATIENCE)[1]
    assert steps() == ["forward", "turn_left", "turn_right", "stop"]
    assert "You closed the window" in said


def test_without_a_screen_it_says_so(yard, tmp_path):
    run = command(*arguments(yard, tmp_path, "--planner", "human", "--engine", "local"), env={"DISPLAY": ""})
    assert (run.returncode, "needs a screen" in run.stderr) == (2, True)

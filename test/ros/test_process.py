"""A node that cannot run Python any more holds up nobody, and is not left behind."""

import subprocess
import sys

import psutil
import pytest

from support.runs import PATIENCE, environment, is_gone, wait_until

pytestmark = pytest.mark.slow
# Compiled code that keeps the GIL, as Fast DDS can when a node is destroyed.
STICK = """import ctypes
libc = ctypes.PyDLL(None)
libc.pthread_mutex_lock(mutex := ctypes.create_string_buffer(64))
libc.write(1, b"sticking\\n", 9)
libc.pthread_mutex_lock(mutex)"""
PREAMBLE = "from industrynav_ros.ros import process; process.handle_signals(False)\n"


def test_a_node_that_sticks_as_it_leaves_exits_with_its_status_and_ends_its_children():
    script = f"""{PREAMBLE}
import subprocess
print(subprocess.Popen(["sleep", "600"], stdout=subprocess.DEVNULL).pid, flush=True)
process._LEAVING = 1
process.end_soon(2)
{STICK}"""
    run = subprocess.run(
        [sys.executable, "-c", script], env=environment(), capture_output=True, timeout=PATIENCE, check=False
    )
    child, said = run.stdout.split()
    assert (run.returncode, said) == (2, b"sticking")
    assert not psutil.pid_exists(int(child)) or is_gone(psutil.Process(int(child)))


def test_a_node_that_sticks_at_work_ends_after_its_launcher_is_killed():
    node = f"{PREAMBLE}process.follow_launcher()\n{STICK}"
    launcher = 'INDUSTRYNAV_PARENT=$$ "$0" -c "$1" & wait'
    words = ["sh", "-c", launcher, sys.executable, node]
    with subprocess.Popen(words, env=environment(), stdout=subprocess.PIPE) as shell:
        assert shell.stdout.readline() == b"sticking\n"
        (stuck,) = psutil.Process(shell.pid).children()
        shell.kill()
        try:
            wait_until(lambda: is_gone(stuck), "the end of the node")
        finally:
            if not is_gone(stuck):
                stuck.kill()

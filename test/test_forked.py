"""The tests' own way to start a process. If it fell back to new interpreters, they would only grow slow."""

import json
import os
import sys

import pytest

from support import forked

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.environ["INDUSTRYNAV_TEST_FORKS"] != "1", reason="forking is turned off"),
]
REPORT = """
import json, os, sys
print(json.dumps(["openai" in sys.modules, os.getppid(), os.getcwd(), os.environ["WORD"], sys.argv, input()]))
sys.exit(7)
"""


@pytest.mark.parametrize(("more", "has_imported"), [({}, True), ({"PYTHONUTF8": "1"}, False)])
def test_a_fork_differs_from_a_new_interpreter_only_by_its_imports(tmp_path, more, has_imported):
    env = os.environ | {"WORD": "mine"} | more
    done = forked.run([sys.executable, "-c", REPORT, "first"], env=env, cwd=tmp_path, input="heard")
    assert json.loads(done.stdout) == [
        has_imported,
        os.getpid(),
        str(tmp_path),
        "mine",
        ["-c", "first"],
        "heard",
    ]
    assert done.returncode == 7


def test_a_worker_of_dask_is_a_fork_that_is_set_up_as_a_spawned_process():
    distributed = pytest.importorskip("distributed")
    asked = "'openai' in __import__('sys').modules, __import__('multiprocessing').get_start_method()"
    settings = {"n_workers": 1, "host": "127.0.0.1", "dashboard_address": None, "set_as_default": False}
    with distributed.Client(**settings) as client:
        assert [*client.run(eval, asked).values()] == [(True, "spawn")]

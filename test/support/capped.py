"""Refusals under a cap on memory and CPU time, so that a missing limit ends only a child process."""

import json
import os
import pickle
import resource
import sys
from pathlib import Path

from support import forked

MEMORY_BYTES = 3 * 2**30
CPU_SECONDS = 20
_ROOT = Path(__file__).parents[2]


def refusal(*words, cwd=None):
    """What `industrynav WORDS` says when it refuses its input."""
    result = _in_child("command", *map(str, words), cwd=cwd)
    assert (result.returncode, "Traceback" in result.stderr) == (2, False), result.stderr
    return result.stderr


def refusals(calls):
    """The message of the error that each call raises. They must pickle, as a `functools.partial` does."""
    result = _in_child("calls", input=pickle.dumps(list(calls)).hex())
    assert result.returncode == 0, f"status {result.returncode}\n{result.stderr}"
    return json.loads(result.stdout.splitlines()[-1])


def _in_child(*words, **options):
    paths = os.pathsep.join(filter(None, [str(_ROOT), str(_ROOT / "test"), os.environ.get("PYTHONPATH")]))
    # Each BLAS thread reserves memory, so the cap would depend on the number of cores.
    environment = os.environ | {"PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "support.capped", *words]
    return forked.run(command, env=environment, timeout=300, **options)


def _message(call):
    from industrynav_ros import IndustryNavError

    try:
        call()
    except IndustryNavError as error:
        return str(error)
    raise AssertionError(f"{call!r:.300} was not refused")


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    if sys.argv.pop(1) == "calls":
        print(json.dumps([_message(call) for call in pickle.loads(bytes.fromhex(sys.stdin.read()))]))
    else:
        from industrynav_ros.cli.main import main

        main()

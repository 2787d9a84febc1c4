"""Follows a page of the manual: runs its commands and Python blocks in order, in one folder.

Every `industrynav` command is run, unless it needs hardware, a person or the internet. Other programs
(`ros2`, `pip`, the long benchmarks) are not; test/docs/test_commands.py checks their words.
"""

import io
import os
import re
import runpy
import shlex
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, redirect_stdout

import pytest

from industrynav_ros.cli.main import industrynav
from support.docs import ROOT, examples, files, read
from support.extras import SDK
from support.forked import Forked
from support.model_server import ModelServer
from support.runs import PATIENCE, environment, wait_until
from support.worlds import write_yard

_SCRIPT = r"^\w+\.py$"
_RUNS = (
    _SCRIPT,
    r"(^|do )(scripts/)?industrynav ",
    r"^(python \w+\.py|dask |curl .*http://127\.0\.0\.1)",
    r"^\.venv/bin/python \S+(model_server\.py|qa_reading\.py|qa_geometry\.py data/)",
)
_CANNOT_RUN = r"--planner human|--out runs/nav2|--install-pyodide|--drivers (?!sim\b)(?!.*--dry-run)"

# Each match adds these options, to make a command small and keep it on loopback. The last one given counts.
_OPTIONS = {
    r"industrynav eval\b": "--limit 1 --set max_steps=3 --set image_size=64",
    r"industrynav eval (?!.*(--engine|--rviz|external|cmd_vel))": "--engine local",
    r"industrynav eval .*cmd_vel": "--set stack.max_lag=3600 --set stack.settle_time=0.5",
    r"industrynav eval (?!.*(--worlds|--out))": "--worlds small/yard.yaml",
    r"industrynav eval .*(--rviz|--scheduler)": "--set max_steps=1 --no-record",
    r"industrynav eval .*local:": "--set max_steps=1 --set image=false",
    r"(--model (?!local:|stand-in)|--config (paper-table|solvers|tuning|final))": "--base-url {model}",
    r"industrynav eval .*(runs/(tuning|final|holes))": "--suite shipped --worlds small/yard.yaml --no-record",
    r"industrynav (eval|replay) .*--rviz": "--real-time-factor 50",
    r"industrynav robot --drivers (\S+)": r"--drivers \1,small/patient.yaml --set safety.node_timeout=5"
    " --set safety.patience=60 --set start_timeout=120 --set max_steps=1 --set stride=0.1",
    r"industrynav robot --drivers sim .*--goal 2,0": "--set goal_radius=1.95 --set max_steps=100",
    r"industrynav (sim|serve)\b": "--world small/yard.yaml",
    r"industrynav sim\b": "--set width=160 --set height=120 --set camera_rate=5",
    r"industrynav sim --vehicle": "--paused",
    r"industrynav serve|model_server\.py": "--port 0",
    r"world generate (?!--city)": "--size 30x20",
    r"world generate --city": "--size 300x300",
    r"qa generate": "--width 320",
    r"--(train|val|test) \d": r"--\1 4",
    r"qa answer .*--solver agent": "--set max_turns=2",
    r"qa answer .*local:": "--limit 1 --set max_tokens=2",
    r"qa finetune": "--steps 1 --no-boxes --set batch_size=1 --set rank=2 --set image_size=64"
    " --set upscale=false --set reasoning=false --set depth=false",
    r"industrynav demos": "--episodes 1 --set max_steps=2 --set image_size=64",
    r"industrynav finetune": "--steps 1 --set batch_size=1 --set rank=2 --set image_size=64",
    r"embodied generate": "--tasks navigation --count 1",
    r"embodied eval": "--tasks navigation --set max_steps=1",
    r"dask scheduler": "--host 127.0.0.1 --port 0 --no-dashboard --dashboard-address 127.0.0.1:0",
    r"dask worker": "--host 127.0.0.1 --no-dashboard --no-nanny",
    r"model_server\.py": "--delay 0",
    r"qa_reading": "--records 10",
}

# These go on in another terminal, once they have printed this. A group is the address that they listen on.
_READY = {
    r"industrynav sim\b": "/sim",
    r"industrynav qa live": "qa/question",
    r"industrynav serve|model_server\.py": r"(http://127\.0\.0\.1:\d+)\D",
    r"dask scheduler": r"Scheduler at: +(tcp://\S+)\n",
    r"dask worker": "Registered to",
    r"&$": "",
}
_ADDRESS = r"http://127\.0\.0\.1:\d+|tcp://SCHEDULER:\d+"

# The shell does the quoting, loops and substitutions, and hands over the words of each call.
_RECORDER = """
industrynav() { printf '%s\\0' "$@" >> .calls; echo >> .calls; }
scripts/industrynav() { industrynav "$@"; }
seq() { echo "$1" "$2"; }
"""


def can_run(example):
    """Whether this command, or the Python block of this name, is one that `follow` runs."""
    return any(re.search(kind, example) for kind in _RUNS) and not re.search(_CANNOT_RUN, example)


def follow(page, folder, *, skip=None, replies=()):
    """Run the examples of a page, but for those that match `skip`, and return what they printed.

    A loopback server stands in for every hosted model, and gives `replies` first. There is no key.
    """
    text = read(page)
    for name, code in files(text).items():
        (folder / name).write_text(code, encoding="utf-8")
    (small := folder / "small").mkdir()
    write_yard(small)
    (small / "patient.yaml").write_text("base: {timeout: 5}\ncamera: {timeout: 5}\n")
    shown = [each for each in examples(text) if can_run(each) and not (skip and re.search(skip, each))]
    with (
        pytest.MonkeyPatch.context() as patch,
        ModelServer(script=replies) as model,
        ExitStack() as terminals,
    ):
        for key in [key for key in os.environ if key.endswith("_API_KEY")]:
            patch.delenv(key)
        patch.setenv("no_proxy", "*")
        patch.delenv("DISPLAY", raising=False)
        patch.delenv("WAYLAND_DISPLAY", raising=False)
        patch.setattr(sys, "path", [*sys.path])
        patch.chdir(folder)
        reader = _Reader(folder, terminals, model.url)
        return "".join(reader.run(each) for each in shown if f"python {each} &" not in shown)


class _Reader:
    def __init__(self, folder, terminals, model):
        self._folder, self._terminals, self._model = folder, terminals, model
        self._listening = []

    def run(self, example):
        print("$", example, file=sys.stderr)
        if re.search(_SCRIPT, example):
            return self._script(self._folder / example)
        line, options = self._addressed(example), self._options(example)
        for program, ready in _READY.items():
            if re.search(program, example):
                terminal = _terminal(f"{_located(line).removesuffix('&')} {options}", ready, self._folder)
                self._listening += self._terminals.enter_context(terminal).groups()
                return ""
        if "industrynav " not in line:
            return _shell(f"{_located(line)} {options}")
        _shell(_RECORDER + line)
        calls = (self._folder / ".calls").read_text().splitlines()
        (self._folder / ".calls").unlink()
        return "".join(_printed(_in_process, call.split("\0")[:-1] + shlex.split(options)) for call in calls)

    def _script(self, path):
        code = self._addressed(path.read_text(encoding="utf-8"))
        path.write_text(code, encoding="utf-8")
        if "from embodiedcity" in code:  # It needs a NumPy of its own.
            return _shell(f"PYTHONPATH={shlex.quote(str(SDK))} {_located(f'python {path.name}')}")
        return _printed(runpy.run_path, str(path), run_name="__main__")

    def _addressed(self, text):
        """The page's fixed port becomes the free one that its latest server took."""
        return re.sub(_ADDRESS, lambda _: self._listening[-1], text)

    def _options(self, line):
        added = [
            found.expand(more) for pattern, more in _OPTIONS.items() for found in re.finditer(pattern, line)
        ]
        return " ".join(added).format(model=self._model)


def _located(line):
    """This Python runs the page's Python and its tools, whichever environment the tests have."""
    python, root = shlex.quote(sys.executable), shlex.quote(str(ROOT))
    for shown, actual in (
        (".venv/bin/python ", f"{python} {root}/"),
        ("python ", f"{python} "),
        ("dask ", f"{python} -m dask "),
        ("industrynav ", f"{python} -m industrynav_ros "),
    ):
        if line.startswith(shown):
            return actual + line.removeprefix(shown)
    return line


def _shell(line):
    return subprocess.check_output(["bash", "-ec", line], env=environment(), text=True, timeout=PATIENCE)


def _words(line):
    """As the shell reads them."""
    return _shell(f"printf '%s\\0' {line}").split("\0")[:-1]


def _in_process(words):
    assert not industrynav.main(words, "industrynav", standalone_mode=False), f"{words} failed"


def _printed(function, *arguments, **options):
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)) as out:
        function(*arguments, **options)
    return out.buffer.getvalue().decode()


@contextmanager
def _terminal(line, ready, folder):
    log = folder / f"terminal-{len(list(folder.glob('terminal-*')))}.log"
    env = environment({"PYTHONUNBUFFERED": "1"})
    with (
        log.open("w") as out,
        Forked(_words(line), env=env, stdout=out, stderr=out, forks_too=True) as process,
    ):
        try:
            wait_until(lambda: process.poll() is not None or re.search(ready, log.read_text()), line)
            assert process.poll() is None, log.read_text()
            yield re.search(ready, log.read_text())
            assert process.poll() is None, log.read_text()
        finally:
            process.send_signal(signal.SIGTERM)
            try:
                process.wait(PATIENCE)
            finally:
                process.kill()

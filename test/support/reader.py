"""Someone who follows a page of the manual: its commands in order, in one folder."""

import io
import os
import re
import runpy
import shlex
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

import pytest

from industrynav_ros.cli.main import industrynav
from support.docs import ROOT, examples, files, read
from support.model_server import ModelServer
from support.runs import PATIENCE, environment, wait_until
from support.worlds import write_yard

# The shell does the quoting, loops and substitutions, and hands over the words of each call.
_RECORDER = """
industrynav() { printf '%s\\0' "$@" >> .calls; echo >> .calls; }
scripts/industrynav() { industrynav "$@"; }
"""


@dataclass
class Run:
    """Succeeds, with `add` after its arguments and each key of `swap` replaced. Both may hold $NAMES."""

    add: str = ""
    swap: dict = field(default_factory=dict)
    says: str = ""
    writes: str = ""
    python_path: str = ""
    """Where a Python example finds a library that is not installed."""


@dataclass
class Start(Run):
    """Goes on in another terminal, once it `says` that. A named group there becomes a $NAME."""


@dataclass
class Cannot:
    reason: str


@dataclass
class Elsewhere:
    """Run from the same text by this test file, or as part of this page."""

    place: str


class Reader:
    def __init__(self, folder, terminals, names):
        self._folder, self._terminals, self._names = folder, terminals, names

    def follow(self, page, plan):
        text = read(page)
        for name, code in files(text).items():
            (self._folder / name).write_text(code, encoding="utf-8")
        for example in examples(text):
            if isinstance(plan[example], Run):
                print("$", example, file=sys.stderr)
                self._do(example, plan[example])

    def _do(self, example, step):
        if isinstance(step, Start):
            return self._start(self._line(example, step).removesuffix("&") + self._filled(step.add), step)
        said = self._run(example, step)
        assert re.search(step.says, said), f"{example} said: {said}"
        assert not step.writes or list(self._folder.glob(step.writes)), f"{example} wrote no {step.writes}"
        return None

    def _run(self, example, step):
        if (script := self._folder / example).suffix == ".py" and " " not in example:
            script.write_text(self._line(script.read_text(encoding="utf-8"), step), encoding="utf-8")
            if step.python_path:
                python = shlex.quote(sys.executable)
                return self._shell(f"PYTHONPATH={self._filled(step.python_path).strip()} {python} {example}")
            return _printed(runpy.run_path, str(script), run_name="__main__")
        line = self._line(example, step)
        if not re.search(r"(^|do )(scripts/)?industrynav ", line):
            return self._shell(line + self._filled(step.add))
        calls = self._calls(line)
        return "".join(_printed(_in_process, words + shlex.split(self._filled(step.add))) for words in calls)

    def _calls(self, line):
        self._shell(_RECORDER + line)
        calls = (self._folder / ".calls").read_text().splitlines()
        (self._folder / ".calls").unlink()
        return [call.split("\0")[:-1] for call in calls]

    def _line(self, text, step):
        for old, new in step.swap.items():
            assert old in text, f"there is no {old} to swap in {text}"
            text = text.replace(old, self._filled(new).strip())
        python = f"{shlex.quote(sys.executable)} "
        return re.sub(r"^(\.venv/bin/)?(?:python |(?=pytest |dask ))", lambda m: _run_by(python, m), text)

    def _filled(self, words):
        quoted = {name: shlex.quote(str(value)) for name, value in self._names.items()}
        return " " + Template(words).substitute(quoted)

    def _shell(self, line):
        words = ["bash", "-ec", line]
        return subprocess.check_output(words, env=environment(), text=True, timeout=PATIENCE)

    def _start(self, line, step):
        line = re.sub("^industrynav ", lambda _: f"{shlex.quote(sys.executable)} -m industrynav_ros ", line)
        self._names |= self._terminals.enter_context(_terminal(line, step.says, self._folder)).groupdict()


def _run_by(python, found):
    """This Python runs the page's Python and its tools, whichever environment the tests have."""
    return python if found[0].endswith("python ") else f"{python}-m "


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
        subprocess.Popen(["bash", "-c", f"exec {line}"], env=env, stdout=out, stderr=out) as process,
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


def follow(page, commands, folder, **names):
    """$MODEL is a loopback server in place of a hosted model, and $YARD a small world. There is no key."""
    with pytest.MonkeyPatch.context() as patch, ModelServer() as model, ExitStack() as terminals:
        for key in [key for key in os.environ if key.endswith("_API_KEY")]:
            patch.delenv(key)
        patch.setenv("no_proxy", "*")
        patch.delenv("DISPLAY", raising=False)
        patch.delenv("WAYLAND_DISPLAY", raising=False)
        patch.setattr(sys, "path", [*sys.path])
        patch.chdir(folder)
        (small := Path(folder) / "small").mkdir()
        names = {"ROOT": ROOT, "MODEL": model.url, "YARD": write_yard(small)} | names
        Reader(folder, terminals, names).follow(page, commands[page])

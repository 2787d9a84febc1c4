"""The `industrynav` command: its subcommands, and how every one of them ends."""

import importlib
import logging
import signal
import sys
import time

import click

from industrynav_ros import __version__
from industrynav_ros.cli.foreign_code import early_exit_fails, end_soon, private_stdout
from industrynav_ros.cli.options import add_completion
from industrynav_ros.core.errors import IndustryNavError, unknown
from industrynav_ros.core.terminal import tolerate_lost_stderr
from industrynav_ros.core.text import printable

INTERRUPTED = 130
_COMMANDS = {
    "eval": "evaluate:eval_command",
    "score": "runs:score_command",
    "report": "runs:report_command",
    "verify": "runs:verify_command",
    "demos": "training:demos_command",
    "finetune": "training:finetune_command",
    "robot": "robot:robot_command",
    "sim": "live:sim_command",
    "replay": "live:replay_command",
    "world": "world:world",
    "qa": "qa:qa",
    "embodied": "embodied:embodied",
    "serve": "serve:serve_command",
    "doctor": "doctor:doctor_command",
    "layout": "layout:layout_command",
}


class _Commands(click.Group):
    """Imports only the command that is run, and lists them in the order of a user's work."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(unknown("command", args[0], _COMMANDS.keys() - {"layout"}))
        return super().resolve_command(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, _, name = _COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(importlib.import_module(f"{__package__}.{module}"), name)
        for each in (command, *getattr(command, "commands", {}).values()):
            add_completion(each)
            each.short_help = each.get_short_help_str(limit=200)  # Click would cut it to fit one line.
        return command


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__)
def industrynav() -> None:
    """Measure whether vision-language models can navigate a busy warehouse safely.

    \b
    industrynav eval --limit 2               a first run, which needs no key
    industrynav eval --model NAME --dry-run  the calls that testing a model would take
    industrynav COMMAND --help               the arguments of a command
    """


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _tell(f"{'Warning: ' * (record.levelno >= logging.WARNING)}{record.getMessage()}")


def _tell(text: str) -> None:
    """A message may quote a file from anyone, which must not steer the terminal."""
    # The stream is looked up each time, since the progress bar puts its own there.
    print(printable(text), file=sys.stderr)


def main() -> None:
    tolerate_lost_stderr()
    ours = logging.getLogger("industrynav_ros")
    ours.addHandler(_Notices())
    ours.setLevel(logging.INFO)
    ours.propagate = False
    _treat_signals_as_one_interrupt()
    status = 1
    try:
        with private_stdout(), early_exit_fails():
            status = _run()
    finally:
        end_soon(status)
    sys.exit(status)


def _run() -> int:
    try:
        return int(industrynav(prog_name="industrynav", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        if isinstance(error, click.NoSuchOption) and _takes_settings(error.ctx):
            key = error.option_name.lstrip("-").replace("-", "_")
            _tell(f"Most settings have no option of their own. If that is one, write --set {key}=VALUE.")
        return error.exit_code
    except IndustryNavError as error:
        _tell(f"Error: {error}")
        return error.exit_status
    except (click.Abort, KeyboardInterrupt):
        _tell("Interrupted. What was finished is kept.")
        return INTERRUPTED


def _takes_settings(ctx: click.Context | None) -> bool:
    return ctx is not None and any("--set" in parameter.opts for parameter in ctx.command.params)


def _treat_signals_as_one_interrupt() -> None:
    """A terminal and a wrapper may each pass the same Ctrl-C on, which must not cut clean-up short."""
    last = -float("inf")

    def interrupt(*_: object) -> None:
        nonlocal last
        if time.monotonic() - last > 1.0:
            last = time.monotonic()
            raise KeyboardInterrupt

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and (name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN):  # Honour nohup.
            signal.signal(number, interrupt)

"""What a shell offers for an option's value. Click completes the commands and the options themselves."""

import re
from collections.abc import Callable, Iterable

import click
from click.shell_completion import CompletionItem

_Words = Callable[[], Iterable[str]]
_CHOICES = r"\w+(\|\w+)+"
_PATH = r".*(FILE|DIR|\.[a-z]+)(,\.\.\.)?"


class _Completed(click.types.StringParamType):
    """Plain text, which the settings' schema judges. Where no word fits, the shell may offer files."""

    def __init__(self, words: _Words, files: bool) -> None:
        self._words, self._files = words, files

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        listed, comma, last = incomplete.rpartition(",")
        found = [CompletionItem(listed + comma + word) for word in self._words() if word.startswith(last)]
        return found or [CompletionItem(incomplete, type="file")] * self._files


def add_completion(command: click.Command) -> None:
    """Go by what `--help` shows of each value, so that a new option is completed like its kind."""
    for parameter in (each for each in command.params if each.type is click.STRING):
        shown = parameter.metavar or ""
        words = shown.split("|") if re.fullmatch(_CHOICES, shown) else []
        files = isinstance(parameter, click.Argument) or bool(re.fullmatch(_PATH, shown))
        parameter.type = _Completed(_NAMES.get(parameter.name or "", words.copy), files)
    for below in getattr(command, "commands", {}).values():
        add_completion(below)


def _worlds() -> Iterable[str]:
    from industrynav_ros.world.library import shipped_cities, shipped_worlds

    return shipped_worlds() | shipped_cities()


def _planners() -> Iterable[str]:
    from industrynav_ros.navigation.planners.registry import NAMES

    return NAMES


def _drivers() -> Iterable[str]:
    from industrynav_ros.robot.drivers import shipped_drivers

    return shipped_drivers()


_NAMES: dict[str, _Words] = {
    "drivers": _drivers,
    "name_or_file": _worlds,
    "planner": _planners,
    "world": _worlds,
    "worlds": _worlds,
}

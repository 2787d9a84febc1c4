import click
import pytest
from click.testing import CliRunner

from industrynav_ros.cli.main import industrynav
from industrynav_ros.navigation.planners.registry import NAMES


def commands(group=industrynav, path=()):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


COMMANDS = dict(commands())


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_explained_by_more_than_its_default(name):
    options = [option for option in COMMANDS[name].params if isinstance(option, click.Option)]
    assert [option.name for option in options if not (option.help or "").partition("[default")[0]] == []


@pytest.mark.parametrize("group", [[], ["world"], ["qa"], ["embodied"]])
def test_a_narrow_terminal_cuts_no_commands_summary(group):
    shown = CliRunner().invoke(industrynav, [*group, "--help"], terminal_width=70).output
    assert "..." not in shown.partition("Commands:")[2]


def test_the_help_of_eval_lists_every_built_in_planner():
    (planner,) = (option for option in COMMANDS["eval"].params if option.name == "planner")
    assert set(NAMES) <= set(planner.help.replace(",", "").split())

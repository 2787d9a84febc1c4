"""The pages on vehicles and the server say what the code does."""

import inspect
import re
import runpy
import sys

import pytest

from industrynav_ros import AsyncClient, Client
from industrynav_ros.runs.wire import vehicles
from industrynav_ros.runs.wire.topics import Topic
from industrynav_ros.sim.vehicles.commands import COMMANDS, Shot
from industrynav_ros.sim.vehicles.vehicle import Vehicle
from support.docs import DOCS, save_example
from support.serving import TOKEN

PAGE = (DOCS / "vehicles.md").read_text()


def defaults(method):
    return {
        name: part.default for name, part in inspect.signature(method).parameters.items() if name != "self"
    }


@pytest.mark.parametrize(("name", "schema"), [*COMMANDS.items(), ("view", Shot)])
def test_the_page_the_methods_and_the_routes_take_the_same_arguments(name, schema):
    fields = {
        key: inspect.Parameter.empty if field.is_required() else field.default
        for key, field in schema.model_fields.items()
    }
    shown = eval("lambda " + re.search(rf"^\| `{name}\((.*?)\)`", PAGE, re.MULTILINE)[1] + ": 0")
    methods = [
        shown,
        *(getattr(owner, name) for owner in (Client, AsyncClient, Vehicle) if hasattr(owner, name)),
    ]
    assert len(methods) >= 3
    assert all([*defaults(method).items()] == [*fields.items()] for method in methods)


def test_every_topic_is_listed_with_its_type():
    for topic in (value for value in vars(vehicles).values() if isinstance(value, Topic)):
        assert re.search(rf"`{topic.name}`[^|]*\| `{topic.type}`", PAGE), topic.name


def test_the_examples_run(url, tmp_path, monkeypatch, capsys):
    runpy.run_path(save_example("vehicles.md", "flight.py", tmp_path))
    assert "(256, 256, 3)" in capsys.readouterr().out
    monkeypatch.setattr(sys, "argv", ["remote.py", url, TOKEN])
    runpy.run_path(save_example("server.md", "remote.py", tmp_path))
    assert "False (240, 320)" in capsys.readouterr().out

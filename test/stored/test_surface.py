"""A program that follows the manual of a release keeps working: all that surface.txt pins still exists."""

import configparser
import inspect
import re

import pytest

from industrynav_ros import Action, IndustryNavError, InputError, OutageError, Simulation, estimate
from support import surface
from support.docs import PAGES, ROOT, read

PINNED = configparser.ConfigParser(delimiters=":", interpolation=None)
PINNED.optionxform = str
PINNED.read_string((ROOT / "test" / "stored" / "surface.txt").read_text(encoding="utf-8"))
LOOK_UP = {
    "attributes": surface.attributes,
    "commands": surface.commands,
    "launch arguments": surface.launch_arguments,
    "settings": surface.settings,
    "parameters": surface.parameters,
    "names": surface.names,
    "topics": surface.topic,
    "routes": surface.routes,
}


def skip_without_the_server(section, name):
    if section == "routes" or "Client" in name:
        pytest.importorskip("industrynav_ros.city.server.app", reason="needs serve", exc_type=ImportError)


def broken_calls(pinned, function):
    """The parameters for which a call that fits the `pinned` signature no longer means the same."""
    old = inspect.signature(eval(f"lambda {' '.join(pinned[1:-1].split())}: 0")).parameters
    new = {name: p for name, p in inspect.signature(function).parameters.items() if name != "self"}
    stars = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    broken = [n for n, p in new.items() if n not in old and p.kind not in stars and p.default is p.empty]
    for position, (name, was) in enumerate(old.items()):
        if was.kind in stars:
            is_kept = was.kind in [p.kind for p in new.values()]
        else:
            is_kept = name in new and was.default in (was.empty, new[name].default)
            if is_kept and was.kind is was.POSITIONAL_OR_KEYWORD:
                is_kept = new[name].kind is was.kind and list(new).index(name) == position
        if not is_kept:
            broken.append(name)
    return broken


@pytest.mark.slow
@pytest.mark.parametrize(("section", "name"), [(each, name) for each in LOOK_UP for name in PINNED[each]])
def test_all_that_is_pinned_exists(section, name):
    skip_without_the_server(section, name)
    assert set(PINNED[section][name].split()) - set(LOOK_UP[section](name)) == set()


@pytest.mark.parametrize("name", PINNED["signatures"])
def test_each_pinned_call_still_fits(name):
    skip_without_the_server("signatures", name)
    assert broken_calls(PINNED["signatures"][name], surface.find(name)) == []


@pytest.mark.parametrize(
    ("now", "broken"),
    [
        ("a, b=1, c=2, *, d=3", []),
        ("a, b=2", ["b"]),
        ("a, c=2, b=1", ["b"]),
        ("a, *, b=1", ["b"]),
        ("a, b=1, *, c", ["c"]),
        ("x, b=1", ["x", "a"]),
    ],
)
def test_a_signature_may_gain_optional_arguments_and_nothing_else(now, broken):
    assert broken_calls("(a, b=1)", eval(f"lambda {now}: 0")) == broken


def test_each_reading_of_a_vehicle_has_its_pinned_attributes(yard):
    with Simulation(yard) as simulation:
        drone = simulation.add_drone(21, 6, 3)
        drone.fly_by(forward=3)  # Into the wall, so that there is a contact.
        simulation.wait()
        readings = {name: getattr(drone, name)() for name in PINNED["readings"] if name != "contact"}
    readings["contact"] = readings["state"].contact
    missing = {
        name: set(pinned.split()) - set(dir(readings[name])) for name, pinned in PINNED["readings"].items()
    }
    assert not any(missing.values()), missing


def test_a_prompt_may_use_each_pinned_variable_and_no_unknown_one(yard, tmp_path):
    def check(*variables):
        (prompt := tmp_path / "prompt.j2").write_text("".join(f"{{{{ {name} }}}}" for name in variables))
        return estimate(model="any", worlds=[yard], prompt=str(prompt), out=tmp_path / "run")

    assert check(*PINNED["templates"]["prompt variable"].split()).rows
    with pytest.raises(InputError, match="no_such_variable"):
        check("no_such_variable")


def test_the_words_of_actions_and_the_base_of_errors_stay():
    assert [Action(word).name for word in ("forward", "turn_left", "turn_right", "stop")] == [
        "FORWARD",
        "TURN_LEFT",
        "TURN_RIGHT",
        "STOP",
    ]
    assert issubclass(InputError, IndustryNavError)
    assert issubclass(OutageError, IndustryNavError)


def test_a_pose_and_a_goal_unpack_in_the_documented_order():
    assert surface.find("Observation.pose")._fields == ("x", "y", "yaw")
    assert surface.find("Observation.goal")._fields == ("x", "y")


@pytest.mark.parametrize(
    "section",
    ["signatures", "attributes", "readings", "settings", "parameters", "names", "topics", "templates"],
)
def test_nothing_is_pinned_that_the_manual_does_not_show(section):
    """Flags and launch arguments are shown by `--help` and `--show-args`."""
    manual = set(re.findall(r"\w+", " ".join(map(read, PAGES)).lower()))
    pinned = " ".join(PINNED[section] if section == "signatures" else PINNED[section].values())
    assert set(re.findall(r"\w+", pinned.lower())) - manual == set()

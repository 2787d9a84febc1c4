"""Settings as ROS parameters."""

import array
import json
import re

import pytest

from industrynav_ros import InputError
from industrynav_ros.navigation.settings import Settings
from industrynav_ros.ros.executables import EXECUTABLES, mode_of
from industrynav_ros.ros.parameters import declarations, own_overrides, read_parameters
from support.docs import read

EPISODE = EXECUTABLES["episode_node"]["eval"]
PROGRAMS = [program for modes in EXECUTABLES.values() for program in modes.values()]


def settings_from(program, overrides):
    return read_parameters(program, own_overrides(program, overrides))[1]


def test_every_executable_is_installed():
    installed = re.search(r'^NODES = "(.*)"', read("setup.py"), re.MULTILINE)[1].split()
    assert {f"{name}_node" for name in installed} == set(EXECUTABLES)


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.module)
def test_every_parameter_has_a_description_and_its_declared_value_reads_back(program):
    settings = settings_from(program, {"bag": "some/bag"})
    declared = declarations(settings, program.keys)
    assert [name for name, (_, description) in declared.items() if not description] == []
    dumped = {name: value for name, (value, _) in declared.items() if name != "extra_body"}
    assert settings_from(program, dumped).model_dump() == settings.model_dump()


def test_values_count_as_people_type_them_for_ros():
    typed = {"warning.distance": 2, "start": array.array("d", [1, 2, 90]), "goal": "3,4", "seed": str(2**63)}
    settings = settings_from(EPISODE, typed | {"models": "[{planner: greedy}]", "use_sim_time": True})
    assert (settings.warning.distance, settings.start, settings.goal) == (2.0, (1, 2, 90), (3, 4))
    assert (settings.seed, settings.models[0].planner) == (2**63, "greedy")
    assert declarations(settings, ["seed"])["seed"][0] == "9223372036854775808"


@pytest.mark.parametrize(
    ("overrides", "said"),
    [
        ({"warning.distance": -1.0}, "warning.distance: Input should be greater than 0"),
        ({"warning.distanse": 0.5}, "Did you mean 'distance'"),
        ({"warnings.distance": 0.5}, "Did you mean 'warning.distance'"),
        ({"max_step": 3}, "Did you mean 'max_steps'"),
        ({"record": "perhaps"}, "record: "),
    ],
)
def test_a_bad_parameter_is_named_in_one_line(overrides, said):
    with pytest.raises(InputError, match=said) as refusal:
        settings_from(EPISODE, overrides)
    assert "\n" not in str(refusal.value)


def test_parameters_that_a_parent_gives_to_every_node_do_no_harm(caplog):
    monitor = EXECUTABLES["safety_monitor_node"]["eval"]
    assert own_overrides(monitor, {"max_steps": 3, "robot_base_frame": "base", "stride": 1}) == {"stride": 1}
    assert ("robot_base_frame" in caplog.text, "max_steps" in caplog.text) == (True, False)


def test_no_parameter_shows_a_credential():
    private = {"base_url": "http://127.0.0.1/v1?jwt=swordfish", "extra_body": {"token": "swordfish"}}
    declared = declarations(Settings(model="m", models=[{"model": "m", **private}], **private), EPISODE.keys)
    assert "127.0.0.1" in declared["base_url"][0]
    assert "token" in declared["models"][0]
    assert "swordfish" not in json.dumps(declared)


def test_a_node_works_alone_until_it_is_given_a_run():
    given = [{}, {"run_id": "a"}, {"run_id": "a", "drivers": "sim"}]
    assert [mode_of("sim_node", one) for one in given] == ["alone", "eval", "eval"]
    assert [mode_of("recorder_node", one) for one in given] == ["eval", "eval", "robot"]


def test_a_node_alone_names_what_it_ignores_and_refuses_a_protection_that_it_lacks(caplog):
    planner = EXECUTABLES["planner_node"]["alone"]
    assert own_overrides(planner, {"warning.distance": 2.0, "dry_run": False}, is_alone=True) == {}
    assert "ignored: warning.distance, dry_run" in caplog.text
    for name in ("shield", "dry_run"):
        with pytest.raises(InputError, match=f"{name}: this node has no such protection"):
            own_overrides(planner, {name: True}, is_alone=True)


def test_the_controller_alone_refuses_a_dry_run_from_a_settings_file_too(tmp_path):
    controller = EXECUTABLES["controller_node"]["alone"]
    (file := tmp_path / "robot.yaml").write_text("drivers: sim\ndry_run: true\n")
    with pytest.raises(InputError, match="dry_run: this node has no such protection"):
        read_parameters(controller, {"config": str(file)})
    with pytest.raises(InputError, match="dry_run: this node has no such protection"):
        own_overrides(controller, {"dry_run": True}, is_alone=True)

"""Numbers that YAML 1.1, or a schema, would read as something else than was meant."""

import json

import pytest

from industrynav_ros import InputError
from industrynav_ros.city.embodied.settings import EmbodiedSettings
from industrynav_ros.cli.options import gather_settings
from industrynav_ros.navigation.settings import load_settings
from industrynav_ros.qa.settings import QaSettings
from industrynav_ros.world.file import read_world_file
from support.worlds import YARD


def from_file(tmp_path, key, text):
    *sections, last = key.split(".")
    lines = [f"{'  ' * depth}{name}:" for depth, name in enumerate([*sections, last])]
    (tmp_path / "settings.yaml").write_text("\n".join(lines) + f" {text}\n")
    return load_settings(tmp_path / "settings.yaml")


def from_pair(_tmp_path, key, text):
    return load_settings(None, gather_settings([f"{key}={text}"], {}))


both_ways = pytest.mark.parametrize("load", [from_file, from_pair])


@both_ways
@pytest.mark.parametrize("key", ["max_tokens", "max_steps", "seed", "extra_body.thinking.budget_tokens"])
def test_a_count_with_a_point_before_three_zeros_is_refused_with_both_readings(tmp_path, load, key):
    with pytest.raises(InputError, match=rf"{key.partition('.')[0]}: 16\.000 could mean 16 or 16000"):
        load(tmp_path, key, "16.000")


@both_ways
def test_a_point_is_a_decimal_point_where_it_can_be_nothing_else(tmp_path, load):
    assert load(tmp_path, "max_tokens", "16.0").max_tokens == 16
    assert load(tmp_path, "stride", "2.000").stride == 2
    assert type(load(tmp_path, "stride", "2.000").stride) is float


@both_ways
@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        *(("1e-1", "0.1"), ("1E3", "1000.0"), ("2.5e2", "250.0"), ("-.5", "-0.5"), ("0.9", "0.9")),
        *(("40", "40"), ("+5", "5"), ("16_000", "16000"), ("false", "false"), ("True", "true")),
        *(("low", '"low"'), ("007", '"007"'), ("[1e-1, '1e-1']", '[0.1, "1e-1"]')),
    ],
)
def test_extra_body_sends_a_number_as_a_number_and_text_as_text(tmp_path, load, typed, sent):
    assert json.dumps(load(tmp_path, "extra_body.top_p", typed).extra_body) == f'{{"top_p": {sent}}}'


def test_the_other_products_read_extra_body_alike():
    given = gather_settings(["extra_body={top_p: 1e-1}"], {"model": "m"})
    assert QaSettings(**given).extra_body == EmbodiedSettings(**given).extra_body == {"top_p": 0.1}


def test_a_row_has_its_own_numbers_read(tmp_path):
    (row,) = from_file(tmp_path, "models", "[{id: m, label: 1e3, extra_body: {top_p: 1e-1}}]").models
    assert (row.label, row.extra_body) == ("1e3", {"top_p": 0.1})


@both_ways
def test_a_decimal_comma_is_not_sent_as_text(tmp_path, load):
    with pytest.raises(InputError, match="extra_body: 0,9 has a comma"):
        load(tmp_path, "extra_body.top_p", "0,9")


def test_a_name_that_looks_like_a_number_stays_a_name(tmp_path):
    (tmp_path / "bay.yaml").write_text(YARD.replace("name: yard", "name: 3E12"))
    name = read_world_file(tmp_path / "bay.yaml").name
    assert (name, type(name)) == ("3E12", str)

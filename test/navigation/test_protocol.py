import pytest

from industrynav_ros import InputError
from industrynav_ros.navigation.settings import load_settings


@pytest.mark.parametrize(
    ("key", "value"),
    [("scan", False), ("thinking_time", 1), ("drive", {"speed": 1}), ("movers", {"reactive": True})],
)
def test_a_rule_of_continuous_time_is_refused_in_the_preset_paper(key, value):
    with pytest.raises(InputError, match=f"{key}.* has no meaning in the preset paper"):
        load_settings(None, {key: value})


def test_the_preset_industrial_has_defaults_of_its_own_which_a_choice_overrides():
    preset = load_settings(None, {"Preset": "Industrial", "movers": {"shuffled": True}}).protocol
    chosen = load_settings(
        None, {"preset": "industrial", "max_steps": 70, "movers": {"reactive": False}}
    ).protocol
    assert (preset.max_steps, preset.movers.reactive, preset.movers.shuffled) == (181, True, True)
    assert (chosen.max_steps, chosen.movers.reactive) == (70, False)
    for rules in (preset, chosen):
        assert type(rules).model_validate_json(rules.model_dump_json()).model_dump() == rules.model_dump()

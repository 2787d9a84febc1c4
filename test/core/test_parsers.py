import json
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from industrynav_ros import InputError
from industrynav_ros.core.json_files import parse_json
from industrynav_ros.core.yaml_files import parse_yaml
from support.capped import refusals
from support.fuzzing import may_refuse


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{"NaN": "NaN",\n"b": NaN}', "line 2: .*NaN is not a finite number"),
        ("[\n\n-Infinity]", "line 3: .*-Infinity is not a finite"),
        ("1e999", "not a finite"),
        ("9" * 5000, "limit of 40 digits"),
        ('{"a": 1, "a": 2}', "'a' appears twice"),
        ("[" * 65 + "]" * 65, "limit of 64 levels"),
    ],
    ids=lambda value: value[:12],
)
def test_json_that_would_be_misread_is_refused(text, said):
    with pytest.raises(InputError, match=f"file.*{said}"):
        parse_json(text, "file")


def test_json_is_read_up_to_its_limit_of_levels():
    text = "[[]," + "[" * 63 + "]" * 64
    assert parse_json(text, "file") == json.loads(text)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a: 1\n[b]: 2", "line 2: .*a key must be a word"),
        ("a: {{b}}", "a key must be a word"),
        ("yes: 1\ntrue: 2", "line 2: .*appears twice"),
        ("a: !!bool maybe", "remove the tag"),
        ("a: !!int [1]", "not valid YAML"),
        ("a: 1\nb: \x07", r"line 2: .*U\+0007"),
        ("a: {<<: 1}", "not valid YAML"),
        ("\n  ```yaml\na: 1\n```", "line 2: this is a Markdown fence"),
        ("Here is the file.\n\n```\na: 1\n```", "line 3: this is a Markdown fence"),
        ("a: 1\nbody.max-height:\xa02", "line 2: this has a no-break space"),
        ("a:\n\xa0\xa0b: 2", "line 2: this has a no-break space"),
        ("a:\n\tb: 2", "line 2: this is indented with a tab"),
        ("a:\n  b: 1\n\tc: 2", "line 3: this is indented with a tab"),
    ],
)
def test_yaml_that_is_no_plain_data_is_refused(text, said):
    with pytest.raises(InputError, match=f"file.*{said}"):
        parse_yaml(text, "file")


def test_yaml_keeps_doubtful_numbers_as_text_and_lets_a_key_override_a_merged_one():
    assert parse_yaml("[010, 1:30, 1:30.5, 2026-01-02, =, -7, 1.5]", "file") == [
        *("010", "1:30", "1:30.5", "2026-01-02", "=", -7, 1.5)
    ]
    assert parse_yaml("a: [&a {<<: {x: 1, y: 1}, x: 2}]\nb: {<<: *a, y: 3}", "file")["b"] == {"x": 2, "y": 3}


def test_yaml_drops_no_break_spaces_around_a_value_and_keeps_text_as_it_is():
    text = "a: map.pgm\xa0\nb: [x,\xa0y\xa0z]\nc: '\xa0'\nd: |\n  ```\n"
    assert parse_yaml(text, "file") == {"a": "map.pgm", "b": ["x", "y\xa0z"], "c": "\xa0", "d": "```\n"}


def test_bombs_are_refused_under_a_cap():
    merges = "k0: &k0 {a: 1}\n" + "".join(f"k{n + 1}: &k{n + 1} {{<<: [*k{n}, *k{n}]}}\n" for n in range(60))
    tower = "k0: &k0 1\n" + "".join(f"k{n + 1}: &k{n + 1} [*k{n}]\n" for n in range(1500))
    echoes = f"a: &a {'x' * 10**6}\nb: [{'*a,' * 10**4}]"
    calls = [partial(parse_yaml, text, "file") for text in (merges, tower, echoes, "&a [*a]", "[\n" * 10**6)]
    calls += [partial(parse_json, text, "file") for text in ("[" * 10**6, "[" + "[]," * 2_600_000)]
    assert ["past the limit" in said for said in refusals(calls)] == [True] * 7


PIECES = [
    *"[]{},:\"'\n -?|>#=.\\\0é\ud800\t\xa0`",
    ": ",
    "- ",
    "&a ",
    "*a",
    "<<",
    "!!int ",
    "!!float ",
    "1",
    "e",
    "_",
    "a",
    "NaN",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
WELL_FORMED = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3),
    max_leaves=6,
).map(json.dumps)


@pytest.mark.slow
@may_refuse
@given(TEXTS | WELL_FORMED)
def test_any_text_is_read_as_json_or_refused(text):
    assert parse_json(text, "file") == json.loads(text)


@may_refuse
@given(TEXTS)
def test_any_text_is_read_as_yaml_or_refused(text):
    assert isinstance(parse_yaml(text, "file"), dict | list | str | int | float | None)

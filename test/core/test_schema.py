from typing import Literal

import pytest

from industrynav_ros import InputError
from industrynav_ros.core.schema import Schema, validate


class Wheel(Schema):
    radius: float = 1.0


class Cart(Schema):
    format: Literal[1] = 1
    name: str = ""
    top_speed: float | None = None
    gears: tuple[Literal["low", "very_high"], ...] = ()
    wheel: Wheel = Wheel()
    labels: dict[str, str] = {}  # noqa: RUF012


def test_keys_and_words_are_read_in_any_case_and_free_text_is_left_alone():
    typed = {
        "Format": "1",
        "NAME": "Low",
        "Top-Speed": "2.5",
        "gears": ["LOW", "Very high"],
        "labels": {"A": "B"},
    }
    assert validate(Cart, typed | {"Wheel": {"Radius": 2}}, "file") == Cart(
        name="Low", top_speed=2.5, gears=("low", "very_high"), wheel=Wheel(radius=2), labels={"A": "B"}
    )


def test_a_blank_section_is_one_that_is_left_out():
    assert validate(Cart, {"wheel": None, "gears": None}, "file") == Cart()


@pytest.mark.parametrize(
    ("data", "said"),
    [
        ({"name": "a", "Name": "b"}, "name is given twice"),
        ({"wheel": {"radius": True}}, "wheel: radius: Expected a number"),
        ({"top_speed": 10**5000}, "top_speed: .*too large to show"),
        ({"top_speed": "inf"}, "top_speed: .*finite"),
        ({1: 2}, "Keys should be strings"),
        ({f"key{n}": 1 for n in range(5000)}, "(?s:.*)and 4995 more"),
    ],
    ids=["twice", "truth", "huge", "infinite", "number key", "flood"],
)
def test_what_is_ambiguous_is_refused(data, said):
    with pytest.raises(InputError, match=f"file: .*{said}"):
        validate(Cart, data, "file")

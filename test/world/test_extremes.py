"""Worlds whose every number is at an end of its range are drawn, or refused in words."""

from contextlib import closing
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from industrynav_ros.core.camera import Intrinsics
from industrynav_ros.core.schema import validate
from industrynav_ros.render import drawing
from industrynav_ros.render.light.bake import bake
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.entries import MoverEntry, ThingEntry
from industrynav_ros.world.file import WorldFile, build_world
from industrynav_ros.world.kit.catalog import BLUEPRINTS, CITY_BLUEPRINTS
from industrynav_ros.world.obstacles import obstacles
from industrynav_ros.world.traffic import movers_at
from support.fuzzing import may_refuse
from support.scenery import looking

pytestmark = pytest.mark.slow


def extremes(schema, known):
    """Values of a JSON schema."""
    if "$ref" in schema:
        return extremes(known[schema["$ref"].rpartition("/")[2]], known)
    if "anyOf" in schema:
        return st.one_of([extremes(each, known) for each in schema["anyOf"]])
    if "enum" in schema:
        return st.sampled_from(schema["enum"])
    if "prefixItems" in schema:
        return st.tuples(*(extremes(each, known) for each in schema["prefixItems"])).map(list)
    if "items" in schema:
        fewest = schema.get("minItems", 0)
        return st.lists(extremes(schema["items"], known), min_size=fewest, max_size=fewest + 2)
    if "properties" in schema:
        fields = {key: extremes(each, known) for key, each in schema["properties"].items()}
        required = {key: fields.pop(key) for key in schema.get("required", ())}
        return st.fixed_dictionaries(required, optional=fields)
    return st.sampled_from(plain_extremes(schema))


def plain_extremes(schema):
    low, high = schema.get("minimum", -1e308), schema.get("maximum", schema.get("exclusiveMaximum", 1e308))
    return {
        "number": [each for each in (3.0, 0.0, low, high, 5e-324, 1e-9, -7.0, 0.5) if low <= each <= high],
        "integer": [int(low), int(high) - ("exclusiveMaximum" in schema)],
        "boolean": [False, True],
        "string": ["plain", "", "ß" * 40],
        "null": [None],
        "object": [{}],
    }[schema["type"]]


def values_of(model):
    schema = model.model_json_schema()
    return extremes(schema, schema.get("$defs"))


def entries(kind, blueprints):
    return st.one_of(
        st.builds(lambda entry, options, name=name: entry | {"asset": name, "options": options}, *parts)
        for name, blueprint in blueprints.items()
        for parts in [(values_of(kind), values_of(blueprint))]
    )


THINGS = entries(ThingEntry, {**BLUEPRINTS, **CITY_BLUEPRINTS})
MOVERS = entries(MoverEntry, {name: BLUEPRINTS[name] for name in ("worker", "forklift")})
BOUNDS = st.sampled_from([(0, 0, 1, 1), (9_999, -10_000, 10_000, -9_999), (-4, -3, 9, 4)])


@mock.patch.object(drawing, "cached_bake", bake)  # These would crowd real worlds out of the cache.
@may_refuse
@settings(max_examples=settings.default.max_examples // 2)
@given(st.lists(THINGS, min_size=1, max_size=2), st.lists(MOVERS, max_size=1), BOUNDS, st.booleans())
def test_a_world_of_extremes_is_drawn_or_refused(things, movers, bounds, is_city):
    rest = {"kind": "city", "origin": (89, -180)} if is_city else {"movers": movers}
    data = {"format": 1, "name": "edge", "bounds": bounds, "things": things, **rest}
    world = build_world(validate(WorldFile, data, "edge"))
    assert not np.isnan(obstacles(world, 1.2).clearance(np.zeros((1, 2)))).any()
    with closing(Renderer(world)) as renderer:
        states, x, y = movers_at(world, 1e5), *world.things[0].pose.point
        _, depth = renderer.view(looking(x - 2, y), Intrinsics.from_fov(40, 30, 2), states)
        assert (depth > 0).all()
        renderer.top_down(states, size=(40, 30))

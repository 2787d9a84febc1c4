"""The cart reaches 0.6 m ahead of its turning centre, 0.2 m behind it, and 0.25 m to each side."""

import math

import numpy as np
import pytest
import shapely
from shapely.affinity import rotate, translate

from industrynav_ros.control.footprint import Footprint, from_body, outline_of, to_body
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.fields import Body
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.schema import validate

CORNERS = [[0.6, 0.25], [0.6, -0.25], [-0.2, -0.25], [-0.2, 0.25]]
FORK = [[0.8, 0.3], [0.8, 0.2], [0.2, 0.2], [0.2, -0.2], [0.6, -0.2], [0.6, -0.3], [-0.3, -0.4], [-0.3, 0.3]]
CART, DISC = outline_of(Footprint(polygon=CORNERS)), outline_of(Body(radius=0.5))


def read(written):
    return validate(Footprint, written, "mine.yaml")


def points(*values):
    return np.array(values, complex)


@pytest.mark.parametrize(
    "written",
    [CORNERS, str(CORNERS), {"polygon": CORNERS}, " [ [.6,.25], [.6, -.25], [-.2,-.25], [-.2, +.25] ]"],
)
def test_a_polygon_is_read_as_nav2_writes_it_and_gives_the_radius_around_it(written):
    assert read(written).model_dump(mode="json") == {"radius": 0.65, "height": 1.2, "polygon": CORNERS}
    assert read(written).body == Body(radius=0.65)


def test_an_empty_polygon_leaves_the_circle_as_in_nav2():
    assert read({"radius": 0.4, "polygon": "[]"}) == Footprint(radius=0.4)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ([[1, 1], [-1, -1], [1, -1], [-1, 1]], "sides cross"),
        ([[-1, 0], [0, 0], [1, 0]], "in a line"),
        ([[0, 0], [0, 0], [0, 0]], "in a line"),
        ([[1, 0], [0, 1]], "3 to 64 corners, not 2"),
        ([[math.cos(k / 11), math.sin(k / 11)] for k in range(65)], "3 to 64 corners, not 65"),
        ([[400, 300], [400, -300], [-400, 0]], "500 m from the turning centre"),
        ([[0.1, 0.1], [1, 0.1], [1, 1]], "outside it"),
        ([[1, 0], [0, 1], [-1, math.nan]], "finite"),
        ([[1, 0], [0, True], [-1, -1]], "list of corners"),
        ([[1, 0, 0], [0, 1, 0], [-1, -1, 0]], "list of corners"),
        ("[[1, 0], [0, 1], [-1, -1]", "list of corners"),
        ("[" * 100_000, "list of corners"),
        ("-" * 100_000 + "1", "list of corners"),
        ("0.3", "list of corners"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_no_outline_is_refused_with_the_reason(written, said):
    with pytest.raises(InputError, match=f"mine.yaml: polygon.*{said}"):
        read(written)


def test_clearance_is_the_distance_to_the_outline_and_negative_inside():
    assert CART.clearance(points(1, -1, 0.9 + 0.65j, 0.5)) == pytest.approx([0.4, 0.8, 0.5, -0.1])
    assert DISC.clearance(points(1, 0.1j)) == pytest.approx([0.5, -0.4])
    assert (CART.front, CART.back, CART.left, CART.right, CART.inner_radius) == (0.6, 0.2, 0.25, 0.25, 0.2)


@pytest.mark.parametrize(
    ("point", "cart", "disc"),
    [
        (2, 1.4, 1.5),
        (2 + 0.29j, 1.4, 2 - math.sqrt(0.25 - 0.29**2)),
        (2 - 0.4j, math.inf, 1.7),
        (0.3 + 0.29j, math.inf, 0),
        (0.3, 0, 0),
        (-0.1, math.inf, math.inf),
        (-2, math.inf, math.inf),
    ],
)
def test_free_travel_ends_at_what_is_in_the_lane_or_its_side_gap(point, cart, disc):
    assert [shape.free_travel(points(point), 0.05) for shape in (CART, DISC)] == pytest.approx([cart, disc])


def test_a_cart_turns_until_its_side_meets_a_post_and_a_disc_turns_freely():
    post = points(0.5j)  # The left side, 0.25 m out, reaches it after 60 degrees.
    assert CART.free_turn(post) == pytest.approx([math.radians(60), math.radians(240)])
    assert CART.free_turn(post, 0.05)[0] == pytest.approx(math.acos(0.3 / 0.5))
    assert CART.free_turn(points(0.7j)) == DISC.free_turn(points(0.51)) == (math.inf, math.inf)
    assert CART.free_turn(points(0.1)) == DISC.free_turn(points(-0.1)) == (0, 0)


def test_a_cart_may_turn_away_from_a_post_that_is_within_the_margin():
    left, right = CART.free_turn(points(0.5 + 0.27j), 0.05)
    assert left < 0.05
    assert right > math.pi


def test_a_concave_outline_touches_a_point_just_where_its_travel_or_turn_ends():
    outline, shape = outline_of(Footprint(polygon=FORK)), shapely.Polygon(FORK)
    checked = 0
    for x, y in np.random.default_rng(0).uniform(-1, 1, (60, 2)):
        if shape.contains(post := shapely.Point(x, y)):
            continue
        left, right = outline.free_turn(points(complex(x, y)))
        moves = [
            (outline.free_travel(points(complex(x, y))), 2, lambda far: translate(shape, far)),
            (left, math.tau, lambda far: rotate(shape, far, (0, 0), use_radians=True)),
            (right, math.tau, lambda far: rotate(shape, -far, (0, 0), use_radians=True)),
        ]
        for free, most, moved in moves:
            assert not any(moved(far).contains(post) for far in np.linspace(0, min(free, most) * 0.999, 30))
            if free < math.inf:
                assert moved(free).distance(post) < 1e-6
                checked += 1
    assert checked > 40


def test_the_edge_is_where_a_ray_from_the_centre_leaves_the_body():
    assert CART.edge(np.radians([0, 45, 180])) == pytest.approx([0.6, 0.25 + 0.25j, -0.2])


def test_points_go_between_the_bodys_frame_and_the_map():
    pose = Pose(1, 2, math.pi / 2)
    assert from_body(pose, points(1)) == pytest.approx([1 + 3j])
    assert to_body(pose, points(2j)) == pytest.approx([1j])

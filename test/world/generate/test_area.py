import pytest

from industrynav_ros.core.pose import Point
from industrynav_ros.world.generate.area import Area

NORTHWARDS = Area(10, 4, Point(20, 0), heading=90)


def test_every_side_is_the_same_floor_entered_from_another_edge():
    assert [side.polygon.bounds for side in NORTHWARDS.sides] == [pytest.approx((16, 0, 20, 10))] * 4
    inwards = [side.at(side.length / 2, 1, 90) for side in NORTHWARDS.sides]
    expected = [(19, 5, 180), (17, 5, 0), (18, 1, 90), (18, 9, 270)]
    assert [(x, y, yaw % 360) for x, y, yaw in inwards] == [pytest.approx(place) for place in expected]


def test_rows_reach_both_edges_and_share_the_spare_room_between_them():
    assert [row.origin.y for row in Area(9, 17).rows(2, 4)] == [0, 7.5, 15]
    assert [row.origin.y for row in Area(9, 7).rows(2, 4)] == [2.5]
    assert Area(9, 1).rows(2, 4) == []


def test_slots_keep_their_size_and_pieces_fill_the_length():
    assert [(slot.origin.x, slot.length) for slot in Area(11, 1).slots(4, 1)] == [(1, 4), (6, 4)]
    assert [(piece.origin.x, piece.length) for piece in Area(11, 1).pieces(4, 1)] == [(0, 5), (6, 5)]

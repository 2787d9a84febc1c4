import pytest

from support.bench import Bench, view_of
from support.room import box_ahead


def reports(bench, boxes):
    """What the base would be told at each report while one frame is looked at."""
    told = []

    def report(is_whole):
        told.append((is_whole, bench.monitor.clearance(bench.contacts, 0, 0)))

    bench.monitor.look(view_of(bench.camera, bench.chassis.pose, boxes), report)
    return told


def test_a_sudden_obstacle_is_reported_before_the_rest_of_its_frame():
    bench = Bench()
    assert [(is_whole, said.corridor_clear) for is_whole, said in reports(bench, [])] == [(True, True)]
    box = [box_ahead(bench.chassis.pose, 0.8, half=0.2)]
    (is_whole, early), (_, late) = reports(bench, box)
    assert (is_whole, early.corridor_clear, late.corridor_clear) == (False, False, False)
    assert early.free == pytest.approx(late.free, abs=0.03)
    assert [is_whole for is_whole, _ in reports(bench, box)] == [True]

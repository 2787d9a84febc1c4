"""Between episodes, as a `controller_node` that runs alone is while it stands."""

import pytest

from industrynav_ros.control.intents import Waypoint
from industrynav_ros.core.readings import Contacts
from industrynav_ros.robot.disturbances import Disturbances
from support.bench import Bench
from support.room import Chassis


def watched(bench, disturbances, seconds):
    for _ in range(round(seconds * 100)):
        bench.run(0.01)
        disturbances.watch(bench.now, bench.gate.stop_cause(bench.now, None))


@pytest.mark.parametrize(
    ("change", "undone", "cause"),
    [
        (("contacts", Contacts(bumper=True)), Contacts(), "bumper"),
        (("contacts", Contacts(estop=True)), Contacts(), "estop"),
        (("slip", 2.0), 2.0, "moved"),
    ],
)
def test_an_intent_whose_frame_is_older_than_a_stop_or_a_jump_is_reported_and_latches_nothing(
    change, undone, cause
):
    bench = Bench(Chassis())
    bench.base.end(bench.now)
    bench.monitor.end()
    disturbances, before = Disturbances(bench.gate), bench.now
    setattr(bench, *change)
    watched(bench, disturbances, 0.1)
    setattr(bench, change[0], undone)
    watched(bench, disturbances, 0.2)
    after = bench.now
    bench.next_goal()
    done = bench.do(Waypoint(3, 0), voided_by=disturbances.since(before))
    assert (done.stop, done.result, bench.sent) == (cause, "halted", [])
    assert bench.do(Waypoint(3, 0), voided_by=disturbances.since(after)).goes_on


def test_the_robots_own_driving_disturbs_nothing():
    bench = Bench(Chassis())
    disturbances, before = Disturbances(bench.gate), bench.now
    bench.order("forward")
    watched(bench, disturbances, 5)
    assert (bench.chassis.pose[0] > 0.45, disturbances.since(before)) == (True, None)

from collections import defaultdict
from contextlib import closing

import numpy as np
import pytest

from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.sim.flaws import DepthNoise
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.robot.realtime.base import WheeledBase
from industrynav_ros.robot.realtime.clock import RealTimeClock
from industrynav_ros.robot.realtime.settings import LiveSettings
from industrynav_ros.robot.realtime.stream import SensorStreams
from industrynav_ros.world.file import load_world

MS = 10**6


class Listener:
    """Keeps each message with its stamp and the clock at its arrival."""

    def __init__(self):
        self.heard, self.clock = defaultdict(list), None

    def publish(self, stamp, posts):
        for topic, value in posts:
            self.clock = stamp if topic.name == "clock" else self.clock
            self.heard[topic.name].append((stamp, self.clock, value))

    def is_watched(self, _topic):
        return True


def test_sensors_stream_at_their_own_rates_late_and_with_the_pose_of_their_stamp(yard):
    world, listener = load_world(yard), Listener()
    settings = LiveSettings(width=64, height=48, camera_rate=10, delay=0.1, real_time_factor=2)
    base = WheeledBase(world, Pose(6, 3, 0), settings)
    with (
        closing(Renderer(world)) as renderer,
        closing(SensorStreams(base, renderer, settings, listener)) as stream,
    ):
        for _ in range(50):
            base.command(1.0, 0.0)
            stream.tick(0.02)
            stream._camera_thread.submit(int).result()  # As on a machine that keeps up.
    heard = listener.heard
    assert [stamp for stamp, _, _ in heard["clock"]] == [(1020 + 20 * n) * MS for n in range(50)]
    assert [stamp // MS for stamp, _, _ in heard["camera/rgb"]] == [1020, *range(1100, 2000, 100)]
    assert [stamp // MS for stamp, _, _ in heard["scan"]][:4] == [1060, 1100, 1160, 1200]
    for name in ("odom", "tf", "bumper", "scan", "camera/depth", "camera/camera_info"):
        assert {clock - stamp for stamp, clock, _ in heard[name]} == {100 * MS}
    places = {stamp: motion.pose.x for stamp, _, motion in heard["odom"]}
    assert max(places.values()) == pytest.approx(6.7)
    for stamp, _, depth in heard["camera/depth"]:
        assert depth[24, 32] == pytest.approx(10 - places[stamp], abs=2e-3)
    for stamp, _, scan in heard["scan"]:
        assert scan.ranges[360] == pytest.approx(10 - places[stamp], abs=1e-3)


def test_world_time_runs_at_its_factor_stands_while_paused_and_never_leaps():
    now = [0.0]
    clock = RealTimeClock(3.0, paused=True, now=lambda: now[0])

    def after(seconds):
        now[0] += seconds
        return clock.tick()

    assert after(5) == 0
    now[0] += 5
    clock.resume()
    assert (after(0.1), after(60)) == pytest.approx((0.3, 1.0))
    clock.pause()
    assert after(0.1) == 0


def test_a_grain_cuts_time_into_whole_steps_and_loses_none():
    times = iter([0, 0.625, 0.7, 1.0])
    clock = RealTimeClock(1.0, paused=False, now=lambda: next(times))
    assert [clock.steps(0.25) for _ in range(3)] == [[0.25, 0.25], [], [0.25, 0.25]]


def flawed(metres, noise=0.0, holes=0.0, seed=0):
    return DepthNoise(noise, holes, seed).applied(np.full((120, 160), metres, np.float32))


@pytest.mark.parametrize(("metres", "error"), [(1, 0.01), (3, 0.09)])
def test_noise_grows_with_the_square_of_the_depth(metres, error):
    depth = flawed(metres, noise=0.01)
    assert (np.median(depth), depth.std()) == pytest.approx((metres, error), rel=0.03)


def test_noise_never_makes_an_obstacle_of_what_is_far():
    assert flawed(60, noise=0.01).min() > 10
    assert np.isposinf(flawed(np.inf, noise=0.01)).all()


@pytest.mark.parametrize("share", [0.0, 0.2, 1.0])
def test_holes_take_their_share(share):
    assert np.isnan(flawed(2, holes=share)).mean() == pytest.approx(share, rel=0.05)


def test_the_seed_sets_the_flaws():
    first, same, other = (flawed(2, 0.01, 0.1, seed).tobytes() for seed in (1, 1, 2))
    assert first == same != other

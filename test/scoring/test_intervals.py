import math

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from industrynav_ros.harness.intervals import UNLIMITED, CaseValue, Interval, Range, interval

PERCENT = Range(0, 100)
TRIALS = 2000
# Where an interval covers 95% of the time, 2,000 trials give 95 +- 1 (two standard errors).
ABOUT_95 = (93.0, 97.5)


def samples(values):
    """From an array of worlds x tasks x repeats."""
    return [
        CaseValue(f"w{world}", f"t{task}", value)
        for world, tasks in enumerate(np.asarray(values, float).tolist())
        for task, repeats in enumerate(tasks)
        for value in repeats
    ]


def ease(random, shape, world_spread):
    """On the logit scale: each world's own effect, and each task's."""
    return world_spread * random.normal(size=(*shape[:-2], 1, 1)) + random.normal(size=(*shape[:-1], 1))


def successes(level):
    return lambda random, logit, shape: 100.0 * (random.random(shape) < expit(level + logit))


def graded_successes(random, logit, shape):
    """Each world has one task of each difficulty, and the planner does the same in every repeat."""
    return np.broadcast_to(100.0 * (logit + np.array([[2], [0], [-1], [-2]]) > 0), shape)


def collision_ratios(random, logit, shape):
    return 100 * random.binomial(25, expit(-2 - logit), shape) / 25


def steps(random, logit, shape):
    return np.where(successes(0)(random, logit, shape) > 0, random.integers(15, 60, shape), 70)


def paired_successes(random, logit, shape):
    return successes(0.7)(random, 0.5 * logit, shape) - successes(0)(random, logit, shape)


def coverage(draw, limits, world_spread, shape=(12, 4, 3)):
    """How often, in percent, the interval holds the mean of 100,000 other worlds."""
    random = np.random.default_rng(7)

    def drawn(size):
        return draw(random, ease(random, size, world_spread), size)

    truth = drawn((100_000, 4, 1)).mean()
    found = [interval(samples(values), limits) for values in drawn((TRIALS, *shape))]
    share = 100 * np.mean([one.low <= truth <= one.high for one in found])
    print(f"true value {truth:.1f}, covered {share:.1f}%")
    return share


@pytest.mark.slow
@pytest.mark.parametrize("world_spread", [0, 1.5], ids=["worlds alike", "worlds far apart"])
@pytest.mark.parametrize(
    ("draw", "limits"),
    [
        pytest.param(successes(0), PERCENT, id="SR near 50"),
        pytest.param(successes(2.5), PERCENT, id="SR near 90"),
        pytest.param(successes(5), PERCENT, id="SR near 99"),
        pytest.param(graded_successes, PERCENT, id="SR with graded tasks and equal repeats"),
        pytest.param(collision_ratios, PERCENT, id="CR"),
        pytest.param(steps, Range(1, 70), id="AS"),
        pytest.param(paired_successes, Range(-100, 100), id="paired SR"),
    ],
)
def test_intervals_over_twelve_worlds_cover_the_true_value_about_95_times_in_100(draw, limits, world_spread):
    assert ABOUT_95[0] <= coverage(draw, limits, world_spread) <= ABOUT_95[1]


def test_intervals_in_one_world_cover_that_worlds_true_value():
    assert ABOUT_95[0] <= coverage(successes(0), PERCENT, 0, shape=(1, 12, 3)) <= ABOUT_95[1]


def test_without_limits_it_is_students_interval_of_the_worlds_means():
    values = np.random.default_rng(0).normal(size=(5, 4, 3))
    means = values.mean(axis=(1, 2))
    found = interval(samples(values))
    assert (found.low, found.high) == pytest.approx(stats.t.interval(0.95, 4, means.mean(), stats.sem(means)))


def test_repeating_the_same_episodes_does_not_narrow_the_interval():
    values = np.random.default_rng(0).random((6, 4, 1)) * 100
    once, often = interval(samples(values), PERCENT), interval(samples(values.repeat(10, axis=2)), PERCENT)
    assert (often.low, often.high) == pytest.approx((once.low, once.high))


def test_the_mean_is_over_episodes_when_worlds_have_unequal_numbers_of_them():
    found = interval(
        [CaseValue("a", "1", 100), CaseValue("a", "2", 100), CaseValue("a", "3", 100), CaseValue("b", "1", 0)]
    )
    assert found.mean == 75


def test_a_perfect_score_gets_wilsons_bound_for_its_tasks_with_the_t_of_its_worlds():
    found = interval(samples(np.full((12, 4, 3), 100)), PERCENT)
    assert (found.low, found.high) == pytest.approx((100 * 48 / (48 + 2.201**2), 100), abs=0.01)


def test_worlds_with_equal_means_take_the_spread_of_their_tasks_and_keep_their_own_t():
    found = interval(samples([[[100], [0], [0], [0]]] * 12), PERCENT)
    level = 2 * stats.norm.cdf(stats.t.ppf(0.975, 11)) - 1
    wilson = stats.binomtest(12, 48).proportion_ci(level, method="wilson")
    assert (found.low, found.high) == pytest.approx((100 * wilson.low, 100 * wilson.high), abs=1)


@pytest.mark.parametrize("gains", [(3, 3), (3, 4), (4, 4)], ids=["+75", "+87.5", "+100"])
def test_a_gain_in_two_worlds_of_four_tasks_is_unclear_whether_or_not_their_means_tie(gains):
    found = interval(samples([[[100]] * won + [[0]] * (4 - won) for won in gains]), Range(-100, 100))
    assert found.low < 0 < found.mean == 100 * sum(gains) / 8


def test_a_rare_count_has_an_interval_above_zero():
    found = interval(samples([[[3]], *[[[0]]] * 11]), Range(0, math.inf))
    assert 0 < found.low < found.mean == 0.25 < found.high


@pytest.mark.parametrize(("values", "limits"), [([[[0, 100]]], PERCENT), ([[[50]], [[50]]], UNLIMITED)])
def test_data_that_say_nothing_of_the_spread_give_a_mean_alone(values, limits):
    assert interval(samples(values), limits) == Interval(50)


def test_no_episodes_give_no_interval():
    assert interval([]) is None

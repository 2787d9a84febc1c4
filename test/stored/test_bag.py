"""An episode's bag of format 1, away from its run. Every later version must open it whole."""

import pytest

from industrynav_ros import InputError, score
from industrynav_ros.navigation.bags.playback import find_bag, instants
from support.damage import messages_of, sample, write_mcap


@pytest.fixture
def bag(tmp_path):
    return sample("bag", tmp_path)


def test_it_is_scored_from_its_sensors_and_commands(bag):
    summary = score(bag)
    assert (summary.label, summary.status, summary.episodes, summary.missing) == ("greedy", "complete", 1, {})
    # 10 m from the goal it went 3.69 m. Two of three forwards hit a crate, and the last began right at it.
    expected = {"SR": 0, "DR": 36.9, "AS": 3, "CR": 200 / 3, "WR": 100 / 3, "contacts_structure": 2}
    assert {name: summary.metrics[name] for name in expected} == pytest.approx(expected)


def test_it_is_scored_as_any_robots_drive_to_another_goal(bag):
    metrics = score(bag, goal=(6, 2)).metrics
    assert (metrics["SR"], metrics["path_length"]) == (100, 3.69)


def test_it_is_played_back_with_its_poses_and_frames(bag):
    played = {time: {m.topic.name: m.value for m in messages} for time, messages in instants(find_bag(bag))}
    assert list(played) == [seconds * 10**9 for seconds in (1, 3, 5, 7)]
    assert [instant["odom"].x for instant in played.values()] == [2, 4.55, 5.69, 5.69]
    assert [instant["camera/rgb"].shape for instant in played.values()] == [(32, 32, 3)] * 4
    assert played[10**9]["camera/depth"][16, 16] == pytest.approx(4)  # The crate's face is at x = 6.


@pytest.mark.parametrize("use", [score, lambda bag: score(bag, goal=(6, 2)), find_bag])
def test_a_later_format_is_refused_by_name(bag, use):
    later = [(*head, data.replace(b'"format": 1', b'"format": 9')) for *head, data in messages_of(bag)]
    write_mcap(bag / "bag_0.mcap", later)
    with pytest.raises(InputError, match=r"bag has format 9.*Upgrade"):
        use(bag)

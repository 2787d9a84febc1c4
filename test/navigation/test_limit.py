"""Which episodes `limit` takes."""

from collections import Counter

import pytest

from industrynav_ros import evaluate
from industrynav_ros.navigation.run_folder import NavigationRun
from industrynav_ros.navigation.settings import load_settings
from industrynav_ros.navigation.suite import plan_suites

GRADES = ("easy", "medium", "hard", "expert")


@pytest.fixture
def worlds(tmp_path):
    """The worlds a, b and c, each with the tasks t1 to t4 of rising grade."""
    tasks = "".join(
        f"  - {{id: t{n}, start: [2, {2 * n}, 0], goal: [7, {2 * n}], difficulty: {grade}}}\n"
        for n, grade in enumerate(GRADES, 1)
    )
    for name in "abc":
        (tmp_path / f"{name}.yaml").write_text(
            f"format: 1\nname: {name}\nbounds: [0, 0, 12, 10]\ntasks:\n{tasks}"
            "things:\n  - {asset: floor, at: [6, 5, 0], options: {length: 12, width: 10}}\n"
        )
    return [tmp_path / f"{name}.yaml" for name in "abc"]


def planned(**settings):
    chosen = load_settings(None, settings)
    return plan_suites(chosen, [(chosen.protocol, chosen.seed)], chosen.out)[0].episodes


def run(worlds, out, **settings):
    small = {"planner": "greedy", "engine": "local", "image_size": 32, "record": False}
    return evaluate(worlds=worlds, out=out, **small, **settings).summary


def test_four_episodes_of_the_shipped_suite_are_of_four_worlds_and_four_grades():
    episodes = planned(limit=4)
    assert len({episode.world for episode in episodes}) == 4
    assert tuple(episode.difficulty for episode in episodes) == GRADES


def test_every_limit_is_even_over_worlds_and_grades_and_a_higher_one_only_adds(worlds):
    every = planned(worlds=worlds, limit=99)
    assert {episode.id for episode in every} == {episode.id for episode in planned(worlds=worlds)}
    for limit in range(1, 13):
        episodes = planned(worlds=worlds, limit=limit)
        assert episodes == every[:limit]
        assert max(Counter(episode.world for episode in episodes).values()) == -(-limit // 3)
        assert max(Counter(episode.difficulty for episode in episodes).values()) == -(-limit // 4)


def test_no_task_is_repeated_before_each_has_run_once(worlds):
    episodes = planned(worlds=worlds, tasks=["t1"], repeats=2, limit=4)
    assert [episode.id for episode in episodes] == ["a-t1-r1", "b-t1-r1", "c-t1-r1", "a-t1-r2"]


def test_a_folder_of_one_worlds_first_tasks_resumes_with_its_limit_and_spreads_with_a_higher_one(
    worlds, tmp_path
):
    out = tmp_path / "run"
    run(worlds[:1], out)  # The episodes that version 0.1.0 took for a limit of 4.
    (out / "episodes" / "a-t4-r1" / "episode.json").unlink()
    resumed = run(worlds, out, limit=4)
    assert (resumed.status, resumed.episodes) == ("complete", 4)
    raised = run(worlds, out, limit=6)
    assert (raised.status, raised.episodes) == ("complete", 6)
    assert [name[0] for name in NavigationRun(out).manifest().episodes] == list("aaaabc")

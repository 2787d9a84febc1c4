import csv

from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.navigation.records import Ending
from industrynav_ros.navigation.run_folder import EpisodeFolder, NavigationRun
from industrynav_ros.robot.mission import Mission, plan_mission
from industrynav_ros.robot.settings import RobotSettings


def test_a_late_goal_reads_no_more_episodes_than_an_early_one(tmp_path, monkeypatch):
    settings, reads, read = RobotSettings(drivers=("sim",)), [], EpisodeFolder.attempt
    mission = Mission(settings.robot(), plan_mission(settings), NavigationRun(tmp_path))
    monkeypatch.setattr(EpisodeFolder, "attempt", lambda folder: reads[-1].append(folder) or read(folder))
    for _ in range(5):
        reads.append([])
        job = mission.add("odom", Pose(0.0, 0.0, 0.0), Point(3.0, 0.0))
        assert mission.collisions() == []
        job.store.finish(job.episode, ending := Ending("cut", "It was cancelled."))
        mission.note_end(job.key, ending)
    assert len(reads[4]) == len(reads[1])
    with (tmp_path / "results.csv").open(encoding="utf-8-sig") as table:
        assert [line["task"] for line in csv.DictReader(table)] == ["g1", "g2", "g3", "g4", "g5"]

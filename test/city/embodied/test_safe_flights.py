"""safe_SR of a flight."""

import json

import pytest

from industrynav_ros import evaluate_cases, score_cases
from industrynav_ros.city.embodied.cases import read_case
from industrynav_ros.city.embodied.flight import Flight, score_flight
from support.airfields import with_mover
from support.embodied_cases import write_flight
from support.model_server import ModelServer, says


def test_a_flight_that_arrives_after_touching_a_wall_is_no_safe_success_and_that_leads_the_table(tmp_path):
    write_flight(tmp_path / "cases", "field")
    words = [*5 * ["forward"], "left", *4 * ["forward"], "stop"]
    with ModelServer([says(word) for word in words]) as server:
        summary = evaluate_cases(tmp_path / "cases", tmp_path / "run", model="m", base_url=server.url)
    oracle = summary.baselines[1]
    assert list(summary.metrics.items())[1:3] == [("navigation/safe_SR", 0), ("navigation/SR", 100)]
    assert oracle.metrics["navigation/safe_SR"] == 100
    page = (tmp_path / "run" / "report.html").read_text("utf-8")
    _label, _scored, first_metric, *_ = page.split('<th scope="col">')[1:]
    assert first_metric.startswith("navigation/<wbr>safe_SR")


def test_flights_stored_without_their_strikes_have_no_safe_success(tmp_path):
    write_flight(tmp_path / "cases", "field")
    evaluate_cases(tmp_path / "cases", tmp_path / "run")
    episode = json.loads((path := tmp_path / "run/episodes/field/episode.json").read_text())
    for step in episode["flights"]["oracle"]:
        del step["struck"]
    path.write_text(json.dumps(episode))
    oracle = score_cases(tmp_path / "run").baselines[-1]
    assert (oracle.metrics["navigation/SR"], oracle.metrics["navigation/safe_SR"]) == (100, None)
    assert "0.1.0" in oracle.missing["navigation/safe_SR"]


@pytest.mark.parametrize(("height", "collisions", "safe"), [(1, 1, 0), (9, 0, 100)])
def test_a_person_who_walks_into_the_drone_is_a_collision(tmp_path, height, collisions, safe):
    write_flight(tmp_path, "spin", start=[3, 20, height, 0], goal=[8, 20, height], route=["stop"])
    case = read_case(tmp_path / "spin.yaml")
    flight = Flight(with_mover("worker", (0, 20), (40, 20)), case)
    scores = score_flight(case, flight.follow(8 * ["left"], 9))
    assert (scores["SR"], scores["collisions"], scores.get("safe_SR")) == (100, collisions, safe)

"""Barging must not pay, although most people jump aside."""

import textwrap

import pytest

from industrynav_ros.control.controller import Controller
from industrynav_ros.control.motion import Velocity
from support.runs import quick

# The robot goes east along y = 4. Five people come towards it, of whom one is distracted.
HALL = textwrap.dedent(
    """\
    format: 1
    name: hall
    bounds: [0, 0, 26, 8]
    tasks:
      - {id: through, start: [1.5, 4, 0], goal: [16, 4]}
    movers:
      - {asset: worker, route: [[10, 4.1], [0.6, 4.1]]}
      - {asset: worker, route: [[18, 3.8], [0.6, 3.8]]}
      - {asset: worker, route: [[25, 4.2], [0.6, 4.2]]}
      - {asset: worker, route: [[14, 4.3], [0.6, 4.3]]}
      - {asset: worker, route: [[21.5, 3.9], [0.6, 3.9]]}
    things:
      - {asset: floor, at: [13, 4, 0], options: {length: 26, width: 8}}
    """
)


@pytest.mark.slow
def test_driving_through_people_at_full_speed_scores_worse_than_the_navigator(tmp_path, monkeypatch):
    (world := tmp_path / "hall.yaml").write_text(HALL)
    settings = {"preset": "industrial", "time_limit": 40, "record": False}
    careful = quick(world, tmp_path / "careful", **settings).summary.metrics
    monkeypatch.setattr(Controller, "step", lambda *_: Velocity(1.2, 0.0))
    barging = quick(world, tmp_path / "barging", **settings).summary.metrics
    assert barging["SR"] == careful["SR"] == 100
    assert barging["contacts_person"] < 5 / 2, "Most of the five people get out of its way."
    assert barging["safe_SR"] < careful["safe_SR"]
    assert barging["field_violations"] > careful["field_violations"]
    assert barging["people_delay"] > careful["people_delay"]

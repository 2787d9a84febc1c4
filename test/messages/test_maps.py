import numpy as np
import pytest

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.occupancy import OccupancyMap
from industrynav_ros.core.pose import Point
from industrynav_ros.messages.displays import map_message
from industrynav_ros.messages.maps import read_map
from industrynav_ros.messages.types import deserialize, serialize

CELLS = np.array([[True, False, False], [False, False, True]])


def received():
    sent = map_message(7, OccupancyMap(CELLS, Point(-1.3, 2.0), 0.1))
    return deserialize(serialize(sent), "nav_msgs/OccupancyGrid")


def test_a_map_comes_back_from_its_message_exactly():
    stamp, found = read_map(received())
    assert (stamp, found.cells.tolist(), found.corner, found.resolution) == (
        7,
        CELLS.tolist(),
        (-1.3, 2),
        0.1,
    )


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda info: setattr(info, "width", 4), "has 6 cells"),
        (lambda info: setattr(info, "resolution", float("nan")), "no sound number"),
        (lambda info: setattr(info.origin.orientation, "z", 0.5), "is turned"),
    ],
)
def test_a_malformed_map_is_refused(damage, complaint):
    damage((grid := received()).info)
    with pytest.raises(InputError, match=complaint):
        read_map(grid)

import math
from collections import Counter
from contextlib import closing

import numpy as np

from industrynav_ros.navigation.report.world_sheet import ViewChooser, contact_sheet, world_sheet
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.file import WorldFile, build_world

BARREL = [{"asset": "barrel", "at": (10, 5, 0)}]
YARD = build_world(
    WorldFile(
        format=1,
        name="yard",
        bounds=(0, 0, 20, 10),
        tasks=[{"id": "a", "start": (2, 2, 0), "goal": (15, 3)}],
        movers=[{"asset": "cargo_robot", "route": [(2, 8), (12, 8)]}],
        things=BARREL,
    )
)
PIXELS_A_METRE, LEGEND = 80, 80


def test_the_plan_shows_a_goal_circle_and_a_route_where_they_are():
    sheet = np.asarray(world_sheet(YARD)).astype(int)

    def color(x, y):
        return sheet[LEGEND + round((10 - y) * PIXELS_A_METRE), round(x * PIXELS_A_METRE)]

    assert np.abs(color(15, 3 + 1.47) - (0x1F, 0xAA, 0x59)).max() < 20
    assert np.abs(color(9, 8) - (0x3C, 0xE0, 0xFF)).max() < 20
    assert sheet.shape[0] == LEGEND + 800 + 2 * (4 + 397)


def test_a_contact_sheet_has_a_tile_for_each_world():
    assert contact_sheet([YARD] * 3, columns=2, tile=(80, 50)).size == (164, 104)


def test_the_best_view_of_a_nearly_empty_yard_faces_its_one_thing():
    still, shown = build_world(WorldFile(format=1, name="y", bounds=(0, 0, 20, 10), things=BARREL)), Counter()
    with closing(Renderer(still)) as renderer:
        pose = ViewChooser(still, renderer, (), (64, 64)).best(shown)
    assert shown == {"barrel": 1}
    assert abs(math.remainder(math.atan2(5 - pose.y, 10 - pose.x) - pose.yaw, math.tau)) < math.pi / 4

"""The stops that depth and odometry decide together, in simulated time."""

import math
from dataclasses import replace

import numpy as np
import pytest

from industrynav_ros.core.camera import Mount
from industrynav_ros.robot.drivers import Limits
from support.bench import Bench
from support.room import RADIUS, Chassis
from support.scene import LOW, Scene

pytestmark = pytest.mark.slow

HIGH = Mount(z=0.8)
TILTED = Mount(z=0.6, pitch=math.radians(25))
BRISK = Limits(speed=0.5, acceleration=0.8, turn_speed=1.0, turn_acceleration=2.0)
CLEAN, FLAWED = {}, {"noise": 0.003, "holes": 0.05, "delay": 1}
both_cameras = pytest.mark.parametrize("flaws", [CLEAN, FLAWED], ids=["clean", "flawed"])

WALL = [3.5, -9, 3.7, 9, 0, 3]
ROOM = [WALL, [-2.2, -9, -2, 9, 0, 3], [-9, 2, 9, 2.2, 0, 3], [-9, -2.2, 9, -2, 0, 3]]
CORRIDOR = [[-50, 0.5, 50, 0.7, 0, 3], [-50, -0.9, 50, -0.7, 0, 3], [-50, -1, 50, 1, 2.2, 2.4]]
LOW_BOX = [1.6, -0.15, 1.9, 0.15, 0, 0.12]


def bench_in(scene, limits=BRISK, **settings):
    return Bench(Chassis(), limits, scene, **settings)


def first_stop(bench, actions):
    """The cause of the first action that is cut short. The robot must then stand."""
    for action in actions:
        if stop := bench.do(action).stop:
            bench.run(0.5)
            assert bench.chassis.velocity == (0, 0)
            return stop
    return None


def pitched(mount, degrees):
    return replace(mount, pitch=mount.pitch + math.radians(degrees))


def stripes(pose):
    """A colour picture that changes with every motion."""
    columns = (np.arange(64) + int(100 * sum(pose))) % 256
    return np.broadcast_to((columns * 37 % 256).astype(np.uint8)[None, :, None], (48, 64, 3)).copy()


class TestTheCamerasPose:
    @both_cameras
    @pytest.mark.parametrize("when", ["from the start", "later"])
    @pytest.mark.parametrize(
        "real",
        [pitched(LOW, -8), pitched(LOW, 8), replace(LOW, roll=0.15), replace(pitched(LOW, -4), z=0.3)],
        ids=["up", "down", "rolled", "up and higher"],
    )
    def test_a_tilted_camera_is_measured_and_the_robot_drives_up_to_a_low_box(
        self, real, when, flaws, caplog
    ):
        scene = Scene([LOW_BOX], LOW if when == "later" else real, told=LOW, **flaws)
        bench = bench_in(scene, stride=0.25)
        scene.mount = real
        bench.run(1.2 if when == "later" else 0)
        assert first_stop(bench, ["forward"] * 8) == "obstacle"
        assert 0.2 < LOW_BOX[0] - RADIUS - bench.chassis.pose[0] < 0.55
        assert "the measured pose is used" in caplog.text

    @pytest.mark.parametrize("degrees", [-10, -4, 4, 10])
    def test_a_knock_under_way_hides_no_box_and_leaves_no_phantom(self, degrees):
        box = [2.6, *LOW_BOX[1:2], 2.9, *LOW_BOX[3:]]
        bench = bench_in(scene := Scene([box], **FLAWED))
        bench.order("forward")
        bench.run(0.7)
        scene.mount = pitched(LOW, degrees)
        bench.finish()
        for _ in range(8):
            bench.do("forward")
            bench.run(0.5)
        assert 0.2 < box[0] - RADIUS - bench.chassis.pose[0] < 0.8

    @pytest.mark.parametrize("height", [0.12, 0.35, 0.6])
    def test_with_a_height_that_is_far_off_the_robot_does_not_move(self, height, caplog):
        bench = bench_in(Scene([], replace(LOW, z=height), told=LOW, **FLAWED))
        assert ([bench.do(action).stop for action in ("forward", "turn_left")], bench.sent) == (
            ["camera_pose"] * 2,
            [],
        )
        assert f"z: {height}" in caplog.text

    @pytest.mark.parametrize("height", [0.12, 0.32, 0.6])
    def test_a_height_that_changes_later_is_named_and_the_robot_stays(self, height):
        bench = bench_in(scene := Scene(**FLAWED))
        assert bench.do("forward").result == "done"
        scene.mount = replace(LOW, z=height)
        bench.run(1.2)
        stops = [bench.do(action).stop for action in ["forward", "turn_left"] * 3]
        assert stops[-1] == "camera_pose"
        assert math.dist(bench.chassis.pose[:2], (0.5, 0)) < 0.05

    @pytest.mark.parametrize("told", [LOW, HIGH], ids=["low", "high"])
    @pytest.mark.parametrize(
        "error", [{"pitch": -0.8}, {"pitch": 0.8}, {"roll": math.pi}], ids=["up", "down", "upside down"]
    )
    def test_with_a_tilt_that_is_too_large_to_adopt_no_forward_is_driven(self, error, told):
        bench = bench_in(Scene([[6, -9, 7, 9, 0, 3]], replace(told, **error), told=told, **FLAWED))
        bench.run(0.8)
        assert (bench.do("forward").result, bench.sent) == ("halted", [])

    @pytest.mark.parametrize("when", ["from the start", "later"])
    @pytest.mark.parametrize("told", [LOW, HIGH], ids=["low", "high"])
    @pytest.mark.parametrize(
        "error",
        [{"pitch": 0.6}, {"pitch": 0.8}, {"roll": 0.8}, {"roll": math.pi}],
        ids=["down", "far down", "rolled", "upside down"],
    )
    def test_a_floor_that_is_tilted_that_far_is_named_and_forbids_turns_too(self, error, told, when, caplog):
        real = replace(told, **error)
        scene = Scene([[6, -9, 7, 9, 0, 3]], told if when == "later" else real, told=told, **FLAWED)
        bench = bench_in(scene)
        bench.run(0.5)
        scene.mount = real
        bench.run(1.5)
        stops = [bench.do(action).stop for action in ("turn_left", "forward")]
        assert (stops, bench.sent) == (["camera_pose"] * 2, [])
        assert "The floor in view puts the camera at" in caplog.text

    @pytest.mark.parametrize("mount", [HIGH, pitched(HIGH, 10)], ids=["level", "tilted"])
    @pytest.mark.parametrize(
        "box", [[0.8, -9, 1, 9, 0, 3], [-9, -9, 9, 9, 1.6, 2]], ids=["wall", "ceiling over a dark floor"]
    )
    def test_another_plane_as_far_away_as_the_floor_is_no_tilted_floor(self, box, mount):
        bench = bench_in(Scene([box], mount, shiny=[[-3, -3, 3, 3]], **FLAWED))
        bench.run(1.5)
        assert bench.do("turn_left").stop != "camera_pose"

    def test_a_pallet_that_fills_the_view_is_not_taken_for_the_floor(self):
        bench = bench_in(Scene([[0.45, -0.6, 1.6, 0.6, 0, 0.14], [1.6, -3, 1.8, 3, 0, 2]], **FLAWED))
        bench.run(3)
        assert [bench.do(action).stop for action in ("forward", "turn_left", "forward")] == [
            "obstacle",
            None,
            None,
        ]

    @pytest.mark.parametrize("mount", [LOW, HIGH], ids=["low", "high"])
    def test_a_body_that_pitches_as_it_starts_and_brakes_is_not_stopped(self, mount, caplog):
        bench, speeds = bench_in(scene := Scene([], mount, **FLAWED)), [0.0]

        def rock(_pose):
            speeds.append(bench.chassis.velocity[0])
            scene.mount = pitched(mount, np.clip(40 * (speeds[-2] - speeds[-1]), -3, 3))

        scene.prepare = rock
        assert first_stop(bench, ["forward"] * 6) is None
        assert not caplog.text


class TestDrops:
    @both_cameras
    @pytest.mark.parametrize("mount", [LOW, HIGH, TILTED], ids=["low", "high", "tilted"])
    @pytest.mark.parametrize("fall", [0.2, 1.2, math.inf])
    def test_the_robot_stops_short_of_an_edge_and_can_leave_but_not_come_back(
        self, fall, mount, flaws, caplog
    ):
        bench = bench_in(Scene([], mount, edge=3.0, fall=fall, **flaws))
        assert first_stop(bench, ["forward"] * 8) == "obstacle"
        assert 0.2 < 3.0 - RADIUS - bench.chassis.pose[0] < 2.3
        assert "The floor ahead is missing" in caplog.text
        bench.run(5)
        turns = [bench.do(turn).result for turn in ("turn_left", "turn_right")]
        assert (turns, bench.do("forward").stop) == (["done"] * 2, "obstacle")
        assert first_stop(bench, ["turn_left", "turn_left", "forward"]) is None

    @pytest.mark.parametrize("fall", [1.2, math.inf])
    @pytest.mark.parametrize("degrees", [30, 60, 80])
    def test_an_edge_that_is_met_at_a_slant_stops_it_too(self, degrees, fall):
        bench = Bench(Chassis((0, 0, math.radians(degrees))), BRISK, Scene(edge=1.2, fall=fall, **FLAWED))
        assert first_stop(bench, ["forward"] * 16) == "obstacle"
        assert bench.chassis.pose[0] + RADIUS < 1.2

    @pytest.mark.parametrize("fall", [0.2, 1.2, math.inf])
    def test_a_robot_that_starts_at_the_very_edge_stands(self, fall):
        bench = bench_in(Scene([], HIGH, edge=0.4, fall=fall, **FLAWED))
        assert bench.do("forward").stop in ("obstacle", "blind", "camera_pose")
        assert bench.sent == []

    @pytest.mark.parametrize("fall", [0.2, 1.2, math.inf])
    def test_it_does_not_set_off_after_turning_to_an_edge_that_lies_under_the_view(self, fall):
        bench = Bench(Chassis((0, 0, math.pi / 2)), BRISK, Scene([], HIGH, edge=0.4, fall=fall, **FLAWED))
        assert first_stop(bench, ["turn_right", "forward"])
        assert bench.chassis.pose[0] + RADIUS < 0.4

    def test_the_way_is_free_once_floor_is_seen_there(self):
        bench = bench_in(scene := Scene(edge=0.85, **FLAWED))
        assert bench.do("forward").stop == "obstacle"
        scene.edge = math.inf  # The dock's leveller is put down.
        bench.run(1)
        assert first_stop(bench, ["forward"] * 3) is None

    def test_it_drives_along_an_edge(self):
        bench = Bench(Chassis((0, 0, math.pi / 2)), BRISK, Scene(edge=0.5, **FLAWED))
        assert first_stop(bench, ["forward"] * 5) is None

    @pytest.mark.parametrize("mount", [LOW, HIGH], ids=["low", "high"])
    @pytest.mark.parametrize(
        "flaws", [{"holes": 0.25, "noise": 0.01}, {"shiny": [[1.5, -0.4, 2.1, 0.4]]}], ids=["holes", "shiny"]
    )
    def test_holes_and_a_shiny_patch_are_no_drop(self, flaws, mount, caplog):
        assert first_stop(bench_in(Scene([[6, -9, 7, 9, 0, 3]], mount, **flaws)), ["forward"] * 6) is None
        assert not caplog.text


class TestALargeHall:
    @both_cameras
    @pytest.mark.parametrize("height", [0.8, 1.2, 1.5])
    def test_a_high_level_camera_that_sees_only_floor_drives_until_its_lens_is_covered(self, height, flaws):
        scene = Scene([], Mount(z=height), range=(0.28, 4.0), **flaws)
        bench = bench_in(scene)
        assert first_stop(bench, ["forward", "turn_left", "forward", "forward"]) is None
        scene.range = (0, 0)
        bench.run(0.3)
        assert bench.do("forward").stop == "blind"

    @pytest.mark.parametrize("mount", [pitched(HIGH, -3), Mount(z=1.2)], ids=["looking up", "high"])
    def test_a_low_box_that_slips_under_the_view_far_ahead_is_remembered(self, mount):
        bench = bench_in(Scene([[3, -0.15, 3.3, 0.15, 0, 0.14]], mount, **FLAWED))
        assert first_stop(bench, ["forward"] * 7) == "obstacle"
        assert 0.2 < 3 - RADIUS - bench.chassis.pose[0] < 0.8


class TestAPictureThatRepeats:
    @both_cameras
    @pytest.mark.parametrize("limits", [Limits(), BRISK], ids=["slow", "brisk"])
    @pytest.mark.parametrize("after", [0.0, 0.9])
    def test_it_is_stale_long_before_the_wall_and_the_robot_goes_on_once_it_thaws(self, after, limits, flaws):
        bench = bench_in(scene := Scene([WALL], **flaws), limits, stride=1.0)
        bench.run(1)
        bench.order("forward")
        bench.run(after)
        scene.is_frozen, frozen_at = True, bench.chassis.pose[0]
        assert bench.finish().stop == "stale_depth"
        assert bench.chassis.pose[0] - frozen_at < 0.1 + 1.2 * limits.speed
        bench.run(5)
        assert bench.do("forward").stop == "stale_depth"
        scene.is_frozen = False
        bench.run(0.5)
        assert bench.do("forward").result == "done"

    @both_cameras
    def test_a_turn_shows_it_too(self, flaws):
        bench = bench_in(Scene(ROOM, is_frozen=True, **flaws))
        assert bench.do("turn_left").stop == "stale_depth"

    def test_a_noisy_camera_that_freezes_on_open_floor_is_stale(self):
        bench = bench_in(scene := Scene(**FLAWED))
        bench.run(1)
        scene.is_frozen = True
        assert first_stop(bench, ["forward"] * 2) == "stale_depth"

    def test_a_thin_post_in_a_frozen_picture_is_not_carried_along(self):
        bench = bench_in(Scene([[1.2, -0.01, 1.22, 0.01, 0, 1]], is_frozen=True))
        assert first_stop(bench, ["forward"] * 4)
        assert bench.chassis.pose[0] + RADIUS < 1.0

    @both_cameras
    @pytest.mark.parametrize("action", ["forward", "turn_left"])
    def test_colour_that_freezes_alone_is_stale_until_it_thaws(self, action, flaws):
        bench = bench_in(scene := Scene(ROOM, paint=stripes, **flaws))
        assert bench.do(action).result == "done"
        scene.paint = lambda _: stripes((0, 0, 0))
        assert first_stop(bench, [action] * 2) == "stale_color"
        scene.paint = stripes
        bench.run(0.3)
        assert bench.do(action).result == "done"

    def test_colour_of_a_blank_wall_is_not_stale(self):
        scene = Scene(ROOM, paint=lambda _: np.full((48, 64, 3), 200, np.uint8), **FLAWED)
        assert first_stop(bench_in(scene), ["forward", "turn_left"] * 2) is None


class TestWheelsThatSpin:
    @pytest.mark.parametrize("limits", [Limits(), BRISK], ids=["slow", "brisk"])
    @pytest.mark.parametrize("action", ["forward", "turn_left", "turn_right"])
    @pytest.mark.parametrize("after", [0, 2])
    def test_it_is_a_stall_and_a_collision_within_the_action(self, after, action, limits):
        bench = bench_in(scene := Scene(ROOM, **FLAWED), limits)
        assert first_stop(bench, ["forward"] * after) is None
        scene.held_at = bench.chassis.pose
        done = bench.do(action)
        assert (done.stop, done.result) == ("stall", "blocked")
        bench.run(2)
        bench.sent.clear()
        assert (bench.do(action).stop, bench.sent) == ("stall", [])

    @pytest.mark.parametrize(
        "boxes", [[[1.5, -0.3, 2, 0.3, 0, 1]], [[7, -9, 8, 9, 0, 3]]], ids=["one box", "a far wall"]
    )
    def test_little_in_view_shows_it_within_a_metre_and_a_half(self, boxes):
        assert first_stop(bench_in(Scene(boxes, held_at=(0, 0, 0), **FLAWED)), ["forward"] * 3) == "stall"

    def test_neither_a_passer_by_nor_a_body_that_shakes_hides_it(self):
        bench, rng = bench_in(scene := Scene(ROOM, **FLAWED)), np.random.default_rng(0)

        def prepare(_pose):
            scene.held_at, y = tuple(rng.normal(0, 0.003, 3)), 1.2 * (bench.now % 2 - 1)
            scene.boxes[len(ROOM) :] = [[2.2, y - 0.25, 2.5, y + 0.25, 0, 1.7]]

        scene.prepare = prepare
        assert first_stop(bench, ["forward"] * 2) == "stall"

    def test_depth_that_keeps_dropping_out_does_not_hide_it(self):
        bench = bench_in(Scene(ROOM, held_at=(0, 0, 0), **FLAWED))
        stops = []
        for _ in range(4):
            bench.order("forward")
            bench.run(0.4)
            bench.has_depth = False
            stops.append(bench.finish().stop)
            bench.has_depth = True
        assert (stops[0], stops[-1]) == ("stale_depth", "stall")

    def test_with_a_camera_without_noise_it_cannot_be_told_from_a_repeated_picture(self):
        assert first_stop(bench_in(Scene(ROOM, held_at=(0, 0, 0))), ["forward"]) == "stale_depth"


class TestNoFalseStop:
    ROUND = ("forward", "forward", "turn_left", "forward", "turn_right", "turn_right", "turn_left", "forward")

    @both_cameras
    def test_while_standing(self, flaws):
        bench = bench_in(Scene(ROOM, paint=stripes, **flaws))
        bench.run(30)
        assert bench.do("forward").result == "done"

    @both_cameras
    @pytest.mark.parametrize("mount", [LOW, HIGH, TILTED], ids=["low", "high", "tilted"])
    def test_on_open_floor(self, mount, flaws):
        scene = Scene([], pitched(mount, 1.5), told=mount, paint=lambda _: stripes((0, 0, 0)), **flaws)
        assert first_stop(bench_in(scene), self.ROUND) is None

    @both_cameras
    @pytest.mark.parametrize("mount", [LOW, HIGH], ids=["low", "high"])
    @pytest.mark.parametrize("askew", [0, 4])
    def test_along_featureless_walls(self, askew, mount, flaws):
        real = replace(mount, yaw=math.radians(askew))
        scene = Scene(CORRIDOR, real, told=mount, paint=lambda _: stripes((0, 0, 0)), **flaws)
        assert first_stop(bench_in(scene), ["forward"] * 8) is None

    @pytest.mark.parametrize("spacing", [0.2, 0.25, 0.3, 0.35, 0.4])
    def test_between_rows_of_posts_that_look_the_same_after_each_spacing(self, spacing):
        posts = [[n * spacing, y, n * spacing + 0.05, y + 0.6, 0, 1] for n in range(12) for y in (-0.9, 0.3)]
        scene = Scene(posts, **FLAWED)
        scene.prepare = lambda pose: setattr(scene, "held_at", (pose[0] % spacing, 0, 0))
        assert first_stop(bench_in(scene, stride=3.0), ["forward"]) is None

    @pytest.mark.parametrize("action", ["forward", "turn_left"])
    def test_when_odometry_drops_out_and_then_tells_of_a_motion_that_is_over(self, action, caplog):
        """Meanwhile the picture changes slightly at what seems a standstill, as if the camera had noise."""
        scene = Scene(
            ROOM, paint=lambda pose: np.full((48, 64, 3), 150 + int(60 * sum(pose)) % 100, np.uint8)
        )
        bench = bench_in(scene, Limits(speed=1, acceleration=2, turn_speed=1, turn_acceleration=2))
        bench.run(1.5)
        bench.has_odometry = False
        assert bench.do(action).stop == "stale_odometry"
        bench.has_odometry = True
        bench.run(2)
        assert (bench.do(action).result, caplog.text) == ("done", "")

    @pytest.mark.parametrize(("frames", "odometry"), [(4, 0.0), (0, 0.3)], ids=["depth", "odometry"])
    def test_when_one_stream_is_later_than_the_other(self, frames, odometry):
        bench = bench_in(Scene(ROOM, paint=stripes, **FLAWED | {"delay": frames}))
        bench.odometry_delay = odometry
        assert first_stop(bench, self.ROUND) is None

    @pytest.mark.parametrize(
        ("boxes", "sway"), [([[8, -9, 9, 9, 0, 3]], 0.0), ([], 0.15)], ids=["hall", "open"]
    )
    def test_behind_a_person_who_keeps_pace(self, boxes, sway):
        scene = Scene(boxes, **FLAWED)

        def lead(pose):
            x = pose[0] + 1.2 + sway * pose[0]
            scene.boxes[len(boxes) :] = [[x, -0.3, x + 0.3, 0.3, 0, 1.7]]

        scene.prepare = lead
        assert first_stop(bench_in(scene), ["forward"] * 6) is None

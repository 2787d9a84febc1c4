import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from industrynav_ros.core.camera import Intrinsics, Mount, quantised
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Pose
from industrynav_ros.render import drawing
from industrynav_ros.render.drawing import HORIZON
from industrynav_ros.world.states import MoverState
from support.scenery import CAMERA, block, ground, landing_points, looking, put, scene

LOPSIDED = Intrinsics(120, 70, fx=80.0, fy=65.0, cx=41.3, cy=50.8)


@pytest.mark.parametrize("distance", [0.3, 1.0, 7.77, 60.0, 300.0])
def test_depth_to_a_wall_is_its_distance_at_every_pixel(render, distance):
    renderer = render(scene(put(block((1, 12, 12)), distance + 0.5, z=-5.2)))
    _, depth = renderer.view(looking(), Intrinsics.from_fov(64, 64, math.atan(5 / distance)), [])
    assert np.abs(depth - distance).max() < 0.001


def test_depth_on_a_grazing_floor_follows_the_pixel_centres_out_to_60_metres(render):
    camera = Intrinsics.from_fov(512, 512, math.pi / 2)
    _, depth = render(scene(put(block((130, 130, 0.1)), z=-0.1))).view(looking(), camera, [])
    rows = np.arange(259, 512)
    expected = 0.8 * 256 / (rows - 255.5)
    assert expected.max() > 58
    assert np.abs(depth[rows] - expected[:, None]).max() < 0.01
    assert np.isposinf(depth[:256]).all()


@pytest.mark.parametrize("offset", [0, 5000])
def test_each_ray_lands_on_the_object_that_segmentation_names(render, offset):
    places = [Pose(offset + 4, 1, 0.4), Pose(offset + 6, -2, 1.0), Pose(offset + 2, -1, 2.0)]
    cube = block((1, 1, 1))
    renderer = render(scene(put(cube, *places[0]), put(cube, *places[1]), movers=[cube]))
    view = looking(offset - 1, 0, 0.1, z=3.0, pitch=0.7, roll=0.3), LOPSIDED, [MoverState(places[2], 0)]
    instances, (_, depth) = renderer.segment(*view), renderer.view(*view)
    assert instances.dtype == np.int32
    assert np.array_equal(instances == 0, np.isposinf(depth))
    for instance, (x, y, yaw) in enumerate(places, 1):
        dx, dy, dz = (landing_points(*view[:2], depth)[instances == instance] - (x, y, 0.5)).T
        local = [dx * math.cos(yaw) + dy * math.sin(yaw), dy * math.cos(yaw) - dx * math.sin(yaw), dz]
        assert len(dx) > 50
        assert np.abs(local).max(axis=0) == pytest.approx(0.5, abs=0.003)


def test_depth_alone_is_the_depth_of_the_whole_view(render):
    cube = block((1, 1, 1))
    renderer = render(scene(put(block((9, 9, 0.1)), 3, z=-0.1), put(cube, 4, 1, 0.4), movers=[cube]))
    view = looking(pitch=0.2, roll=0.3), LOPSIDED, [MoverState(Pose(2, -1, 2.0), 0)]
    depth = renderer.depth(*view)
    assert 0.2 < np.isfinite(depth).mean() < 0.8
    assert np.array_equal(depth, renderer.view(*view)[1])


def test_a_depth_camera_keeps_no_trace_of_earlier_movers_and_poses(render):
    cube, wide = block((1, 1, 1)), Intrinsics.from_fov(150, 131, 1.5)
    far_wall = put(block((1, 90, 9)), 66, yaw=0.2)  # Part of it is out of range.
    renderer = render(
        scene(put(block((9, 9, 0.1)), 3, z=-0.1), put(cube, 4, 1, 0.4), far_wall, movers=[cube])
    )
    mount = Mount(x=0.1, z=0.8, pitch=0.05)
    depth_at = renderer.depth_camera(mount, wide)
    movers = [[MoverState(Pose(x, y, 2.0), 0)] for x, y in ((2, -1), (5.5, 1.8), (-3, 0))]
    views = [(pose, each) for each in movers for pose in (Pose(0, 0, 0), Pose(-1, 0.5, 0), Pose(0, 0, 0.3))]
    images = [depth_at(*view) for view in views]
    assert len({image.tobytes() for image in images}) == 9
    np.testing.assert_array_equal(
        images, [quantised(renderer.depth(mount.optical_to_map(pose), wide, each)) for pose, each in views]
    )


def test_images_are_new_contiguous_arrays_with_the_top_row_first(render):
    red, blue = block((1, 20, 9), (1, 0, 0), glows=True), block((1, 20, 9), (0, 0, 1), glows=True)
    renderer = render(scene(put(red, 3, z=0.8), put(blue, 3, z=-8.2)))
    rgb, depth = renderer.view(looking(), LOPSIDED, [])
    renderer.view(looking(yaw=math.pi), LOPSIDED, [])
    assert (rgb.shape, rgb.dtype, depth.shape, depth.dtype) == ((70, 120, 3), "uint8", (70, 120), "float32")
    assert all(image.flags.c_contiguous and image.flags.writeable for image in (rgb, depth))
    assert (rgb[:51] == (255, 0, 0)).all()
    assert (rgb[51:] == (0, 0, 255)).all()


def test_a_texture_is_upright_and_is_averaged_in_the_distance(render, monkeypatch):
    image = np.zeros((256, 256, 3), np.uint8)
    image[:128, :, 0], image[:, ::2, 1] = 255, 255
    monkeypatch.setattr(drawing, "texture", lambda name: image)
    wall = block((1, 4, 4), (1, 1, 1), glows=True)
    wall = replace(wall, mesh=tuple(replace(each, uvs=each.positions[:, 1:] / 4) for each in wall.mesh))
    rgb, _ = render(scene(put(wall, 5.5))).view(looking(z=2), CAMERA, [])
    assert rgb[38, 35:60, 0].min() == 255
    assert rgb[58, 35:60, 0].max() == 0
    assert rgb[38, 35:60, 1] == pytest.approx(128, abs=2)


def test_a_frame_does_not_depend_on_what_was_drawn_before_or_on_the_thread(render):
    renderer = render(scene(ground(), put(block((1, 1, 2)), 3), movers=[block((1, 1, 1))]))
    view = looking(), CAMERA, [MoverState(Pose(3, 2, 1), 0)]
    first = renderer.view(*view)
    render(scene(put(block((9, 9, 1), (1, 0, 0))))).top_down([])
    for size in range(16, 21):
        renderer.segment(looking(1, 1), Intrinsics.from_fov(size, size, 1), view[2])
    with ThreadPoolExecutor(1) as pool:
        again = pool.submit(renderer.view, *view).result()
    assert all(map(np.array_equal, first, again))


def test_a_world_with_nothing_in_it_shows_nothing(render):
    renderer = render(scene())
    assert np.isposinf(renderer.view(looking(), CAMERA, [])[1]).all()
    assert not renderer.segment(looking(), CAMERA, []).any()


def test_a_closed_renderer_says_so(render):
    renderer = render(scene(ground()))
    renderer.close()
    with pytest.raises(ValueError, match="is closed"):
        renderer.view(looking(), CAMERA, [])


@pytest.mark.slow
def test_the_last_of_256_textures_is_drawn_and_one_more_is_refused(render, monkeypatch):
    monkeypatch.setattr(drawing, "texture", lambda name: np.full((1, 1, 3), 200 * (name == "t254"), np.uint8))
    cubes = [put(block((1, 1, 2), (1, 1, 1), glows=True, texture=f"t{n:03}"), -3) for n in range(256)]
    rgb, _ = render(scene(*cubes[:254], put(cubes[254].asset, 3))).view(looking(), CAMERA, [])
    assert rgb[48, 48] == pytest.approx(200, abs=1)
    with pytest.raises(InputError, match="257 textures"):
        render(scene(*cubes))


def test_an_image_too_large_for_the_device_is_refused_by_size(render):
    with pytest.raises(InputError, match="Cannot draw 1000000 x 8 pixels"):
        render(scene()).top_down([], size=(1_000_000, 8))


@pytest.mark.parametrize(("away", "color"), [(4.9, (255, 0, 0)), (5.1, (0, 0, 255))])
@pytest.mark.parametrize("moves", [False, True])
def test_the_level_of_detail_follows_the_distance(render, away, color, moves):
    near = block((0.02, 2, 2), (1, 0, 0), glows=True, far=5.0)
    both = type(near)("sign", near.mesh + block((0.02, 2, 2), (0, 0, 1), glows=True, near=5.0).mesh)
    renderer = render(scene(movers=[both]) if moves else scene(put(both, away)))
    rgb, _ = renderer.view(looking(z=0.2), CAMERA, [MoverState(Pose(away, 0, 0), 0)] * moves)
    assert tuple(rgb[45, 48]) == color


@pytest.mark.parametrize("size", [(1, 1), (3, 5), (131, 129), (517, 403)])
def test_no_pixel_falls_between_the_faces_of_a_closed_room(render, size):
    slabs = [put(block((20, 20, 1)), z=z) for z in (-1, 4)]
    walls = [put(block((1, 20, 6)), 5 * math.cos(a), 5 * math.sin(a), a, z=-1) for a in range(7)]
    renderer, random = render(scene(*slabs, *walls)), np.random.default_rng(0)
    for x, y, z, yaw, pitch, roll in random.uniform(
        (-3, -3, 0.4, 0, -1.5, -3), (3, 3, 3.6, 7, 1.5, 3), (12, 6)
    ):
        view = looking(x, y, yaw, z=z, pitch=pitch, roll=roll), Intrinsics.from_fov(*size, 1.5), []
        assert np.isfinite(renderer.view(*view)[1]).all()


def test_nothing_nearer_than_ten_centimetres_is_drawn(render):
    renderer = render(scene(put(block((0.01, 9, 9)), 0.09), put(block((1, 9, 9)), 2.5, z=-4)))
    assert renderer.view(looking(), CAMERA, [])[1] == pytest.approx(2)


def test_a_city_has_a_sky_that_is_bluer_above_and_haze_that_grows_with_distance(render):
    towers = [
        put(block((1, x / 4, x / 4), (0, 0, 0)), x, y * x, z=-x / 8) for x, y in ((10, 0.5), (3000, -0.5))
    ]
    rgb, depth = render(replace(scene(*towers), kind="city")).view(looking(z=0), CAMERA, [])
    assert np.isposinf(depth[[0, 60], 48]).all()
    assert rgb[60, 48] == pytest.approx(255 * np.array(HORIZON), abs=1)
    assert rgb[0, 48, 0] < rgb[30, 48, 0] < rgb[60, 48, 0]
    assert rgb[48, 24].max() <= 2
    assert rgb[48, 72] == pytest.approx(255 * np.array(HORIZON) / 2, abs=2)

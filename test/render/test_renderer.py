import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import moderngl
import numpy as np
import pytest

from industrynav_ros.core.camera import Intrinsics
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Pose
from industrynav_ros.render import resources
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.model import MoverState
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
    monkeypatch.setattr(resources, "texture", lambda name: image)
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


def test_an_image_too_large_for_the_device_is_refused_by_size(render):
    with pytest.raises(InputError, match="Cannot draw 1000000 x 8 pixels"):
        render(scene()).top_down([], size=(1_000_000, 8))


def test_closing_frees_every_opengl_object(monkeypatch):
    made = []

    def recording(method):
        def record(*arguments, **options):
            made.append(method(*arguments, **options))
            return made[-1]

        return record

    kinds = "buffer texture texture_array program vertex_array renderbuffer depth_renderbuffer framebuffer"
    for kind in kinds.split():
        monkeypatch.setattr(moderngl.Context, kind, recording(getattr(moderngl.Context, kind)))
    renderer = Renderer(scene(ground(), movers=[block((1, 1, 1))]))
    for size in range(16, 21):
        renderer.top_down([MoverState(Pose(0, 0, 0), 0)], size=(size, size))
    renderer.close()
    renderer.close()
    assert len(made) > 30
    assert [item for item in made if not isinstance(item.mglo, moderngl.InvalidObject)] == []

import json
import re

import numpy as np
import pytest
import shapely
import trimesh
from PIL import Image

from industrynav_ros import InputError
from industrynav_ros.core.camera import Intrinsics
from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.scenes import importing, models
from support.scene_files import (
    CUBE_PRIMITIVE,
    blocked,
    box_mesh,
    dae,
    gltf,
    obj,
    world_of,
    write,
    write_texture,
)

FLOOR, CRATE = ((0, 0, -0.1), (12, 8, 0)), ((5, 2, 0), (7, 3, 2))
FLOOR_Y_UP, CRATE_Y_UP = ((0, -0.1, -8), (12, 0, 0)), ((5, 0, -3), (7, 2, -2))


def has_the_crate(world):
    return world.bounds == (0, 0, 12, 8) and blocked(world).bounds == pytest.approx((5, 2, 7, 3), abs=0.02)


def seen_ahead(world):
    """The colour and the depth straight ahead of a body that faces the crate's west side."""
    renderer = Renderer(world)
    view = Protocol().mount.optical_to_map(Pose(2, 2.5, 0))
    rgb, depth = renderer.view(view, Intrinsics.from_fov(33, 33, 1.0), ())
    renderer.close()
    return rgb[16, 16].tolist(), float(depth[16, 16])


def gltf_scene(*boxes):
    return trimesh.Scene([trimesh.Trimesh(*box_mesh(*each), process=False) for each in boxes])


def test_collada_has_its_unit_its_up_axis_and_its_nodes_poses(tmp_path):
    in_cm = np.array([FLOOR_Y_UP, CRATE_Y_UP]) * 100 - (300, 0, 0)
    text = dae(*in_cm, metre=0.01, up="Y_UP", node="<translate>300 0 0</translate>")
    assert has_the_crate(world_of(write(tmp_path / "a.dae", text))[0])


def test_a_collada_mesh_outlives_its_broken_material(tmp_path):
    text = dae(FLOOR, CRATE).replace('url="#effect"', 'url="#lost"')
    world, notes = world_of(write(tmp_path / "a.dae", text))
    assert has_the_crate(world)
    assert "'paint in a.dae'" in notes


@pytest.mark.parametrize("suffix", ["glb", "gltf"])
def test_gltf_has_y_up_and_the_poses_of_its_nodes(tmp_path, suffix):
    scene = gltf_scene(FLOOR_Y_UP)
    scene.graph.update("bay", matrix=trimesh.transformations.scale_and_translate(2, (5, 0, -2)))
    crate = trimesh.Trimesh(*box_mesh((0, 0, -0.5), (1, 1, 0)))
    scene.add_geometry(crate, "Crate.001", parent_node_name="bay")
    scene.export(tmp_path / f"a.{suffix}")
    world, _ = world_of(tmp_path / f"a.{suffix}")
    assert has_the_crate(world)
    assert "crate" in [thing.asset.label for thing in world.things]


def test_a_collada_up_axis_may_stand_on_a_line_of_its_own(tmp_path):
    assert has_the_crate(world_of(write(tmp_path / "a.dae", dae(FLOOR, CRATE, up="\n  Z_UP\n")))[0])


@pytest.mark.parametrize("second", [CUBE_PRIMITIVE, CUBE_PRIMITIVE | {"mode": 3}], ids=["faces", "edges"])
def test_a_gltf_mesh_of_two_primitives_is_one_thing_at_its_nodes_pose(tmp_path, second):
    floor = {"mesh": 0, "name": "floor", "translation": [0, -0.1, -8], "scale": [12, 0.1, 8]}
    crate = {"mesh": 1, "name": "crate", "translation": [5, 0, -3], "scale": [2, 2, 1]}
    text = gltf([floor, crate], [CUBE_PRIMITIVE], [CUBE_PRIMITIVE, second])
    world, _ = world_of(write(tmp_path / "a.gltf", text))
    assert has_the_crate(world)
    assert [thing.name for thing in world.things] == ["crate", "floor"]


def test_an_object_of_two_materials_is_one_thing_under_its_own_name(tmp_path):
    write(tmp_path / "a.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n")
    lines = ["mtllib a.mtl", "usemtl red", *obj(floor=FLOOR, crate=CRATE).splitlines()]
    lines.insert(-4, "usemtl blue")
    world, _ = world_of(write(tmp_path / "a.obj", "\n".join(lines)))
    assert [(thing.name, len(thing.asset.mesh)) for thing in world.things] == [("crate", 2), ("floor", 1)]


WALL = [(6, y, z) for y, z in [(0, 0), (3, 0), (3, 2.1), (5, 2.1), (5, 0), (8, 0), (8, 3), (0, 3)]]
"""One face, with a door of 2 m cut out of it."""


def walled_obj(folder):
    corners = "".join(f"v {x} {y} {z}\n" for x, y, z in WALL)
    return write(folder / "a.obj", f"{obj(floor=FLOOR)}o wall\n{corners}f 9 10 11 12 13 14 15 16\n")


def walled_collada(folder):
    points = " ".join(map(str, np.ravel([*WALL, (0, 0, 0), (12, 0, 0), (12, 8, 0), (0, 8, 0)])))
    text = re.sub('count="24">[^<]*', f'count="36">{points}', dae(FLOOR)).replace("triangles", "polylist")
    faces = f"<vcount>8 4</vcount><p>{' '.join(f'{n} 0' for n in range(12))}</p>"
    return write(folder / "a.dae", re.sub("<p>.*</p>", faces, text))


@pytest.mark.parametrize("written", [walled_obj, walled_collada])
def test_a_door_that_is_cut_out_of_one_face_stays_open(tmp_path, written):
    world, _ = world_of(written(tmp_path))
    across = shapely.LineString([(6, 0), (6, 8)])
    assert blocked(world).buffer(0.01).intersection(across).length == pytest.approx(6, abs=0.06)
    assert blocked(world, 2.5).buffer(0.01).contains(across)


@pytest.mark.parametrize(("boxes", "up"), [((FLOOR, CRATE), "z"), ((FLOOR_Y_UP, CRATE_Y_UP), "y")])
def test_an_obj_is_taken_to_be_lower_than_wide(tmp_path, boxes, up):
    world, notes = world_of(write(tmp_path / "a.obj", obj(floor=boxes[0], crate=boxes[1])))
    assert has_the_crate(world)
    assert f"{up} is taken for up" in notes


def test_a_scene_in_millimetres_is_refused_until_it_has_a_scale(tmp_path):
    path = write(tmp_path / "a.obj", obj(floor=np.array(FLOOR) * 1000, crate=np.array(CRATE) * 1000))
    with pytest.raises(InputError, match="--scale"):
        world_of(path)
    assert has_the_crate(world_of(path, scale=0.001, up="Z")[0])


def counted_back(text):
    return re.sub(r"(?m)^f .*", lambda f: re.sub(r"\d+", lambda n: str((int(n[0]) - 1) % 8 - 8), f[0]), text)


@pytest.mark.parametrize(
    "saved",
    [
        counted_back,
        lambda text: "\ufeff" + text.partition("\n")[2],
        lambda text: text.replace("\n", " # remark\r\n  ").replace("v ", "v\t"),
    ],
)
def test_an_obj_is_the_same_however_it_is_written(tmp_path, saved):
    assert has_the_crate(world_of(write(tmp_path / "a.obj", saved(obj(floor=FLOOR, crate=CRATE))))[0])


def textured_obj(folder):
    write(folder / "a.mtl", "newmtl paint\nmap_Kd -s 1 1 1 C:\\art\\RED.png\n")
    faces = re.sub(r"(?m)^f (\d+) (\d+) (\d+)", r"f \1/1 \2/1 \3/1", obj(floor=FLOOR, crate=CRATE))
    return write(
        folder / "a.obj", "mtllib a.mtl\nvt 0.25 0.25\n" + faces.replace("\nf ", "\nusemtl paint\nf ")
    )


def textured_glb(folder):
    scene = gltf_scene(FLOOR_Y_UP, CRATE_Y_UP)
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=Image.open(folder / "red.png"))
    for mesh in scene.geometry.values():
        mesh.visual = trimesh.visual.TextureVisuals(np.full((8, 2), 0.25), material)
    scene.export(folder / "a.glb")
    return folder / "a.glb"


def painted_scan(folder):
    scene = gltf_scene(FLOOR_Y_UP, CRATE_Y_UP)
    for mesh in scene.geometry.values():
        mesh.visual.vertex_colors = (255, 0, 0, 255)
    scene.export(folder / "a.glb")
    return folder / "a.glb"


@pytest.mark.slow
@pytest.mark.parametrize(
    "written",
    [textured_obj, textured_glb, painted_scan, lambda folder: write(folder / "a.dae", dae(FLOOR, CRATE))],
)
def test_the_camera_sees_the_meshs_own_texel_at_its_distance(tmp_path, written):
    write_texture(tmp_path / "red.png")
    world, notes = world_of(written(tmp_path))
    (red, green, blue), depth = seen_ahead(world)
    assert (red > 120, green, blue, "plain" in notes) == (True, 0, 0, False)
    assert depth == pytest.approx(3 - Protocol().mount.optical_to_map(Pose(0, 0, 0))[0, 3], abs=0.01)


def test_a_table_can_be_driven_under_by_a_body_that_is_lower(tmp_path):
    legs = {f"leg{x}": ((x, 2, 0), (x + 0.1, 3, 0.7)) for x in (5, 6.9)}
    world, _ = world_of(write(tmp_path / "a.obj", obj(floor=FLOOR, top=((5, 2, 0.7), (7, 3, 0.75)), **legs)))
    assert blocked(world, 0.69).area == pytest.approx(0.2, abs=0.03)
    assert blocked(world, 0.71).area == pytest.approx(2, abs=0.07)


def test_a_slope_blocks_only_where_it_is_lower_than_the_body(tmp_path):
    slope = "o stairs\nv 4 2 0\nv 8 2 4\nv 8 3 4\nv 4 3 0\nf 9 10 11 12\n"
    world, _ = world_of(write(tmp_path / "a.obj", obj(floor=FLOOR) + slope))
    assert blocked(world).bounds == pytest.approx((4.04, 2, 5.2, 3), abs=0.02)


ROOM = ((1, 1, 0), (11, 7, 3))


def test_a_building_of_one_mesh_is_hollow_and_its_roof_is_overhead(tmp_path):
    world, notes = world_of(write(tmp_path / "a.dae", dae(((-3, -3, -0.1), (15, 11, 0)), ROOM)))
    solid = blocked(world)
    assert not solid.intersects(shapely.box(1.05, 1.05, 10.95, 6.95))
    assert solid.contains(shapely.Point(-1, -1))
    assert re.search("19[12] square metres of floor are cut off", notes)
    [roof] = [thing.asset for thing in world.things if thing.asset.overhead]
    assert {float(z) for surface in roof.mesh for z in surface.positions[:, 2]} == {3}


def test_where_there_is_no_floor_nothing_can_drive(tmp_path):
    world, _ = world_of(write(tmp_path / "a.obj", obj(hall=FLOOR, wing=((0, 8, -0.1), (4, 12, 0)))))
    assert blocked(world).symmetric_difference(shapely.box(4, 8, 12, 12)).area < 0.2


@pytest.mark.parametrize("levels", [[(0, 2)], [(0.15, 0.18), (1, 1.03), (2, 2.03)]], ids=["solid", "boards"])
def test_racks_without_a_floor_get_one_and_their_aisles_are_joined(tmp_path, levels):
    boxes = {}
    for x in range(0, 15, 3):
        boxes |= {f"rack{x}_{low}": ((x, 0, low), (x + 1.2, 12, high)) for low, high in levels}
        boxes |= {f"post{x}_{y}": ((x, y, 0), (x + 1.2, y + 0.05, 2.5)) for y in (0, 11.95)}
    world, notes = world_of(write(tmp_path / "a.obj", obj(**boxes)))
    assert blocked(world).area == pytest.approx(5 * 1.2 * 12, rel=0.02)
    assert world.bounds == pytest.approx((-2, -2, 15.2, 14), abs=0.02)
    assert ("gets one of concrete" in notes, "The floor is at" in notes) == (True, False)


def test_the_lowest_storey_is_the_floor_unless_another_is_chosen(tmp_path):
    storeys = {"ground": ((0, 0, 9.7), (12, 8, 10)), "upper": ((0, 0, 13.7), (12, 8, 14))}
    crates = {"below": ((5, 2, 10), (7, 3, 12)), "above": ((1, 1, 14), (2, 2, 16))}
    path = write(tmp_path / "a.obj", obj(**storeys, **crates))
    world, notes = world_of(path)
    assert has_the_crate(world)
    assert "The floor is at z = 10 m" in notes
    assert blocked(world_of(path, floor=14)[0]).bounds == pytest.approx((1, 1, 2, 2), abs=0.02)


def test_a_heavy_mesh_is_drawn_with_fewer_faces_in_the_same_place(tmp_path, monkeypatch):
    monkeypatch.setattr(models, "MOST_FACES", 2000)
    scene, ball = gltf_scene(FLOOR_Y_UP), trimesh.creation.icosphere(4, 0.3)
    scene.add_geometry(ball.apply_translation((6, 0.5, -4)), "ball")
    scene.export(tmp_path / "a.glb")
    world, notes = world_of(tmp_path / "a.glb")
    [thing] = [thing for thing in world.things if thing.asset.label == "ball"]
    [surface] = thing.asset.mesh
    assert 200 < len(surface.faces) <= 2000
    assert np.linalg.norm(surface.positions - (0, 0, 0.5), axis=1) == pytest.approx(0.3, abs=0.01)
    assert "of its 5,132 faces" in notes


def test_textures_past_the_limit_become_their_mean_colour(tmp_path, monkeypatch):
    monkeypatch.setattr(models, "MAX_IMAGES", 0)
    write_texture(tmp_path / "red.png")
    world, notes = world_of(write(tmp_path / "a.dae", dae(FLOOR, CRATE)))
    assert world.things[0].asset.mesh[0].color == pytest.approx((0.25, 0, 0.75), abs=0.01)
    assert "1 least used" in notes


def test_meshes_that_would_not_fit_their_file_are_refused_by_the_scenes_name(tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "MAX_BYTES", 0)
    with pytest.raises(InputError, match=r"a\.obj is past the limit of 0 MB of meshes"):
        world_of(write(tmp_path / "a.obj", obj(floor=FLOOR, crate=CRATE)))


GLTF = {"asset": {"version": "2.0"}}


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("a.fbx", "", "no kind of scene"),
        ("a.obj", "", "holds no triangles"),
        ("a.obj", "v 0 0 0\nf 1 2 3\n", "not a whole OBJ file"),
        ("a.obj", "v 0 0 0\nv inf 0 0\nv 0 1 0\nf 1 2 3\n", "not a finite number"),
        ("a.obj", obj(crate=CRATE), "and a task needs 12 square metres"),
        ("a.glb", "version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("a.glb", "This is no mesh at all.", "not a whole GLB file"),
        ("a.dae", dae(CRATE, metre="0,5"), "its unit, '0,5', is no number"),
        ("a.dae", dae(CRATE, up="UP"), "its up axis, 'UP'"),
        (
            "a.dae",
            dae(CRATE).replace("</mesh>", "<polygons><ph></ph></polygons></mesh>"),
            "polygons with holes",
        ),
        ("a.gltf", gltf([{"mesh": 0}], [CUBE_PRIMITIVE | {"mode": 6}]), "triangle fans"),
        ("a.gltf", gltf([{"mesh": 0, "children": [0]}], [CUBE_PRIMITIVE]), "node 0 lies within itself"),
        ("a.gltf", "{", "not valid JSON"),
        ("a.gltf", json.dumps(GLTF | {"buffers": [{"uri": "a.bin"}]}), "Not in the scene's folders: 'a.bin'"),
        (
            "a.gltf",
            json.dumps(GLTF | {"extensionsUsed": ["KHR_draco_mesh_compression"]}),
            "without compression",
        ),
        ("a.gltf", json.dumps(GLTF | {"accessors": [{"count": 10**9}]}), "limit of 3,000,000 triangles"),
        ("a.sdf", "<robot/>", "Convert URDF"),
    ],
)
def test_a_file_that_is_no_usable_scene_is_named_with_the_cause(tmp_path, name, text, said):
    with pytest.raises(InputError, match=f"{name}.*{said}"):
        world_of(write(tmp_path / name, text))


def test_a_vendors_prefix_and_numbers_are_no_part_of_a_class():
    names = [f"acme_site_{kind}_01" for kind in ("ShelfD", "Wall", "TrashCan", "Lamp", "Bucket")]
    assert models.labels([*names, "007"]) == ["shelf_d", "wall", "trash_can", "lamp", "bucket", "object"]

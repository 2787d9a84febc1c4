import math

import pytest
import shapely

from industrynav_ros import InputError, import_scene
from industrynav_ros.world.scenes import files
from support.scene_files import (
    blocked,
    box,
    dae,
    link,
    model,
    world_of,
    write,
    write_depot,
    write_hall,
    write_texture,
)

CUBE = link(box("1 1 1"))


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_model_is_found_beside_the_worlds_folder_and_has_its_unit_and_texture(tmp_path):
    world, notes = world_of(write_depot(tmp_path))
    assert blocked(world).bounds == pytest.approx((5, 3.5, 7, 4.5), abs=0.02)
    assert (world.bounds, notes) == ((0, 0, 12, 8), "")
    crate = world.things[1].asset
    assert (crate.label, len(crate.images), crate.colliders[-1].top) == ("crate", 1, 2)


QUARTER = math.pi / 2
NESTED = model("inner", "2 0 0 0 0 0", link(box("2 1 1"), "<pose>0 1 0.5 0 0 0</pose>"))
FRAME = '<frame name="dock"><pose degrees="true">5 2 0 0 0 90</pose></frame>'
QUATERNION = f'<pose rotation_format="quat_xyzw">4 4 0.5 0 0 {0.5**0.5} {0.5**0.5}</pose>'
SAVED = '<state><model name="a"><pose>4 4 0.5 0 0 0</pose><scale>1 2 1</scale></model></state>'


@pytest.mark.parametrize(
    "contents",
    [
        model("outer", f"5 2 0 0 0 {QUARTER}", NESTED),
        f'<model name="a"><pose relative_to="dock">2 1 0.5 0 0 0</pose>{link(box("2 1 1"))}</model>{FRAME}',
        f'<model name="a">{QUATERNION}{link(box("2 1 1"))}</model>',
        model("a", f"4 4 0.5 {QUARTER} 0 0", link(box("1 1 2"))),
        model("a", "9 1 0.5 0 0 0", CUBE) + SAVED,
        f'<model name="a"><pose frame="dock">2 1 0.5 0 0 0</pose>{link(box("2 1 1"))}</model>{FRAME}',
    ],
    ids=["nested", "frame", "quaternion", "rolled", "state", "frame of SDF 1.6"],
)
def test_every_way_to_give_a_pose_puts_the_box_in_one_place(tmp_path, contents):
    world, _ = world_of(write_hall(tmp_path, contents))
    assert blocked(world).symmetric_difference(shapely.box(3.5, 3, 4.5, 5)).area < 1e-3


@pytest.mark.parametrize(
    ("geometry", "area"),
    [
        ("<cylinder><radius>1</radius><length>2</length></cylinder>", math.pi),
        ("<sphere><radius>1</radius></sphere>", math.pi),
        ("<ellipsoid><radii>2 1 1</radii></ellipsoid>", 2 * math.pi),
        ("<capsule><radius>1</radius><length>1</length></capsule>", math.pi),
        ("<cone><radius>2</radius><length>2</length></cone>", math.pi * 0.96**2),
        ("<polyline><point>0 0</point><point>2 0</point><point>0 3</point><height>1</height></polyline>", 3),
    ],
)
def test_each_primitive_blocks_the_floor_that_it_covers(tmp_path, geometry, area):
    world, _ = world_of(write_hall(tmp_path, model("a", "5 4 0 0 0 0", link(geometry))))
    assert blocked(world).area == pytest.approx(area, rel=0.04)


def test_collisions_count_where_a_model_has_any_and_else_its_visuals(tmp_path):
    both = link(box("3 3 1"), parts=["visual"]) + link(box("1 1 1"), name="core", parts=["collision"])
    ghost = link(box("2 1 1"), parts=["visual"])
    world, _ = world_of(
        write_hall(tmp_path, model("a", "3 4 0.5 0 0 0", both), model("b", "9 4 0.5 0 0 0", ghost))
    )
    assert blocked(world).equals(shapely.box(2.5, 3.5, 3.5, 4.5).union(shapely.box(8, 3.5, 10, 4.5)))


def test_a_mesh_is_scaled_and_keeps_its_z_as_in_gazebo(tmp_path):
    write(tmp_path / "worlds" / "a.dae", dae(((0, 0, 0), (1, 2, 1)), up="Y_UP"))
    mesh = "<mesh><uri>a.dae</uri><scale>-2 1 1</scale></mesh>"
    world, _ = world_of(write_hall(tmp_path, model("a", "5 2 0 0 0 0", link(mesh))))
    assert blocked(world).bounds == pytest.approx((3, 2, 5, 4), abs=0.02)


@pytest.mark.parametrize(
    "address",
    [
        "model://CRATE/Meshes/Crate.DAE",
        "file://models/crate/meshes/crate.dae",
        "meshes/crate.dae",
        r"file://C:\Users\Artist\Desktop\crate\meshes\crate.dae",
        "/home/artist/crate.dae/../meshes/crate.dae",
        "package://depot/models/crate/meshes/cr%61te.dae",
        "https://fuel.gazebosim.org/1.0/Someone/models/Crate/2/files/meshes/crate.dae",
    ],
)
def test_an_address_is_found_as_published_scenes_write_it(tmp_path, address):
    path = write_depot(tmp_path)
    edit(tmp_path / "models" / "crate" / "model.sdf", "model://crate/meshes/crate.dae", address)
    assert blocked(world_of(path)[0]).area == pytest.approx(2, abs=0.1)


def test_a_model_on_gazebos_resource_path_is_found_by_the_file_that_its_config_names(tmp_path, monkeypatch):
    path = write_depot(tmp_path)
    (tmp_path / "models").rename(library := tmp_path / "library")
    (library / "crate" / "model.sdf").rename(library / "crate" / "new.sdf")
    offered = '<sdf version="1.10">new.sdf</sdf><sdf version="1.4">old.sdf</sdf>'
    write(library / "crate" / "model.config", f"<model>{offered}</model>")
    monkeypatch.setenv("GZ_SIM_RESOURCE_PATH", str(library))
    assert blocked(world_of(path)[0]).area == pytest.approx(2, abs=0.1)


def test_a_fuel_model_is_found_in_gazebos_cache_in_its_newest_version(tmp_path, monkeypatch):
    fuel, cache = "https://fuel.gazebosim.org/1.0/Someone/models/Crate", tmp_path / "cache"
    path = write_depot(tmp_path)
    edit(path, "model://crate", fuel)
    edit(tmp_path / "models" / "crate" / "model.sdf", "model://crate", f"{fuel}/10/files")
    for version in ("9", "10"):
        write(cache / "crate" / version / "model.config", "<model><sdf>model.sdf</sdf></model>")
    for part in (tmp_path / "models" / "crate").iterdir():
        part.rename(cache / "crate" / "10" / part.name)
    monkeypatch.setenv("GZ_SIM_RESOURCE_PATH", str(cache))
    world, notes = world_of(path)
    assert (blocked(world).area, notes) == (pytest.approx(2, abs=0.1), "")


def test_an_included_model_is_placed_by_the_frame_that_its_own_file_names(tmp_path):
    path = write_depot(tmp_path)
    corner = '<model name="crate" placement_frame="a"><frame name="a"><pose>-1 -0.5 0 0 0 0</pose></frame>'
    edit(tmp_path / "models" / "crate" / "model.sdf", '<model name="crate">', corner)
    assert blocked(world_of(path)[0]).bounds == pytest.approx((6, 4, 8, 5), abs=0.02)


def test_a_script_that_is_a_link_to_elsewhere_is_not_read(tmp_path):
    write(tmp_path / "worlds" / "a.material", "material Paint { diffuse 0 1 0 }")
    outside = write(tmp_path / "private" / "a.material", "material Paint { diffuse 1 0 0 }")
    (tmp_path / "worlds" / "scripts").mkdir()
    (tmp_path / "worlds" / "scripts" / "a.material").symlink_to(outside)
    script = "<material><script><uri>scripts</uri><name>Paint</name></script></material>"
    world, _ = world_of(
        write_hall(tmp_path, model("a", "4 4 0.5 0 0 0", link(box("1 1 1"), material=script)))
    )
    assert world.things[1].asset.mesh[0].color == (0, 1, 0)


@pytest.mark.parametrize(
    "address", ["{outside}", "file://{outside}", "../private/a.dae", "model://../private/a.dae", "link.dae"]
)
def test_a_path_reaches_no_file_outside_the_scenes_folders(tmp_path, address):
    outside = write(tmp_path / "private" / "a.dae", dae(((0, 0, 0), (1, 1, 1))))
    mesh = f"<mesh><uri>{address.format(outside=outside)}</uri></mesh>"
    path = write_hall(tmp_path, model("a", "5 2 0 0 0 0", link(mesh)))
    (path.parent / "link.dae").symlink_to(outside)
    with pytest.raises(InputError, match="Not in the scene's folders"):
        world_of(path)


def test_a_missing_texture_is_named_and_its_mesh_is_kept(tmp_path):
    path = write_depot(tmp_path)
    (tmp_path / "models" / "crate" / "materials" / "textures" / "red.png").unlink()
    world, notes = world_of(path)
    assert "drawn plain: 'red.png'" in notes
    assert world.things[1].asset.mesh[0].texture == "plain"


def test_materials_come_from_colours_scripts_and_albedo_maps(tmp_path):
    write_texture(tmp_path / "models" / "a" / "textures" / "red.png")
    write(
        tmp_path / "models" / "a" / "scripts" / "a.material",
        "material A/Red\n{ texture_unit { texture red.png } }",
    )
    script = "<script><uri>model://a/scripts</uri><uri>model://a/textures</uri><name>A/Red</name></script>"
    materials = [
        "<diffuse>0.1 0.2 0.3 1</diffuse>",
        "<script><name>Gazebo/Yellow</name></script><ambient>1 1 1 1</ambient>",
        script,
        "<pbr><metal><albedo_map>model://a/textures/red.png</albedo_map></metal></pbr>",
    ]
    cubes = [
        link(box("1 1 1"), parts=["visual"], material=f"<material>{each}</material>") for each in materials
    ]
    world, _ = world_of(
        write_hall(tmp_path, *(model(f"m{i}", f"{2 * i + 2} 4 0.5 0 0 0", c) for i, c in enumerate(cubes)))
    )
    looks = [(thing.asset.mesh[0].color, len(thing.asset.images)) for thing in world.things[1:]]
    assert looks == [((0.1, 0.2, 0.3), 0), ((1, 1, 0), 0), ((1, 1, 1), 1), ((1, 1, 1), 1)]


def test_what_gazebo_takes_for_xml_is_read_and_actors_are_named(tmp_path):
    path = write_hall(
        tmp_path, '<gz:extra/><!-- a -- b --><actor name="Ann"/>', model("a", "4 4 0.5 0 0 0", CUBE)
    )
    path.write_text(f'\ufeff\n<!-- licence -->\n<?xml version="1.0"?>{path.read_text()}', encoding="utf-8")
    world, notes = world_of(path)
    assert (blocked(world).area, "left out: 'Ann'" in notes) == (1, True)


def test_gazebos_own_ground_and_sun_need_not_be_there(tmp_path):
    own = "".join(f"<include><uri>model://{name}</uri></include>" for name in ("sun", "ground_plane"))
    cubes = model("a", "0 0 0.5 0 0 0", CUBE) + model("b", "6 4 0.5 0 0 0", CUBE)
    world, notes = world_of(write(tmp_path / "a.sdf", f"<sdf><world>{own}{cubes}</world></sdf>"))
    assert world.bounds == (-2.5, -2.5, 8.5, 6.5)
    assert (world.things[-1].asset.label, "concrete" in notes) == ("floor", True)


def test_rows_of_racks_on_the_ground_plane_are_no_walls_and_no_floor(tmp_path):
    racks = "".join(model(f"rack{x}", f"{x} 0 1 0 0 0", link(box("1.4 12 2"))) for x in range(0, 18, 3))
    ground = "<include><uri>model://ground_plane</uri></include>"
    world, notes = world_of(write(tmp_path / "a.sdf", f"<sdf><world>{ground}{racks}</world></sdf>"))
    assert blocked(world).area == pytest.approx(6 * 1.4 * 12)
    assert notes == "The scene shows no floor, so it gets one of concrete."


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("worlds/hall.world", "model://crate", "model://lost", r"hall.world: .*'model://lost'"),
        ("worlds/hall.world", "</sdf>", "", r"hall.world is not whole XML.*line 1"),
        (
            "worlds/hall.world",
            "6 4 0 0 0 0",
            "6,5 4 0 0 0 0",
            r"hall.world, line 1: .*<pose> needs 6 numbers",
        ),
        ("worlds/hall.world", "6 4 0 0 0 0", "nan 4 0 0 0 0", "<pose> needs 6 numbers"),
        ("worlds/hall.world", "6 4 0 0 0 0", "2e4 4 0 0 0 0", "'crate' reaches over 10,000 m"),
        ("worlds/hall.world", "<pose>6 4 0 ", '<pose relative_to="crate">6 4 0 ', "depends on itself"),
        ("worlds/hall.world", box("12 8 0.1"), "<heightmap/>", "<heightmap>, the geometry is of a kind"),
        ("worlds/hall.world", "<sdf ", '<!DOCTYPE a [<!ENTITY b "c">]><sdf ', "declares XML entities"),
        ("worlds/hall.world", "</world>", "<a>" * 70, "64 levels"),
        (
            "models/crate/model.sdf",
            "</model>",
            "<include><uri>model://crate</uri></include></model>",
            "without end",
        ),
        ("models/crate/meshes/crate.dae", "</COLLADA>", "", "crate.dae is not a whole COLLADA file"),
        ("models/crate/meshes/crate.dae", "<p>0", "<p>99", "crate.dae is not a whole COLLADA file"),
        ("models/crate/meshes/crate.dae", 'url="#boxes"', 'url="#lost"', "#lost is missing"),
        (
            "models/crate/meshes/crate.dae",
            'meter="0.01"',
            'meter="2"',
            "400 x 200 m, past the limit of 300 m",
        ),
    ],
)
def test_a_broken_scene_is_named_with_its_cause_and_leaves_nothing(tmp_path, file, old, new, said):
    path = write_depot(tmp_path)
    edit(tmp_path / file, old, new)
    with pytest.raises(InputError, match=said):
        import_scene(path, tmp_path / "out" / "site.yaml")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("limit", "said"), [("MAX_TRIANGLES", "100 triangles"), ("MAX_OBJECTS", "100 objects")]
)
def test_includes_that_multiply_are_refused_at_the_limit(tmp_path, monkeypatch, limit, said):
    monkeypatch.setattr(files, limit, 100)
    for level in range(7):
        inner = f"<include><uri>model://m{level + 1}</uri></include>" * 2 if level < 6 else CUBE
        write(tmp_path / "models" / f"m{level}" / "model.sdf", f'<sdf><model name="m">{inner}</model></sdf>')
    with pytest.raises(InputError, match=f"hall.world is past the limit of {said}"):
        world_of(write_hall(tmp_path, "<include><uri>model://m0</uri></include>" * 2))

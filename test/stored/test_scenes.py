"""A scene that 0.2.0 imported, and a map that it exported.

The scene is a floor of 12 x 8 m, with a crate of 2 x 1 x 2 m in its middle whose texture is red.
"""

import pytest

from industrynav_ros import InputError, Simulation, check_world, export_world
from industrynav_ros.world.file import load_world
from support.scene_files import blocked

EMPTY_DOCK = "{format: 1, name: dock, bounds: [0, 0, 2, 1], things: []}"


@pytest.fixture
def depot(stored_sample):
    return stored_sample("scene") / "depot.yaml"


def test_a_scene_opens_with_its_colliders_and_its_tasks_still_hold(depot):
    world = load_world(depot)
    assert [thing.name for thing in world.things] == ["floor", "crate"]
    assert blocked(world).bounds == pytest.approx((5, 3.5, 7, 4.5), abs=0.05)
    found = check_world(depot)
    assert (found.problems, [task.steps for task in found.tasks]) == ((), [11, 17, 17, 18])


def test_a_scene_is_drawn_with_its_mesh_and_texture(depot):
    with Simulation(depot) as simulation:
        view = simulation.add_drone(3, 4, 1).view(16, 16)
    red, green, blue = view.rgb[8, 8].astype(int)
    assert view.depth[8, 8] == pytest.approx(5 - view.optical_to_map[0, 3], abs=0.01)
    assert red > 3 * max(green, blue)


def test_an_export_replaces_the_files_that_its_listing_vouches_for_and_no_others(stored_sample, tmp_path):
    folder = stored_sample("export")
    (dock := tmp_path / "dock.yaml").write_text(EMPTY_DOCK)
    stored = (image := folder / "dock_map.pgm").read_bytes()
    image.write_bytes(stored[:-1] + b"\1")
    with pytest.raises(InputError, match=r"dock_map\.pgm would be replaced"):
        export_world(dock, folder, format="map")
    image.write_bytes(stored)
    export_world(dock, folder, format="map")
    assert image.read_bytes().split()[1:3] == [b"42", b"22"]  # Cells of 5 cm, and a wall round them.

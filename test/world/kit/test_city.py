import numpy as np
import pytest
import shapely

from industrynav_ros.world.kit.art import facades, streets
from industrynav_ros.world.kit.catalog import BLUEPRINTS, CITY_BLUEPRINTS, build_asset
from industrynav_ros.world.kit.city.lettering import spelt
from industrynav_ros.world.kit.textures import TEXTURES, texture

ELL = [[0, 0], [30, 0], [30, 12], [12, 12], [12, 25], [0, 25]]
LINES = {"lines": [[[0, 0], [5, 0], [5, 0], [5, 6]]]}
OPTIONS = {
    "building": {"parts": [{"outline": ELL, "floors": 3}], "shops": [{"at": [9, 0, -90], "text": "Café"}]},
    "canopy": {"outline": ELL, "posts": [[1, 1]]},
    "ground": {"polygons": [[ELL]]},
    **dict.fromkeys(("road_paint", "kerb", "barrier"), LINES),
}


@pytest.mark.parametrize("name", CITY_BLUEPRINTS)
def test_every_asset_is_finite_and_has_its_textures(name):
    surfaces = build_asset(name, OPTIONS.get(name, {})).mesh
    assert surfaces
    for surface in surfaces:
        assert np.isfinite(np.c_[surface.positions, surface.uvs]).all()
        assert np.linalg.norm(surface.normals, axis=1) == pytest.approx(1, abs=1e-3)
        assert texture(surface.texture).shape == (256, 256, 3)


@pytest.mark.parametrize("roof", ["flat", "pitched", "pointed", "dome"])
@pytest.mark.parametrize("distance", [0, 200, 1000])
def test_a_building_is_closed_at_every_distance_and_its_colliders_reach_its_top(roof, distance):
    asset = build_asset(
        "building", {"parts": [{"outline": ELL[::-1], "floors": 3, "roof": roof, "style": "office"}]}
    )
    corners = np.concatenate(
        [each.positions[each.faces] for each in asset.mesh if each.near <= distance < each.far]
    )
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).sum(axis=0) / 2
    assert areas == pytest.approx([0, 0, shapely.Polygon(ELL).area], abs=25 if roof == "flat" else 0.1)
    assert max(part.top for part in asset.colliders) == pytest.approx(
        corners[..., 2].max(), abs=2.7 * (roof == "flat") + 0.01
    )


def test_names_are_spelt_with_the_letters_that_signs_have():
    assert [spelt(name) for name in ("Straße  5", "Crêperie Åbo", "北京 Duck")] == [
        "STRASSE 5",
        "CREPERIE ÅBO",
        "DUCK",
    ]


def test_the_two_kits_share_no_name_and_fit_one_texture_array():
    names = [*TEXTURES, *facades.PAINTERS, *streets.PAINTERS]
    assert len(set(names)) == len(names) <= 256
    assert not BLUEPRINTS.keys() & CITY_BLUEPRINTS.keys()

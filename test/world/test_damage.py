"""Any damage to a file that we read ends in a result or in a message."""

import gzip
import hashlib
import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image

from industrynav_ros.city.building.osm.features import read_osm
from industrynav_ros.city.building.recording import Recording, packed
from industrynav_ros.world.city_data import CityData, pack, read_city_data
from industrynav_ros.world.entries import ThingEntry
from industrynav_ros.world.file import load_world
from industrynav_ros.world.floor_plan.grid import read_grid
from industrynav_ros.world.floor_plan.outline import open_floor
from support.fuzzing import may_refuse
from support.maps import hall, write_map
from support.osm import crossroads, to_pbf
from support.worlds import YARD

WORDS = [b"", b"-", b"e308", b"e-320", b"99999999999999999999", b"nan", b".inf", b"[]", b"{}", b"~", b'"']
EDITS = st.lists(
    st.tuples(st.integers(0, 20_000), st.integers(0, 4), st.sampled_from(WORDS) | st.binary(max_size=3)),
    min_size=1,
    max_size=3,
)


def edited(content, edits):
    for place, removed, added in edits:
        start = place % (len(content) + 1)
        content = content[:start] + added + content[start + removed :]
    return content


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("damage")


@may_refuse
@example(edits=[])
@given(edits=EDITS)
def test_a_world_file(folder, edits):
    (folder / "yard.yaml").write_bytes(edited(YARD.encode(), edits))
    assert all(mover.route.length > 0 for mover in load_world(folder / "yard.yaml").movers)


@pytest.fixture(scope="module")
def city_data():
    movers, trips = packed([Recording("car", {}, np.array([(-40.0, 0, 0), (40, 0, 0)]), 0, 8)])
    return pack(CityData((ThingEntry(asset="tree"),), tuple(movers), (), (), trips), Path("lane.npz"))


def with_member_edited(content, chosen, edits):
    """Its checksums are made to match."""
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, edited(old.read(name), edits if name == f"{chosen}.npy" else ()))
    return out.getvalue()


@may_refuse
@example(edits=[], member=None)
@given(edits=EDITS, member=st.sampled_from([None, "contents", "steps", "timetable"]))
def test_a_citys_data(folder, city_data, edits, member):
    content = with_member_edited(city_data, member, edits) if member else edited(city_data, edits)
    (folder / "lane.npz").write_bytes(content)
    states = read_city_data(folder / "lane.npz", hashlib.sha256(content).hexdigest()).trips.at(3.0)
    assert np.isfinite(states.poses[states.present]).all()


@pytest.mark.filterwarnings("ignore::UserWarning")
@may_refuse
@given(edits=EDITS, kind=st.sampled_from(["yaml", "PPM", "PNG", "BMP", "JPEG", "GIF", "TIFF", "WEBP"]))
def test_a_floor_plan(folder, edits, kind):
    path = write_map(folder, pixels := hall(2, 2))
    if kind == "yaml":
        path.write_bytes(edited(path.read_bytes(), edits))
    else:
        Image.fromarray(pixels).save(image := io.BytesIO(), kind)
        (folder / "plan.png").write_bytes(edited(image.getvalue(), edits))
    assert open_floor(read_grid(path), path)[0].is_valid


@pytest.fixture(scope="module")
def extracts(folder):
    xml = crossroads().save(folder / "whole.osm")
    pbf = to_pbf(xml, folder / "whole.pbf", "pbf,pbf_compression=none")
    return [xml.read_bytes(), gzip.compress(xml.read_bytes(), mtime=0), pbf.read_bytes()]


@may_refuse
@example(edits=[], index=0)
@given(edits=EDITS, index=st.integers(0, 2))
def test_a_street_map(folder, extracts, edits, index):
    (folder / "map").write_bytes(edited(extracts[index], edits))
    assert all(area.shape.is_valid for area in read_osm(folder / "map").areas)

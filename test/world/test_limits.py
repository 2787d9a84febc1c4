"""Past each limit the refusal is quick, under a cap on memory and time."""

import bz2
import gzip
import hashlib
import io
import json
import math
import os
import zipfile
from functools import partial

import numpy as np
import pytest

from industrynav_ros import check_world, import_map, show_world
from industrynav_ros.city.building.osm import contents
from industrynav_ros.city.building.osm.features import read_osm
from industrynav_ros.core.errors import InputError
from support.capped import refusals
from support.maps import hall, write_map
from support.osm import crossroads

RACK = {"asset": "pallet_rack", "options": {"bays": 40, "levels": 8}}
CIRCLE = [[round(99 * f(i / 3_000), 4) for f in (math.cos, math.sin)] for i in range(18_000)]
SCRIBBLE = np.random.default_rng(0).uniform(0, 99, (5_000, 2)).round(1).tolist()
COMB = [*([i * 0.1, 300 * (i % 2)] for i in range(9_001)), [900, -1], [0, -1]]


def thing(asset, **options):
    return {"things": [{"asset": asset, "options": options}]}


WORLDS = {
    "16,000,000 vertices. Use fewer": {"things": [RACK] * 1_000},
    "once its broad faces are cut": {"things": thing("box", size=[2_000] * 3)["things"] * 1_000},
    "their sizes are in metres": thing("prism", outline=COMB, height=300),
    "20,000 corners": thing("building", parts=[{"outline": CIRCLE}] * 2),
    "2,000,000 square metres": thing("building", parts=[{"outline": COMB, "height": 300}]),
    "2,000 crossings": thing("ground", polygons=[[SCRIBBLE]]),
    "Untangle them": thing("barrier", lines=[SCRIBBLE]),
    "limit of 1,000 m for a warehouse": {"bounds": [0, 0, 9_000, 9_000]},
    "100,000 m or": {"movers": [{"asset": "worker", "route": [[0, 0], [9_000, 0]] * 500}]},
    "at most 5000 items": {"movers": [{"asset": "worker", "route": [[0, 0], [1, 0]]}] * 5_001},
    "80 bytes": {"name": "é" * 41},
}


def write_world(path, **changes):
    path.write_text(json.dumps({"format": 1, "name": "a", "bounds": [0, 0, 9, 9], "things": [], **changes}))
    return path


def assert_refused(calls):
    for expected, message in zip(calls, refusals(calls.values()), strict=True):
        assert expected in message


def write_city(folder, name, member, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := folder / f"{name}.npz", "w", method, compresslevel=1) as archive:
        archive.writestr("contents.npy", member)
    entry = {"file": data.name, "sha256": hashlib.sha256(data.read_bytes()).hexdigest()}
    return write_world(folder / f"{name}.yaml", kind="city", origin=[0, 0], data=entry)


def array_claiming(count):
    header = {"descr": "|u1", "fortran_order": False, "shape": (count,)}
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), header)
    return file.getvalue()


@pytest.mark.slow
def test_worlds_and_their_data(tmp_path):
    crowded = b"[" + b"[]," * 9_000_000
    paths = {
        said: write_world(tmp_path / f"{i}.yaml", **each) for i, (said, each) in enumerate(WORLDS.items())
    }
    paths |= {
        "unpacks to more than the limit of 128 MB": write_city(tmp_path, "bomb", bytes(129 * 2**20)),
        "another method than deflate": write_city(tmp_path, "bzip", b"", zipfile.ZIP_BZIP2),
        "claim.npz is not a city's data": write_city(tmp_path, "claim", array_claiming(10**12)),
        "5,000,000 values": write_city(tmp_path, "crowd", array_claiming(len(crowded)) + crowded),
        "larger than the limit of 128 MB": write_city(tmp_path, "large", b""),
        "it is a pipe": write_city(tmp_path, "pipe", b""),
    }
    os.truncate(tmp_path / "large.npz", 2**40)
    (tmp_path / "pipe.npz").unlink()
    os.mkfifo(tmp_path / "pipe.npz")
    assert_refused({said: partial(show_world, path, out=tmp_path / "a.png") for said, path in paths.items()})


@pytest.mark.slow
def test_floor_plans_and_street_maps(tmp_path):
    def plan(name, pixels, **keys):
        (folder := tmp_path / name).mkdir()
        return partial(import_map, write_map(folder, pixels, **keys), folder / "out.yaml")

    def extract(name, content):
        (tmp_path / name).write_bytes(content)
        return partial(read_osm, tmp_path / name)

    ragged, specked = hall(150, 150), hall(85, 85)
    ragged[3:, ::2] = specked[::2, ::2] = 0
    jagged = hall(15, 15)
    jagged[3:, ::4] = jagged[3::2, 1::4] = 0
    (tmp_path / "huge.pgm").write_bytes(b"P5 100000 100000 255\n")
    entities = "".join(f'<!ENTITY e{i} "{f"&e{i - 1};" * 10}">' for i in range(1, 12))
    band = '<node id="1" lat="1" lon="-180"/><node id="2" lat="1.001" lon="180"/><way id="1"/>'
    calls = {
        "36,000,000 pixels": plan("huge", hall(2, 2), image=str(tmp_path / "huge.pgm")),
        "too ragged": plan("ragged", ragged, resolution=1),
        "separate obstacles, past the limit of 5,000": plan("specked", specked, resolution=0.34),
        "too jagged": plan("jagged", jagged, resolution=0.34),
        "DOCTYPE": extract("laughs", f'<!DOCTYPE osm [<!ENTITY e0 "x">{entities}]><osm>&e11;</osm>'.encode()),
        "64 levels": extract("deep", b"<osm>" * 100_000),
        "one object is past the limit of 8 MB": extract("long", b'<osm><node id="' + b"1" * 12 * 2**20),
        "gz is past the limit": extract("gz", gzip.compress(b"<osm>") + gzip.compress(b"<a/>" * 10**6) * 5),
        "100 times its size": extract(
            "bz2", bz2.compress(b"<osm>") + bz2.compress(b"<a/>".ljust(10**6)) * 2_000
        ),
        "larger than the limit of 1,024 MB": extract("planet", b""),
        "6 km a side": extract("band", f"<osm>{band}</osm>".encode()),
        "85 degrees": extract("pole", b'<osm><node id="1" lat="89.9" lon="0"/><way id="1"/></osm>'),
    }
    os.truncate(tmp_path / "planet", 2**36)
    assert_refused(calls)


@pytest.mark.parametrize(
    ("limit", "said"), [("MAX_OBJECTS", "20 objects"), ("MAX_NODES", "20 nodes"), ("MAX_DETAILS", "20 tags")]
)
def test_a_street_map_is_counted_as_it_is_read(tmp_path, monkeypatch, limit, said):
    monkeypatch.setattr(contents, limit, 20)
    with pytest.raises(InputError, match=said):
        read_osm(crossroads().save(tmp_path / "map.osm"))


def test_a_world_file_runs_no_code(tmp_path):
    (tmp_path / "a.yaml").write_text(f"format: !!python/object/apply:os.mkdir ['{tmp_path}/made']")
    with pytest.raises(InputError, match=r"a\.yaml, line 1"):
        check_world(tmp_path / "a.yaml")
    assert not (tmp_path / "made").exists()

"""An oversized or damaged scene is refused quickly, and a sound one is read as it was written."""

import io
import re
import zipfile
from functools import partial

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from industrynav_ros import import_scene
from industrynav_ros.world.scenes.polygon_faces import triangulated
from industrynav_ros.world.scenes.shapes import area_vectors
from support.capped import refusals
from support.fuzzing import may_refuse
from support.scene_files import CUBE_PRIMITIVE, blocked, box, dae, gltf, link, model, obj, world_of, write

FLOOR, CRATE = ((0, 0, -0.1), (6, 4, 0)), ((1, 1, 0), (2, 2, 1))
CORNERS = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"


def sdf(contents):
    return f"<sdf><world>{contents}</world></sdf>"


def doubling_nodes():
    twice = (f'<node id="n{n + 1}">' + f'<instance_node url="#n{n}"/>' * 2 + "</node>" for n in range(40))
    library = f'<library_nodes><node id="n0"/>{"".join(twice)}</library_nodes><library_visual_scenes>'
    return dae(CRATE, node='<instance_node url="#n40"/>').replace("<library_visual_scenes>", library)


def with_accessors(primitives, *counts):
    accessors = [{"count": count, "componentType": 5126, "type": "VEC3"} for count in counts]
    return gltf([{"mesh": 0}], primitives, accessors=accessors)


@pytest.mark.slow
def test_each_limit_is_named_under_a_cap_on_memory_and_time(tmp_path):
    write(
        tmp_path / "frames.sdf",
        "<sdf><model>" + "".join(f'<frame name="{n}"/>' for n in range(500)) + "</model></sdf>",
    )
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as packed:
        packed.writestr("a.dae", dae(CRATE))
    scenes = [
        ("sdf", sdf("<a/>" * 1_000_000), "1,000,000 XML elements"),
        ("sdf", sdf(f"<model>{'<link/>' * 20_001}</model>"), "20,000 objects"),
        ("sdf", sdf("<include><uri>frames.sdf</uri></include>" * 500), "200,000 nodes"),
        ("sdf", sdf(model("a", "", link("<polyline/>" * 1001))), "1,000 polylines"),
        ("dae", dae(CRATE, node="<a/>" * 1_000_000), "1,000,000 XML elements"),
        ("dae", doubling_nodes(), "200,000 nodes"),
        ("dae", '<!DOCTYPE a [<!ENTITY b "c">]><COLLADA/>', "XML entities"),
        ("dae", archive.getvalue(), "ZIP archive"),
        ("obj", "\n" * 10_000_001, "10,000,000 lines"),
        ("obj", CORNERS + "f" + " 1" * 3_000_003, "3,000,000 triangles"),
        ("obj", CORNERS + "f" + " 1" * 20_001, "20,000 corners"),
        ("obj", CORNERS + "".join(f"o {n}\nf 1 2 3\n" for n in range(20_001)), "20,000 objects"),
        ("obj", "v" + " " * 1_000_000 + "0 0 0", "no triangles"),
        ("gltf", with_accessors([{"attributes": {"POSITION": 0}}] * 200, 3_000_000), "3,000,000 triangles"),
        ("gltf", with_accessors([CUBE_PRIMITIVE] * 200, 3_000_000, 3), "20,000,000 vertices"),
        ("gltf", with_accessors([], *[9_000_000] * 50), "512 MB of buffers"),
        ("gltf", gltf([{"mesh": 0}] * 1000, [CUBE_PRIMITIVE] * 1000), "200,000 nodes"),
        ("gltf", gltf([{"mesh": 0}] * 20_001, [CUBE_PRIMITIVE]), "20,000 objects"),
        ("stl", "endfacet" * 3_000_001, "3,000,000 triangles"),
    ]
    paths = [tmp_path / f"{number}.{suffix}" for number, (suffix, _, _) in enumerate(scenes)]
    for path, (_, content, _) in zip(paths, scenes, strict=True):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    messages = refusals(partial(import_scene, path, tmp_path / "out" / "site.yaml") for path in paths)
    for path, (_, _, cause), message in zip(paths, scenes, messages, strict=True):
        assert re.search(f"{path.name}.*{cause}", message)
    assert not (tmp_path / "out").exists()


SOUND = {
    "sdf": sdf(
        model("floor", "3 2 -0.05 0 0 0", link(box("6 4 0.1")))
        + model("a", "2 2 0.5 0 0 1", link(box("1 1 1")))
    ),
    "dae": dae(FLOOR, CRATE, node="<scale>1 1 1</scale>"),
    "obj": obj(floor=FLOOR, crate=CRATE) + "f 9 10 12 11\n",
    "gltf": gltf(
        [{"mesh": 0, "scale": [6, -0.1, 4]}, {"mesh": 0, "translation": [1, 0, 1]}], [CUBE_PRIMITIVE]
    ),
}
WORDS = ["", "0", "-1", "3", "1e-30", "1e30", "nan", "null", "[]", '"', "<", "x"]


@pytest.mark.parametrize("suffix", SOUND)
@may_refuse
@settings(max_examples=25)
@given(st.randoms(use_true_random=True))
def test_a_scene_with_one_word_changed_is_read_or_refused(tmp_path_factory, suffix, random):
    text = SOUND[suffix]
    word = random.choice(list(re.finditer(random.choice([r"-?\b\d[\d.]*", r"\w+"]), text)))
    changed = text[: word.start()] + random.choice(WORDS) + text[word.end() :]
    world, _ = world_of(write(tmp_path_factory.getbasetemp() / "changed" / f"a.{suffix}", changed))
    assert all(np.isfinite(surface.positions).all() for thing in world.things for surface in thing.asset.mesh)
    assert blocked(world).is_valid


@given(st.lists(st.lists(st.integers(1, 9), min_size=3, max_size=12), min_size=1, max_size=3), st.booleans())
def test_the_triangles_of_star_shaped_faces_cover_them_once_and_face_the_same_way(faces, is_clockwise):
    outlines = []
    for radii in faces:
        turns = np.linspace(0, 2 * np.pi, len(radii), endpoint=False) * (-1 if is_clockwise else 1)
        outlines.append(np.c_[radii * np.cos(turns), radii * np.sin(turns), np.zeros(len(radii))])
    points = np.concatenate(outlines)
    areas = area_vectors(points[triangulated(points, np.array(list(map(len, faces))))])[:, 2]
    assert np.abs(areas).sum() == pytest.approx(sum(shapely.Polygon(ring).area for ring in outlines))
    assert areas.sum() == pytest.approx(np.abs(areas).sum() * (-1 if is_clockwise else 1))

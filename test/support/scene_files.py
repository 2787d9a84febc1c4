"""Small scenes in other programs' formats, written by hand so that no exporter's habits hide a fault."""

import base64
import json

import numpy as np
import shapely
from PIL import Image

from industrynav_ros.world.file import build_world
from industrynav_ros.world.obstacles import obstacles
from industrynav_ros.world.scenes.importing import read_scene_file

_QUADS = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))


def box_mesh(low, high):
    """Its corners, and its triangles facing outwards."""
    corners = [(x, y, z) for x in (low[0], high[0]) for y in (low[1], high[1]) for z in (low[2], high[2])]
    return np.array(corners, float), np.array([[(a, b, c), (a, c, d)] for a, b, c, d in _QUADS]).reshape(
        -1, 3
    )


def obj(**boxes):
    lines = []
    for number, (name, (low, high)) in enumerate(boxes.items()):
        corners, faces = box_mesh(low, high)
        lines += [f"o {name}", *(f"v {x} {y} {z}" for x, y, z in corners)]
        lines += [f"f {a} {b} {c}" for a, b, c in faces + 8 * number + 1]
    return "\n".join(lines) + "\n"


def dae(*boxes, metre=1, up="Z_UP", texture="red.png", node=""):
    """One mesh of some boxes, which shows the lower left quarter of its texture."""
    meshes = [box_mesh(low, high) for low, high in boxes]
    points = " ".join(str(value) for corners, _ in meshes for value in corners.ravel())
    indices = " ".join(f"{i + 8 * n} 0" for n, (_, faces) in enumerate(meshes) for i in faces.ravel())
    return f"""<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="{metre}"/><up_axis>{up}</up_axis></asset>
<library_images><image id="image"><init_from>{texture}</init_from></image></library_images>
<library_effects><effect id="effect"><profile_COMMON><technique sid="common"><lambert>
  <diffuse><texture texture="image" texcoord="UV"/></diffuse>
</lambert></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="paint"><instance_effect url="#effect"/></material></library_materials>
<library_geometries><geometry id="boxes"><mesh>
  <source id="xyz"><float_array id="a" count="{24 * len(boxes)}">{points}</float_array><technique_common>
    <accessor source="#a" stride="3"><param name="X"/><param name="Y"/><param name="Z"/></accessor>
  </technique_common></source>
  <source id="st"><float_array id="b" count="2">0.25 0.25</float_array><technique_common>
    <accessor source="#b" stride="2"><param name="S"/><param name="T"/></accessor>
  </technique_common></source>
  <vertices id="corners"><input semantic="POSITION" source="#xyz"/></vertices>
  <triangles count="{12 * len(boxes)}" material="paint">
    <input semantic="VERTEX" source="#corners" offset="0"/>
    <input semantic="TEXCOORD" source="#st" offset="1"/>
    <p>{indices}</p>
  </triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="scene"><node id="node" name="Crate">{node}
  <instance_geometry url="#boxes"><bind_material><technique_common>
    <instance_material symbol="paint" target="#paint"/>
  </technique_common></bind_material></instance_geometry>
</node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene>
</COLLADA>"""


CUBE_PRIMITIVE = {"attributes": {"POSITION": 0}, "indices": 1}


def gltf(nodes, *meshes, **keys):
    """Each mesh is a list of primitives. `CUBE_PRIMITIVE` reaches from (0, 0, 0) to (1, 1, 1)."""
    corners, faces = box_mesh((0, 0, 0), (1, 1, 1))
    data = base64.b64encode(corners.astype("<f4").tobytes() + faces.astype("<u4").tobytes()).decode()
    header = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": 240, "uri": f"data:application/octet-stream;base64,{data}"}],
        "bufferViews": [{"buffer": 0, "byteLength": 96}, {"buffer": 0, "byteOffset": 96, "byteLength": 144}],
        "accessors": [
            {"bufferView": 0, "count": 8, "componentType": 5126, "type": "VEC3"},
            {"bufferView": 1, "count": 36, "componentType": 5125, "type": "SCALAR"},
        ],
        "meshes": [{"primitives": primitives} for primitives in meshes],
        "nodes": nodes,
        "scenes": [{"nodes": list(range(len(nodes)))}],
    }
    return json.dumps(header | keys)


def write_texture(path):
    """Red in its lower left quarter, and blue elsewhere."""
    pixels = np.full((16, 16, 3), (0, 0, 255), np.uint8)
    pixels[8:, :8] = (255, 0, 0)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, "PNG")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def box(size):
    return f"<box><size>{size}</size></box>"


def link(geometry, pose="", name="link", parts=("visual", "collision"), material=""):
    inner = "".join(
        f'<{part} name="{part}"><geometry>{geometry}</geometry>{material}</{part}>' for part in parts
    )
    return f'<link name="{name}">{pose}{inner}</link>'


def model(name, pose, contents):
    return f'<model name="{name}"><pose>{pose}</pose>{contents}</model>'


def write_hall(folder, *contents):
    """A Gazebo world whose floor reaches from (0, 0) to (12, 8)."""
    floor = model("floor", "6 4 -0.05 0 0 0", link(box("12 8 0.1")))
    world = f'<sdf version="1.9"><world name="hall">{floor}{"".join(contents)}</world></sdf>'
    return write(folder / "worlds" / "hall.world", world)


def write_depot(folder):
    """The hall with a crate of 2 x 1 x 2 m at (6, 4), a model whose mesh is in cm and textured red."""
    crate = folder / "models" / "crate"
    write(crate / "meshes" / "crate.dae", dae(((-100, -50, 0), (100, 50, 200)), metre=0.01))
    write_texture(crate / "materials" / "textures" / "red.png")
    mesh = "<mesh><uri>model://crate/meshes/crate.dae</uri></mesh>"
    write(crate / "model.sdf", f'<sdf version="1.6"><model name="crate">{link(mesh)}</model></sdf>')
    return write_hall(folder, "<include><uri>model://crate</uri><pose>6 4 0 0 0 0</pose></include>")


def world_of(path, **options):
    """The world without tasks or movers, and the notes of its import."""
    scene = read_scene_file(path, "site", **options)
    return build_world(scene.file.model_copy(update={"movers": ()}), models=scene.models), " ".join(
        scene.notes
    )


def blocked(world, height=1.2):
    return shapely.union_all(obstacles(world, height).shapes)

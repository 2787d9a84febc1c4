"""The simulated robot as URDF, for RViz and Foxglove. It has only primitives, so it needs no files."""

import math
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from transforms3d.euler import quat2euler

from industrynav_ros.core.fields import Body
from industrynav_ros.core.transforms import FrameLink
from industrynav_ros.messages.spatial import BASE, CAMERA, LIDAR

Triple = tuple[float, float, float]
_COLOURS = {
    "shell": (0.55, 0.75, 1.0, 0.3),  # The sensors are on the body's axis, and must show through it.
    "chassis": (0.15, 0.4, 0.85, 1.0),
    "rubber": (0.08, 0.08, 0.08, 1.0),
    "sensor": (1.0, 0.8, 0.1, 1.0),
}
_ZERO = (0.0, 0.0, 0.0)


def robot_description(body: Body, links: list[FrameLink]) -> str:
    """`links` are those of `tf_static` below `base_link`, so TF places every part without joint states."""
    robot = Element("robot", name="industrynav")
    for name, rgba in _COLOURS.items():
        SubElement(SubElement(robot, "material", name=name), "color", rgba=_numbers(*rgba))
    parts = {name: SubElement(robot, "link", name=name) for name in (BASE, *(link.child for link in links))}
    _draw_body(parts[BASE], body)
    scale = min(body.radius / 0.3, 1.0)
    housing = Element("box", size=_numbers(0.04 * scale, 0.16 * scale, 0.04 * scale))
    _draw(parts[CAMERA], housing, "sensor", (-0.02 * scale, 0.0, 0.0))
    if LIDAR in parts:
        _draw(parts[LIDAR], _cylinder(0.05 * scale, 0.05 * scale), "sensor")
    for link in links:
        joint = SubElement(robot, "joint", name=f"{link.child}_joint", type="fixed")
        SubElement(joint, "parent", link=link.parent)
        SubElement(joint, "child", link=link.child)
        SubElement(joint, "origin", xyz=_numbers(*link.translation), rpy=_numbers(*quat2euler(link.rotation)))
    indent(robot)
    return tostring(robot, encoding="unicode")


def _draw_body(link: Element, body: Body) -> None:
    radius, middle = body.radius, (0.0, 0.0, body.height / 2)
    wheel = min(radius / 4, body.height / 2)
    _draw(link, _cylinder(radius, body.height), "shell", middle)
    _draw(link, _cylinder(0.75 * radius, wheel), "chassis", (0.0, 0.0, wheel))
    nose = Element("box", size=_numbers(0.25 * radius, 0.25 * radius, wheel))
    _draw(link, nose, "sensor", (0.85 * radius, 0.0, wheel))
    for side in (-1, 1):
        hub = (0.0, side * 0.85 * radius, wheel)
        _draw(link, _cylinder(wheel, 0.15 * radius), "rubber", hub, (math.pi / 2, 0.0, 0.0))
    _add_shape(link, "collision", _cylinder(radius, body.height), middle, _ZERO)


def _draw(link: Element, shape: Element, material: str, xyz: Triple = _ZERO, rpy: Triple = _ZERO) -> None:
    SubElement(_add_shape(link, "visual", shape, xyz, rpy), "material", name=material)


def _add_shape(link: Element, role: str, shape: Element, xyz: Triple, rpy: Triple) -> Element:
    part = SubElement(link, role)
    SubElement(part, "origin", xyz=_numbers(*xyz), rpy=_numbers(*rpy))
    SubElement(part, "geometry").append(shape)
    return part


def _cylinder(radius: float, length: float) -> Element:
    return Element("cylinder", radius=_numbers(radius), length=_numbers(length))


def _numbers(*values: float) -> str:
    return " ".join(f"{round(value, 9) + 0.0:.9g}" for value in values)

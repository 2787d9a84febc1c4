"""SDF's elements: reading a file as leniently as Gazebo does, and its numbers and poses."""

import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np
from transforms3d.euler import euler2mat
from transforms3d.quaternions import quat2mat

from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import read_bytes
from industrynav_ros.world.scenes.files import MAX_DEPTH, SceneFiles
from industrynav_ros.world.scenes.shapes import translation


@dataclass(frozen=True, eq=False)
class Node:
    """An element that knows its file, for errors and for the paths in it."""

    element: Element
    path: Path

    @property
    def tag(self) -> str:
        return self.element.tag

    @property
    def name(self) -> str:
        return self.element.get("name", "")

    def all(self, query: str) -> list["Node"]:
        return [Node(child, self.path) for child in self.element.findall(query)]

    def first(self, query: str) -> "Node | None":
        found = self.element.find(query)
        return None if found is None else Node(found, self.path)

    def text(self, query: str) -> str:
        return self.element.findtext(query, "").strip()

    def numbers(self, query: str, *default: float) -> Floats:
        """As many as the default has. A colour may lack its alpha."""
        if not (text := self.text(query)):
            return np.array(default, float)
        try:
            values = np.array(text.split(), float)
        except ValueError:
            values = np.empty(0)
        if query in ("diffuse", "ambient", "emissive"):
            values = values[:3]
        if len(values) != len(default) or not (np.abs(values) < 1e9).all():
            raise self.error(f"<{query}> needs {len(default)} numbers with spaces between, not {text!r:.80}")
        return values

    def pose(self) -> tuple[Floats, str]:
        """Its pose as a matrix, and the frame that this is relative to. That is empty for the usual one."""
        options = pose.element.attrib if (pose := self.first("pose")) else {}
        if options.get("rotation_format") == "quat_xyzw":
            values = self.numbers("pose", 0, 0, 0, 0, 0, 0, 1)
            rotation = quat2mat(np.roll(values[3:], 1))
        else:
            values = self.numbers("pose", 0, 0, 0, 0, 0, 0)
            in_degrees = options.get("degrees", "").lower() in ("true", "1")
            rotation = euler2mat(*(np.radians(values[3:]) if in_degrees else values[3:]))
        matrix = translation(values[:3])
        matrix[:3, :3] = rotation
        return matrix, options.get("relative_to", options.get("frame", ""))  # Its name before SDF 1.7.

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.path}, line {self.element.get('#line')}: In this <{self.tag}>, {cause}.")


def read_xml(path: Path, files: SceneFiles) -> Node:
    """Gazebo takes undeclared prefixes, dashes in comments, and comments before the declaration."""
    content = read_bytes(path).removeprefix(b"\xef\xbb\xbf")
    files.count_elements(content)
    content = re.sub(
        rb"(?s)<!--.*?(-->|\Z)|<\?xml.*?(\?>|\Z)", lambda part: b"\n" * part[0].count(b"\n"), content
    )
    parser, builder, depth = expat.ParserCreate(), TreeBuilder(), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > MAX_DEPTH:
            raise InputError(f"{path} is past the limit of {MAX_DEPTH} levels of nesting.")
        builder.start(tag, attributes | {"#line": str(parser.CurrentLineNumber)})

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse_entity(*_: object) -> None:
        raise InputError(f"{path} declares XML entities, which SDF does not have. Write them out.")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
    try:
        parser.Parse(content, True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise InputError(f"{path} is not whole XML in UTF-8: {error}.") from None
    return Node(builder.close(), path)

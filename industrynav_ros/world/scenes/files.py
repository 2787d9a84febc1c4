"""The files that a scene refers to: finding them within its own folders, and reading its textures."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.images import in_colour, reading_image
from industrynav_ros.world.archive import digest
from industrynav_ros.world.mesh_data import IMAGE_SIZE

MAX_TRIANGLES, MAX_OBJECTS = 3_000_000, 20_000
"""Of a scene. Each copy of a mesh counts."""
MAX_NODES = 200_000
"""Of a scene: the models, frames, visuals and collisions of SDF, and the nodes of glTF and COLLADA."""
MAX_ELEMENTS, MAX_DEPTH = 1_000_000, 64
"""Of all its XML files together, and of nesting."""
MAX_PIXELS, MAX_ALL_PIXELS = 8192**2, 2**32
_RESOURCE_PATHS = (
    "GZ_SIM_RESOURCE_PATH",
    "IGN_GAZEBO_RESOURCE_PATH",
    "GAZEBO_MODEL_PATH",
    "GAZEBO_RESOURCE_PATH",
    "SDF_PATH",
)
_IMAGE_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "GIF", "DDS", "TGA")
_USUAL_PLACES = (".", "textures", "materials/textures", "..", "../textures", "../materials/textures")
"""Where Gazebo's models and artists' exports keep a file, seen from the one that names it."""
_MOST_PARTS = 8
_NAMED = 8


class SceneFiles:
    """One scene's folders, the textures read from them, and what could not be used."""

    def __init__(self, scene: Path) -> None:
        self.scene = scene
        self.images: dict[str, NDArray[np.uint8]] = {}
        self.missing: dict[str, None] = {}
        """Models and meshes, without which the site would lack obstacles."""
        self._remarks: dict[str, dict[str, None]] = {}
        self._notes: list[str] = []
        self._keys: dict[Path, str | None] = {}
        self._triangles = self._nodes = self._elements = self._pixels = 0
        # `colcon build --symlink-install` links each file to its source, so both folders are the scene's.
        homes = list(dict.fromkeys([_real(scene.parent), _real(scene).parent]))
        homes += [home.parent for home in homes if (home.parent / "model.config").is_file()]
        self._models = [home for home in homes if (home / "model.config").is_file()]
        beside = (_walk(folder, ["models"]) for home in homes for folder in (home, home.parent))
        listed = (part for name in _RESOURCE_PATHS for part in os.environ.get(name, "").split(os.pathsep))
        libraries = [model.parent for model in self._models if model.parent.name == "models"]
        self._roots = [*filter(None, beside), *libraries, *homes, *(Path(part) for part in listed if part)]
        self._allowed = {_real(root) for root in self._roots}

    def find(self, address: str, base: Path) -> Path | None:
        """What an address means, seen from the folder `base`, if it is within the scene's folders."""
        for spelling in dict.fromkeys([address.strip(), unquote(address.strip())]):
            for folder, parts in self._candidates(spelling.replace("\\", "/"), base):
                found = _walk(folder, parts)
                if found and self._allowed & {real := _real(found), *real.parents}:
                    return found
        return None

    def _candidates(self, address: str, base: Path) -> Iterator[tuple[Path, list[str]]]:
        scheme, _, rest = address.rpartition("://")
        parts = [part for part in rest.split("/") if part not in ("", ".")]
        if scheme.lower() in ("http", "https"):
            # Gazebo Fuel's .../models/NAME or .../models/NAME/VERSION/files/PATH, of a local copy.
            if not (found := re.search(r"/models/([^/]+)(?:/[^/]+/files/(.*))?", rest)):
                return
            parts = [found[1], *filter(None, (found[2] or "").split("/"))]
        if not parts:
            return
        if scheme.lower() not in ("", "file"):
            yield from ((version, parts[1:]) for version in self._cached_versions(parts[0]))
            yield from ((root, parts) for root in self._roots)
            yield from (
                (model, parts[1:]) for model in self._models if model.name.lower() == parts[0].lower()
            )
            if scheme.lower() != "package":
                return
        elif rest.startswith("/"):
            yield Path("/"), parts
        # The start of a path may be that of another machine. The longest end of it that fits is taken.
        for first in dict.fromkeys([0, *range(max(len(parts) - _MOST_PARTS, 0), len(parts))]):
            yield from ((base, [*place.split("/"), *parts[first:]]) for place in _USUAL_PLACES)
            if first == 0 or first < len(parts) - 1:
                yield from ((root, parts[first:]) for root in self._roots)

    def _cached_versions(self, model: str) -> Iterator[Path]:
        """Gazebo keeps a model that it got from Fuel as NAME/VERSION. The newest is taken."""
        for root in self._roots:
            if (folder := _walk(root, [model])) and not _walk(folder, ["model.config"]):
                versions = [config.parent for config in folder.glob("[0-9]*/model.config")]
                yield from sorted(versions, key=lambda version: version.name.zfill(8))[-1:]

    def texture(self, address: str, base: Path) -> str | None:
        """The key of an image file in `images`. One that cannot be used is remarked on."""
        if not (path := self.find(address, base)):
            self.lacks_texture(address)
            return None
        if path not in self._keys:
            self._keys[path] = None
            with suppress(InputError), reading_image(path, MAX_PIXELS, _IMAGE_FORMATS) as image:
                self._keys[path] = self.keep(image)
            if self._keys[path] is None:
                self.lacks_texture(address)
        return self._keys[path]

    def lacks_texture(self, address: str) -> None:
        self.remark("These textures or materials are missing or unreadable, and are drawn plain", address)

    def keep(self, image: Image.Image) -> str | None:
        """The key of an opened image in `images`, which equal images share. None if it cannot be decoded."""
        if image.format not in (None, *_IMAGE_FORMATS) or image.width * image.height > MAX_PIXELS:
            return None
        try:
            image.draft("RGB", (IMAGE_SIZE, IMAGE_SIZE))
            self._pixels += image.width * image.height
            if self._pixels > MAX_ALL_PIXELS:
                return None
            pixels = np.asarray(in_colour(image).resize((IMAGE_SIZE, IMAGE_SIZE), Image.Resampling.HAMMING))
        except (OSError, SyntaxError, ValueError):
            return None
        self.images[key := digest(pixels.tobytes())] = pixels
        return key

    def count(self, triangles: int) -> None:
        """Add to the triangles that were read, to refuse a scene before all of it fills the memory."""
        self._triangles += triangles
        require_within_limits(self.scene, self._triangles)

    def count_nodes(self, nodes: int) -> None:
        self._nodes += nodes
        require_at_most(self.scene, self._nodes, MAX_NODES, "nodes")

    def count_elements(self, xml: bytes) -> None:
        """Before it is parsed, since an element of four bytes takes hundreds in memory."""
        self._elements += xml.count(b"<") - xml.count(b"</")
        require_at_most(self.scene, self._elements, MAX_ELEMENTS, "XML elements")

    def note(self, sentence: str) -> None:
        self._notes.append(sentence)

    def remark(self, sentence: str, name: str) -> None:
        """Add a name to the list that follows this sentence in the notes."""
        self._remarks.setdefault(sentence, {})[name] = None

    @property
    def notes(self) -> list[str]:
        return [f"{sentence}: {listing(names)}." for sentence, names in self._remarks.items()] + self._notes


def require_within_limits(scene: Path, triangles: int, objects: int = 0) -> None:
    if triangles > MAX_TRIANGLES:
        raise InputError(
            f"{scene} is past the limit of {MAX_TRIANGLES:,} triangles. Decimate it, or export a part."
        )
    if objects > MAX_OBJECTS:
        raise InputError(
            f"{scene} is past the limit of {MAX_OBJECTS:,} objects. Join some, or export a part."
        )


def require_at_most(scene: Path, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"{scene} is past the limit of {limit:,} {what}. Simplify it, or export a part.")


def listing(names: Iterable[str]) -> str:
    shown = [f"{name!r:.160}" for name in names]
    return ", ".join(shown[:_NAMED]) + (f" and {len(shown) - _NAMED} more" if len(shown) > _NAMED else "")


def _walk(folder: Path, parts: Sequence[str]) -> Path | None:
    """Follow a path in whatever letter case the disk has it."""
    try:
        for part in parts:
            if not (folder / part).exists():
                part = min(name for name in os.listdir(folder) if name.lower() == part.lower())  # noqa: PLW2901, PTH208
            folder = _real(folder).parent if part == ".." else folder / part
    except (OSError, ValueError):
        return None
    return folder


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))

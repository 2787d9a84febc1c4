"""The YAML half of a `map_server` map, as savers write it and as people edit it."""

import re
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

from pydantic import Field, model_validator

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import user_path
from industrynav_ros.core.schema import Schema, plain, validate
from industrynav_ros.core.yaml_files import parse_yaml, read_yaml_text
from industrynav_ros.world.entries import Metres

_USUAL: dict[str, Any] = {"origin": [0, 0, 0], "negate": 0, "occupied_thresh": 0.65, "free_thresh": 0.196}
_IMAGE_SUFFIXES = (".pgm", ".png", ".bmp", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".webp", ".pbm", ".ppm")


class MapFile(Schema):
    image: str = Field(min_length=1)
    resolution: float = Field(ge=0.001, le=10)
    origin: tuple[Metres, Metres, float]
    """x, y and yaw in radians of the image's bottom-left corner."""
    negate: bool
    occupied_thresh: float = Field(ge=0, le=1)
    free_thresh: float = Field(ge=0, le=1)
    mode: Literal["trinary", "scale", "raw"] = "trinary"

    @model_validator(mode="after")
    def _thresholds_are_in_order(self) -> "MapFile":
        if self.free_thresh > self.occupied_thresh:
            raise ValueError("free_thresh is above occupied_thresh. Exchange them.")
        return self


def read_map_file(path: Path, notes: list[str]) -> MapFile:
    """Slips whose intent is plain are mended, with a line in `notes` for each."""
    if path.suffix.lower() in _IMAGE_SUFFIXES:
        raise InputError(f"{path} is an image. Give the map's YAML file, which names it and gives its scale.")
    # OpenCV starts its files with a directive that is not YAML.
    data = parse_yaml(re.sub(r"^%YAML:.*", "", read_yaml_text(path)), str(path))
    if data is None:
        raise InputError(f"{path} is empty. A map_server file needs at least image and resolution.")
    keys = _known_keys(data, path, notes) if isinstance(data, dict) else {}
    if not keys.keys() & {"image", "resolution"}:
        raise InputError(f"{path} is no map_server file: it has no 'image' and no 'resolution'.")
    return validate(MapFile, _mended(keys, notes), str(path))


def find_image(file: MapFile, path: Path, notes: list[str]) -> Path:
    """Savers store absolute paths, which go stale when a map is copied. The image then lies beside it."""
    named, written = path.parent / user_path(file.image), PureWindowsPath(file.image)
    try:
        if named.exists():
            return named
        beside = [other for other in path.parent.iterdir() if other.name.lower() == written.name.lower()]
        found = next(filter(Path.is_file, [path.parent / written.as_posix(), *sorted(beside)]), None)
    except OSError as error:
        raise InputError(f"{path}: image: Cannot look for {file.image!r:.80}: {error.strerror}.") from None
    if found is None:
        raise InputError(f"{path}: image: There is no file {named}. Put the image there or mend the name.")
    notes.append(f"There is no image at {file.image}, so {found} is used.")
    return found


def _known_keys(data: dict[Any, Any], path: Path, notes: list[str]) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    for written, value in data.items():
        key = plain(str(written)).replace("threshold", "thresh")
        if key in keys:
            raise InputError(f"{path}: {key} is given twice, once as {written!r}. Remove one.")
        if key not in MapFile.model_fields:
            notes.append(f"The key {written!r:.60} is not map_server's, and is ignored.")
        elif value is not None:
            keys[key] = value.strip() if isinstance(value, str) else value
    return keys


def _mended(keys: dict[str, Any], notes: list[str]) -> dict[str, Any]:
    notes += [f"{key} is missing, so it is {value}." for key, value in _USUAL.items() if key not in keys]
    keys = _USUAL | keys
    if isinstance(keys["origin"], list) and len(keys["origin"]) == 2:
        notes.append("origin has no yaw, so it is 0.")
        keys["origin"] = [*keys["origin"], 0]
    for key in ("resolution", "occupied_thresh", "free_thresh"):
        if isinstance(keys.get(key), str) and re.fullmatch(r"0,\d+", keys[key]):
            keys[key] = keys[key].replace(",", ".")
            notes.append(f"{key} has a decimal comma, and is read as {keys[key]}.")
    return keys

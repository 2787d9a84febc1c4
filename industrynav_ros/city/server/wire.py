"""What server and clients share: refusals, and readings as JSON. Images and point clouds travel in base64."""

import base64
import dataclasses
import json
import re
from typing import Any

import numpy as np
from pydantic import Field

from industrynav_ros.city.vehicles.readings import Gps, Imu, Lidar, Segmentation, State, View
from industrynav_ros.core.camera import Intrinsics
from industrynav_ros.core.schema import Schema, validate

TOKEN = re.compile(r"[!-~]{1,256}")
SESSION_HEADER = "IndustryNav-Session"
"""Names the run of a program that a command belongs to."""


class Lease(Schema):
    """The body of a claim."""

    seconds: float = Field(60.0, ge=1, le=3600)


def dumps(value: object) -> bytes:
    return json.dumps(value, default=_plain, allow_nan=False, separators=(",", ":")).encode()


def _plain(value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if value.dtype == np.float64:
        return value.tolist()
    data = value.astype(value.dtype.newbyteorder("<"), copy=False).tobytes()
    return {"dtype": value.dtype.name, "shape": value.shape, "data": base64.b64encode(data).decode()}


def read(name: str, data: Any) -> object:
    """The reading of this name, from its JSON."""
    if name == "view":
        camera = Intrinsics(**data["intrinsics"]), np.array(data["optical_to_map"])
        return View(_array(data["rgb"]), _array(data["depth"]), *camera)
    if name == "segmentation":
        labels = {int(instance): label for instance, label in data["labels"].items()}
        return Segmentation(_array(data["instances"]), labels)
    if name == "lidar":
        return Lidar(_array(data["points"]), np.array(data["sensor_to_map"]))
    if name == "imu":
        widths = {"acceleration": 3, "angular_velocity": 3, "orientation": 4}
        return Imu(np.array(data["times"]), *(np.reshape(data[key], (-1, n)) for key, n in widths.items()))
    return validate(Gps if name == "gps" else State, data, name)


def _array(packed: Any) -> Any:
    dtype = np.dtype(packed["dtype"]).newbyteorder("<")
    return np.frombuffer(bytearray(base64.b64decode(packed["data"])), dtype).reshape(packed["shape"])


class Refusal(Exception):
    """A request that is turned down with this HTTP status, and changes nothing."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status

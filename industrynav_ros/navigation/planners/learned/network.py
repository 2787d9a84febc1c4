"""The policy's network, run with NumPy, and its file: arrays in an archive, which holds no code."""

import io
import zipfile
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import read_bytes, write_atomically
from industrynav_ros.core.json_files import require_format
from industrynav_ros.navigation.planners.learned.inputs import CHOICES, SIZE, Vector
from industrynav_ros.navigation.protocol import Protocol

FORMAT = 1
"""Of the file. It rises when the inputs change their meaning, which the shapes alone would not show."""
SHIPPED = Path(__file__).with_name("policy.npz")
MAX_BYTES = 16 * 2**20
RULES = (
    "stride",
    "turn_deg",
    "body.radius",
    "body.height",
    "camera.height",
    "camera.pitch_deg",
    "camera.fov_deg",
)
"""The settings on which the meaning of the inputs and of the actions depends."""


def rules_of(protocol: Protocol) -> dict[str, float]:
    return {key: attrgetter(key)(protocol) for key in RULES}


@dataclass(frozen=True, eq=False)
class Network:
    """Dense layers, each a matrix and a bias, with a ReLU between each two."""

    layers: list[tuple[Vector, Vector]]
    uses_depth: bool
    rules: dict[str, float]
    """Those under which it was trained."""

    def scores(self, inputs: Vector) -> Vector:
        """The logit of each choice."""
        # In double precision, so that how a processor orders its sums does not decide between two choices.
        values: Any = inputs.astype(np.float64)
        for index, (matrix, bias) in enumerate(self.layers):
            values = matrix @ (np.maximum(values, 0) if index else values) + bias
        return np.asarray(values, np.float32)

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {
            "format": np.array(FORMAT),
            "uses_depth": np.array(self.uses_depth),
            "rules": np.array([self.rules[key] for key in RULES]),
        }
        for index, (matrix, bias) in enumerate(self.layers):
            arrays[f"matrix_{index}"], arrays[f"bias_{index}"] = matrix, bias
        content = io.BytesIO()
        np.savez(content, **arrays)
        write_atomically(path, content.getvalue())

    @classmethod
    def load(cls, path: Path) -> "Network":
        """Raises InputError unless the file holds a network for these inputs."""
        content = io.BytesIO(read_bytes(path, MAX_BYTES))
        try:
            if sum(entry.file_size for entry in zipfile.ZipFile(content).infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_BYTES >> 20} MB")
            content.seek(0)
            with np.load(content, allow_pickle=False) as arrays:
                require_format({"format": int(arrays.get("format", 1))}, FORMAT, path)
                count = sum(name.startswith("matrix_") for name in arrays)
                layers = [
                    (_numbers(arrays[f"matrix_{n}"]), _numbers(arrays[f"bias_{n}"])) for n in range(count)
                ]
                rules = dict(zip(RULES, map(float, arrays["rules"]), strict=True))
                network = cls(layers, bool(arrays["uses_depth"]), rules)
            if network.scores(np.zeros(SIZE, np.float32)).shape != (len(CHOICES),):
                raise ValueError(f"it does not end in {len(CHOICES)} choices")
        except InputError:
            raise
        except Exception as error:  # A damaged archive fails in many ways.
            raise InputError(
                f"{path} is no policy that scripts/train_policy.py wrote: {error!s:.200}"
            ) from None
        return network


def _numbers(array: Vector) -> Vector:
    if array.dtype != np.float32 or not np.isfinite(array).all():
        raise ValueError("its weights are not all finite 32-bit numbers")
    return array

"""Floor plans in map_server's format."""

import numpy as np
import yaml
from PIL import Image

FREE, UNKNOWN, OCCUPIED = 254, 205, 0
KEYS = {
    "image": "plan.png",
    "resolution": 0.1,
    "origin": [0, 0, 0],
    "negate": 0,
    "occupied_thresh": 0.65,
    "free_thresh": 0.196,
}


def hall(length, width, *blocks):
    """Greys of a walled hall in cells of 0.1 m. A block is (x, y, length, width) in metres, and a grey."""
    cells = np.full((round(width * 10), round(length * 10)), FREE, np.uint8)
    cells[[0, -1]] = cells[:, [0, -1]] = OCCUPIED
    for x, y, along, across, *grey in blocks:
        rows, columns = (slice(round(a * 10), round((a + b) * 10)) for a, b in ((y, across), (x, along)))
        cells[rows, columns] = grey[0] if grey else OCCUPIED
    return cells[::-1]


def write_map(folder, pixels, **changes):
    """A change to None leaves that key out."""
    Image.fromarray(np.asarray(pixels, dtype=getattr(pixels, "dtype", np.uint8))).save(folder / "plan.png")
    keys = {key: value for key, value in (KEYS | changes).items() if value is not None}
    (folder / "plan.yaml").write_text(yaml.safe_dump(keys))
    return folder / "plan.yaml"

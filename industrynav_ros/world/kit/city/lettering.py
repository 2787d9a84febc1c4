"""Any name on a sign, from one texture of letters."""

import unicodedata

import numpy as np

from industrynav_ros.world.asset import Color
from industrynav_ros.world.kit.art.streets import ALPHABET, BOARD, LETTER_GRID, letter_width
from industrynav_ros.world.kit.city.faces import facets
from industrynav_ros.world.kit.mesh import Look, Mesh
from industrynav_ros.world.kit.palette import toned
from industrynav_ros.world.kit.shapes import plate

LONGEST_SHOP_SIGN = 28
"""In letters."""
_SPACING = 0.14
_LEGIBLE = 160
"""Letters are drawn up to this many times their height away."""
_RESPELT = str.maketrans({"Ø": "Ö", "Æ": "AE", "Œ": "OE", "Ł": "L", "Đ": "D", "\u2019": "'", ",": ""})


def spelt(text: str) -> str:
    """The text as a sign shows it: in capitals, without the accents and letters that signs lack."""
    capitals = unicodedata.normalize("NFC", text).upper().translate(_RESPELT)
    bare = (each if each in ALPHABET else unicodedata.normalize("NFKD", each)[0] for each in capitals)
    return " ".join("".join(each if each in ALPHABET else " " for each in bare).split())


def can_spell(text: str) -> bool:
    """Whether enough of it is left on a sign to be read."""
    return len(spelt(text)) > 0.7 * len(text)


def signboard(text: str, width: float, height: float, tint: Color) -> Mesh:
    """A lettered board that faces +x, is centred on the origin, and is as bright in shade as in the sun."""
    board = plate("X", 0, width, height, Look(color=toned(tint, BOARD), glows=True))
    if not (letters := spelt(text)):
        return board
    cells = np.array([ALPHABET.index(letter) for letter in letters])
    widths = np.array([min(letter_width(letter) + _SPACING, 1) for letter in letters])
    scale = min(height * 0.8, width * 0.94 / widths.sum())
    tall = min(height * 0.92, scale * 2)
    right, up = np.array([0, 1, 1, 0]), np.array([0, 0, 1, 1])
    y = (np.cumsum(widths)[:, None] - widths.sum() / 2 - widths[:, None] * (1 - right)) * scale
    corners = np.stack(np.broadcast_arrays(0.012, y, (up - 0.5) * tall), axis=-1)
    u = cells[:, None] % LETTER_GRID + 0.5 + widths[:, None] * (right - 0.5)
    v = LETTER_GRID - 1 - cells[:, None] // LETTER_GRID + 0.02 + 0.96 * up
    uvs = np.stack([u, v], axis=-1) / LETTER_GRID
    return board + facets(corners, Look("letters", tint, glows=True), uvs).within(_LEGIBLE * height)

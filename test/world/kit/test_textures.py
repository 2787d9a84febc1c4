from typing import get_args

import numpy as np
import pytest

from industrynav_ros.world.kit.art.signs import SignKind
from industrynav_ros.world.kit.textures import TEXTURES, TILES, texture


def test_every_texture_is_a_read_only_square_of_bytes():
    assert {(t.shape, t.dtype.name, t.flags.writeable) for t in map(texture, TEXTURES)} == {
        ((256, 256, 3), "uint8", False)
    }


def test_plain_is_white_and_no_other_texture_is_flat():
    assert (texture("plain") == 255).all()
    assert [name for name in TEXTURES if texture(name).std(axis=(0, 1)).max() < 2] == ["plain"]


@pytest.mark.parametrize("name", TILES)
@pytest.mark.parametrize("axis", [0, 1])
def test_a_tiling_texture_changes_no_more_across_its_edge_than_inside(name, axis):
    pixels = texture(name).astype(float)
    steps = abs(pixels - np.roll(pixels, 1, axis)).mean(axis=(1 - axis, 2))
    assert steps[0] <= 1.25 * steps[1:].max()


def test_every_kind_of_sign_has_a_picture_of_its_own():
    assert len({texture(f"sign_{kind}").tobytes() for kind in get_args(SignKind)}) == len(get_args(SignKind))


def test_the_top_row_comes_first():
    """A warning's triangle is narrow at the top, and its yellow caption fills the bottom."""
    sign = texture("sign_forklifts")
    assert sign[20, 20, 2] > 200 > 60 > sign[243, 20, 2]

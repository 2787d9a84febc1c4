"""Masks against plain arrays, and their text against pycocotools."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from industrynav_ros.qa import masks
from industrynav_ros.qa.masks import Mask
from support.fuzzing import may_refuse
from support.qa_frames import pixels_of

coco = pytest.importorskip("pycocotools.mask")
HEIGHT, WIDTH = 7, 9
RUNS = st.lists(st.integers(0, HEIGHT * WIDTH), max_size=12).map(
    lambda cuts: np.diff([0, *sorted(cuts), HEIGHT * WIDTH]).tolist()
)


def painted(runs):
    return (
        np.array([at % 2 for at, run in enumerate(runs) for _ in range(run)], bool).reshape(WIDTH, HEIGHT).T
    )


def from_runs(runs):
    return Mask.from_data({"size": [HEIGHT, WIDTH], "counts": runs})


@given(*[RUNS.filter(lambda runs: any(runs[1::2]))] * 2)
@example([0, 63], [0, 0, 0, 1, 0, 1, 61, 0])
def test_a_mask_measures_as_its_pixels_do_even_with_empty_runs(runs, others):
    mask, pixels = from_runs(runs), painted(runs)
    rows, columns = np.nonzero(pixels)
    assert (pixels_of(mask) == pixels).all()
    assert mask.box == (columns.min(), rows.min(), columns.max(), rows.max())
    assert (mask.area, mask.overlap(from_runs(others))) == (pixels.sum(), (pixels & painted(others)).sum())


@pytest.mark.parametrize("share", [0.00001, 0.002, 0.5, 1.0])
def test_pixels_are_written_and_read_as_pycocotools_does(share):
    pixels = np.random.default_rng(0).uniform(size=(700, 500)) < share
    counts = coco.encode(np.asfortranarray(pixels, np.uint8))["counts"].decode()
    assert Mask.from_pixels(pixels).counts == counts
    assert (pixels_of(Mask(700, 500, counts)) == pixels).all()


@given(st.lists(st.integers(0, 2**26), max_size=9).map(lambda runs: [1, *runs]))
def test_runs_of_any_length_are_written_as_pycocotools_does(runs):
    counts = coco.frPyObjects({"size": [1, 1], "counts": runs}, 1, 1)["counts"].decode()
    assert (masks.encode(np.array(runs)), masks.decode(counts).tolist()) == (counts, runs)


def test_the_empty_runs_that_corrupt_the_heap_of_pycocotools_are_harmless():
    mask = Mask(1, 1, "0" * 200_001 + "1")
    assert mask.overlap(mask) == 1


@may_refuse
@example("13")
@given(st.text("0123", min_size=2, max_size=3) | st.text("01234OPo\\é ", max_size=8) | st.text(max_size=4))
def test_any_text_is_a_whole_mask_or_is_refused(counts):
    mask = Mask(2, 2, counts)
    assert pixels_of(mask).shape == (2, 2)
    assert 1 <= mask.area == pixels_of(mask).sum() == mask.overlap(mask)

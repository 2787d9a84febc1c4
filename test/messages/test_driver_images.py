"""Every form in which a driver may send an image."""

import struct
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from industrynav_ros import InputError
from industrynav_ros.core.camera import Intrinsics
from industrynav_ros.messages.images import camera_info_message, decode_rvl, read_rgb
from industrynav_ros.messages.sensors import fitted_intrinsics, read_measured_depth
from industrynav_ros.messages.types import message
from support.encoders import depth_image, packed, raw, rvl

METRES = np.array([[0.25, 1.0, np.nan], [4.5, 0.0, 9.0]])
ORANGE = (250, 120, 10)
FORMS = ["16UC1", "mono16", "32FC1", "16UC1 png", "16UC1 rvl", "32FC1 png", "32FC1 rvl"]


@pytest.mark.parametrize("form", FORMS)
def test_depth_comes_out_in_metres_with_nan_for_invalid(form):
    layout = {} if " " in form else {"padding": 5, "big_endian": True}
    depth = read_measured_depth(depth_image(METRES, form, **layout))
    assert depth.dtype == np.float32
    np.testing.assert_allclose(depth, [[0.25, 1, np.nan], [4.5, np.nan, 9]], rtol=0.001)


def test_too_close_and_out_of_range_stay_apart_from_invalid():
    values = np.array([[-np.inf, np.nan, np.inf]], np.float32)
    np.testing.assert_array_equal(read_measured_depth(raw(values, "32FC1")), values)


def test_rvl_reads_what_the_real_codec_wrote():
    # From rvl_codec.cpp itself, compiled.
    data = bytes.fromhex("04000000020000002cf38a24ff3bcfd89f1c31ff00000030")
    pixels = [[0, 0, 1000, 1001], [65535, 1, 0, 999]]
    assert decode_rvl(np.frombuffer(data, np.uint8)).tolist() == pixels
    assert rvl(np.array(pixels)) == data


@settings(deadline=None, max_examples=60)
@given(arrays(np.uint16, (3, 5), elements=st.just(0) | st.integers(0, 65535)))
def test_rvl_is_lossless(pixels):
    np.testing.assert_array_equal(decode_rvl(np.frombuffer(rvl(pixels), np.uint8)), pixels)


@pytest.mark.parametrize("form", FORMS)
def test_depth_that_is_cut_short_is_refused(form):
    image = depth_image(METRES, form)
    for length in (0, 5, 11, len(image.data) // 2):
        with pytest.raises(InputError):
            read_measured_depth(replace(image, data=image.data[:length]))


def test_depth_may_travel_as_a_plain_png_but_not_as_a_jpeg():
    png = cv2.imencode(".png", np.full((4, 4), 1500, np.uint16))[1]
    assert read_measured_depth(packed("16UC1; png compressed ", png))[0, 0] == 1.5
    assert (
        read_measured_depth(packed("16UC1; compressedDepth", struct.pack("12x") + png.tobytes()))[0, 0] == 1.5
    )
    jpeg = cv2.imencode(".jpg", np.zeros((4, 4), np.uint8))[1]
    with pytest.raises(InputError, match="compressedDepth"):
        read_measured_depth(packed("16UC1; jpeg compressed mono8", jpeg))


@pytest.mark.parametrize(
    ("encoding", "pixel"),
    [("rgb8", ORANGE), ("bgr8", ORANGE[::-1]), ("rgba8", (*ORANGE, 9)), ("bgra8", (*ORANGE[::-1], 9))],
)
def test_padded_colour_comes_out_as_rgb(encoding, pixel):
    image = raw(np.full((2, 3, len(pixel)), pixel, np.uint8), encoding, padding=3)
    np.testing.assert_array_equal(read_rgb(image)[1], np.full((2, 3, 3), ORANGE))


@pytest.mark.parametrize(
    ("image_format", "given_to_codec"),
    [
        ("rgb8; jpeg compressed bgr8", ORANGE[::-1]),
        ("bgra8; png compressed bgr8", ORANGE[::-1]),
        ("rgb8; jpeg compressed rgb8", ORANGE),
        ("jpeg", ORANGE[::-1]),
    ],
)
def test_compressed_colour_comes_out_as_rgb(image_format, given_to_codec):
    pixels = np.full((8, 8, 3), given_to_codec, np.uint8)
    data = cv2.imencode(".png" if "png" in image_format else ".jpg", pixels)[1]
    assert read_rgb(packed(image_format, data))[1][4, 4].tolist() == pytest.approx(ORANGE, abs=3)


def test_intrinsics_follow_the_depth_images_size_and_crop():
    info = camera_info_message(0, Intrinsics(1280, 720, 900, 910, 639.5, 359.5))
    assert fitted_intrinsics(info, 640, 360) == Intrinsics(640, 360, 450, 455, 319.5, 179.5)
    crop = message("sensor_msgs/RegionOfInterest", 320, 0, 480, 640, False)
    assert fitted_intrinsics(replace(info, roi=crop), 640, 480) == Intrinsics(
        640, 480, 900, 910, 319.5, 359.5
    )
    with pytest.raises(InputError, match="depth_info"):
        fitted_intrinsics(info, 640, 480)
    with pytest.raises(InputError, match="Calibrate"):
        fitted_intrinsics(replace(info, k=np.zeros(9), p=np.zeros(12)), 640, 360)

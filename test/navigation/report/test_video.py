import sys

import numpy as np
import pytest

from industrynav_ros.core.errors import InputError
from industrynav_ros.navigation.report.commands import make_video
from support.made_up_runs import HOSTILE, grid, made_up_run

pytestmark = pytest.mark.slow

av = pytest.importorskip("av", reason="needs the video extra")


def stills(path):
    """The picture of each step, which is held for eight frames."""
    with av.open(str(path)) as video:
        codec = video.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == ("h264", "yuv420p", 1920, 1080)
        frames = enumerate(video.decode(video=0))
        return [frame.to_ndarray(format="rgb24").astype(int) for n, frame in frames if n % 8 == 0]


def test_a_video_shows_each_step_and_the_end_with_the_camera_in_its_true_colours(recorded):
    (path,) = make_video([recorded.path], "yard-blocked-r1")
    pictures = stills(path)
    assert (path.name, len(pictures)) == ("greedy-yard-blocked-r1.mp4", 7)
    red, green, blue = pictures[-1][280:480, 190:390].mean(axis=(0, 1))
    assert red > 2 * max(green, blue)


def test_a_video_needs_no_bag_and_takes_any_label_and_reasoning(tmp_path):
    made_up_run(tmp_path, f"../{HOSTILE}" * 3, grid(["success"]), says=HOSTILE * 50)
    (path,) = make_video([tmp_path], "w0-t1-r1")
    first, *_, end = stills(path)
    assert path.parent == tmp_path.resolve()
    assert np.ptp(first[810:1050]) > 150 > np.ptp(end[810:1050])


def test_without_pyav_the_error_names_the_extra(recorded, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(InputError, match=r"\[video\]"):
        make_video([recorded.path], "yard-open-r1")

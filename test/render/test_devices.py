import os
import subprocess
import sys

import pytest

from industrynav_ros.core.errors import InputError
from industrynav_ros.render import devices

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="EGL is Linux's")

_WITHOUT_A_GPU = """
from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.render import devices
devices._GPU_FILES = ()
try:
    print(devices.renderer_name())
except IndustryNavError as error:
    print(error)
"""
_NO_OPENGL = {"__EGL_VENDOR_LIBRARY_FILENAMES": "/none"}


def said(**environment):
    variables = os.environ | {"INDUSTRYNAV_RENDERER": "auto", "LIBGL_ALWAYS_SOFTWARE": "1"} | environment
    command = [sys.executable, "-c", _WITHOUT_A_GPU]
    return subprocess.check_output(command, env=variables, text=True, stderr=subprocess.STDOUT, timeout=120)


def test_the_rasteriser_needs_no_opengl_is_built_once_and_is_rebuilt_if_damaged(cache):
    assert said(**_NO_OPENGL) == said(CXX="/no/compiler") == "industrynav_ros rasteriser 1\n"
    [library] = (cache / "rasteriser").iterdir()
    library.write_text("damaged")
    assert said() == said(CXX="/no/compiler") == "industrynav_ros rasteriser 1\n"


def test_a_cache_that_cannot_be_written_does_not_stop_it(cache):
    cache.write_text("a file")
    assert said() == "industrynav_ros rasteriser 1\n"


def test_without_a_compiler_mesa_draws_and_the_user_is_told_how_to_be_faster():
    warning, name = said(CXX="/no/compiler").splitlines()
    assert "apt-get install g++" in warning
    assert ", OpenGL " in name


def test_with_neither_one_message_gives_both_fixes():
    [message] = said(CXX="false", **_NO_OPENGL).splitlines()
    assert "install g++" in message
    assert "install libegl1" in message


@pytest.mark.parametrize(
    ("driver", "chosen"), [("NVIDIA L4, OpenGL 3.3", True), ("llvmpipe, OpenGL 4", False)]
)
def test_a_gpu_is_preferred_but_mesa_on_the_processor_is_no_gpu(monkeypatch, driver, chosen):
    monkeypatch.setattr(devices, "_GPU_FILES", ("null",))
    monkeypatch.setattr("industrynav_ros.render.gl.context.driver_name", lambda: driver)
    assert (devices._fastest.__wrapped__().name == driver) == chosen


def test_an_unknown_choice_lists_the_choices(monkeypatch):
    monkeypatch.setenv("INDUSTRYNAV_RENDERER", "vulkan")
    with pytest.raises(InputError, match="auto, cpu or opengl"):
        devices.device()

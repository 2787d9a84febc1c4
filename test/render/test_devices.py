import os
import shlex
import subprocess
import sys

import pytest

from industrynav_ros.core.errors import InputError
from industrynav_ros.render import devices

_WITHOUT_A_GPU = """
from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.render import devices
devices._GPU_FILES = ()
try:
    print(devices.renderer_name())
except IndustryNavError as error:
    print(error)
"""
_OUTLIVING_THREAD = """
import threading
from industrynav_ros.render.cpu import backend
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.model import Bounds, World
backend._threads = lambda: 2
renderer = Renderer(World("empty", Bounds(0, 0, 9, 9), (), ()))
threading.Thread(target=lambda: threading.main_thread().join() or print(renderer.top_down([]).shape)).start()
"""
_NO_OPENGL = {"__EGL_VENDOR_LIBRARY_FILENAMES": "/none"}


def said(program=_WITHOUT_A_GPU, **environment):
    variables = os.environ | {"INDUSTRYNAV_RENDERER": "auto", "LIBGL_ALWAYS_SOFTWARE": "1"} | environment
    command = [sys.executable, "-c", program]
    return subprocess.check_output(command, env=variables, text=True, stderr=subprocess.STDOUT, timeout=120)


@pytest.fixture
def copier(compiled):
    """A compiler that copies what the real one built, which saves seconds."""
    return shlex.join(["sh", "-c", 'for last; do :; done; cp "$0" "$last"', compiled])


@pytest.mark.slow
def test_the_rasteriser_needs_no_opengl_is_built_once_and_is_rebuilt_if_damaged(cache, copier):
    assert said(**_NO_OPENGL) == said(CXX="/no/compiler") == "industrynav_ros rasteriser 1\n"
    [library] = (cache / "rasteriser").iterdir()
    library.write_bytes(library.read_bytes()[:9000])
    assert said(CXX=copier) == said(CXX="/no/compiler") == "industrynav_ros rasteriser 1\n"


def test_a_cache_that_cannot_be_written_does_not_stop_it(cache, copier):
    cache.write_text("a file")
    assert said(CXX=copier) == "industrynav_ros rasteriser 1\n"


def test_a_failed_build_quotes_the_compilers_error_in_any_encoding():
    compiler = r"""sh -c 'printf "In file included from a:\nb.hpp: error: \377 no\n" >&2; exit 1'"""
    assert "(b.hpp: error: \ufffd no)" in said(CXX=compiler, INDUSTRYNAV_RENDERER="cpu", PYTHONUTF8="1")


@pytest.mark.slow
def test_a_thread_may_still_draw_after_the_main_thread_has_ended(copier):
    assert said(_OUTLIVING_THREAD, CXX=copier, INDUSTRYNAV_RENDERER="cpu") == "(512, 1024, 3)\n"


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

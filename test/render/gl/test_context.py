import os
import subprocess
import sys

_PRELUDE = """
import os
from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.render.devices import renderer_name

def report():
    try:
        print(renderer_name(), flush=True)
    except IndustryNavError as error:
        print(error, flush=True)
"""


def output_of(code, **environment):
    command = [sys.executable, "-c", _PRELUDE + code]
    return subprocess.check_output(
        command, env=os.environ | {"INDUSTRYNAV_RENDERER": "opengl"} | environment, text=True, timeout=60
    )


def test_without_opengl_one_message_names_the_packages_to_install(tmp_path):
    message = output_of("report()", __EGL_VENDOR_LIBRARY_FILENAMES=str(tmp_path / "no_driver.json"))
    assert message.startswith("Cannot start OpenGL")
    assert "apt-get install libegl1" in message
    assert len(message.splitlines()) == 1


def test_a_forked_child_is_told_to_spawn_instead_of_hanging():
    parent, child = output_of("report()\nos.wait() if os.fork() else (report(), os._exit(0))").splitlines()
    assert ", OpenGL " in parent
    assert "'spawn'" in child

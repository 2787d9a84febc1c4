"""What ROS from PyPI's wheels lacks: the ament index on the path, and `tf2_msgs`, which has no wheel."""

import functools
import hashlib
import importlib.util
import logging
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from filelock import FileLock

from industrynav_ros.core.resources import cache_dir, private_folder

log = logging.getLogger(__name__)

# Text and not files, because colcon and rosdep take any package.xml that they find for a package.
_TF2_MSGS = {
    "msg/TFMessage.msg": "geometry_msgs/TransformStamped[] transforms\n",
    "package.xml": """<package format="3">
  <name>tf2_msgs</name>
  <version>0.0.0</version>
  <description>The message of the tf topics.</description>
  <maintainer email="maintainers@example.invalid">The industrynav_ros maintainers</maintainer>
  <license>Apache-2.0</license>
  <depend>geometry_msgs</depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
""",
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.21)
project(tf2_msgs C CXX)
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)

# These targets name include folders of the machine that built the wheels.
get_directory_property(stale IMPORTED_TARGETS)
list(FILTER stale INCLUDE REGEX "__rosidl_generator_py$")
set_target_properties(${stale} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")

rosidl_generate_interfaces(tf2_msgs msg/TFMessage.msg DEPENDENCIES geometry_msgs)
ament_package()
""",
}
_PYTHON_DIR = "python"


def ros_environment() -> dict[str, str]:
    """Variables to merge over `os.environ` for a node process. A full ROS needs none."""
    if not _from_wheels():
        return {}
    built = None if importlib.util.find_spec("tf2_msgs") else _tf2_msgs(cache_dir())
    if built is None:
        return {"AMENT_PREFIX_PATH": _prepended("AMENT_PREFIX_PATH", Path(sys.prefix))}
    return {
        "AMENT_PREFIX_PATH": _prepended("AMENT_PREFIX_PATH", built, Path(sys.prefix)),
        "LD_LIBRARY_PATH": _prepended("LD_LIBRARY_PATH", built / "lib"),
        "PYTHONPATH": _prepended("PYTHONPATH", built / _PYTHON_DIR),
    }


def _site_packages() -> Path:
    return Path(sysconfig.get_path("platlib")).resolve()


def _from_wheels() -> bool:
    """Whether the `rclpy` that would be imported is the wheels' own. A sourced ROS comes before it."""
    rclpy = importlib.util.find_spec("rclpy")
    if rclpy is None or rclpy.origin is None or not importlib.util.find_spec("ros_wheels_bootstrapper"):
        return False
    return Path(rclpy.origin).parents[1].resolve() == _site_packages()


def _prepended(variable: str, *folders: Path) -> str:
    entries = [*map(str, folders), *os.environ.get(variable, "").split(os.pathsep)]
    return os.pathsep.join(dict.fromkeys(filter(None, entries)))


@functools.cache
def _tf2_msgs(cache: Path) -> Path | None:
    """The prefix that holds `tf2_msgs`, built on first use; None, with one warning, if it cannot be."""
    prefix = cache / "tf2_msgs" / _build_key()
    try:
        if not prefix.is_dir():
            _build_once(prefix)
        prefix = _loadable(prefix)
    except OSError as error:
        cause = str(error)
    except subprocess.CalledProcessError:
        cause = f"the build failed, see {prefix.with_suffix('.log')}"
    else:
        return prefix
    log.warning(
        "tf and tf_static will not be published live, because tf2_msgs could not be built: %s. "
        "Scores and bags are not affected. The build needs a C++ compiler, make and Python's headers "
        "(sudo apt-get install g++ make python3-dev).",
        cause,
    )
    return None


def _loadable(prefix: Path) -> Path:
    """No library loads from a disk that is mounted noexec, as homes and caches on shared machines can be."""
    if not _is_noexec(prefix):
        return prefix
    if _is_noexec(private_folder()):
        raise OSError(f"{prefix} and TMPDIR are mounted noexec; set INDUSTRYNAV_CACHE to another disk")
    return shutil.copytree(prefix, private_folder() / "tf2_msgs")


def _is_noexec(folder: Path) -> bool:
    return bool(os.statvfs(folder).f_flag & os.ST_NOEXEC)


def _build_key() -> str:
    wheels = sorted(path.name for path in _site_packages().glob("ros_*.dist-info"))
    digest = hashlib.sha256(repr((wheels, _TF2_MSGS)).encode()).hexdigest()
    return f"{sys.implementation.cache_tag}-{digest[:12]}"


def _build_once(prefix: Path) -> None:
    """Build while other runs wait. `prefix` appears whole or not at all."""
    prefix.parent.mkdir(parents=True, exist_ok=True)
    (prefix.parent / "COLCON_IGNORE").touch()
    with FileLock(prefix.with_suffix(".lock")):
        if not prefix.is_dir():
            log.info("Building tf2_msgs into %s. This happens once.", prefix)
            partial = prefix.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            with tempfile.TemporaryDirectory() as scratch:
                shutil.copytree(build_messages(_TF2_MSGS, Path(scratch), prefix.with_suffix(".log")), partial)
            partial.rename(prefix)


def build_messages(files: dict[str, str], scratch: Path, output: Path) -> Path:
    """Generate and compile a package of messages in `scratch`, and return the install prefix."""
    for name, text in files.items():
        (scratch / name).parent.mkdir(exist_ok=True)
        (scratch / name).write_text(text)
    definitions = {
        "BUILD_TESTING": "OFF",
        "CMAKE_INSTALL_PREFIX": scratch / "install",
        "CMAKE_PREFIX_PATH": sys.prefix,
        "PYTHON_INSTALL_DIR": _PYTHON_DIR,
        "Python3_EXECUTABLE": sys.executable,
    }
    output.write_text("")
    _cmake(["-B", "build", *(f"-D{name}={value}" for name, value in definitions.items())], scratch, output)
    _cmake(
        ["--build", "build", "--target", "install", "--parallel", str(os.cpu_count() or 1)], scratch, output
    )
    return scratch / "install"


def _cmake(arguments: list[str], folder: Path, output: Path) -> None:
    path = _prepended("PATH", Path(sysconfig.get_path("scripts")))
    environment = {**os.environ, "AMENT_PREFIX_PATH": sys.prefix, "PATH": path}
    with output.open("a") as file:
        subprocess.run(
            ["cmake", *arguments], cwd=folder, env=environment, stdout=file, stderr=file, check=True
        )

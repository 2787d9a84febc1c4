"""What ROS from PyPI's wheels lacks: the ament index on the path, and `tf2_msgs` and `nav2_msgs`."""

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
_PACKAGE = """<package format="3">
  <name>{name}</name>
  <version>0.0.0</version>
  <description>The interfaces of {name} that industrynav_ros uses.</description>
  <maintainer email="maintainers@example.invalid">The industrynav_ros maintainers</maintainer>
  <license>Apache-2.0</license>
  <depend>{dependency}</depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
"""
_CMAKE = """cmake_minimum_required(VERSION 3.21)
project({name} C CXX)
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(action_msgs REQUIRED)
find_package({dependency} REQUIRED)

# These targets name include folders of the machine that built the wheels.
get_directory_property(stale IMPORTED_TARGETS)
list(FILTER stale INCLUDE REGEX "__rosidl_generator_py$")
set_target_properties(${{stale}} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")

rosidl_generate_interfaces({name} {files} DEPENDENCIES {dependency})
ament_package()
"""
# The fields of Jazzy's and Kilted's Nav2, in their order, which is all that counts on the wire.
_NAVIGATE_TO_POSE = """geometry_msgs/PoseStamped pose
string behavior_tree
---
uint16 error_code
string error_msg
---
geometry_msgs/PoseStamped current_pose
builtin_interfaces/Duration navigation_time
builtin_interfaces/Duration estimated_time_remaining
int16 number_of_recoveries
float32 distance_remaining
"""
TF2_MSGS, NAV2_MSGS = "tf2_msgs", "nav2_msgs"
_INTERFACES = {
    TF2_MSGS: {"msg/TFMessage.msg": "geometry_msgs/TransformStamped[] transforms\n"},
    NAV2_MSGS: {"action/NavigateToPose.action": _NAVIGATE_TO_POSE},
}
_WITHOUT = {
    TF2_MSGS: "tf and tf_static will not be published live",
    NAV2_MSGS: "navigate_to_pose will not be used",
}
_PYTHON_DIR = "python"


def ros_environment(*more_packages: str) -> dict[str, str]:
    """Variables to merge over `os.environ` for a node process. A full ROS needs none.

    The process gets `tf2_msgs`, and `nav2_msgs` if that is named. Each takes some seconds to build, once.
    """
    if not _from_wheels():
        return {}
    missing = [name for name in (TF2_MSGS, *more_packages) if not importlib.util.find_spec(name)]
    built = [prefix for name in missing if (prefix := _built(name, cache_dir()))]
    variables = {"AMENT_PREFIX_PATH": _prepended("AMENT_PREFIX_PATH", *built, Path(sys.prefix))}
    if built:
        variables["LD_LIBRARY_PATH"] = _prepended("LD_LIBRARY_PATH", *(prefix / "lib" for prefix in built))
        variables["PYTHONPATH"] = _prepended("PYTHONPATH", *(prefix / _PYTHON_DIR for prefix in built))
    return variables


def package_files(name: str, dependency: str, interfaces: dict[str, str]) -> dict[str, str]:
    """The files of a package with these interfaces, by their paths."""
    facts = {"name": name, "dependency": dependency, "files": " ".join(interfaces)}
    return interfaces | {"package.xml": _PACKAGE.format(**facts), "CMakeLists.txt": _CMAKE.format(**facts)}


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
def _built(name: str, cache: Path) -> Path | None:
    """The prefix that holds a package, built on first use; None, with one warning, if it cannot be."""
    files = package_files(name, "geometry_msgs", _INTERFACES[name])
    prefix = cache / name / build_key(files)
    try:
        if not prefix.is_dir():
            _build_once(prefix, files)
        prefix = _loadable(prefix)
    except OSError as error:
        cause = str(error)
    except subprocess.CalledProcessError:
        cause = f"the build failed, see {prefix.with_suffix('.log')}"
    else:
        return prefix
    log.warning(
        "%s, because %s could not be built: %s. "
        "Scores and bags are not affected. The build needs a C++ compiler, make and Python's headers "
        "(sudo apt-get install g++ make python3-dev).",
        *(_WITHOUT[name], name, cause),
    )
    return None


def _loadable(prefix: Path) -> Path:
    """No library loads from a disk that is mounted noexec, as homes and caches on shared machines can be."""
    if not _is_noexec(prefix):
        return prefix
    if _is_noexec(private_folder()):
        raise OSError(f"{prefix} and TMPDIR are mounted noexec; set INDUSTRYNAV_CACHE to another disk")
    return shutil.copytree(prefix, private_folder() / prefix.parent.name)


def _is_noexec(folder: Path) -> bool:
    return bool(os.statvfs(folder).f_flag & os.ST_NOEXEC)


def build_key(files: dict[str, str]) -> str:
    """A folder's name that changes with the package, the wheels and Python."""
    wheels = sorted(path.name for path in _site_packages().glob("ros_*.dist-info"))
    digest = hashlib.sha256(repr((wheels, files)).encode()).hexdigest()
    return f"{sys.implementation.cache_tag}-{digest[:12]}"


def _build_once(prefix: Path, files: dict[str, str]) -> None:
    """Build while other runs wait. `prefix` appears whole or not at all."""
    prefix.parent.mkdir(parents=True, exist_ok=True)
    (prefix.parent / "COLCON_IGNORE").touch()
    with FileLock(prefix.with_suffix(".lock")):
        if not prefix.is_dir():
            log.info("Building %s into %s. This happens once.", prefix.parent.name, prefix)
            partial = prefix.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            with tempfile.TemporaryDirectory() as scratch:
                shutil.copytree(build_messages(files, Path(scratch), prefix.with_suffix(".log")), partial)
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

"""Importing a user's planner, and finding the further modules of their own that it imports."""

import ast
import importlib
import importlib.util
import sys
import sysconfig
import traceback
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import read_text, user_path


def import_planner_module(where: str) -> ModuleType:
    """Import a module or a .py file. As with `python -m`, the current folder is searched too."""
    if not where.lower().endswith(".py"):
        with _importing(where, Path.cwd(), " Run from its folder, install it, or give FILE.py:Class."):
            return importlib.import_module(where)
    source, path = read_text(user_path(where)), user_path(where).resolve()
    # The file's own name could hide another module, such as `random` or a planner in another folder.
    module = ModuleType(f"industrynav_planner_{zlib.crc32(bytes(path)):x}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    with _importing(where, path.parent):
        exec(compile(source, path, "exec"), vars(module))
    return module


@contextmanager
def _importing(where: str, folder: Path, if_missing: str = "") -> Iterator[None]:
    """The folder comes first for this import, and afterwards last, where it can hide no other module."""
    sys.path[:] = [str(folder), *dict.fromkeys([*sys.path, str(folder)])]
    try:
        yield
    except (Exception, SystemExit) as error:
        advice = if_missing if isinstance(error, ModuleNotFoundError) else ""
        raise InputError(f"Cannot import the planner from {where}{_described(error)}.{advice}") from None
    finally:
        with suppress(ValueError):  # The module may have changed the path itself.
            sys.path.remove(str(folder))


def _described(error: BaseException) -> str:
    if isinstance(error, SyntaxError) and error.text:
        return f" ({error.filename}, line {error.lineno}): {error.msg}, in {error.text.strip()!r:.100}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
    place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    return f"{place}: {type(error).__name__}: {error}"


_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}


def own_modules(files: Iterable[Path], names: Iterable[str], packages: Iterable[str]) -> dict[str, Path]:
    """The file of each module in `names`, and of all that those and `files` import, even inside a function.

    Installed libraries are left out, except for the top-level `packages`.
    """
    waiting = [*names, *(name for file in files for name in _imported_by(file, ""))]
    packages, seen, found = set(packages), set(), {}
    while waiting:
        if (name := waiting.pop()) in seen:
            continue
        seen.add(name)
        waiting += filter(None, [name.rpartition(".")[0]])
        spec = _spec(name)
        if spec and spec.origin and spec.has_location and _is_own(name, Path(spec.origin), packages):
            found[name] = Path(spec.origin)
            waiting += _imported_by(found[name], spec.parent or "")
    return dict(sorted(found.items()))


def _spec(name: str) -> ModuleSpec | None:
    """Like `importlib.util.find_spec`, but without importing the packages above the module."""
    if name in sys.modules:
        return getattr(sys.modules[name], "__spec__", None)
    parent, _, last = name.rpartition(".")
    if not parent:
        return importlib.util.find_spec(name)
    folders = getattr(_spec(parent), "submodule_search_locations", None)
    # By its last name, since a folder without __init__.py would look its parent up in sys.modules.
    if spec := folders and PathFinder.find_spec(last, list(folders)):
        spec.name = name
    return spec or None


def _is_own(name: str, file: Path, packages: set[str]) -> bool:
    package = name.partition(".")[0]
    is_library = _LIBRARY_FOLDERS & set(file.parts) or file.is_relative_to(sysconfig.get_path("stdlib"))
    return package != "industrynav_ros" and file.is_file() and (package in packages or not is_library)


def _imported_by(file: Path, package: str) -> Iterator[str]:
    """The dotted names that a file imports. Some are of functions, classes or modules not installed."""
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # A compiled module, or one that fails when it is imported.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level <= len(package.split(".")) * bool(package):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)

"""Finding the user's own modules that a planner imports, so that a run can hash them."""

import ast
import importlib
import importlib.util
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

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

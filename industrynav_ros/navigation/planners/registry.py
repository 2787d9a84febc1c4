"""The table of built-in planners, and loading a user's own, named as `module:Class`.

To add a built-in planner, subclass `Planner` (base.py) in a new module of this folder, and add a line to
`BUILT_IN`. `simple.py` is the shortest example. `--planner`, completion and every engine read this table.
Only `vlm` and users' own planners are given a model.
"""

import ast
import importlib
import importlib.util
import inspect
import sys
import sysconfig
import traceback
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.files import read_text, user_path
from industrynav_ros.navigation.planners.base import Planner

BUILT_IN = {
    "vlm": "vlm:VlmPlanner",
    "mapper": "mapper:MapperPlanner",
    "oracle": "oracle:OraclePlanner",
    "greedy": "simple:GreedyPlanner",
    "blind": "blind:BlindPlanner",
    "random": "simple:RandomPlanner",
    "human": "human:HumanPlanner",
}
"""Each name's module in this folder, and its class. A module is imported only when its planner is used."""
EXTERNAL = "external"
"""A ROS node of the user's own. It has no class here."""
NAMES = (*BUILT_IN, EXTERNAL)


@dataclass(frozen=True)
class _Loaded:
    """A planner's class, its source files, the user's modules that they import, and the bytes of each."""

    kind: type[Planner]
    files: list[Path]
    imports: dict[str, Path]
    contents: dict[Path, bytes]


def planner_class(name: str) -> type[Planner]:
    """The class for a built-in name, `module:Class` or `file.py:Class`. Raises InputError if it is unfit."""
    return _load(name).kind


def planner_code(name: str) -> dict[Path, bytes]:
    """The files that define a user's planner and its bases, its own first. A built-in planner has none."""
    return {} if name in NAMES else {file: _as_loaded(name, file) for file in _load(name).files}


def planner_imports(name: str) -> dict[str, bytes]:
    """The code of each further module of the user's own that their planner imports, by the module's name."""
    modules = {} if name in NAMES else _load(name).imports
    return {module: _as_loaded(name, file) for module, file in modules.items()}


def _as_loaded(name: str, file: Path) -> bytes:
    """The file's bytes at import. Raises InputError if it has changed since, as its hash would then lie."""
    loaded = _load(name).contents[file]
    if not file.is_file() or file.read_bytes() != loaded:
        raise InputError(f"{file} has changed since this process imported it. Start Python again.")
    return loaded


@cache
def _load(name: str) -> _Loaded:
    before = set(sys.modules)
    found = _find(name)
    modules = [base.__module__ for base in found.__mro__ if issubclass(base, Planner)]
    own = [sys.modules[module] for module in modules if not module.startswith("industrynav_ros.")]
    files = [Path(file) for module in own if (file := getattr(module, "__file__", None))]
    # Those that came with it include the ones that it imports by a computed name.
    names = [*(module.__name__ for module in own), *(sys.modules.keys() - before)] if own else []
    imported = own_modules(files, names, (module.__name__.partition(".")[0] for module in own))
    imports = {module: file for module, file in imported.items() if file not in files}
    return _Loaded(found, files, imports, {file: file.read_bytes() for file in (*files, *imports.values())})


def _find(name: str) -> type[Planner]:
    target = f"{__package__}.{BUILT_IN[name]}" if name in BUILT_IN else name
    where, _, class_name = target.rpartition(":")
    if not where:
        raise InputError(f"{unknown('planner', name, NAMES)} Name a planner of your own as module:Class.")
    module = _imported(where)
    found = getattr(module, class_name, None)
    if found is None:
        classes = [key for key, value in vars(module).items() if inspect.isclass(value)]
        raise InputError(f"{where}: {unknown('class', class_name, classes)}")
    if not (inspect.isclass(found) and issubclass(found, Planner)) or inspect.isabstract(found):
        raise InputError(f"{name} must be a subclass of industrynav_ros.Planner that defines decide().")
    _check_signatures(found, name)
    return found


def _check_signatures(kind: type[Planner], name: str) -> None:
    """Calling it wrongly would fail in our code, with a traceback that shows no line of the user's."""
    if inspect.iscoroutinefunction(kind.decide) or inspect.isgeneratorfunction(kind.decide):
        raise InputError(f"{name}: decide() must return its answer. Write it without `async` and `yield`.")
    for method, arguments in (("__init__", ("self", "context")), ("decide", ("self", "observation"))):
        try:
            if inspect.isfunction(function := inspect.getattr_static(kind, method)):
                inspect.signature(function, follow_wrapped=False).bind(*arguments)
        except TypeError as error:
            raise InputError(f"{name}: write {method}({', '.join(arguments)}); now it has {error}.") from None


def _imported(where: str) -> ModuleType:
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

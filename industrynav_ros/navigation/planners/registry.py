"""The table of built-in planners, and loading a user's own, named as `module:Class`.

To add a built-in planner, subclass `Planner` (base.py) in a new module of this folder, and add a line to
`BUILT_IN`. `simple.py` is the shortest example. `--planner`, completion and every engine read this table.
Only `vlm` and users' own planners are given a model.
"""

import inspect
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.files import user_path
from industrynav_ros.navigation.planners.base import Planner
from industrynav_ros.navigation.planners.learned.planner import LearnedPlanner
from industrynav_ros.navigation.planners.user_code import import_planner_module, own_modules
from industrynav_ros.navigation.stack import STACK

BUILT_IN = {
    "vlm": "vlm:VlmPlanner",
    "navigator": "navigator:NavigatorPlanner",
    "mapper": "mapper:MapperPlanner",
    "oracle": "oracle:OraclePlanner",
    "spotter": "spotter.planner:SpotterPlanner",
    "learned": "learned.planner:LearnedPlanner",
    "greedy": "simple:GreedyPlanner",
    "bug": "bug:BugPlanner",
    "blind": "blind:BlindPlanner",
    "random": "simple:RandomPlanner",
    "human": "human:HumanPlanner",
}
"""Each name's module in this folder, and its class. A module is imported only when its planner is used."""
EXTERNAL = "external"
"""A ROS node of the user's own. It has no class here."""
NAMES = (*BUILT_IN, EXTERNAL, STACK)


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


def learned_class(name: str) -> type[LearnedPlanner] | None:
    """The planner's class, if it is `learned` or a user's subclass of that."""
    kind = None if name in (EXTERNAL, STACK) else planner_class(name)
    return kind if kind and issubclass(kind, LearnedPlanner) else None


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


def _load(name: str) -> _Loaded:
    where = name.rpartition(":")[0]
    return _load_once(name, user_path(where).resolve() if where.lower().endswith(".py") else None)


@cache
def _load_once(name: str, _file: Path | None) -> _Loaded:
    """The file is part of the key, since a relative name means another one in another folder."""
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
        own = "Name a planner of your own as module:Class or file.py:Class."
        raise InputError(f"{unknown('planner', name, NAMES)} {own}")
    module = import_planner_module(where)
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

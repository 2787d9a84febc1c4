"""Finding a planner's class: a built-in by name, or a researcher's own as `module:Class`."""

import importlib
import importlib.util
import inspect
import os
import sys
import traceback
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType

from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.files import user_path
from industrynav_ros.planners.base import Planner

EXTERNAL = "external"
"""A ROS node of the user's own. It has no class here."""
_BUILT_IN = {
    "vlm": "vlm:VlmPlanner",
    "mapper": "mapper:MapperPlanner",
    "oracle": "oracle:OraclePlanner",
    "greedy": "greedy:GreedyPlanner",
    "blind": "blind:BlindPlanner",
    "random": "wander:RandomPlanner",
    "human": "human:HumanPlanner",
}
NAMES = (*_BUILT_IN, EXTERNAL)


def planner_class(name: str) -> type[Planner]:
    return _load(name)[0]


def planner_code(name: str) -> dict[Path, bytes]:
    """The files that define a user's planner and its bases, its own first. A built-in planner has none."""
    code = {} if name in NAMES else _load(name)[1]
    if changed := [
        file for file, loaded in code.items() if not file.is_file() or file.read_bytes() != loaded
    ]:
        raise InputError(f"{changed[0]} has changed since this process imported it. Start Python again.")
    return code


@cache
def _load(name: str) -> tuple[type[Planner], dict[Path, bytes]]:
    found = _find(name)
    modules = [base.__module__ for base in found.__mro__ if issubclass(base, Planner)]
    own = [sys.modules[module] for module in modules if not module.startswith("industrynav_ros.")]
    files = [Path(file) for module in own if (file := getattr(module, "__file__", None))]
    return found, {file: file.read_bytes() for file in files}


def _find(name: str) -> type[Planner]:
    target = f"{__package__}.{_BUILT_IN[name]}" if name in _BUILT_IN else name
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
    path = Path(os.path.realpath(user_path(where))) if where.endswith(".py") else None
    if path and not os.path.isfile(path):  # noqa: PTH113
        raise InputError(f"The planner's file {where} does not exist.")
    folder = str(path.parent if path else Path.cwd())
    # The folder comes first for this import, and afterwards last, where it can hide no other module.
    sys.path[:] = [folder, *dict.fromkeys([*sys.path, folder])]
    try:
        return _from_file(path) if path else importlib.import_module(where)
    except (Exception, SystemExit) as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__)[1:] if f.name == "<module>"]
        place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
        raise InputError(
            f"Cannot import the planner from {where}{place}: {type(error).__name__}: {error}. "
            "Run from its folder, install it, or give FILE.py:Class."
        ) from None
    finally:
        with suppress(ValueError):  # The module may have changed the path itself.
            sys.path.remove(folder)


def _from_file(path: Path) -> ModuleType:
    # The file's own name could hide another module, such as `random` or a planner in another folder.
    name = f"industrynav_planner_{zlib.crc32(bytes(path)):x}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec
    assert spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module

"""What reading ten times the usual input costs, in CPU time, for each kind of input.

Each module here has `CASES`. A case takes a folder and a factor, writes an input of that many times the usual
size, and returns a function that reads it.
"""

import argparse
import importlib
import json
import pkgutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

Case = Callable[[Path, int], Callable[[], object]]
FACTOR = 10
CEILING = 20
"""Room for sorting and for caches that overflow. Quadratic work would give 100."""
ENOUGH_SECONDS = 0.3


def all_cases() -> dict[str, Case]:
    here = Path(__file__).parent
    sys.path.insert(0, str(here.parent))
    sys.path.remove(str(here))  # So that a module here hides no library of the same name.
    names = [module.name for module in pkgutil.iter_modules([str(here)]) if module.name != "__main__"]
    modules = [importlib.import_module(f"{here.name}.{name}") for name in names]
    return {name: case for module in modules for name, case in getattr(module, "CASES", {}).items()}


def seconds(case: Case, factor: int) -> float:
    """The mean of as many reads as can be timed well."""
    with tempfile.TemporaryDirectory() as folder:
        read = case(Path(folder), factor)
        start, reads = time.process_time(), 0
        while (spent := time.process_time() - start) < ENOUGH_SECONDS:
            read()
            reads += 1
    return spent / reads


def measure(case: Case) -> dict[str, float]:
    seconds(case, 1)  # Pays for imports.
    usual, large = seconds(case, 1), seconds(case, FACTOR)
    return {
        "usual_ms": round(usual * 1e3, 2),
        "large_ms": round(large * 1e3, 2),
        "ratio": round(large / usual, 1),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only the cases whose names contain one of these")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    chosen = {n: case for n, case in all_cases().items() if any(part in n for part in options.names or [""])}
    results = {name: measure(case) for name, case in chosen.items()}
    missed = [name for name, result in results.items() if result["ratio"] > CEILING]
    if options.json:
        print(json.dumps({"cases": results, "missed": missed}, indent=2))
    else:
        for name, r in results.items():
            print(f"{name:32} {r['usual_ms']:10.2f} ms {r['large_ms']:10.2f} ms  x{r['ratio']}")
        print(f"over x{CEILING}: {', '.join(missed) or 'none'}")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())

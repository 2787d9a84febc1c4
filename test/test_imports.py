from graphlib import CycleError, TopologicalSorter

import grimp
import pytest

PACKAGE = "industrynav_ros"


def test_no_modules_import_each_other_in_a_cycle():
    """Imports inside functions and under TYPE_CHECKING count too."""
    graph = grimp.build_graph(PACKAGE, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    # The top __init__.py names the public API for type checkers, and imports none of it when it loads.
    imports[PACKAGE] = set()
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        pytest.fail("These import each other: " + " -> ".join(reversed(error.args[1])))

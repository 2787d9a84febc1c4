"""Starts the `industrynav` command, also as `python -m industrynav_ros`, and the nodes' executables."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def main() -> None:
    with _naming_missing_dependencies():
        from industrynav_ros.cli.main import main as command

        command()


def node() -> None:
    """The name under which it is started says which node it is."""
    with _naming_missing_dependencies():
        from industrynav_ros.cli.nodes import main as run

        run(Path(sys.argv[0]).name)


@contextmanager
def _naming_missing_dependencies() -> Iterator[None]:
    """colcon installs a package without its dependencies."""
    try:
        yield
    except ImportError as error:
        sys.exit(
            f"Error: {sys.executable} lacks a dependency of industrynav_ros: {error}. "
            "In a colcon workspace, run scripts/workspace of the checkout. Elsewhere, install it with pip."
        )


if __name__ == "__main__":
    main()

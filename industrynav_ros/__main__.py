"""Starts the `industrynav` command, also as `python -m industrynav_ros`."""

import json
import os
import sys


def main() -> None:
    """colcon installs a package without its dependencies."""
    sys.argv += json.loads(os.environ.pop("INDUSTRYNAV_ARGUMENTS", "[]"))  # From our launch files.
    try:
        from industrynav_ros.cli.main import main as command

        command()
    except ImportError as error:
        sys.exit(
            f"Error: {sys.executable} lacks a dependency of industrynav_ros: {error}. "
            "In a colcon workspace, run scripts/workspace of the checkout. Elsewhere, install it with pip."
        )


if __name__ == "__main__":
    main()

"""Sets up what is missing for this checkout, and talks only on stderr. Needs only the standard library.

prepare extras [NAME ...]   prints the folder of the virtual environment, with these extras in it
prepare tests               the same, with all that the tests need
prepare run [ARG ...]       becomes `industrynav ARG ...`, with the extras that the arguments call for
"""

from __future__ import annotations

import os
import signal
import sys

from environment import VENV, install, install_sdk
from extras import FOR_TESTS, called_for
from steps import SetupError, succeeds

COMMAND = VENV / "bin" / "industrynav"


def prepare(extras: set[str]) -> None:
    """What comes after the environment is optional: whatever lacks it says so."""
    install(extras)
    if "dev" in extras:
        install_sdk()
    if "serve" in extras:
        succeeds([COMMAND, "serve", "--install-pyodide"])


def main(mode: str, *arguments: str) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that pip ends with us.
    if mode == "run":
        prepare(called_for(list(arguments)))
        os.execv(COMMAND, [COMMAND.name, *arguments])
    prepare(FOR_TESTS if mode == "tests" else set(arguments))
    print(VENV)


try:
    main(*sys.argv[1:])
except (SetupError, OSError) as error:
    sys.exit(f"industrynav: {error}")
except KeyboardInterrupt:
    sys.exit(130)

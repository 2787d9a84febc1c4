"""The Chromium on PATH, kept off the network."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

PROGRAM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
_QUIET = ("gpu", "quic", "background-networking", "component-update", "sync")


@contextmanager
def chromium():
    expect.set_options(timeout=60_000)  # Its own 5 s are too few on a busy machine.
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{feature}" for feature in _QUIET)]
        flags += ["--js-flags=--liftoff-only"]  # Optimising Pyodide takes longer than any test runs it.
        lean, variables = Path(__file__).with_name("lean-chromium"), os.environ | {"CHROMIUM": PROGRAM}
        browser = playwright.chromium.launch(executable_path=lean, args=flags, env=variables)
        yield browser
        browser.close()

import shlex
import sys
from pathlib import Path

import pytest

from industrynav_ros.core import extras
from industrynav_ros.core.errors import InputError

PIP = [sys.executable, "-m", "pip", "install"]


def command_under(root, monkeypatch):
    monkeypatch.setattr(extras, "__file__", str(root / "industrynav_ros" / "core" / "extras.py"))
    return shlex.split(extras.how_to_add("city").partition(": ")[2])


def test_in_a_checkout_the_command_names_its_folder_from_anywhere(tmp_path, monkeypatch):
    root = Path(tmp_path, "my clone").resolve()
    root.mkdir()
    (root / "setup.py").touch()
    assert command_under(root, monkeypatch) == [*PIP, "-e", f"{root}[city]"]


def test_once_installed_the_command_names_the_package(tmp_path, monkeypatch):
    assert command_under(tmp_path / "site-packages", monkeypatch) == [*PIP, "industrynav_ros[city]"]


def test_only_the_modules_that_are_missing_are_named():
    extras.require_extra("city", "This", "json")
    with pytest.raises(InputError, match=r"^This needs no_such and none_such\. Install the `city` extra"):
        extras.require_extra("city", "This", "no_such", "json", "none_such")


def name_setup_program(folder, monkeypatch, body):
    (setup := folder / "setup").write_text(f"#!/bin/sh\ncd {shlex.quote(str(folder))}\n{body}\n")
    setup.chmod(0o755)
    monkeypatch.setenv("INDUSTRYNAV_SETUP", str(setup))
    monkeypatch.syspath_prepend(folder)


def test_under_the_script_a_missing_extra_is_installed_once(tmp_path, monkeypatch, capfd):
    name_setup_program(tmp_path, monkeypatch, 'echo "$@" | tee -a asked; touch late_arrival.py')
    extras.require_extra("city", "This", "json")
    extras.require_extra("video", "This", "late_arrival")
    extras.require_extra("video", "This", "late_arrival")
    assert (tmp_path / "asked").read_text() == "video\n"
    assert capfd.readouterr().out == ""


def test_an_extra_that_cannot_be_installed_is_refused(tmp_path, monkeypatch):
    name_setup_program(tmp_path, monkeypatch, "exit 1")
    with pytest.raises(InputError, match="Install the `video` extra"):
        extras.require_extra("video", "This", "no_such")

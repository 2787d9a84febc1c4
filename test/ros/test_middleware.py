"""Cyclone DDS's settings, as its own library reads them."""

import ctypes.util
import os
import re
import subprocess
import sys

import pytest

from industrynav_ros.ros.middleware import cyclone_variables
from support.runs import PATIENCE

CYCLONE = ctypes.util.find_library("ddsc")
needs_cyclone = pytest.mark.skipif(not CYCLONE, reason="needs Cyclone DDS's library, libddsc")
# What rmw_cyclonedds puts before CYCLONEDDS_URI to stay on localhost. For Jazzy, the interface is the test's.
LOOPBACK = '<General><Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces></General>'
JAZZY = "<Discovery><ParticipantIndex>auto</><MaxAutoParticipantIndex>32</></Discovery>"
# Each of Cyclone's domains takes a participant index, as a process does. All here use the ports of one.
START = """
import ctypes, os, sys
library, config, count = ctypes.CDLL(sys.argv[1]), sys.argv[2].encode(), int(sys.argv[3])
print(sum(library.dds_create_domain(number, config) > 0 for number in range(count)), flush=True)
os._exit(0)
"""


@pytest.fixture(autouse=True)
def no_settings_of_the_user(monkeypatch):
    monkeypatch.delenv("CYCLONEDDS_URI", raising=False)


def start(count, *sources):
    """How many of `count` participants start, and the settings that Cyclone says it uses."""
    domain = f"<Discovery><ExternalDomainId>{os.environ['ROS_DOMAIN_ID']}</></Discovery>"
    tracing = "<Tracing><Category>config</><OutputFile>stderr</></Tracing>"
    config = ",".join([LOOPBACK, domain, tracing, *sources])
    command = [sys.executable, "-I", "-S", "-c", START, CYCLONE, config, str(count)]
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=PATIENCE)
    return int(done.stdout), dict(re.findall(r"Discovery/(\w+)/#text: (.*) \{", done.stderr))


def ours(simulated):
    return cyclone_variables(simulated)["CYCLONEDDS_URI"]


@needs_cyclone
@pytest.mark.parametrize("distribution", ["", JAZZY], ids=["humble", "jazzy"])
def test_forty_participants_start_on_localhost(distribution):
    assert start(40, distribution, ours(simulated=False))[0] == 40


@needs_cyclone
@pytest.mark.parametrize(("simulated", "lease"), [(True, "1 hr"), (False, "10 s")])
def test_only_a_simulation_has_a_lease_of_an_hour(simulated, lease):
    started, settings = start(1, ours(simulated))
    assert (started, settings["LeaseDuration"]) == (1, lease)


@needs_cyclone
@pytest.mark.parametrize("form", ["{xml}", "{path}", "file://{path}"])
def test_the_users_own_settings_count_and_ours_fill_in_the_rest(form, monkeypatch, tmp_path):
    discovery = "<Discovery><LeaseDuration>7 s</LeaseDuration></Discovery>"
    xml = f'<CycloneDDS><Domain id="any">{discovery}</Domain></CycloneDDS>'
    (path := tmp_path / "mine.xml").write_text(xml)
    monkeypatch.setenv("CYCLONEDDS_URI", form.format(xml=xml, path=path))
    started, settings = start(1, ours(simulated=True))
    assert (started, settings["LeaseDuration"], settings["MaxAutoParticipantIndex"]) == (1, "7 s", "99")


def test_the_users_own_settings_come_last(monkeypatch):
    monkeypatch.setenv("CYCLONEDDS_URI", "file:///etc/mine.xml")
    assert ours(simulated=True).endswith("</CycloneDDS>,file:///etc/mine.xml")


@pytest.mark.parametrize(("domain", "highest"), [("0", 99), ("231", 99), ("232", 62)])
def test_the_highest_index_still_has_a_port(domain, highest, monkeypatch):
    # The ports of domain 232 begin at 65410, two to a participant, so 63 fit.
    monkeypatch.setenv("ROS_DOMAIN_ID", domain)
    assert f"<MaxAutoParticipantIndex>{highest}<" in ours(simulated=False)

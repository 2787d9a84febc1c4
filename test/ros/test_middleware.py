"""Cyclone DDS's settings, as its own library reads them, and the search for Zenoh's router."""

import ctypes.util
import os
import re
import socket
import subprocess
import sys

import pytest

from industrynav_ros.ros import middleware
from industrynav_ros.ros.middleware import check_middleware, cyclone_variables
from support.runs import PATIENCE, command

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
    for name in ("CYCLONEDDS_URI", "ZENOH_CONFIG_OVERRIDE", "ZENOH_SESSION_CONFIG_URI"):
        monkeypatch.delenv(name, raising=False)


def start(count, *sources):
    """How many of `count` participants start, and the settings that Cyclone says it uses."""
    domain = f"<Discovery><ExternalDomainId>{os.environ['ROS_DOMAIN_ID']}</></Discovery>"
    tracing = "<Tracing><Category>config</><OutputFile>stderr</></Tracing>"
    config = ",".join([LOOPBACK, domain, tracing, *sources])
    words = [sys.executable, "-I", "-S", "-c", START, CYCLONE, config, str(count)]
    done = subprocess.run(words, capture_output=True, text=True, check=True, timeout=PATIENCE)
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


@pytest.fixture
def humble_on_localhost(monkeypatch):
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_cyclonedds_cpp")
    monkeypatch.setenv("ROS_DISTRO", "humble")
    monkeypatch.setenv("ROS_LOCALHOST_ONLY", "1")


@needs_cyclone
@pytest.mark.usefixtures("humble_on_localhost")
def test_the_line_that_doctor_gives_lifts_humbles_limit_for_the_users_programs():
    [found] = check_middleware()
    setting = re.search("export CYCLONEDDS_URI='(.*)'", found.text)[1]
    assert (found.verdict, start(30)[0] <= 10, start(30, setting)[0]) == ("warn", True, 30)


@pytest.mark.usefixtures("humble_on_localhost")
@pytest.mark.parametrize(
    "change",
    ["ROS_DISTRO=jazzy", "ROS_LOCALHOST_ONLY=0", "CYCLONEDDS_URI=mine.xml", "RMW_IMPLEMENTATION="],
)
def test_doctor_is_silent_where_that_limit_does_not_hold(change, monkeypatch):
    monkeypatch.setenv(*change.split("="))
    assert list(check_middleware()) == []


@pytest.fixture
def router(monkeypatch):
    """A port of the test's own, which refuses connections until the test listens on it."""
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_zenoh_cpp")
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        server.setblocking(False)
        yield server


def address(server):
    return "{}:{}".format(*server.getsockname())


def verdict():
    [found] = check_middleware()
    return found.verdict


def test_the_default_router_is_found_without_connecting_to_it(router, monkeypatch):
    monkeypatch.setattr(middleware, "ZENOH_PORT", router.getsockname()[1])
    monkeypatch.setenv("ZENOH_CONFIG_OVERRIDE", "transport/shared_memory/enabled=true")
    [found] = check_middleware()
    assert (found.verdict, found.text.endswith("ros2 run rmw_zenoh_cpp rmw_zenohd")) == ("FAIL", True)
    router.listen()
    assert verdict() == "ok"
    with pytest.raises(BlockingIOError):
        router.accept()


def test_a_missing_router_only_warns_if_the_user_has_set_up_scouting(router, monkeypatch):
    monkeypatch.setattr(middleware, "ZENOH_PORT", router.getsockname()[1])
    monkeypatch.setenv("ZENOH_CONFIG_OVERRIDE", "scouting/multicast/enabled=true")
    assert verdict() == "warn"


def test_a_router_that_an_override_names_is_connected_to_and_sent_nothing(router, monkeypatch):
    monkeypatch.setenv("ZENOH_CONFIG_OVERRIDE", f'mode="client";connect/endpoints=["tcp/{address(router)}"]')
    assert verdict() == "FAIL"
    router.listen()
    assert verdict() == "ok"
    with router.accept()[0] as connection:
        assert connection.recv(1) == b""


def test_of_a_session_file_only_the_endpoints_to_connect_to_are_tried(router, monkeypatch, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        other.setblocking(False)
        (file := tmp_path / "session.json5").write_text(f"""{{
          /* connect: {{ endpoints: ["tcp/{address(other)}"] }}, */
          listen: {{ endpoints: ["tcp/{address(other)}"] }},
          connect: {{
            timeout_ms: {{ router: -1, peer: -1 }},
            endpoints: [
              // "tcp/{address(other)}",
              'tcp/{address(router)}#iface=lo',
            ],
          }},
        }}""")
        monkeypatch.setenv("ZENOH_SESSION_CONFIG_URI", str(file))
        assert verdict() == "warn"
        router.listen()
        assert verdict() == "ok"
        with pytest.raises(BlockingIOError):
            other.accept()


@pytest.mark.usefixtures("router")
@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("ZENOH_CONFIG_OVERRIDE", "connect/endpoints=[]", "warn"),
        ("ZENOH_CONFIG_OVERRIDE", 'connect/endpoints=["serial/none"]', "warn"),
        ("ZENOH_CONFIG_OVERRIDE", 'connect/endpoints=["tcp/[::1", "tcp/127.0.0.1:99999", "tcp/:"]', "FAIL"),
        ("ZENOH_SESSION_CONFIG_URI", "missing.json5", "FAIL"),
    ],
)
def test_settings_that_name_no_usable_router_are_reported(name, value, expected, monkeypatch):
    monkeypatch.setenv(name, value)
    assert verdict() == expected


@pytest.mark.slow
def test_the_doctor_command_reports_a_missing_router(router):
    override = f'connect/endpoints=["tcp/{address(router)}"]'
    run = command("doctor", env={"RMW_IMPLEMENTATION": "rmw_zenoh_cpp", "ZENOH_CONFIG_OVERRIDE": override})
    assert f"FAIL Zenoh    No router listens on {address(router)}." in run.stdout

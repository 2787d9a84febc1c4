import errno
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from industrynav_ros import InputError
from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.ros.environment import ros_is_available
from industrynav_ros.ros.namespaces import domain_id, held_name, held_namespace
from support.runs import needs_ros

AS_NOBODY = """
import os, sys
from industrynav_ros.ros.namespaces import held_namespace
os.setuid(65534)
with held_namespace(sys.argv[1], insist=False) as name:
    print(name, end="")
"""
WITH_A_FORKED_WORKER = """
import multiprocessing, os
from industrynav_ros.ros.namespaces import held_namespace
with held_namespace("/forked"):
    pool = multiprocessing.get_context("fork").Pool(1)
    assert pool.apply(os.getppid) == os.getpid()
    with held_namespace("/forked", insist=False) as name:
        print(name)
with pool, held_namespace("/forked", insist=False) as name:
    print(name)
"""


def test_a_namespace_in_use_is_refused_if_it_was_named_and_else_the_next_is_taken():
    with held_namespace("/held/") as first, held_namespace("held", insist=False) as second:
        assert (first, second) == ("/held", "/held/run2")
        with pytest.raises(InputError, match="using the namespace /held"), held_namespace("held"):
            pass
    with held_namespace("held") as again:
        assert again == "/held"


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to be two users")
def test_another_users_run_holds_a_namespace_only_while_it_lasts():
    name = f"/shared{os.getpid()}"

    def that_of_nobody():
        words = [sys.executable, "-c", AS_NOBODY, name]
        return subprocess.check_output(words, cwd=Path(__file__).parents[2], text=True)

    assert that_of_nobody() == name
    with held_namespace(name):
        assert that_of_nobody() == f"{name}/run2"
    assert that_of_nobody() == name


def test_a_worker_forked_during_a_run_neither_frees_its_namespace_nor_keeps_it():
    words = [sys.executable, "-c", WITH_A_FORKED_WORKER]
    said = subprocess.check_output(words, cwd=Path(__file__).parents[2], text=True)
    assert said.split() == ["/forked/run2", "/forked"]


def test_a_system_that_denies_the_hold_is_not_taken_for_another_run(monkeypatch):
    def deny(*_):
        raise OSError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(socket.socket, "bind", deny)
    with pytest.raises(IndustryNavError, match="Permission denied"), held_namespace(None):
        pass


def test_a_topic_too_long_for_a_sockets_name_is_held_too():
    topic = "/held" * 60
    with held_name(topic, "free"), pytest.raises(InputError, match="taken"), held_name(topic, "taken"):
        pass


@pytest.mark.parametrize("text", ["233", "-1", "one", "٣", "9" * 5000], ids=range(5))
def test_a_domain_that_dds_lacks_is_refused(monkeypatch, text):
    monkeypatch.setenv("ROS_DOMAIN_ID", text)
    with pytest.raises(InputError, match="from 0 to 232"):
        domain_id()


@needs_ros
def test_a_middleware_that_is_not_installed_is_named(monkeypatch):
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_pigeons")
    with pytest.raises(InputError, match="RMW_IMPLEMENTATION is 'rmw_pigeons'"):
        ros_is_available()

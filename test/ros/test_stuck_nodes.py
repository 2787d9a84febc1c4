"""A node that cannot run Python any more holds up nobody, and is not left behind."""

import os
import signal
from contextlib import closing
from pathlib import Path

import pytest

from industrynav_ros import InputError
from industrynav_ros.ros.environment import local_environment
from industrynav_ros.ros.processes.group import NodeGroup
from industrynav_ros.ros.processes.supervisor import NodeSpec
from support.runs import needs_ros, wait_until

pytestmark = [pytest.mark.slow, needs_ros]


def stuck(output=2, **nodes):
    environment = local_environment()
    paths = [str(Path(__file__).parents[1]), environment.get("PYTHONPATH")]
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    specs = {name: NodeSpec("support.stuck_node", "/stuck", (when,)) for name, when in nodes.items()}
    return closing(NodeGroup(specs, environment, output=output))


def test_the_outcome_of_a_node_that_sticks_as_it_leaves_dds_still_counts(capfd):
    with stuck(done="after its work", failed="after an error", buggy="after a bug") as group:
        wait_until(lambda: len(group.ended()) == 3, "the end of every node")
        assert (group.ended()["done"], group.supervisor.result) == (0, "its result")
        assert group.ended()["failed"] != 0
        assert isinstance(group.supervisor.error, InputError)
    assert "IndexError" in capfd.readouterr().err


def test_a_node_that_sticks_at_work_is_killed_without_the_supervisor(tmp_path):
    with (said := tmp_path / "said").open("wb") as output, stuck(output, busy="at work") as group:
        wait_until(lambda: "sticking" in said.read_text())
        group.dismiss()  # All that a supervisor does when it is killed.
        assert wait_until(group.ended, "the end of the node") == {"busy": -signal.SIGKILL}

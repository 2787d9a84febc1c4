"""The pages that load a local model, followed as written."""

import pytest

from support.manual_commands import COMMANDS
from support.model_server import ModelServer, says
from support.reader import follow
from support.runs import needs_ros

pytestmark = pytest.mark.xdist_group("torch")


@pytest.fixture(autouse=True)
def one_thread():
    """Threads wait long for each other on a busy machine."""
    torch = pytest.importorskip("torch")
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


def test_a_served_and_a_local_model_drive(tmp_path):
    with ModelServer(script=[says("Green"), says("Yellow")]) as seeing:
        follow("docs/reference/models.md", COMMANDS, tmp_path, SEEING=seeing.url)


@needs_ros
def test_questions_are_made_answered_scored_and_trained_on(tmp_path):
    follow("docs/spatial-qa.md", COMMANDS, tmp_path)

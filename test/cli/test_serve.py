import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from industrynav_ros import Client, InputError
from industrynav_ros.city.server.app import listen
from support.runs import PATIENCE, started, wait_until


@pytest.mark.slow
def test_it_serves_on_loopback_and_ends_on_ctrl_c_in_the_middle_of_a_move(yard):
    with started("serve", "--world", yard, "--port=0", env={"INDUSTRYNAV_TOKEN": "sesame"}) as server:
        url = server.stdout.readline().strip()
        assert url.startswith("http://127.0.0.1:")
        with Client(url, "7", "sesame") as drone, Client(url, "7") as stranger, ThreadPoolExecutor() as pool:
            with pytest.raises(InputError, match="token"):
                stranger.state()
            move = pool.submit(drone.fly_by, up=400, speed=0.1)
            wait_until(lambda: drone.state().busy)
            server.send_signal(signal.SIGINT)
            said = server.communicate(timeout=PATIENCE)[1]
    assert "shutting down" in str(move.exception())
    assert (server.returncode, "Traceback" in said) == (130, False), said


@pytest.mark.parametrize(
    ("host", "port", "token", "said"),
    [
        ("0.0.0.0", 0, None, "needs a token"),
        ("::", 0, None, "needs a token"),
        ("0.0.0.0", 0, "fifteen-letters", "needs a token of 16 characters"),
        ("0.0.0.0", 0, "", "--token"),
        ("127.0.0.1", 70_000, None, "--port"),
    ],
)
def test_it_does_not_listen_where_it_should_not(host, port, token, said):
    with pytest.raises(InputError, match=said):
        listen(host, port, token)


def test_a_port_in_use_is_one_clear_error():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="already in use"):
        listen("127.0.0.1", taken.getsockname()[1], None)

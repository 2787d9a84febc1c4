"""However a program with the Python client ends, it leaves nothing moving."""

import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from industrynav_ros import AsyncClient, Client
from support.airfields import FIELD
from support.forked import Forked
from support.runs import PATIENCE, wait_until
from support.serving import TOKEN, assert_stops, later, port_of, serving, speed

pytestmark = pytest.mark.slow

MOVES = {
    "velocity": ("0", lambda drone: drone.set_velocity(vz=1)),
    "attitude": ("1", lambda drone: drone.set_attitude(pitch=0.03)),
    "a move that is not awaited": ("2", lambda drone: drone.fly_by(up=400, speed=1)),
    "throttle": ("car0", lambda car: car.drive(throttle=0.1)),
}


@pytest.mark.parametrize(("agent", "move"), MOVES.values(), ids=MOVES)
def test_closing_a_client_stops_what_it_set_moving(url, agent, move):
    with Client(url, agent, TOKEN) as watcher:
        with Client(url, agent, TOKEN, wait=False) as program:
            program.teleport(-50, -50, 0 if agent == "car0" else 20 + 10 * int(agent))
            move(program)
            program.aim(pan=1)
            wait_until(lambda: speed(watcher) > 0.1, "the start")
        assert_stops(watcher)


def test_an_async_program_that_raises_stops_its_agent(url):
    async def fly():
        async with AsyncClient(url, "3", TOKEN) as drone:
            await asyncio.gather(*(drone.set_velocity(vz=1) for _ in range(5)))
            assert later(watcher, 1).velocity[2] > 0.9
            raise ZeroDivisionError

    with Client(url, "3", TOKEN) as watcher:
        with pytest.raises(ZeroDivisionError):
            asyncio.run(fly())
        assert_stops(watcher)


@pytest.mark.parametrize(("agent", "first", "end"), [("4", "", "exit"), ("5", "drone.claim(3600)", "kill")])
def test_a_process_that_never_closes_its_client_leaves_nothing_moving(url, agent, first, end):
    lines = [
        "from industrynav_ros import Client",
        f"drone = Client({url!r}, {agent!r}, {TOKEN!r})",
        first,
        "drone.set_velocity(vz=1)",
        "input()",
    ]
    with Client(url, agent, TOKEN) as watcher:
        with Forked([sys.executable, "-c", "\n".join(lines)], stdin=subprocess.PIPE) as program:
            wait_until(lambda: speed(watcher) > 0.9, "the start")
            if end == "kill":
                program.kill()
            else:
                program.communicate(b"\n", timeout=PATIENCE)
        assert_stops(watcher)


def test_closing_leaves_alone_what_another_program_set_moving_and_a_move_that_has_ended(url):
    with Client(url, "6", TOKEN) as other:
        with Client(url, "6", TOKEN) as first:
            first.teleport(19, 0, 5)
            first.fly_by(forward=2)
        assert other.state().blocked
        with Client(url, "6", TOKEN) as second:
            second.set_velocity(vx=-1)
            other.set_velocity(vz=1)
        assert later(other, 2).velocity == pytest.approx((0, 0, 1), abs=0.01)


def test_a_client_that_threads_share_carries_on_after_a_restart_and_still_stops_its_agent():
    with serving(FIELD) as url:
        program = Client(url, "0", TOKEN)
        program.stop()
    with serving(FIELD, port=port_of(url)), Client(url, "0", TOKEN) as watcher:
        with program, ThreadPoolExecutor() as pool:
            list(pool.map(lambda _: program.set_velocity(vz=1), range(5)))
            assert later(watcher, 1).velocity[2] > 0.9
        assert_stops(watcher)


@pytest.mark.parametrize(("kind", "call"), [("Client", ""), ("AsyncClient", "asyncio.run")])
def test_a_move_goes_on_while_its_program_does_though_that_has_dropped_its_client(url, kind, call):
    made = f"{kind}({url!r}, '7', {TOKEN!r}, wait=False)"
    lines = [
        "import asyncio, contextlib, gc",
        "from industrynav_ros import AsyncClient, Client, InputError",
        f"{call}({made}.fly_by(up=400, speed=1))",
        f"{call}({made}.aim(pan=1))",
        f"with contextlib.suppress(InputError): {call}({made}.drive())",
        "gc.collect()",
        "input('sent\\n')",
    ]
    command, pipe = [sys.executable, "-c", "\n".join(lines)], subprocess.PIPE
    with Client(url, "7", TOKEN) as watcher:
        with Forked(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as program:
            assert program.stdout.readline() == "sent\n"
            assert later(watcher, 2).velocity == pytest.approx((0, 0, 1), abs=0.01)
            assert program.communicate("\n", timeout=PATIENCE) == ("", "")
        assert_stops(watcher)

import asyncio
import math
import socket

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from industrynav_ros import AsyncClient, Client, IndustryNavError, InputError, Simulation
from support.airfields import FIELD
from support.model_server import ModelServer
from support.runs import wait_until
from support.serving import TOKEN, serving


@pytest.mark.slow
def test_a_move_returns_when_it_has_finished_and_says_what_blocked_it(url):
    with Client(url, "0", TOKEN) as drone:
        assert (drone.state().landed, drone.state().position[2]) == (False, 3.5)
        drone.teleport(18, 0, 5)
        assert drone.fly_by(up=0.5).position == approx((18, 0, 5.5), abs=0.002)
        state = drone.fly_to(25, 0, 5.5)
    assert (state.blocked, state.contact.label, round(state.position[0], 2)) == (True, "tower", 19.69)


def test_sensors_read_over_http_what_they_read_in_python(url):
    with Client(url, "1", TOKEN) as remote, Simulation(FIELD) as sim:
        local = sim.add_drone(33, 0, 5, yaw=math.pi)
        remote.teleport(33, 0, 5, yaw=math.pi)
        there, here = remote.view(64, 48, tilt=0.2), local.view(64, 48, tilt=0.2)
        assert np.array_equal(there.depth, here.depth)
        assert np.array_equal(there.rgb, here.rgb)
        assert (there.intrinsics, there.optical_to_map) == (here.intrinsics, approx(here.optical_to_map))
        seen = remote.segmentation(64, 48)
        assert seen.labels[seen.instances[24, 32]] == "tower"
        x, y, _ = remote.lidar().points.T
        assert x[(abs(y) < 1) & (x > 0)] == approx(3, abs=0.01)
        assert remote.gps().longitude_deg == approx(25 + 33 / 55_800, abs=1e-7)
        imu = remote.imu(since=remote.set_velocity(seconds=0.1).time - 0.05)
        assert imu.acceleration == approx(np.tile((0, 0, 9.80665), (len(imu.times), 1)))
        assert len(imu.times) >= 5
        assert remote.imu(since=1e308).orientation.shape == (0, 4)


def test_a_car_drives_and_cannot_fly(url):
    with Client(url, "car0", TOKEN) as car:
        car.teleport(-40, -50)
        state = car.drive(steering=0.5, throttle=1, seconds=0.5)
        assert (state.wheel_angle, state.gear) == (approx(math.radians(17.5)), "forward")
        assert state.position[0] > -39.7
        with pytest.raises(InputError, match="A car cannot take_off"):
            car.take_off()


@pytest.mark.slow
def test_async_moves_overlap_and_a_later_command_ends_an_earlier_one(url):
    async def fly():
        async with AsyncClient(url, "2", TOKEN) as slow, AsyncClient(url, "3", TOKEN) as quick:
            await slow.teleport(-50, 50, 20)
            long = asyncio.create_task(slow.fly_by(forward=100, speed=0.1))
            while not (await slow.state()).busy:
                pass
            await quick.claim()
            assert (await quick.fly_by(up=0.25)).position[2] == approx(3.75, abs=0.002)
            assert (await quick.view(32, 16)).rgb.shape == (16, 32, 3)
            assert not long.done()
            await slow.stop()
            with pytest.raises(InputError, match="cut short"):
                await long

    asyncio.run(fly())
    with Client(url, "3", TOKEN) as after:
        after.stop()  # Closing has released it.


@pytest.mark.slow
def test_a_claim_keeps_even_the_token_out_until_it_lapses_and_the_agent_stops(url):
    with Client(url, "4", TOKEN, wait=False) as holder, Client(url, "4", TOKEN) as other:
        holder.teleport(0, -30, 30)
        holder.claim(seconds=600)
        for attempt in (other.claim, other.land, other.release):
            with pytest.raises(InputError, match="is taken"):
                attempt()
        assert holder.fly_by(up=400, speed=0.1).busy
        holder.claim(seconds=1)
        wait_until(lambda: not other.state().busy, "the lapse")
        other.claim()
        with pytest.raises(InputError, match="has lapsed"):
            holder.land()


def test_a_move_ends_when_its_caller_hangs_up(url):
    async def fly():
        async with AsyncClient(url, "5", TOKEN) as drone:
            await drone.teleport(30, -30, 30)
            move = asyncio.create_task(drone.fly_by(up=400, speed=0.1))
            while not (await drone.state()).busy:
                pass
            move.cancel()

    asyncio.run(fly())
    with Client(url, "5", TOKEN) as after:
        wait_until(lambda: not after.state().busy, "the end of the move")


def test_a_token_may_end_in_a_newline_and_a_garbled_one_is_not_shown(url):
    with Client(f"{url}\n", "6", f"{TOKEN}\n") as drone:
        assert drone.state().position[2] == 3.5
    with pytest.raises(InputError, match=r"^(?!.*secret).*token"):
        Client(url, "6", "secret\nö")


def test_on_loopback_it_needs_no_token():
    with serving(FIELD, token=None) as url, Client(url, "0") as drone:
        assert drone.teleport(0, 50, 9).position == (0, 50, 9)


def test_a_server_of_another_kind_is_one_clear_error():
    with ModelServer() as other, Client(other.url, "0") as drone:  # noqa: SIM117
        with pytest.raises(IndustryNavError, match="answered 501"):
            drone.view()


def test_a_missing_server_is_one_clear_error():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with Client(f"http://127.0.0.1:{unheard.getsockname()[1]}", "0") as drone:  # noqa: SIM117
            with pytest.raises(IndustryNavError, match="Is `industrynav serve` running"):
                drone.state()
    for address in ("localhost:8750", "http://127.0.0.1:port", "http://"):
        with pytest.raises(InputError, match="with http://"):
            Client(address, "0")

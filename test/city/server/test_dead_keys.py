"""A key whose claim has ended drives nothing, whether or not the server has a token."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx2
import pytest

from industrynav_ros import AsyncClient, Client, InputError
from support.airfields import FIELD
from support.runs import PATIENCE, wait_until
from support.serving import TOKEN, assert_stops, later, port_of, serving, speed

pytestmark = pytest.mark.slow

JUMP = {"x": 0, "y": 50, "z": 40}


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"} if secret else {}


@contextmanager
def calling(url, token):
    with httpx2.Client(base_url=url, headers=bearer(token), trust_env=False, timeout=PATIENCE) as http:
        yield http


@pytest.fixture(scope="module", params=[None, TOKEN], ids=["no token", "token"])
def token(request):
    return request.param


@pytest.fixture(scope="module")
def url(token):
    with serving(FIELD, token) as url:
        yield url


@pytest.fixture(scope="module")
def http(url, token):
    with calling(url, token) as http:
        yield http


def claim(http, agent, seconds=600):
    return http.post(f"/api/agents/{agent}/claim", json={"seconds": seconds}).json()["key"]


def is_taken(http, agent):
    return next(each["taken"] for each in http.get("/api/agents").json() if each["id"] == agent)


def statuses(http, agent, key):
    """Of every kind of request that takes a key."""
    own, at = bearer(key), f"/api/agents/{agent}"
    jump = {"droneId": agent, "action": "set_vehicle_pose", "args": [0, -50, -40, 0, 0, 0]}
    replies = [
        http.post(f"{at}/teleport", json=JUMP, headers=own),
        http.post(f"{at}/fly_by?wait=false", json={"up": 1}, headers=own),
        http.post("/api/agents/car1/drive", json={"throttle": 1}, headers=own),
        *(http.post(f"{at}/{name}", headers=own) for name in ("aim", "claim", "release")),
        *(http.get(path, headers=own) for path in (at, f"{at}/gps", "/api/world", "/console/map.jpg")),
        http.post("/console/watch", headers=own),
        http.post("/api/call-function", json=jump | {"token": key}),
        http.post("/api/call-function", json=jump | {"token": f"{key}\n"}),
        http.post("/api/call-function", json=jump, headers=own),
    ]
    return {reply.status_code for reply in replies}


@pytest.mark.parametrize(("agent", "end"), [("0", "released"), ("1", "lapsed"), ("2", "taken over")])
def test_a_dead_key_is_refused_everywhere_and_its_agent_stops(url, token, http, agent, end):
    key = claim(http, agent)
    assert http.post(f"/api/agents/{agent}/set_velocity", json={"vz": 1}, headers=bearer(key)).is_success
    if end == "released":
        http.post(f"/api/agents/{agent}/release", headers=bearer(key))
    else:
        http.post(f"/api/agents/{agent}/claim", json={"seconds": 1}, headers=bearer(key))
    wait_until(lambda: not is_taken(http, agent), "the end of the claim")
    if end == "taken over":
        claim(http, agent)
    assert statuses(http, agent, key) == {401}
    with Client(url, agent, token) as drone:
        assert_stops(drone)


def test_a_key_from_before_a_restart_is_dead(token):
    with serving(FIELD, token) as url, calling(url, token) as http:
        key = claim(http, "0")
    with serving(FIELD, token, port_of(url)), calling(url, token) as http:
        assert statuses(http, "0", key) == {401}


def test_a_command_that_is_on_its_way_when_its_key_dies_is_refused(http):
    key, begun, released = bearer(claim(http, "3")), threading.Event(), threading.Event()

    def slow_body():
        yield b" "
        begun.set()
        released.wait(PATIENCE)
        yield json.dumps(JUMP).encode()

    with ThreadPoolExecutor() as pool:
        reply = pool.submit(http.post, "/api/agents/3/teleport", content=slow_body(), headers=key)
        begun.wait(PATIENCE)
        http.post("/api/agents/3/release", headers=key)
        released.set()
    assert (reply.result().status_code, http.get("/api/agents/3").json()["position"][2]) == (401, 3.5)


def test_a_program_with_a_pages_key_does_not_keep_the_claim_of_a_page_that_is_gone(url, token, http):
    key = claim(http, "4", seconds=3)
    http.post("/console/watch", json={"keys": [key]})

    def fly_for_six_seconds():
        end = program.state().time + 6
        while program.set_velocity(vz=1).time < end:
            program.claim()

    with Client(url, "4", key) as program, Client(url, "4", token) as drone:
        with pytest.raises(InputError, match="has lapsed"):
            fly_for_six_seconds()
        assert_stops(drone)


def test_a_client_whose_claim_has_lapsed_reads_but_drives_only_after_a_new_claim(url, token, http):
    with Client(url, "5", token) as drone:
        drone.claim(seconds=1)
        wait_until(lambda: not is_taken(http, "5"), "the lapse")
        for _ in range(3):
            with pytest.raises(InputError, match="has lapsed"):
                drone.set_velocity(vz=1)
            assert speed(drone) == 0
        drone.claim()
        assert (drone.teleport(5, 50, 9).position, is_taken(http, "5")) == ((5, 50, 9), True)


def test_an_async_client_whose_claim_has_lapsed_drives_again_after_a_release(url, token, http):
    async def fly():
        async with AsyncClient(url, "6", token) as drone:
            await drone.claim(seconds=1)
            wait_until(lambda: not is_taken(http, "6"), "the lapse")
            for _ in range(3):
                with pytest.raises(InputError, match="has lapsed"):
                    await drone.set_velocity(vz=1)
            await drone.release()
            return await drone.teleport(10, 50, 9)

    assert asyncio.run(fly()).position == (10, 50, 9)


def test_without_a_token_any_other_text_passes_and_a_bare_command_outlasts_its_connection():
    with serving(FIELD, token=None) as url, Client(url, "0") as drone:
        for height, text in enumerate(["", "anything", "claim-it", "0123456789abcdef" * 2], 10):
            call = {"droneId": "0", "action": "set_vehicle_pose", "args": [0, 0, -height, 0, 0, 0]}
            with calling(url, text) as http:
                assert http.post("/api/call-function", json=call | {"token": text}).is_success
                assert http.post("/api/agents/0/set_velocity", json={"vz": 1}).json()["position"][2] == height
        assert later(drone, 2).velocity == pytest.approx((0, 0, 1), abs=0.01)

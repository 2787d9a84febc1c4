import asyncio
import json
import re

import httpx2
import pytest

from industrynav_ros.city.server.http import RateLimiter, RequestGuard
from industrynav_ros.city.server.wire import Refusal
from support.runs import PATIENCE
from support.serving import TOKEN

JUMP = '{"x": 0, "y": 50, "z": 40}'
OURS = {"Authorization": f"Bearer {TOKEN}"}


def sdk(action="set_vehicle_pose", args=(0, -50, -40, 0, 0, 0), **more):
    return json.dumps({"droneId": "0", "action": action, "args": args, "token": TOKEN} | more)


@pytest.fixture(scope="module")
def http(url):
    with httpx2.Client(base_url=url, trust_env=False, timeout=PATIENCE) as client:
        yield client


def standing(http):
    agents = http.get("/api/agents", headers=OURS).json()
    return [(agent["taken"], agent["state"] | {"time": 0}) for agent in agents]


TELEPORT, CALL = "/api/agents/0/teleport", "/api/call-function"
REFUSED = {
    "no token": (401, TELEPORT, JUMP, {"Authorization": ""}),
    "wrong token": (401, TELEPORT, JUMP, {"Authorization": "Bearer guess"}),
    "wrong token for a claim": (401, "/api/agents/0/claim", "", {"Authorization": "Bearer guess"}),
    "wrong SDK token": (401, CALL, sdk(token="gü\ud800ss"), {}),
    "no SDK token": (401, CALL, sdk(token=None), {}),
    "oversized": (413, TELEPORT, JUMP + " " * 70_000, {}),
    "oversized in chunks": (413, CALL, [sdk().encode(), *9 * [b" " * 8000]], {}),
    "oversized release": (413, "/api/agents/0/release", 9 * [b" " * 8000], {}),
    "NaN": (400, TELEPORT, JUMP.replace("40", "NaN"), {}),
    "NaN as text": (400, "/api/agents/car0/drive", '{"throttle": "nan"}', {}),
    "overflow": (400, "/api/agents/0/fly_by", '{"up": 1e999}', {}),
    "SDK NaN": (400, CALL, sdk("move_vertical", [float("nan")]), {}),
    "SDK NaN in the last angle": (400, CALL, sdk(args=[0, -50, -40, 0, float("nan"), 0]), {}),
    "SDK pitch out of range": (400, CALL, sdk(args=[0, -50, -40, 3, 0, 0]), {}),
    "SDK pose in the tower": (400, CALL, sdk(args=[25, 0, -5, 1, 0, 0]), {}),
    "SDK arguments missing": (400, CALL, sdk(args=[1]), {}),
    "SDK unknown action": (400, CALL, sdk("__init__"), {}),
    "SDK unknown camera": (400, CALL, sdk("get_image", [0, "5"]), {}),
    "key given twice": (400, "/api/agents/0/fly_by", '{"up": 1, "up": 2}', {}),
    "truth for a number": (400, "/api/agents/0/fly_by", '{"up": true}', {}),
    "endless digits": (400, "/api/agents/0/fly_by", '{"up": ' + "9" * 5000 + "}", {}),
    "misspelt key": (400, "/api/agents/0/fly_by", '{"upp": 1}', {}),
    "not JSON": (400, TELEPORT, b"\xff\x00x=1", {}),
    "nested deeply": (400, TELEPORT, "[" * 60_000, {}),
    "unknown agent": (404, "/api/agents/8/teleport", JUMP, {}),
    "unknown command": (404, "/api/agents/0/obey", JUMP, {}),
    "other origin": (403, CALL, sdk(), {"Origin": "http://elsewhere.invalid"}),
    "other port": (403, TELEPORT, JUMP, {"Origin": "http://127.0.0.1:1"}),
    "sandboxed page": (403, TELEPORT, JUMP, {"Origin": "null"}),
    "other site": (403, TELEPORT, JUMP, {"Sec-Fetch-Site": "cross-site"}),
    "foreign host": (421, CALL, sdk(), {"Host": "rebound.invalid", "Origin": "http://rebound.invalid"}),
    "lookalike host": (421, TELEPORT, JUMP, {"Host": "127.0.0.1.rebound.invalid"}),
}


@pytest.mark.parametrize(("status", "path", "body", "headers"), REFUSED.values(), ids=REFUSED)
def test_it_is_refused_and_moves_nothing(http, status, path, body, headers):
    before = standing(http)
    reply = http.post(path, content=iter(body) if isinstance(body, list) else body, headers=OURS | headers)
    assert (reply.status_code, bool(reply.json()["error"])) == (status, True)
    assert standing(http) == before


@pytest.mark.parametrize(("path", "body", "z"), [(CALL, sdk(), 40), (TELEPORT, JUMP.replace("40", "41"), 41)])
def test_the_same_requests_without_their_fault_are_obeyed(http, url, path, body, z):
    assert http.post(path, content=body, headers=OURS | {"Origin": url}).status_code == 200
    assert standing(http)[0][1]["position"] == [0, 50, z]


def test_a_pose_with_z_up_is_told_the_worlds_extent_and_the_sdks_signs(http):
    said = http.post(CALL, content=sdk(args=[0, 0, 50, 0, 0, 0])).json()["error"]
    assert re.search(r"overlap the ground.*x within -60 to 60.*z is down", said)


@pytest.mark.slow
def test_the_sdk_which_cannot_take_off_flies_on_from_the_ground(http):
    for call in (sdk(args=[0, 40, 0, 0, 0, 0], droneId=1), sdk("move_back_forth", [0.1], droneId=1)):
        assert http.post(CALL, content=call).status_code == 200
    assert standing(http)[1][1]["position"] == pytest.approx([0.1, -40, 0], abs=0.002)


def test_nothing_of_the_world_is_shown_without_the_token(http):
    paths = ["api/world", "api/agents", "api/agents/0", "api/agents/0/view.jpg", "console/map.jpg"]
    assert {http.get(f"/{path}").status_code for path in paths} == {401}
    assert {http.get(f"/{path}", headers=OURS).status_code for path in paths} == {200}
    assert http.post("/console/watch").status_code == 401
    assert http.get("/console/..%2Fagents.py").status_code == 404
    assert http.get("/api/agents/0/view?width=4096", headers=OURS).status_code == 400


def test_a_key_drives_its_own_agent_alone(http):
    key = {"Authorization": "Bearer " + http.post("/api/agents/5/claim", headers=OURS).json()["key"]}
    paths = ("6/stop", "6/claim", "5/stop", "5/release", "5/stop")
    assert [http.post(f"/api/agents/{path}", headers=key).status_code for path in paths] == [
        403,
        403,
        200,
        200,
        401,
    ]


def test_a_quick_client_is_paced_and_a_flood_refused_while_others_are_served():
    pace = RateLimiter(rate=100, burst=50)
    delays = [pace.delay("one", now=0.0) for _ in range(100)]
    assert delays == pytest.approx(50 * [0] + [n / 100 for n in range(1, 51)])
    with pytest.raises(Refusal, match="More than 100 requests a second"):
        pace.delay("one", now=0.0)
    assert (pace.delay("other", now=0.0), pace.delay("one", now=0.6)) == (0, 0)


def guarded_statuses(hosts, **guard):
    """Through the guard alone, without any socket."""

    async def accept(scope, receive, send):
        await send({"type": "http.response.start", "status": 204, "headers": []})
        await send({"type": "http.response.body"})

    async def ask():
        async with httpx2.AsyncClient(
            transport=httpx2.ASGITransport(RequestGuard(accept, **guard))
        ) as client:
            replies = (client.get("http://localhost/", headers={"Host": host}) for host in hosts)
            return [reply.status_code for reply in await asyncio.gather(*replies)]

    return asyncio.run(ask())


def test_a_flood_gets_429():
    class AllAtOnce(RateLimiter):
        def delay(self, client, now):
            return super().delay(client, 0.0)

    statuses = guarded_statuses(30 * ["localhost"], host="localhost", public=False, pace=AllAtOnce(burst=5))
    assert statuses == 10 * [204] + 20 * [429]


def test_eight_drones_may_ask_for_all_their_pictures_and_many_states_at_once(url):
    async def ask():
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
        async with httpx2.AsyncClient(headers=OURS, limits=limits, trust_env=False, timeout=PATIENCE) as http:
            paths = [path for n in range(8) for path in 15 * [f"{n}/view.jpg?width=16&height=16", n]]
            return await asyncio.gather(*(http.get(f"{url}/api/agents/{path}") for path in paths))

    assert {reply.status_code for reply in asyncio.run(ask())} == {200}


@pytest.mark.parametrize(("public", "by_address"), [(False, 421), (True, 204)])
def test_only_a_public_server_answers_to_other_addresses_and_none_to_other_names(public, by_address):
    hosts = ["[::1]:80", "LocalHost", "lab.invalid:8750", "192.0.2.7:8750", "other.invalid", "localhost@x"]
    assert guarded_statuses(hosts, host="lab.invalid", public=public) == [204, 204, 204, by_address, 421, 421]

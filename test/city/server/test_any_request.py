"""Whatever is sent is obeyed, or refused as the sender's fault."""

import json

import httpx2
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from industrynav_ros import InputError
from industrynav_ros.city.vehicles.commands import COMMANDS
from support.fuzzing import may_refuse
from support.runs import PATIENCE
from support.serving import TOKEN

pytestmark = pytest.mark.slow

SCALARS = st.sampled_from(
    [0, 1, -1, 0.5, 1e-320, 1e308, 10**30, None, True, "", "2", "nan", "Body", "\ud800"]
)
VALUES = SCALARS | st.floats() | st.lists(SCALARS, max_size=2) | st.just({"a": {}})
FIELDS = {f"/api/agents/0/{name}?wait=false": [*kind.model_fields] for name, kind in COMMANDS.items()} | {
    "/api/agents/car0/drive?wait=false": [*COMMANDS["drive"].model_fields],
    "/api/agents/1/claim": ["seconds"],
}
# The SDK's moves are left out, since each is answered only when it has been flown.
SDK_ACTIONS = st.sampled_from(["set_vehicle_pose", "get_current_state", "get_image", "", None])


def bodies(path):
    return st.tuples(st.just(path), st.dictionaries(st.sampled_from([*FIELDS[path], "X", "\ud800"]), VALUES))


CALLS = st.fixed_dictionaries(
    {
        "droneId": st.just("2") | VALUES,
        "action": SDK_ACTIONS,
        "args": st.sampled_from([0, 2, 6]).flatmap(lambda n: st.lists(SCALARS, min_size=n, max_size=n))
        | VALUES,
        "token": st.just(TOKEN),
    }
)


@pytest.fixture(scope="module")
def http(url):
    ours = {"Authorization": f"Bearer {TOKEN}"}
    with httpx2.Client(base_url=url, headers=ours, trust_env=False, timeout=PATIENCE) as client:
        yield client


@may_refuse
@example(sent=("/api/agents/0/stop", {}))
@given(sent=st.sampled_from([*FIELDS]).flatmap(bodies) | st.tuples(st.just("/api/call-function"), CALLS))
def test_no_body_is_the_servers_fault(http, sent):
    path, body = sent
    reply = http.post(path, content=json.dumps(body))
    assert reply.is_success or (reply.is_client_error and reply.json()["error"])
    assert http.get("/api/agents").status_code == 200  # JSON has no NaN, so every state is still finite.
    if reply.is_client_error:
        raise InputError(reply.text)

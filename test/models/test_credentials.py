"""A credential in `extra_body` or `base_url` goes to the service, and to nothing that is stored or shown."""

import json
import logging

import pytest
from mcap.reader import make_reader

from industrynav_ros import InputError, estimate, make_report, score, score_answers, score_cases
from industrynav_ros.api.doctor import doctor
from support.damage import edit_json
from support.model_runs import EPISODE, EVERY_ENGINE, LEFT, answer, drive, fly
from support.model_server import ModelServer, error, says
from support.runs import command, lines, quick, stored
from support.small_questions import sided, write_questions

SECRET = "swordfish"
PLACES = {
    "token": {"extra_body": {"token": SECRET}},
    "a name that nobody lists": {"extra_body": {"zork": [{"blip": SECRET}]}},
    "a header": {"extra_body": {"extra_headers": {"X-Gate": f"Bearer {SECRET}"}}},
    "among options": {"extra_body": {"provider": {"options": {"acme": {"pat": SECRET}}}}},
    "path": {"base_url": f"/{SECRET}/v1"},
    "query": {"base_url": f"/v1?jwt={SECRET}"},
    "bare query": {"base_url": f"/v1?{SECRET}"},
}
EVERYWHERE = {"extra_body": {"hf_token": SECRET}, "base_url": f"/{SECRET}/v1?jwt={SECRET}"}


@pytest.fixture
def server():
    """It answers under any path."""
    with ModelServer(root="/") as running:
        yield running


def at(server, settings):
    return settings | {"base_url": server.url.removesuffix("/v1") + settings.get("base_url", "/v1")}


def echoing():
    return [says(f"I was sent {SECRET}.\n{LEFT}"), error(400, f"Oh dear: {SECRET}")]


def holders(folder):
    found = [path for path in folder.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]
    for bag in folder.rglob("*.mcap"):
        with bag.open("rb") as file:
            found += [
                bag for *_, message in make_reader(file).iter_messages() if SECRET.encode() in message.data
            ]
    return found


@pytest.mark.slow
@pytest.mark.parametrize("place", PLACES)
def test_wherever_it_stands_it_reaches_no_file_log_or_message(yard, tmp_path, server, caplog, place):
    caplog.set_level(logging.DEBUG)
    server.script = echoing()
    evaluation = drive(yard, tmp_path, server, repeats=2, record=True, **at(server, PLACES[place]))
    assert "Oh dear: [key]" in str(evaluation.problem)
    assert (holders(tmp_path), SECRET in caplog.text + repr(evaluation)) == ([], False)
    assert place == "bare query" or SECRET in server.requests[0].path + json.dumps(server.requests[0].body)


@pytest.mark.slow
@pytest.mark.parametrize("engine", EVERY_ENGINE)
def test_it_can_come_from_the_environment_and_change_on_resume(yard, tmp_path, server, monkeypatch, engine):
    settings = at(
        server, {"base_url": "/${GATE}/v1?key=${GATE}", "extra_body": {"api_key": "Bearer ${GATE}"}}
    )
    monkeypatch.setenv("GATE", SECRET)
    server.script = echoing()
    drive(yard, tmp_path, server, max_steps=2, record=True, engine=engine, **settings)
    monkeypatch.setenv("GATE", "a+new/one")
    assert drive(yard, tmp_path, server, max_steps=2, **settings).summary.status == "complete"
    first, _, last = ((request.path, request.body["api_key"]) for request in server.requests)
    assert first == (f"/{SECRET}/v1/chat/completions?key={SECRET}", f"Bearer {SECRET}")
    assert last == ("/a%2Bnew/one/v1/chat/completions?key=a%2Bnew%2Fone", "Bearer a+new/one")
    assert stored(tmp_path / "run.json")["settings"]["extra_body"] == {"api_key": "Bearer ${GATE}"}
    assert holders(tmp_path) == []


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"extra_body": {"token": "${NO_SUCH_GATE}"}}, "NO_SUCH_GATE is not set"),
        ({"extra_body": {"token": "[hidden-0123ab]"}}, "Give the real value"),
        ({"extra_body": f"token={SECRET}"}, "Give a mapping"),
        ({"models": {"extra_body": {"token": SECRET}}}, "valid list, not a mapping"),
        ({"base_url": f"http://127.0.0.1/?jwt={SECRET * 500}"}, "at most 4096 characters"),
    ],
)
def test_a_wrong_setting_is_named_before_anything_is_sent(yard, tmp_path, server, settings, told):
    with pytest.raises(InputError, match=told) as raised:
        drive(yard, tmp_path, server, **settings)
    assert (SECRET in str(raised.value), server.requests) == (False, [])


def test_a_variable_takes_no_providers_key_to_another(yard):
    with pytest.raises(InputError, match=r"not sent to openrouter\.ai"):
        estimate(worlds=[yard], engine="local", model="m", extra_body={"token": "${OPENAI_API_KEY}"})


def test_a_password_that_yaml_takes_for_a_tag_is_not_shown(tmp_path):
    (tmp_path / "settings.yaml").write_text(f"model: m\nextra_body:\n  token: !{SECRET}\n")
    with pytest.raises(InputError, match=r"line 3.*needs quotes") as refusal:
        estimate(tmp_path / "settings.yaml")
    assert SECRET not in str(refusal.value)


@pytest.mark.parametrize("token", ["${GATE}", SECRET])
def test_a_row_with_another_endpoint_inherits_no_credential(yard, tmp_path, server, monkeypatch, token):
    monkeypatch.setenv("GATE", SECRET)
    with ModelServer() as other:
        rows = [{"id": "a"}, {"id": "b", "base_url": other.url}]
        drive(yard, tmp_path, server, model=None, models=rows, extra_body={"token": token, "top_k": 3})
    sent = [(one.requests[0].body.get("token"), one.requests[0].body["top_k"]) for one in (server, other)]
    assert sent == [(SECRET, 3), (None, 3)]


def test_questions_flights_and_the_doctor_keep_it_out_too(tmp_path, server):
    settings = at(server, EVERYWHERE)
    server.script = echoing()
    tally = answer(tmp_path, server, count=2, **settings)
    server.script = [says(f"{SECRET}. Action: up"), echoing()[1]]
    summary = fly(tmp_path, server, max_steps=2, **settings)
    server.script = echoing()[1:]
    shown = [repr(tally), repr(summary), repr(list(doctor(model="m", **settings)))]
    assert [("Oh dear" in text, SECRET in text) for text in shown] == [(True, False)] * 3
    assert holders(tmp_path) == []


def test_the_doctor_sends_one_from_the_environment(server):
    server.script = [says("Green"), says("Yellow")]
    words = ["doctor", "--model", "m", "--base-url", server.url, "--set", "extra_body.token=${GATE}"]
    assert "m answers, and sees images" in command(*words, env={"GATE": SECRET}).stdout
    assert [request.body["token"] for request in server.requests] == [SECRET] * 2


def test_qa_takes_one_under_a_dotted_key_as_eval_does(tmp_path, server):
    server.otherwise = says("left")
    write_questions(tmp_path, [sided(0)])
    words = ["--model", "m", "--base-url", server.url, "--set", "extra_body.token=${GATE}"]
    command("qa", "answer", "val.json", "--out", "p.json", *words, env={"GATE": SECRET}, cwd=tmp_path)
    assert ([request.body["token"] for request in server.requests], holders(tmp_path)) == ([SECRET], [])


def test_a_mistyped_pair_is_named_without_its_value():
    said = command("eval", "--set", f"extra_body.token: {SECRET}").stderr
    assert ("--set extra_body.token: write it as KEY=VALUE" in said, SECRET in said) == (True, False)


def test_decoding_options_stay_readable_and_a_hidden_value_is_still_compared(yard, tmp_path, server):
    options = {
        "reasoning": {"effort": "low"},
        "provider": {"order": ["acme/fp8"]},
        "top_k": 3,
        "stop": ["END"],
    }
    drive(yard, tmp_path, server, extra_body=options | {"style": "terse"})
    assert options.items() <= stored(tmp_path / "run.json")["settings"]["extra_body"].items()
    assert options.items() <= lines(tmp_path, EPISODE, "calls")[0]["options"].items()
    with pytest.raises(InputError, match="extra_body was") as raised:
        drive(yard, tmp_path, server, extra_body=options | {"style": SECRET})
    assert SECRET not in str(raised.value)


def test_a_hidden_value_that_the_prompt_has_too_does_not_garble_the_reply(yard, tmp_path, server):
    server.otherwise = says(LEFT)
    drive(yard, tmp_path, server, extra_body={"my_choices": ["turn_left", "turn_right"]})
    assert lines(tmp_path, EPISODE)[0]["action"] == "turn_left"


@pytest.fixture
def older_run(yard, tmp_path, server):
    """Stopped in its second episode, and holding the credential wherever 0.1.0 put it."""
    settings, run = at(server, EVERYWHERE) | {"repeats": 2, "max_steps": 2}, tmp_path / "run"
    server.script = [says(LEFT)] * 3 + [error(400, "No")]
    drive(yard, run, server, **settings)
    edit_json(
        run / "run.json", lambda data: data["settings"].update({key: settings[key] for key in EVERYWHERE})
    )
    said = f"m at {settings['base_url'].partition('?')[0]}: the request was refused (HTTP 400)."
    said += f' It said: "No such token: {SECRET}"'
    edit_json(run / "episodes/yard-open-r2/episode.json", lambda data: data["ending"].update(message=said))
    server.requests.clear()
    return run, settings


def test_a_folder_that_holds_one_is_reported_and_resumed_without_it(yard, tmp_path, server, older_run):
    run, settings = older_run
    quick(yard, tmp_path / "other", model="m", base_url=server.url, tasks="open", max_steps=2)
    make_report(run, tmp_path / "other", out=tmp_path / "pages")
    assert (holders(tmp_path / "pages"), SECRET in repr(score(run))) == ([], False)
    server.requests.clear()
    assert drive(yard, run, server, **settings).summary.status == "complete"
    assert (len(server.requests), holders(run)) == (1, [])


def test_older_answers_and_flights_are_reported_without_it(tmp_path, server):
    settings = at(server, EVERYWHERE)
    said = f"m at {settings['base_url'].partition('?')[0]}: the request was refused (HTTP 400)."
    server.script, server.otherwise = [says("left")], error(400, "No")
    answer(tmp_path, server, count=2, **settings)
    edit_json(tmp_path / "p.steps.json", lambda data: data[1].update(steps=[f"No reply: {said}"]))
    score_answers(tmp_path / "val.json", tmp_path / "p.json", report=tmp_path / "qa.html")
    with pytest.raises(InputError):
        fly(tmp_path, server, **settings)
    run = tmp_path / "run"
    edit_json(run / "run.json", lambda data: data["settings"].update(extra_body=settings["extra_body"]))
    quoted = f'{said} It said: "No such token: {SECRET}"'
    edit_json(run / "episodes/trip/episode.json", lambda data: data.update(problem=quoted))
    shown = [repr(score_cases(run)), (run / "report.html").read_text(), (tmp_path / "qa.html").read_text()]
    assert [("was refused" in text, SECRET in text) for text in shown] == [(True, False)] * 3


def test_such_a_folder_goes_on_with_the_credential_moved_to_a_variable(yard, server, older_run, monkeypatch):
    run, settings = older_run
    monkeypatch.setenv("GATE", "a-new-token")
    moved = settings | {"extra_body": {"hf_token": "${GATE}"}}
    assert drive(yard, run, server, **moved).summary.status == "complete"


def test_a_token_that_comes_back_in_the_models_name_is_hidden(yard, tmp_path, server):
    token = f"{SECRET}4711x0815"
    server.otherwise = says(LEFT, beside={"model": f"m@{token}"})
    drive(yard, tmp_path, server, extra_body={"token": token})
    assert (lines(tmp_path, EPISODE, "calls")[0]["model"], holders(tmp_path)) == ("m@[key]", [])


@pytest.mark.parametrize("body", ["{token:%s}", "{token=%s}", "{extra_headers: {gate:%s}}"])
def test_a_value_that_is_run_together_with_its_name_is_refused_unshown(tmp_path, server, body):
    write_questions(tmp_path, [sided(0)])
    words = ["--model", "m", "--base-url", server.url, "--set", f"extra_body={body % SECRET}"]
    said = command("qa", "answer", "val.json", "--out", "p.json", *words, cwd=tmp_path).stderr
    assert ("run together" in said, SECRET in said, server.requests) == (True, False, [])


def test_such_a_name_in_a_stored_run_is_not_reported(tmp_path, older_run):
    run, _ = older_run
    edit_json(run / "run.json", lambda data: data["settings"].update(extra_body={f"token:{SECRET}": None}))
    edit_json(run / "episodes/yard-open-r2/episode.json", lambda data: data["ending"].update(message="No."))
    make_report(run, out=tmp_path / "pages")
    assert holders(tmp_path / "pages") == []

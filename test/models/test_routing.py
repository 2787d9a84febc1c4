"""A row holds one model, from one provider, that got all it was sent."""

import itertools

import numpy as np
import pytest

from industrynav_ros import InputError, make_report, score
from industrynav_ros.api.doctor import doctor
from support.model_runs import EPISODE, EVERY_ENGINE, LEFT, answer, as_first_release, drive, fly
from support.model_server import error, says
from support.runs import lines
from support.small_questions import explained

pytestmark = pytest.mark.usefixtures("models")
UNCOUNTED = {"usage": None}
BLIND = says(LEFT, beside={"usage": {"prompt_tokens": 40}})


@pytest.fixture
def own_cache(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("INDUSTRYNAV_CACHE", str(tmp_path_factory.mktemp("cache")))


def by(model, text=LEFT):
    return says(text, beside={"model": model})


def router(obeys=True):
    """It takes turns between two providers, unless the request names one."""
    turns = itertools.cycle(["Alpha", "Beta"])

    def behave(handler):
        only = handler.received.body.get("provider", {}).get("only") if obeys else None
        says(LEFT, beside={"provider": only[0] if only else next(turns)})(handler)

    return behave


def providers(out):
    episodes = sorted(path.name for path in (out / "episodes").iterdir())
    return [call["provider"] for episode in episodes for call in lines(out, episode, "calls")]


def check_sight(server, *replies, beside=UNCOUNTED):
    server.script = [says(reply, beside=beside) for reply in replies]
    return [
        finding.verdict for finding in doctor(model="m", base_url=server.url) if finding.subject == "Model"
    ]


@pytest.mark.slow
@pytest.mark.parametrize("engine", EVERY_ENGINE)
def test_another_model_stops_the_row_by_name(yard, tmp_path, server, engine):
    server.script, server.otherwise = [by("eye-0613")], by("eye-1120")
    evaluation = drive(yard, tmp_path, server, repeats=3, engine=engine)
    assert (evaluation.summary.episodes, len(server.requests), type(evaluation.problem)) == (1, 2, InputError)
    assert "eye-1120 answers now, and this row's replies are from eye-0613" in str(evaluation.problem)


def test_another_model_stops_a_resumed_row_until_the_first_is_back(yard, tmp_path, server):
    server.script = [by("eye-0613"), by("eye-1120"), by("eye-0613")]
    drive(yard, tmp_path, server)
    as_first_release(tmp_path / "episodes" / EPISODE / "calls.jsonl")
    assert "eye-1120" in str(drive(yard, tmp_path, server, repeats=2).problem)
    assert drive(yard, tmp_path, server, repeats=2).summary.status == "complete"


def test_another_model_stops_qa_unless_the_user_asked_for_it(tmp_path, server):
    server.script, server.otherwise = [by("eye-0613", "left")], by("eye-1120", "left")
    for _ in range(2):
        tally = answer(tmp_path, server, count=2)
        assert (tally.answered, "eye-1120 answers now" in str(tally.problem)) == (1, True)
    assert answer(tmp_path, server, model="eye-1120").answered == 2


def test_another_model_stops_a_flight(tmp_path, server):
    server.script = [by("eye-0613", "up"), by("eye-1120", "up")]
    with pytest.raises(InputError, match="eye-1120 answers now"):
        fly(tmp_path, server, max_steps=2)


def test_another_model_stops_answers_and_flights_that_the_first_release_began(tmp_path, server):
    server.script = [by("eye.gguf", "left"), by("eye.gguf", "up"), error(401, "No")]
    answer(tmp_path, server, count=2, limit=1)
    with pytest.raises(InputError, match="key was refused"):
        fly(tmp_path, server, max_steps=2)
    for journal in tmp_path.rglob("*calls.jsonl"):
        as_first_release(journal)
    server.otherwise = by("ear.gguf", "up")
    assert "ear.gguf answers now" in str(answer(tmp_path, server).problem)
    with pytest.raises(InputError, match=r"ear\.gguf answers now"):
        fly(tmp_path, server, max_steps=2)


def test_a_row_stays_with_its_first_provider_in_parallel_and_on_resume(yard, tmp_path, server):
    server.otherwise = router()
    wishes = {"max_steps": 2, "extra_body": {"provider": {"data_collection": "deny"}}}
    drive(yard, tmp_path, server, repeats=4, parallel=4, **wishes)
    server.requests.clear()
    assert drive(yard, tmp_path, server, repeats=5, **wishes).summary.status == "complete"
    (first,) = set(providers(tmp_path))
    pin = {"data_collection": "deny", "only": [first], "allow_fallbacks": False}
    assert [request.body["provider"] for request in server.requests] == [pin] * 2


def test_a_router_that_ignores_the_pin_stops_the_row(yard, tmp_path, server):
    server.otherwise = router(obeys=False)
    assert "provider Beta answered" in str(drive(yard, tmp_path, server, max_steps=2).problem)
    assert providers(tmp_path) == ["Alpha"]


def test_the_user_may_let_providers_take_turns(yard, tmp_path, server):
    server.otherwise = router()
    drive(yard, tmp_path, server, max_steps=2, extra_body={"provider": {"allow_fallbacks": True}})
    assert providers(tmp_path) == ["Alpha", "Beta"]


def test_a_service_that_knows_no_pin_is_asked_without(yard, tmp_path, server):
    server.script = [says(LEFT), error(400, "Unrecognized request argument supplied: provider")]
    assert drive(yard, tmp_path, server, max_steps=2).summary.status == "complete"
    assert ["provider" in request.body for request in server.requests] == [False, True, False]


def test_a_dropped_image_stops_the_row_unscored(yard, tmp_path, server):
    server.otherwise = BLIND
    evaluation = drive(yard, tmp_path, server, repeats=2)
    assert (evaluation.summary.episodes, len(server.requests)) == (0, 1)
    assert "dropped the image" in str(evaluation.problem)


@pytest.mark.slow
@pytest.mark.parametrize("scored", [False, True])
def test_a_blind_reply_that_the_first_release_stored_is_not_kept(yard, tmp_path, server, scored):
    drive(yard, tmp_path, server)
    as_first_release(tmp_path / "episodes" / EPISODE / "calls.jsonl", prompt_tokens=40)
    if not scored:
        (tmp_path / "episodes" / EPISODE / "episode.json").unlink()
    server.script = [BLIND]
    assert "dropped the image" in str(drive(yard, tmp_path, server).problem)
    for _ in range(2):
        assert (drive(yard, tmp_path, server).summary.status, len(server.requests)) == ("complete", 3)


@pytest.mark.usefixtures("own_cache")
def test_with_no_count_a_row_is_tagged_until_the_check_has_passed(yard, tmp_path, server):
    server.otherwise, run = says(LEFT, beside=UNCOUNTED), tmp_path / "run"
    for _ in range(2):
        assert drive(yard, run, server).summary.tags == ("sight unchecked",)
    assert "Sight unchecked means that" in make_report(run).read_text()
    assert "sight unchecked" in (run / "results.csv").read_text()
    assert drive(yard, tmp_path / "text", server, image=False).summary.tags == ()
    assert (check_sight(server, "Blue"), score(run).tags) == (["FAIL"], ("sight unchecked",))
    assert (check_sight(server, "Green", "Yellow"), score(run).tags) == (["ok"], ())
    assert drive(yard, tmp_path / "later", server).summary.tags == ()
    assert drive(yard, tmp_path / "other", server, model="n").summary.tags == ("sight unchecked",)


def test_with_no_count_flights_and_answers_say_so_too(tmp_path, server):
    server.otherwise = says("left", beside=UNCOUNTED)
    assert fly(tmp_path, server).tags == ("sight unchecked",)
    for file in ("results.csv", "report.html"):
        assert "sight unchecked" in (tmp_path / "run" / file).read_text()
    for _ in range(2):
        assert answer(tmp_path, server).tags == ("sight unchecked",)
    assert explained(tmp_path / "p.json")["q0"]["steps"][-1].startswith("Sight unchecked")


@pytest.mark.usefixtures("own_cache")
def test_a_service_that_sees_but_counts_only_text_is_trusted_once_checked(server, models):
    server.otherwise = says("Hi", beside=(few := {"usage": {"prompt_tokens": 25}}))
    image = np.zeros((512, 512, 3), np.uint8)
    with pytest.raises(InputError, match="dropped the image"):
        models.open(model="m").ask("Hello", [image])
    assert check_sight(server, "Green", "Yellow", beside=few) == ["ok"]
    assert models.open(model="m").ask("Hello", [image]).text == "Hi"


def test_a_deployment_that_is_named_after_its_model_hides_no_name(yard, tmp_path, server):
    server.root = "/"
    address = server.url.removesuffix("/v1") + "/openai/deployments/eagle-eye-mini-prod"
    server.script, server.otherwise = [by("eagle-eye-mini-0613")] * 2, by("eagle-eye-mini-1120")
    drive(yard, tmp_path, server, base_url=address)
    assert lines(tmp_path, EPISODE, "calls")[0]["model"] == "eagle-eye-mini-0613"
    as_first_release(tmp_path / "episodes" / EPISODE / "calls.jsonl")
    evaluation = drive(yard, tmp_path, server, base_url=address, repeats=3)
    assert evaluation.summary.episodes == 2
    assert "mini-1120 answers now, and this row's replies are from eagle-eye" in str(evaluation.problem)


def test_answers_are_not_tagged_for_another_model_that_was_tried_before(tmp_path, server):
    server.script = [says("left", beside=UNCOUNTED), says("left")]
    assert [answer(tmp_path, server, model=name).tags for name in "aba"] == [
        ("sight unchecked",),
        (),
        ("sight unchecked",),
    ]

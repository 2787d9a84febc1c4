import base64
import io
import json

import numpy as np
import pytest
from PIL import Image

from industrynav_ros import InputError, finetune_planner, generate_demos
from industrynav_ros.core.terminal import listening
from industrynav_ros.navigation.demos import commands
from industrynav_ros.navigation.demos.folder import DemoFolder
from industrynav_ros.navigation.plan import plan_rows
from industrynav_ros.navigation.settings import Settings
from industrynav_ros.navigation.sim.fresh_tasks import fresh_task
from industrynav_ros.navigation.suite import own_task
from support.model_server import ModelServer, says
from support.planners import named
from support.runs import quick

SMALL = {"image_size": 64, "episodes": 1}


@pytest.fixture(autouse=True)
def trains_in_the_yard(yard, monkeypatch):
    monkeypatch.setattr(commands, "training_world", lambda _: yard)


def records(folder):
    return [json.loads(line) for line in (folder / "train/metadata.jsonl").read_text().splitlines()]


def texts(messages):
    contents = [[{"text": m["content"]}] if isinstance(m["content"], str) else m["content"] for m in messages]
    return [
        (m["role"], [part.get("text") for part in parts]) for m, parts in zip(messages, contents, strict=True)
    ]


def reply(record):
    return record["messages"][-1]["content"][0]["text"]


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["paper", "arrows", "point", "conversation"])
def test_a_model_that_gives_the_recorded_replies_is_sent_the_recorded_messages_and_arrives(
    strategy, yard, tmp_path, monkeypatch
):
    tasks, asking = [], {"strategy": strategy, "history": 2, "top_down": True}
    monkeypatch.setattr(commands, "fresh_task", lambda *given: tasks.append(fresh_task(*given)) or tasks[0])
    generate_demos(demos := tmp_path / "demos", teacher="oracle", detours=0, **SMALL, **asking)
    shown, (x, y, yaw) = records(demos), tasks[0].start
    with ModelServer([says(reply(record)) for record in shown], keep_images=True) as server:
        task = {"start": (x, y, round(np.degrees(yaw))), "goal": tasks[0].goal, "record": False}
        run = quick(yard, tmp_path / "run", model="m", base_url=server.url, **task, **asking)
    assert run.summary.metrics["SR"] == 100
    assert [texts(sent.body["messages"]) for sent in server.requests] == [
        texts(r["messages"][:-1]) for r in shown
    ]
    for sent, record in zip(server.requests, shown, strict=True):
        for url, name in zip(sent.images, record["file_names"][-2:], strict=True):
            jpeg = io.BytesIO()
            received = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))
            Image.open(demos / "train" / name).save(jpeg, "JPEG", qtables=received.quantization)
            assert np.array_equal(
                np.asarray(Image.open(jpeg).convert("L")), np.asarray(received.convert("L"))
            )


def test_after_a_detour_the_history_has_what_was_done_and_the_reply_stays_the_teachers(tmp_path):
    made = generate_demos(tmp_path, teacher=named("Ahead"), strategy="paper", detours=1, max_steps=3, **SMALL)
    shown = records(tmp_path)
    assert [(reply(r), r["recovery"]) for r in shown] == [('{"action": "forward"}', n > 0) for n in range(3)]
    prompt = shown[-1]["messages"][0]["content"][-1]["text"]
    assert (prompt.count("action turn_"), prompt.count("action forward")) == (2, 0)
    assert (made.episodes, made.records, made.recoveries) == (1, 3, 2)


def test_a_forward_into_something_is_not_taught_where_arrows_does_not_offer_it(tmp_path, monkeypatch):
    """The crate's face is at x = 10, so two strides from x = 3 are free."""
    monkeypatch.setattr(commands, "fresh_task", lambda *_: own_task((3, 3, 0), (18.3, 5.6)))
    generate_demos(tmp_path, teacher=named("Ahead"), detours=0, max_steps=5, **SMALL)
    assert [
        (record["messages"][0]["content"][-1]["text"], reply(record)) for record in records(tmp_path)
    ] == [
        ("Goal: 6 ahead, 1 left.\nDone:.\nFree.", '{"move": 2}'),
        ("Goal: 5 ahead, 1 left.\nDone: forward.\nFree.", '{"move": 2}'),
    ]


def test_a_killed_run_resumes_to_the_same_records_and_refuses_other_settings(tmp_path, monkeypatch):
    settings = SMALL | {"episodes": 3, "max_steps": 4}
    generate_demos(tmp_path / "whole", **settings)
    add, done = DemoFolder.add, []

    def add_and_die(folder, number, episode, shown):
        add(folder, number, episode, shown)
        if (number, shown.step) == (1, 1):
            raise SystemExit

    monkeypatch.setattr(DemoFolder, "add", add_and_die)
    with pytest.raises(SystemExit):
        generate_demos(tmp_path / "broken", **settings)
    monkeypatch.setattr(DemoFolder, "add", add)
    with listening(lambda episodes, *_: done.append(episodes)):
        generate_demos(tmp_path / "broken", **settings)
    assert (done, records(tmp_path / "broken")) == ([2, 3], records(tmp_path / "whole"))
    with pytest.raises(InputError, match="teacher was bug"):
        generate_demos(tmp_path / "whole", **settings | {"teacher": "oracle"})
    with pytest.raises(InputError, match="its prompt differs"):
        generate_demos(tmp_path / "whole", **settings, strategy="arrows")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"teacher": "vlm"}, "cannot teach"),
        ({"teacher": "orcale"}, "oracle"),
        ({"teacher": named("Misspelt")}, "gave 'forwards'"),
        ({"preset": "industrial"}, "preset paper"),
        ({"prompt": "none.j2"}, r"none\.j2"),
    ],
)
def test_what_cannot_be_recorded_is_refused_by_name(settings, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        generate_demos(tmp_path, **SMALL, **settings)


def test_somebody_elses_data_set_is_neither_overwritten_nor_trained_on(tmp_path):
    (tmp_path / "train").mkdir()
    with pytest.raises(InputError, match="not written by `demos`"):
        generate_demos(tmp_path, **SMALL)
    with pytest.raises(InputError, match=r"has no demos\.json"):
        finetune_planner(tmp_path, tmp_path / "adapter")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"file_names": []}, "line 1: it needs one of `file_names`"),
        ({"messages": "Go."}, "line 1.*messages"),
        ({"messages": [{"role": "user", "content": [{"type": "image"}]}] * 2}, "line 1: the last message"),
        ({"file_names": ["../../secret.png"]}, "secret"),
    ],
)
def test_a_bad_record_is_named(change, cause, tmp_path):
    generate_demos(demos := tmp_path / "demos", max_steps=1, teacher="bug", **SMALL)
    Image.new("RGB", (8, 8)).save(tmp_path / "secret.png")
    (demos / "train/metadata.jsonl").write_text(json.dumps(records(demos)[0] | change) + "\n")
    with pytest.raises(InputError, match=cause):
        DemoFolder(demos).examples()[0].images()


def test_an_adapter_is_asked_as_it_was_trained_unless_the_row_says_otherwise(tmp_path):
    note = {"format": 1, "settings": {}, "agent": {"strategy": "arrows", "history": 3, "image": False}}
    (tmp_path / "training.json").write_text(json.dumps(note))
    (tmp_path / "prompt.j2").write_text("Go {{ goal_ahead }}.")

    def asked(**given):
        (row,) = plan_rows(Settings(model=f"local:{tmp_path}", **given))
        return row.agent.strategy, row.agent.history, row.agent.image, row.prompt == "Go {{ goal_ahead }}."

    assert asked() == ("arrows", 3, False, True)
    assert asked(history=10) == ("arrows", 10, False, True)
    assert asked(strategy="paper") == ("paper", 3, False, False)
    (tmp_path / "prompt.j2").rename(tmp_path / "secret")
    (tmp_path / "prompt.j2").symlink_to(tmp_path / "secret")
    with pytest.raises(InputError, match="is a link"):
        asked()

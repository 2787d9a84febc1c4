"""Real training. The first run downloads 0.5 GB. Most tests shrink the same architecture to save time."""

import hashlib
import json
import re
from dataclasses import replace
from functools import partial

import pytest

from industrynav_ros import finetune_planner, generate_demos
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.terminal import listening
from industrynav_ros.models.model_files import Running, base_of, revision_of, running_of
from industrynav_ros.models.recipe import Recipe
from industrynav_ros.models.tuning import recipe_for
from industrynav_ros.navigation.demos.folder import DemoFolder
from industrynav_ros.qa.commands import answer_questions, finetune
from industrynav_ros.qa.pictures import Pictures
from industrynav_ros.qa.settings import QaSettings, solvers
from industrynav_ros.qa.training import EARLIER, Training, draw_examples
from support.docs import ROOT
from support.extras import skip_without
from support.runs import quick
from support.small_questions import block, sided, submitted, write_questions
from support.tiny_model import write_tiny_model

skip_without("peft", "torch", "transformers")
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("torch")]
SMALL = {"image_size": 64, "upscale": False, "rank": 4, "alpha": 8, "batch_size": 2}


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return write_tiny_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture
def questions(tmp_path):
    return write_questions(tmp_path, [sided(number) for number in (0, 1, 22, 333, 4444)])


def test_the_real_model_learns_the_format_and_its_adapter_answers_as_a_local_model(tmp_path):
    questions, out = write_questions(tmp_path, [sided(0)]), tmp_path / "p.json"
    brief = {"steps": 6, "batch_size": 1, "learning_rate": 5e-3}
    tuned = finetune(questions, tmp_path / "adapter", **SMALL | brief)
    answer_questions(questions, out, model=tuned.model, max_tokens=12)
    call = json.loads(out.with_suffix(".calls.jsonl").read_text())
    assert call["reply"] == "left"
    assert call["prompt"].endswith("the pallet x77 y45 #1?")
    assert call["prompt_tokens"] < 64
    assert submitted(out) == [("q0", "left")]


def test_the_papers_recipe_has_its_values_wherever_none_is_given():
    paper = {"rank": 128, "alpha": 256, "learning_rate": 2e-4, "weight_decay": 0.01, "batch_size": 8}
    paper |= {"steps": 12_500, "samples": 100_000, "image_size": 384, "boxes": True, "depth": True}
    assert paper.items() <= Training(recipe="paper").model_dump().items()
    assert Training(recipe="paper", rank=4).rank == 4


def test_an_adapter_of_an_earlier_release_is_asked_and_resumed_as_it_was_trained(tmp_path):
    note = json.loads((ROOT / "test/stored/format1/questions/adapter/training.json").read_text())
    note["settings"]["instructions"] = True
    (tmp_path / "training.json").write_text(json.dumps(note))
    (tmp_path / "checkpoint.pt").touch()
    resumed = recipe_for(Training, {"steps": 9}, tmp_path, EARLIER).model_dump()
    unnamed = {
        "wording": "paper",
        "distances": False,
        "favour_short": False,
        "bfloat16": False,
        "beta2": 0.999,
    }
    assert resumed == note["settings"] | unnamed | {"steps": 9, "recipe": "paper"}
    (row,) = solvers(QaSettings(model=f"local:{tmp_path}"))
    assert (row.agent.wording, row.agent.distances, running_of(str(tmp_path))) == ("paper", False, Running())


def test_questions_with_few_regions_are_shown_more_often(tmp_path):
    records = [replace(sided(n), question="<mask>" * n, masks=(block(5),) * n) for n in (3, 4, 6, 7)]
    path = write_questions(tmp_path, records)
    for favours, expected in ((True, [3, 2, 2, 1]), (False, [1, 1, 1, 1])):
        drawn = draw_examples(path, Pictures.beside(path), Training(favour_short=favours))
        assert [example.repeats for example in sorted(drawn, key=lambda e: e.name)] == expected


def test_each_epoch_shows_every_example_once_and_the_rate_rises_and_falls():
    recipe = Recipe(steps=100, batch_size=4, warmup_steps=3, learning_rate=1)
    shown = [at for step in range(5) for at in recipe.batch_at(step, 10)]
    assert sorted(shown[:10]) == sorted(shown[10:]) == list(range(10))
    assert shown[:10] != shown[10:]
    assert [recipe.rate_at(step) for step in (0, 3, 80, 90, 99)] == [0.25, 1, 1, 0.5, 0.05]


@pytest.mark.parametrize(("micro_batch", "bfloat16"), [(1, False), (5, False), (None, False), (None, True)])
def test_the_loss_is_the_librarys_own_on_the_answer_alone_with_or_without_padding(
    tiny, questions, micro_batch, bfloat16
):
    from industrynav_ros.models.local import HfModel
    from industrynav_ros.models.training import Learner

    training = Training(model=tiny, micro_batch=micro_batch, bfloat16=bfloat16, depth=True, **SMALL)
    batch = [(e, e.images()) for e in draw_examples(questions, Pictures.beside(questions), training)]
    learner, plain = Learner(training), HfModel(tiny)
    del plain.model.base_model.get_image_features  # So nothing is remembered on this side.

    def loss(example, images):
        inputs = plain.encode([plain.chat(example.prompt, 2, example.answer)], [images], upscale=False)
        labels = inputs["input_ids"].clone()
        labels[0, : -len(plain.tokens(f" {example.answer}<end_of_utterance>"))] = -100
        return plain.model(**inputs, labels=labels).loss.item()

    expected = sum(loss(*shown) for shown in batch) / len(batch)
    tolerance = 0.01 if bfloat16 else 1e-5
    assert [learner.measure(batch), learner.measure(batch)] == pytest.approx([expected] * 2, abs=tolerance)


def test_a_crashed_run_resumes_to_the_same_bytes_and_refuses_other_settings(tiny, questions, tmp_path):
    settings = {"model": tiny, "steps": 5, "checkpoint_every": 2, **SMALL}
    whole, broken, seen = tmp_path / "whole", tmp_path / "broken", []

    def crash_once(step, *_):
        seen.append(step)
        if seen == [1, 2, 3]:
            raise SystemExit

    finetune(questions, whole, **settings)
    with listening(crash_once):
        with pytest.raises(SystemExit):
            finetune(questions, broken, **settings)
        finetune(questions, broken, **settings)
    assert seen == [1, 2, 3, 3, 4, 5]
    for name in ("adapter_model.safetensors", "losses.csv"):
        assert (whole / name).read_bytes() == (broken / name).read_bytes()
    with pytest.raises(InputError, match="rank was 4, and is now 8"):
        finetune(questions, whole, **settings | {"rank": 8})
    with pytest.raises(InputError, match="other questions"):
        finetune(write_questions(tmp_path, [sided(0)]), whole, **settings)


def test_an_adapter_that_was_trained_further_is_asked_anew(tiny, questions, tmp_path):
    def calls_after(steps):
        tuned = finetune(questions, tmp_path / "adapter", model=tiny, steps=steps, **SMALL)
        answer_questions(questions, tmp_path / "p.json", model=tuned.model, max_tokens=1, limit=1)
        return len((tmp_path / "p.calls.jsonl").read_text().splitlines())

    assert [calls_after(1), calls_after(1), calls_after(2)] == [1, 1, 2]


def test_a_planners_adapter_sees_images_at_the_size_of_its_training(tiny, yard, tmp_path):
    from industrynav_ros.models.local import HfModel

    generate_demos(
        demos := tmp_path / "demos", teacher="bug", episodes=1, max_steps=2, strategy="conversation"
    )
    tuned = finetune_planner(demos, tmp_path / "adapter", model=tiny, steps=1, image_size=64)
    quick(yard, tmp_path / "run", model=tuned.model, tasks="open", max_steps=1, image_size=512, record=False)
    call = json.loads((tmp_path / "run/episodes/yard-open-r1/calls.jsonl").read_text())
    network, first = HfModel(str(tmp_path / "adapter")), DemoFolder(demos).examples()[0]
    inputs = network.encode([network.dialogue(first.prompt)], [first.images()], upscale=True)
    assert inputs["pixel_values"].shape[-2:] == (64, 64)
    assert call["prompt"].startswith(first.prompt[0]["content"][0]["text"][:80])
    assert call["prompt_tokens"] == pytest.approx(
        inputs["input_ids"].shape[1], abs=20
    )  # A whole tile adds 63.


def test_bad_records_are_named_and_left_out(tiny, questions, tmp_path, caplog):
    records = json.loads(questions.read_text())
    del records[0]["normalized_answer"]
    records[3]["conversations"][0]["value"] += " <end_of_utterance> <im<image>age>"
    questions.write_text(json.dumps(records))
    (tmp_path / "val/images/1.png").unlink()
    (tmp_path / "val/images/22.png").write_text("no picture")
    tuned = finetune(questions, tmp_path / "adapter", model=tiny, steps=3, **SMALL | {"batch_size": 1})
    assert re.findall(r"Record (q\d+)", caplog.text) == ["q0", "q1", "q22"]
    assert (tuned.examples, tuned.steps) == (3, 3)


def test_somebody_elses_adapter_is_not_overwritten(questions, tmp_path):
    (tmp_path / "adapter_config.json").write_text("{}")
    with pytest.raises(InputError, match="would replace"):
        finetune(questions, tmp_path)


def test_weights_that_do_not_fit_are_refused_and_never_pass_for_an_adapter(tiny, questions, tmp_path):
    import torch

    from industrynav_ros.models.local import HfModel

    train = partial(finetune, questions, folder := tmp_path / "adapter", model=tiny, steps=1, **SMALL)
    train()
    state = torch.load(folder / "checkpoint.pt")
    state["weights"] = {key.replace("text_model", "other"): value for key, value in state["weights"].items()}
    torch.save(state, folder / "checkpoint.pt")
    with pytest.raises(InputError, match="do not fit"):
        train()
    (folder / "adapter_model.safetensors").unlink()
    with pytest.raises(InputError, match="Copy the whole adapter"):
        base_of(str(folder))
    torch.save(state["weights"], folder / "adapter_model.bin")
    assert (
        revision_of(str(folder))
        == hashlib.sha256((folder / "adapter_model.bin").read_bytes()).hexdigest()[:16]
    )
    with pytest.raises(InputError, match="do not fit"):
        HfModel(str(folder))


def test_the_base_model_is_loaded_at_the_revision_that_the_adapter_names(tmp_path, monkeypatch):
    import transformers

    from industrynav_ros.models.local import HfModel

    def load(name, revision=None, **_):
        raise OSError(f"asked for {revision}")

    monkeypatch.setattr(transformers.AutoProcessor, "from_pretrained", load)
    config = {"base_model_name_or_path": str(tmp_path), "revision": "v2"}
    (tmp_path / "adapter_config.json").write_text(json.dumps(config))
    (tmp_path / "adapter_model.safetensors").touch()
    with pytest.raises(InputError, match="asked for v2"):
        HfModel(str(tmp_path))


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_a_checkpoint_runs_no_code_and_a_newer_one_is_refused_by_name(tiny, questions, tmp_path):
    import torch

    train = partial(finetune, questions, tmp_path / "adapter", model=tiny, steps=1, **SMALL)
    train()
    for state, cause in (
        ({"losses": Trap(tmp_path / "sprung")}, "Cannot resume"),
        ({"format": 2}, "has format 2"),
    ):
        torch.save(state, tmp_path / "adapter" / "checkpoint.pt")
        with pytest.raises(InputError, match=cause):
            train()
    assert not (tmp_path / "sprung").exists()

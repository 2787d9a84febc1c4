"""The adapters of 0.2.0: `driver` from its demonstrations, and `answerer` from the questions of format 1.

Each has rank 1 and two steps, on the tiny model of these tests under the name acme/tiny.
"""

from pathlib import Path

import pytest

from industrynav_ros import finetune, finetune_planner
from industrynav_ros.navigation.plan import plan_rows
from industrynav_ros.navigation.settings import Settings
from industrynav_ros.qa.settings import QaSettings, solvers
from support.damage import FORMAT1
from support.extras import skip_without
from support.tiny_model import write_tiny_model

pytestmark = pytest.mark.xdist_group("torch")
LAYER = "model.text_model.layers.0.self_attn.q_proj"


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    skip_without("peft", "torch", "transformers")
    return write_tiny_model(tmp_path_factory.mktemp("tiny"))


def test_each_is_asked_as_it_was_trained(stored_sample):
    adapters = stored_sample("adapters")
    (driver,) = plan_rows(Settings(model=f"local:{adapters / 'driver'}"))
    assert (driver.agent.strategy, driver.agent.history) == ("arrows", 4)
    assert driver.prompt == (Path(__file__).parent / "0.2.0" / "demos" / "prompt.j2").read_text()
    (answerer,) = solvers(QaSettings(model=f"local:{adapters / 'answerer'}"))
    assert (answerer.agent.wording, answerer.agent.depth, answerer.agent.image_size) == (
        "pointing",
        False,
        64,
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["driver", "answerer"])
def test_its_weights_load_and_its_training_goes_on_from_its_checkpoint(stored_sample, base, name):
    from safetensors.torch import load_file

    from industrynav_ros.models.local import HfModel

    adapter = stored_sample("adapters") / name
    for path in adapter.glob("*.json"):
        path.write_text(path.read_text().replace("acme/tiny", base))
    stored = load_file(adapter / "adapter_model.safetensors")
    down, up = (stored[f"base_model.model.{LAYER}.lora_{part}.weight"] for part in "AB")
    plain, adapted = (
        HfModel(model).model.get_submodule(LAYER).weight.detach() for model in (base, str(adapter))
    )
    assert up.abs().max() > 1e-4
    assert (adapted - plain).cpu().numpy() == pytest.approx(
        (32 * up @ down).numpy(), abs=1e-6
    )  # alpha / rank

    losses = (adapter / "losses.csv").read_text()
    if name == "driver":
        tuned = finetune_planner(stored_sample("demos"), adapter, steps=3)
    else:
        tuned = finetune(FORMAT1 / "questions" / "val.json", adapter, steps=3)
    assert tuned.steps == 3
    assert (adapter / "losses.csv").read_text().startswith(losses)

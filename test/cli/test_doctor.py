import pytest

from support.model_server import ModelServer, says
from support.runs import command


@pytest.mark.parametrize(("colours", "verdict"), [(["Green", "Yellow"], "ok"), (["Green", "Green"], "FAIL")])
def test_a_model_passes_only_if_it_names_both_pictures(colours, verdict):
    with ModelServer(script=map(says, colours)) as server:
        run = command("doctor", "--model", "m", "--base-url", server.url, env={"OPENAI_API_KEY": "sk-secret"})
    verdicts = {line.split()[1]: line.split()[0] for line in run.stdout.splitlines()}
    assert (verdicts["Renderer"], verdicts["Model"]) == ("ok", verdict)
    assert run.returncode == ("FAIL" in verdicts.values())
    assert ("OPENAI_API_KEY" in run.stdout, "sk-secret" in run.stdout) == (True, False)

"""A download is announced, with its size. The hub here is a server on loopback."""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from industrynav_ros.city.embodied import text_metrics
from industrynav_ros.models import model_files
from support.extras import skip_without
from support.runs import PATIENCE, environment

pytestmark = pytest.mark.slow

skip_without("sentence_transformers")
SIZES = {"model.safetensors": 90_900_000, "pytorch_model.bin": 91_000_000, "onnx/model.safetensors": 10**9}
LOAD = """
import logging
logging.basicConfig(level=logging.INFO)
from contextlib import suppress
from functools import partial
from huggingface_hub import hf_hub_download
from industrynav_ros.models.model_files import disk_first
name = "sentence-transformers/all-MiniLM-L6-v2"
with suppress(Exception):
    disk_first(name, partial(hf_hub_download, name, "config.json"))
"""


class Hub(BaseHTTPRequestHandler):
    """It lists a model and gives its files' sizes, but has no content."""

    def do_GET(self):
        listing = json.dumps({"id": "m", "siblings": [{"rfilename": name} for name in SIZES]}).encode()
        is_listing = self.path.partition("?")[0].endswith("/all-MiniLM-L6-v2")
        self.answer(200 if is_listing else 404, len(listing))
        self.wfile.write(listing)

    def do_HEAD(self):
        size = SIZES.get(self.path.partition("/resolve/main/")[2])
        self.answer(200 if size else 404, size or 0)

    def answer(self, status, length):
        self.send_response(status)
        self.send_header("Content-Length", length)
        self.end_headers()

    def log_message(self, *_):
        pass


def test_the_first_use_says_what_it_fetches_and_how_large_that_is(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{hub.server_port}"
        variables = {
            "HF_ENDPOINT": url,
            "HF_HOME": str(tmp_path),
            "HF_HUB_CACHE": str(tmp_path),
            "HF_HUB_OFFLINE": "0",
        }
        options = {"env": environment(variables), "capture_output": True, "text": True, "timeout": PATIENCE}
        said = subprocess.run([sys.executable, "-c", LOAD], check=True, **options).stderr
        hub.shutdown()
    assert (
        f"Downloading sentence-transformers/all-MiniLM-L6-v2, about 91 MB, from {url} into {tmp_path}" in said
    )


@pytest.mark.xdist_group("torch")
def test_the_model_of_sentences_is_announced_before_it_is_fetched(tmp_path, monkeypatch):
    announced = []

    def announce_and_fail(name):
        announced.append(name)
        raise ConnectionError

    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", str(tmp_path))
    monkeypatch.setattr(model_files, "_announce", announce_and_fail)
    assert "did not load (ConnectionError)" in text_metrics._sentence_model.__wrapped__()
    assert announced == ["sentence-transformers/all-MiniLM-L6-v2"]

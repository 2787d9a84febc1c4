import pytest

from industrynav_ros import IndustryNavError
from industrynav_ros.city.server import pyodide


@pytest.fixture(autouse=True)
def offline(tmp_path, monkeypatch):
    monkeypatch.setenv("INDUSTRYNAV_CACHE", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))


def test_an_archive_with_another_hash_installs_nothing(tmp_path):
    (tmp_path / f"pyodide-{pyodide.VERSION}.tgz").write_bytes(b"something else")
    with pytest.raises(IndustryNavError, match="its hash differs"):
        pyodide.install()
    assert not pyodide.folder().exists()


def test_without_npm_it_says_how_to_bring_the_archive_by_hand():
    with pytest.raises(IndustryNavError, match="npm pack pyodide@"):
        pyodide.install()

import shutil
import ssl
import subprocess

import pytest

from industrynav_ros.core.errors import InputError
from support.model_server import ModelServer, says

SELF_SIGN = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=lab -addext subjectAltName=IP:127.0.0.1"


@pytest.fixture
def certificate(tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    files = ["-keyout", tmp_path / "key.pem", "-out", tmp_path / "certificate.pem"]
    subprocess.run([*SELF_SIGN.split(), *files], check=True, capture_output=True)
    return tmp_path / "certificate.pem"


@pytest.fixture
def server(certificate):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, certificate.with_name("key.pem"))
    with ModelServer(otherwise=says("trusted"), tls=tls) as running:
        yield running


def test_a_server_with_an_unknown_certificate_is_sent_nothing(server, models):
    with pytest.raises(InputError, match=r"CERTIFICATE_VERIFY_FAILED.*SSL_CERT_FILE"):
        models.open().ask("Hello")
    assert server.requests == []


def test_a_certificate_that_the_user_names_is_trusted(certificate, models, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert models.open().ask("Hello").text == "trusted"


def test_a_file_of_certificates_that_is_missing_is_blamed(tmp_path, models, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "typo.pem"))
    with pytest.raises(InputError, match=r"FileNotFoundError.*SSL_CERT_FILE"):
        models.open().ask("Hello")

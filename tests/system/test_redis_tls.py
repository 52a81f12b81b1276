"""`rediss://` verifies the server's certificate, against a real Redis on the loopback address."""

import socket
import subprocess

import pytest

from app.embedded.programs import installed
from app.embedded.servers import configured
from app.store import queue
from tests.support.processes import eventually


@pytest.fixture(scope="module")
def tls_redis(tmp_path_factory):
    """The port of a Redis with a self-signed certificate for 127.0.0.1, and that certificate."""
    programs, directory = installed(), tmp_path_factory.mktemp("tls")
    key, certificate = directory / "key.pem", directory / "certificate.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = [programs / "openssl", *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    options = f"--port 0 --bind 127.0.0.1 --tls-port {port} --tls-auth-clients no".split()
    command = [
        programs / "redis-server",
        *options,
        "--tls-key-file",
        key,
        "--tls-cert-file",
        certificate,
    ]
    with subprocess.Popen(command, cwd=directory, stdout=subprocess.DEVNULL) as server:
        try:
            eventually(lambda: can_connect(f"rediss://127.0.0.1:{port}?ssl_cert_reqs=none"))
            yield port, certificate
        finally:
            server.kill()


def can_connect(url):
    with configured({"TRODDEN_REDIS_URL": url}):
        return queue.depth() is not None


def test_untrusted_certificate_is_rejected(tls_redis):
    port, _ = tls_redis
    assert not can_connect(f"rediss://127.0.0.1:{port}/0")


def test_trusted_certificate_is_accepted_for_its_own_host_only(tls_redis):
    port, certificate = tls_redis
    assert can_connect(f"rediss://127.0.0.1:{port}/0?ssl_ca_certs={certificate}")
    assert not can_connect(f"rediss://localhost:{port}/0?ssl_ca_certs={certificate}")

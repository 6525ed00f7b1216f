"""Both platforms and the download over HTTPS, through the proxy that the environment names."""

import asyncio
import os
import ssl

import huggingface_hub
import pytest
import trustme

from adapters.base import SetupError
from tests.adapters.conftest import ANN, FAKES, running
from tests.adapters.test_faults import profile_at
from tests.fakes.proxy import FakeProxy

NAMINGS = [
    ("HTTPS_PROXY", "http://ann:p%40ss@{}", ("http", "ann:p@ss")),
    ("https_proxy", "{}", ("http", "")),
    ("HTTPS_PROXY", "socks5://ann:p%40ss@{}", ("socks", "ann:p@ss")),
    ("all_proxy", "socks5h://{}", ("socks", "")),
    ("ALL_PROXY", "socks://{}/", ("socks", "")),
]


@pytest.fixture
def authority():
    return trustme.CA()


@pytest.fixture
def tls(authority, monkeypatch):
    server, client = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authority.issue_cert("127.0.0.1").configure_cert(server)
    authority.configure_trust(client)
    monkeypatch.setattr("aiohttp.connector._SSL_CONTEXT_VERIFIED", client)
    return server


@pytest.fixture
async def proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    async with FakeProxy() as proxy:
        yield proxy


@pytest.mark.parametrize(("variable", "value", "tunnel"), NAMINGS)
async def test_messages_commands_and_files_go_through_it(platform, tls, proxy, monkeypatch, variable, value, tunnel):
    monkeypatch.setenv(variable, value.format(proxy.address))
    async with FAKES[platform](tls=tls) as fake, running(fake) as bot:
        fake.command(ANN, "ask", "hello")
        await bot.answers("Hi")
        fake.dm(ANN, "it fails", files={"log.txt": b"error"})
        (log,), before = (await bot.hears()).attachments, len(proxy.tunnels)
        assert await bot.adapter.fetch(log, 100) == b"error"
    assert (fake.sent[0].text, set(proxy.tunnels)) == ("Hi", {tunnel})
    assert 2 <= before < len(proxy.tunnels)


@pytest.mark.parametrize("secure", [True, False])
async def test_an_excepted_server_or_one_without_https_is_reached_directly(platform, tls, proxy, monkeypatch, secure):
    monkeypatch.setenv("all_proxy", proxy.address)
    monkeypatch.setenv("no_proxy", "127.0.0.1" if secure else "")
    async with FAKES[platform](tls=tls if secure else None) as fake:
        assert (await profile_at(fake)).username == fake.username
    assert not proxy.tunnels


@pytest.mark.parametrize("value", ["socks5://ann:secret@127.0.0.1:{}", "ftp://ann:secret@127.0.0.1:{}", "http://"])
async def test_a_proxy_that_does_not_work_is_blamed(platform, tls, proxy, monkeypatch, unused_tcp_port, value):
    monkeypatch.setenv("HTTPS_PROXY", value.format(unused_tcp_port))
    async with FAKES[platform](tls=tls) as fake:
        with pytest.raises(SetupError, match="HTTPS_PROXY") as failure:
            await profile_at(fake)
    assert "secret" not in str(failure.value)


@pytest.mark.parametrize(("variable", "value", "tunnel"), NAMINGS[:-1])
async def test_the_client_that_downloads_models_goes_through_it(
    authority, tls, proxy, monkeypatch, variable, value, tunnel
):
    monkeypatch.setenv(variable, value.format(proxy.address))

    def download(url):
        with authority.cert_pem.tempfile() as trusted:
            monkeypatch.setenv("SSL_CERT_FILE", trusted)
            huggingface_hub.close_session()
            try:
                return huggingface_hub.get_session().get(url).content
            finally:
                huggingface_hub.close_session()

    async with FAKES["discord"](tls=tls) as server:
        assert await asyncio.to_thread(download, f"{server.url}/attachments/{server._keep(b'weights')}") == b"weights"
    assert proxy.tunnels == [tunnel]

"""A proxy on loopback that speaks HTTP and SOCKS 5 on one port, and leads only to loopback."""

import asyncio
import base64
import re
import socket
from contextlib import suppress


class FakeProxy:
    def __init__(self):
        self.tunnels = []
        """The protocol and the `user:password` of each."""
        self._tasks = set()
        self._writers = []

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for writer in self._writers:
            writer.transport.abort()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _serve(self, reader, writer):
        self._tasks.add(asyncio.current_task())
        socks = await reader.readexactly(1) == b"\x05"
        host, port, login = await (_socks(reader, writer) if socks else _connect(reader))
        assert host == "127.0.0.1"
        self.tunnels.append(("socks" if socks else "http", login))
        far_reader, far_writer = await asyncio.open_connection(host, port)
        self._writers += [writer, far_writer]
        writer.write(b"\x05\x00\x00\x01" + bytes(6) if socks else b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(_pipe(reader, far_writer), _pipe(far_reader, writer))


async def _connect(reader):
    head = (await reader.readuntil(b"\r\n\r\n")).decode()
    host, port = head.split()[1].split(":")
    login = re.search(r"(?i)proxy-authorization: basic (\S+)", head)
    return host, int(port), base64.b64decode(login[1]).decode() if login else ""


async def _socks(reader, writer):
    async def counted():
        return await reader.readexactly((await reader.readexactly(1))[0])

    login = ""
    if 2 in await counted():
        writer.write(b"\x05\x02")
        await reader.readexactly(1)
        login = f"{(await counted()).decode()}:{(await counted()).decode()}"
    writer.write(b"\x01\x00" if login else b"\x05\x00")
    named = (await reader.readexactly(4))[3] == 3
    host = (await counted()).decode() if named else socket.inet_ntoa(await reader.readexactly(4))
    return host, int.from_bytes(await reader.readexactly(2)), login


async def _pipe(reader, writer):
    with suppress(ConnectionError):
        while data := await reader.read(2**16):
            writer.write(data)
    writer.close()

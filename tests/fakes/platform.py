"""What the fake platforms share: a server on loopback, the record of what the bot sent, and the faults.

A test plays the people. `dm`, `mention`, `overhear`, `open_post`, `reply_to`, `command`, `press`, `forge`, `fill`,
`forward`, `edit`, `repeat` and `add_to_group` return at once; `next_reply` and `quiet` wait. Users, chats and topics
are integers. A message takes `files={name: bytes}` and `ago=seconds`, and a command `member=user`.
A forum's post is a topic: to write in one, pass `topic=post.topic`.
"""

import asyncio
import itertools
from collections import deque
from dataclasses import dataclass, field
from time import monotonic

from aiohttp import web


@dataclass
class Said:
    """A person's message."""

    id: int
    chat: int
    topic: int | None
    raw: dict


@dataclass
class Sent:
    """Something that the bot showed."""

    kind: str
    """`post`, `replace`, `delete` or `toast`. On Discord a toast is a hidden answer to a press, with no buttons."""
    id: int
    text: str
    """As a reader sees it, without markup."""
    raw: dict
    """The request."""
    chat: int
    """A private chat goes by its user's id."""
    topic: int | None = None
    """A forum topic, or a thread."""
    to: int | None = None
    """The one person who sees it, if the others do not."""
    buttons: list[str] = field(default_factory=list)
    payloads: list[str] = field(default_factory=list)
    quotes: int | None = None
    pings: list[str] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    time: float = field(default_factory=monotonic)

    def payload(self, button):
        """Of a button given by its label or its place."""
        assert isinstance(button, int) or button in self.buttons, f"no {button!r} among {self.buttons}"
        return self.payloads[button if isinstance(button, int) else self.buttons.index(button)]


class Refusal(Exception):
    def __init__(self, status, reason, **details):
        super().__init__(reason)
        self.status, self.reason, self.details = status, reason, details


def _large_request(*parts):
    return web.BaseRequest(*parts, asyncio.get_running_loop(), client_max_size=2**26)


async def form_of(request):
    """The text fields, and each file's contents by its name."""
    form = await request.post()
    files = {each.filename: each.file.read() for each in form.values() if isinstance(each, web.FileField)}
    return {key: value for key, value in form.items() if isinstance(value, str)}, files


class FakePlatform:
    """`hears=False` is Telegram's privacy mode, or Discord without the content intent.

    `per_second` makes it answer 429 to messages beyond that rate. With `tls`, an SSL context, it serves HTTPS.
    """

    platform: str
    token: str
    group: int
    """A group that the bot is in from the start. Its id is that of the community too."""
    username = "myna_bot"

    def __init__(self, *, hears=True, per_second=None, tls=None):
        self._tls = tls
        self.hears = hears
        self.sent = []
        self.calls = []
        """The name of each request."""
        self.refused = []
        """Why each request that broke a rule or a limit was refused."""
        self.members = {}
        """The roles of each (group, user) that has spoken there."""
        self.missing = set()
        """Names of requests that this server does not know."""
        self.down = False
        """While set, every request gets a 503."""
        self._recent = deque(maxlen=per_second) if per_second else None
        self._messages = {}
        self._unread = asyncio.Queue()
        self._faults = deque()
        self._blocked = set()
        self._denied = {}
        self._files = {}
        self._revoked = False
        self._connected = asyncio.Event()
        self._ids = itertools.count(1000)
        self._tasks = set()

    async def __aenter__(self):
        self._runner = web.ServerRunner(
            web.Server(self._serve, request_factory=_large_request, handler_cancellation=True, access_log=None),
            shutdown_timeout=0.01,
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024, ssl_context=self._tls).start()
        self.url = f"{'https' if self._tls else 'http'}://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._runner.cleanup()

    async def connected(self, timeout=120):
        """Waits until a bot is listening. It is reset when the bot goes away, so it serves after a restart too."""
        async with asyncio.timeout(timeout):
            await self._connected.wait()

    async def next_reply(self, timeout=10):
        try:
            async with asyncio.timeout(timeout):
                return await self._unread.get()
        except TimeoutError:
            raise AssertionError(f"the bot sent nothing in {timeout} s; refused: {self.refused}") from None

    async def quiet(self, seconds=0.3):
        """Fails if the bot sends anything."""
        await asyncio.sleep(seconds)
        assert self._unread.empty(), f"the bot sent {self._unread.get_nowait()}"

    def forget(self):
        """Drops the record, which would only grow in a long run."""
        for record in (self.sent, self.calls, self._messages):
            record.clear()

    def fail(self, status, times=1, *, retry_after=1, containing=""):
        """The next messages that the bot sends get this HTTP status, or with `"timeout"` no answer."""
        self._faults.extend([(status, retry_after, containing)] * times)

    def revoke(self):
        self._revoked = True
        self.drop()

    def block(self, user):
        self._blocked.add(user)

    def deny(self, *rights, chat=None):
        """Takes from the bot the right to `read`, `write` or `attach` in a chat."""
        self._denied[chat or self.group] = set(rights)

    def _keep(self, data):
        """Returns the name under which a person's file can be downloaded."""
        self._files[name := f"file{next(self._ids)}"] = data
        return name

    def _download(self, name):
        return web.Response(body=self._files[name]) if name in self._files else web.Response(status=404)

    async def _admit(self, text):
        """Raises the fault that is due for a message."""
        if self._faults and self._faults[0][2] in text:
            status, retry_after, _ = self._faults.popleft()
            if status == "timeout":
                await asyncio.Event().wait()
            raise Refusal(status, "as the test asked", **({"retry_after": retry_after} if status == 429 else {}))
        if self._recent is not None:
            self._require(
                len(self._recent) < self._recent.maxlen or monotonic() - self._recent[0] >= 0.9,
                "Too Many Requests",
                429,
                retry_after=1,
            )
            self._recent.append(monotonic())

    def _require(self, kept, rule, status=400, **details):
        if not kept:
            self.refused.append(rule)
            raise Refusal(status, rule, **details)

    def _record(self, sent):
        self.sent.append(sent)
        self._unread.put_nowait(sent)

    def _start(self, coroutine):
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

"""A chat with the operator at the terminal, or with a pipe."""

import asyncio
import re
import sys
import threading
import uuid
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace

from rich.console import Console
from rich.text import Text

from adapters.base import (
    Access,
    Attachment,
    BotMessage,
    Button,
    Channel,
    Chat,
    Core,
    Event,
    Person,
    Reply,
    Status,
    split_command,
)
from adapters.markup import parse

OPERATOR = Person("operator", "operator")
CHAT = Chat("terminal")
_STYLES = {
    "strikethrough": "strike",
    "code": "cyan",
    "pre": "cyan",
    "link": "underline",
    "image": "underline",
    "heading": "bold",
    "quote": "italic",
}
# A member's words, shown on a review card, must not be able to drive the terminal.
_CONTROLS = dict.fromkeys({*range(32), *range(127, 160)} - {ord("\n"), ord("\t")}, " ")


class TerminalAdapter:
    platform = "terminal"
    status = Status(healthy=True)

    def __init__(self) -> None:
        self._interactive = sys.stdin.isatty() and sys.stdout.isatty()
        self._console = Console(stderr=not self._interactive, highlight=False, soft_wrap=True)
        self._buttons: dict[int, Button] = {}

    async def open(self, core: Core) -> None:
        self._core = core

    async def listen(self) -> None:
        """Returns at `quit` or the end of input."""
        if self._interactive:
            self._console.print("Ask away. /help lists commands, #1 presses a button, quit leaves.", style="dim")
        while (line := await self._ask("you")) is not None and line.lower() not in ("quit", "/quit"):
            if line and (event := await self._event(line)):
                await self._core.receive([event])
                await self._core.settle()

    async def reply(self, event: Event, replies: Sequence[Reply]) -> list[list[BotMessage]]:
        return [await self.send(CHAT, reply) for reply in replies]

    async def send(self, to: Chat | Person, reply: Reply, quoting: str = "") -> list[BotMessage]:
        text, marks = parse(reply.text, spell_links=True)
        text = "\n".join(filter(None, [text, *(f"[{file.name}]" for file in reply.files)]))
        text = text.translate(_CONTROLS)
        if text and self._interactive:
            styled = Text(text)
            for mark in marks:
                styled.stylize(_STYLES.get(mark.kind, mark.kind), mark.start, mark.end)
            self._console.print(Text.assemble(("myna> ", "bold green"), styled))
        elif text:
            print(text, flush=True)
        if reply.buttons or reply.mode == "replace":
            self._buttons = _numbered([button for row in reply.buttons for button in row])
        if reply.buttons:
            labels = "  ".join(
                f"[#{number}]" if button.label == str(number) else f"[#{number} {button.label}]"
                for number, button in self._buttons.items()
            )
            self._console.print(Text(labels.translate(_CONTROLS), style="dim"))
        return [BotMessage(CHAT, uuid.uuid4().hex)] if text else []

    async def rewrite(self, message: BotMessage, reply: Reply) -> list[BotMessage]:
        await self.send(CHAT, replace(reply, mode="replace"))
        return [message]

    async def delete(self, message: BotMessage) -> None:
        """What was printed stays."""

    async def fetch(self, attachment: Attachment, limit: int) -> bytes | None:
        return None

    async def access(self, where: Chat | Event, role: str = "") -> Access | None:
        return Access()

    def person_link(self, person: Person) -> str:
        return ""

    def message_link(self, chat: Chat, message_id: str) -> str:
        return ""

    async def member(self, community: str, user: str) -> Person | None:
        return OPERATOR if user == OPERATOR.id else None

    async def channels(self, community: str) -> Sequence[Channel]:
        return ()

    async def close(self) -> None:
        sys.stdout.flush()

    async def _event(self, line: str) -> Event | None:
        event_id = uuid.uuid4().hex
        if command := split_command(line):
            return Event(self.platform, event_id, "command", CHAT, OPERATOR, name=command[0], text=command[2])
        if not (self._buttons and (press := re.fullmatch(r"#([0-9]{1,6})", line))):
            return Event(self.platform, event_id, "message", CHAT, OPERATOR, text=line)
        if not (button := self._buttons.get(int(press[1]))):
            self._console.print(f"The buttons go from #{min(self._buttons)} to #{max(self._buttons)}.", style="yellow")
            return None
        typed = await self._ask(button.label) if button.form else ""
        return Event(self.platform, event_id, "press", CHAT, OPERATOR, name=button.payload, text=typed or "")

    async def _ask(self, prompt: str) -> str | None:
        if self._interactive:
            self._console.print(Text(f"{prompt}> ", style="bold blue"), end="")
        line = await _read_line()
        return line.decode(sys.stdin.encoding, "replace").lstrip("\ufeff").strip() if line else None


def _numbered(buttons: Sequence[Button]) -> dict[int, Button]:
    """On a later page of a numbered list, the numbers go on from the list's own."""
    labels = [button.label for button in buttons[:1] if re.fullmatch(r"[0-9]{1,5}", button.label)]
    return dict(enumerate(buttons, int(labels[0]) if labels else 1))


async def _read_line() -> bytes:
    # Python waits at exit for an executor's thread and for the lock of a buffered stream, so this uses neither.
    stream = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
    line: Future[bytes] = Future()
    line.set_running_or_notify_cancel()

    def read() -> None:
        try:
            line.set_result(stream.readline())
        except OSError:  # The terminal went away.
            line.set_result(b"")

    threading.Thread(target=read, daemon=True).start()
    return await asyncio.wrap_future(line)

import io
import sys

import pytest

from adapters.base import Button, Reply
from adapters.terminal import TerminalAdapter


@pytest.fixture
def chat(monkeypatch):
    async def chat(typed, reply):
        """The events that these bytes make, when each gets this reply."""
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed), encoding="utf-8"))
        terminal, events = TerminalAdapter(), []

        class Core:
            async def receive(self, received):
                events.extend(received)

            async def settle(self):
                await terminal.reply(events[-1], [reply])

        await terminal.open(Core())
        await terminal.listen()
        await terminal.close()
        return [(event.kind, event.name, event.text) for event in events]

    return chat


async def test_each_line_of_a_pipe_gets_a_plain_answer_until_quit(chat, capsys):
    events = await chat(
        "\ufeff안녕\r\n\r\n/Label 3 hours\nQuit\nunread\n".encode(), Reply("**See** [it](https://x.org)")
    )
    assert events == [("message", "", "안녕"), ("command", "label", "3 hours")]
    assert capsys.readouterr().out == "See it (https://x.org)\n" * 2


async def test_a_last_line_with_bad_bytes_and_no_end_is_still_read(chat):
    assert await chat(b"caf\xe9", Reply("Hi")) == [("message", "", "caf\ufffd")]


async def test_buttons_are_pressed_by_number_and_stay_out_of_standard_output(chat, capsys):
    card = Reply("Card", [[Button("Skip", "skip")], [Button("Reword", "reword", form=True)]])
    events = await chat(b"#1\n#3\n#1\n#2\nmy words\n", card)
    assert events == [("message", "", "#1"), ("press", "skip", ""), ("press", "reword", "my words")]
    printed = capsys.readouterr()
    assert printed.out == "Card\n" * 3
    assert "[#1 Skip]  [#2 Reword]" in printed.err
    assert "from #1 to #2" in printed.err


async def test_a_numbered_lists_buttons_keep_their_numbers(chat, capsys):
    page = Reply("List", [[Button("11", "a"), Button("12", "b"), Button("Back", "back")]])
    assert (await chat(b"hi\n#12\n", page))[1] == ("press", "b", "")
    assert "[#11]  [#12]  [#13 Back]" in capsys.readouterr().err


async def test_a_members_words_cannot_drive_the_terminal(chat, capsys):
    await chat(b"hello\n", Reply("a\x1b[2Jb", [[Button("[red]c\x1b[2J", "c")]]))
    assert capsys.readouterr() == ("a [2Jb\n", "[#1 [red]c [2J]\n")

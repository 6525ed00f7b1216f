"""Declaring a chat command or a button, once for every platform."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from adapters.base import MenuEntry, Reply
from bot.commands.context import CommandContext
from bot.errors import Refusal
from bot.i18n import Catalogue
from bot.people import Role


class Question:
    """What a handler returns for an event that is a question, to send it the way that all questions go."""


Outcome = Reply | list[Reply] | Question
Handler = TypeVar("Handler", bound=Callable[..., Outcome])
Completer = Callable[[CommandContext], Sequence[tuple[str, str]]]

_LONGEST_NUMBER = 18
"""Digits that a database's integer is sure to hold."""


@dataclass(frozen=True)
class Command:
    name: str
    handler: Callable[[CommandContext], Outcome]
    role: Role
    argument: str
    required: bool
    complete: Completer | None
    private: bool
    on_messages: bool
    member: bool
    anywhere: bool


@dataclass(frozen=True)
class Press:
    handler: Callable[..., Outcome]
    role: Role
    anywhere: bool

    def __call__(self, ctx: CommandContext, arguments: Sequence[str]) -> Outcome:
        """The arguments come from a payload, which anyone can forge."""
        kinds = [parameter.annotation for parameter in inspect.signature(self.handler).parameters.values()][1:]
        try:
            values = [_number(text) if kind is int else text for kind, text in zip(kinds, arguments, strict=True)]
        except ValueError:
            raise Refusal("button.stale") from None
        return self.handler(ctx, *values)


COMMANDS: dict[str, Command] = {}
PRESSES: dict[str, Press] = {}


def command(
    name: str,
    role: Role,
    *,
    argument: str = "",
    required: bool = False,
    complete: Completer | None = None,
    private: bool = False,
    on_messages: bool = False,
    member: bool = False,
    anywhere: bool = False,
) -> Callable[[Handler], Handler]:
    """Its help is the phrase `command.NAME`. With `anywhere` it also works where the bot does not serve."""

    def register(handler: Handler) -> Handler:
        COMMANDS[name] = Command(
            name, handler, role, argument, required, complete, private, on_messages, member, anywhere
        )
        return handler

    return register


def press(name: str, role: Role, *, anywhere: bool = False) -> Callable[[Handler], Handler]:
    """The handler takes the context, then the payload's arguments as `int` or `str`."""

    def register(handler: Handler) -> Handler:
        assert name not in PRESSES
        PRESSES[name] = Press(handler, role, anywhere)
        return handler

    return register


def menu(catalogue: Catalogue) -> list[MenuEntry]:
    return [
        MenuEntry(
            entry.name,
            {language: words.phrases[f"command.{entry.name}"] for language, words in catalogue.languages.items()},
            entry.argument,
            entry.required,
            completes=entry.complete is not None,
            private=entry.private,
            staff=entry.role > Role.MEMBER,
            on_messages=entry.on_messages,
            member=entry.member,
        )
        for entry in sorted(COMMANDS.values(), key=lambda entry: entry.role)
    ]


def _number(text: str) -> int:
    if len(text) > _LONGEST_NUMBER:
        raise ValueError(text)
    return int(text)

"""A reply as each platform would show it."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from adapters.base import Reply
from adapters.markup import escape
from adapters.registry import PLATFORMS
from bot.dashboard.context import PageContext
from nlp.faq.intents import Intent
from nlp.faq.reading import MAX_RESPONSE_LENGTH
from nlp.faq.responses import render

_MOST_ANSWERS = 12


class Preview(NamedTuple):
    platform: str
    messages: Sequence[Markup]
    files: Sequence[str]
    buttons: Sequence[Sequence[str]]


def previews(reply: Reply) -> list[Preview]:
    files, buttons = [file.name for file in reply.files], [[one.label for one in row] for row in reply.buttons]
    return [
        Preview(name, [Markup(html) for html in platform.preview(reply.text)], files, buttons)
        for name, platform in PLATFORMS.items()
        if platform.preview
    ]


def of_answers(ctx: PageContext, intent: Intent) -> list[tuple[str, list[Preview]]]:
    """Each answer with its language. A slot's value is not known yet, so its name stands for it."""
    slots, name = {slot: escape(f"{{{slot}}}") for slot in intent.slots}, escape(asker_name(ctx))
    answers = [(code, text[:MAX_RESPONSE_LENGTH]) for code, texts in intent.responses.items() for text in texts]
    return [
        (code, previews(ctx.app.media.attach(Reply(render(text, slots, name)), [intent])))
        for code, text in answers[:_MOST_ANSWERS]
    ]


def asker_name(ctx: PageContext) -> str:
    return ctx.visitor.who.name or ctx.say("web_try.member")

"""/teach: finding an intent and editing it."""

import re
from collections.abc import Sequence

from adapters.base import Button, Reply
from bot.buttons import button, paged
from bot.commands.context import CommandContext
from bot.commands.picking import name_of, picker, tag_completions
from bot.commands.registry import command, press
from bot.errors import Refusal
from bot.i18n import lines, paragraphs, shorten
from bot.knowledge.index import short_id
from bot.people import Role
from bot.store.edits import Edit
from bot.teaching import editing
from nlp.faq.intents import Intent
from nlp.language import ANY_LANGUAGE, language_code, languages

_QUOTED = 5


@command("teach", Role.MODERATOR, argument="intent", complete=tag_completions, private=True)
def teach(ctx: CommandContext) -> Reply:
    """`NAME` opens or searches. `NAME | ANSWER` sets an intent's answer, or makes an intent of a new question."""
    name, bar, answer = (part.strip() for part in ctx.text.partition("|"))
    index = ctx.knowledge.index
    intent = index.faq.intents.get(index.find_tag(name) or (bar and ctx.knowledge.known(name)) or "")
    if not bar:
        return show(ctx, short_id(intent.tag)) if intent else browse(ctx, 0)
    if intent:
        return _changed(ctx, intent, _answer_edit(intent, answer, _language_of(ctx, intent, answer)))
    return created(ctx, *editing.create(ctx.app.kb, patterns_in(name), responses_in(answer), ctx.person))


@press("browse", Role.MODERATOR)
def browse(ctx: CommandContext, page: int) -> Reply:
    more = [button(ctx.words("review.new"), "new", "blank", 0), button(ctx.words("history.button"), "history")]
    return picker(ctx, ctx.words("teach.heading"), ["show"], ["browse"], page, [more])


@press("show", Role.MODERATOR)
def show(ctx: CommandContext, identifier: str) -> Reply:
    return _card(ctx, ctx.intent(identifier), "", [])


@press("ask_patterns", Role.MODERATOR)
def ask_patterns(ctx: CommandContext, identifier: str) -> Reply:
    text = ctx.words("teach.ask_patterns", tag=ctx.intent(identifier).tag)
    return ctx.prompt(text, ["add_patterns", identifier], [[_back(ctx, identifier)]])


@press("add_patterns", Role.MODERATOR)
def add_patterns(ctx: CommandContext, identifier: str) -> Reply:
    intent = ctx.intent(identifier)
    return _changed(ctx, intent, Edit(intent.tag, "add_patterns", patterns_in(ctx.text)))


@press("patterns", Role.MODERATOR)
def list_patterns(ctx: CommandContext, identifier: str, page: int) -> Reply:
    def removing(pattern: str) -> Sequence[str]:
        return "remove_pattern", identifier, short_id(pattern)

    text, rows = paged(ctx.words, ctx.intent(identifier).patterns, str, removing, page, ["patterns", identifier])
    return ctx.screen(lines([ctx.words("teach.which_pattern"), text]), [*rows, [_back(ctx, identifier)]])


@press("remove_pattern", Role.MODERATOR)
def remove_pattern(ctx: CommandContext, identifier: str, pattern_id: str) -> Reply:
    intent = ctx.intent(identifier)
    if not (patterns := tuple(pattern for pattern in intent.patterns if short_id(pattern) == pattern_id)):
        raise Refusal("button.stale")
    return _changed(ctx, intent, Edit(intent.tag, "remove_patterns", patterns))


@press("ask_answer", Role.MODERATOR)
def ask_answer(ctx: CommandContext, identifier: str, language: str) -> Reply:
    intent = ctx.intent(identifier)
    now = "\n---\n".join(intent.responses.get(language, ()))
    text = paragraphs(
        ctx.words("teach.ask_answer", tag=intent.tag), ctx.words("teach.now", text=now[:1200]) if now else ""
    )
    return ctx.prompt(text, ["answer", identifier, language], [[_back(ctx, identifier)]])


@press("answer", Role.MODERATOR)
def set_answer(ctx: CommandContext, identifier: str, language: str) -> Reply:
    intent = ctx.intent(identifier)
    return _changed(ctx, intent, _answer_edit(intent, ctx.text, language))


@press("ask_title", Role.MODERATOR)
def ask_title(ctx: CommandContext, identifier: str) -> Reply:
    text = ctx.words("teach.ask_title", tag=ctx.intent(identifier).tag)
    return ctx.prompt(text, ["title", identifier], [[_back(ctx, identifier)]])


@press("title", Role.MODERATOR)
def set_title(ctx: CommandContext, identifier: str) -> Reply:
    intent = ctx.intent(identifier)
    language = next((code for code in languages(ctx.text, ctx.event.sender.locale) if code in intent.title), "")
    return _changed(ctx, intent, Edit(intent.tag, "title", (shorten(ctx.text, 200),), language))


@press("remove", Role.MODERATOR)
def remove(ctx: CommandContext, identifier: str) -> Reply:
    tag = ctx.intent(identifier).tag
    change = _apply(ctx, Edit(tag, "remove"))
    return ctx.screen(ctx.words("teach.removed", tag=tag), [[_undo(ctx, change)]])


def created(ctx: CommandContext, tag: str, change: int, onward: Sequence[Button] = ()) -> Reply:
    ctx.app.trainer.train_if_due()
    note = ctx.words("teach.created")
    return _card(ctx, ctx.knowledge.faq.intents[tag], note, [_undo(ctx, change), *onward])


def patterns_in(text: str) -> tuple[str, ...]:
    return _parts(text.splitlines())


def responses_in(text: str) -> tuple[str, ...]:
    """A line of dashes stands between responses that the bot takes turns with. Phones turn `--` into a long dash."""
    return _parts(re.split(r"(?m)^[ \t]*(?:-{3,}|—-*)[ \t]*$", text))


def _parts(pieces: Sequence[str]) -> tuple[str, ...]:
    if not (parts := tuple(dict.fromkeys(piece.strip() for piece in pieces if piece.strip()))):
        raise Refusal("label.blank")
    return parts


def _language_of(ctx: CommandContext, intent: Intent, answer: str) -> str:
    """Which of an intent's versions a new answer replaces."""
    written = languages(answer, ctx.event.sender.locale)
    known = next((code for code in written if code in intent.responses), None)
    return known or (written[0] if written and intent.responses.keys() - {ANY_LANGUAGE} else ANY_LANGUAGE)


def _answer_edit(intent: Intent, text: str, language: str) -> Edit:
    return Edit(intent.tag, "responses", responses_in(text), language_code(language))


def _apply(ctx: CommandContext, edit: Edit) -> int:
    change = editing.change(ctx.app.kb, [edit], ctx.person)
    ctx.app.trainer.train_if_due()
    return change


def _changed(ctx: CommandContext, intent: Intent, edit: Edit) -> Reply:
    undo = _undo(ctx, _apply(ctx, edit))
    return _card(ctx, ctx.intent(short_id(intent.tag)), ctx.words("teach.saved"), [undo])


def _card(ctx: CommandContext, intent: Intent, note: str, more: Sequence[Button]) -> Reply:
    words, identifier = ctx.words, short_id(intent.tag)
    patterns = [words("topics.question", text=shorten(pattern, 80)) for pattern in intent.patterns[-_QUOTED:]]
    versions = list(intent.responses.items())[:_QUOTED]
    answers = [
        words("teach.answer", language=f" ({code})" if code else "", text=shorten(texts[0], 200))
        for code, texts in versions
    ]
    text = paragraphs(
        note,
        words("teach.card", name=name_of(ctx, intent)),
        lines([words("teach.patterns", count=len(intent.patterns)), *patterns]),
        lines(answers) or words("teach.no_answer"),
    )
    rows = [
        [
            button(f"{words('teach.edit_answer')} {code}", "ask_answer", identifier, code)
            for code, _ in versions or [("", ())]
        ],
        [
            button(words("teach.add_patterns"), "ask_patterns", identifier),
            button(words("teach.remove_pattern"), "patterns", identifier, 0),
        ],
        [
            button(words("teach.edit_title"), "ask_title", identifier),
            button(words("teach.remove"), "remove", identifier),
        ],
        [*more, button(words("teach.all"), "browse", 0)],
    ]
    return ctx.screen(text, rows)


def _back(ctx: CommandContext, identifier: str) -> Button:
    return button(ctx.words("button.back"), "show", identifier)


def _undo(ctx: CommandContext, change: int) -> Button:
    return button(ctx.words("button.undo"), "undo", change)

"""/teach: finding an intent and editing it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from adapters.base import LARGEST_FILE, Button, Reply
from bot.buttons import button, paged
from bot.commands.context import CommandContext
from bot.commands.history import undo_button
from bot.commands.picking import name_of, picker, tag_completions
from bot.commands.registry import command, press
from bot.commands.team_answers import teach_in_reply
from bot.errors import Refusal
from bot.i18n import lines, paragraphs, shorten
from bot.knowledge.index import short_id
from bot.knowledge.media import MEGABYTES
from bot.people import Role
from bot.store import records
from bot.store.changes import Change
from bot.teaching import describing, editing, limits
from nlp.faq.decoding import tidy_tag
from nlp.faq.intents import Intent
from nlp.faq.media import with_links
from nlp.language import ANY_LANGUAGE, language_code, languages
from nlp.text import normalise

_QUOTED = 5


@command("teach", Role.MODERATOR, argument="intent", complete=tag_completions, private=True, on_messages=True)
def teach(ctx: CommandContext) -> Reply:
    """`NAME` opens or searches. `NAME | ANSWER` sets an intent's answer, or makes an intent of a new question."""
    name, bar, answer = (part.strip() for part in ctx.text.partition("|"))
    index = ctx.knowledge.index
    intent = index.faq.intents.get(index.find_tag(name) or (bar and ctx.knowledge.known(name)) or "")
    if not bar and not intent and (quoted := ctx.event.quoted) and (quoted.text or not quoted.attachments):
        return teach_in_reply(ctx, replace(quoted, text=with_attached(quoted.text, attached(ctx))))
    if links := attached(ctx):
        if intent and not answer:
            return _edit(ctx, intent, partial(editing.with_files, links=links))
        if not bar:
            return _ask_for_which(ctx, name, links)
        answer = with_attached(answer, links)
    if not bar:
        return show(ctx, short_id(intent.tag)) if intent else browse(ctx, 0)
    if not intent:
        return _create(ctx, name, answer)
    if name in (intent.tag, short_id(intent.tag)):
        return _answer(ctx, intent, answer)
    responses_in(answer)
    ctx.remember(records.TAUGHT, key := short_id(ctx.text), (name, answer))
    choices = [button(ctx.words("teach.replace_it"), "taught_old", key, short_id(intent.tag))]
    if not index.tag_of_pattern(normalise(name), ""):
        choices.append(button(ctx.words("teach.add_new"), "taught_new", key))
    now = shorten(next(iter(intent.responses_in(ctx.languages)), ""), 300)
    text = paragraphs(ctx.words("teach.which", name=name, tag=intent.tag), now and ctx.words("teach.now", text=now))
    return ctx.screen(text, [choices, [button(ctx.words("button.cancel"), "close")]])


@press("taught_old", Role.MODERATOR)
def taught_for_intent(ctx: CommandContext, key: str, identifier: str) -> Reply:
    return _answer(ctx, ctx.intent(identifier), _taught(ctx, key)[1])


@press("attach", Role.MODERATOR)
def attach(ctx: CommandContext, key: str, identifier: str) -> Reply:
    return _edit(ctx, ctx.intent(identifier), partial(editing.with_files, links=_taught(ctx, key)[1].splitlines()))


@press("taught_new", Role.MODERATOR)
def taught_as_new(ctx: CommandContext, key: str) -> Reply:
    return _create(ctx, *_taught(ctx, key))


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
    added = patterns_in(ctx.text)
    return _edit(ctx, ctx.intent(identifier), lambda now: replace(now, patterns=now.patterns + added))


@press("patterns", Role.MODERATOR)
def list_patterns(ctx: CommandContext, identifier: str, page: int) -> Reply:
    def removing(pattern: str) -> Sequence[str]:
        return "remove_pattern", identifier, short_id(pattern)

    text, rows = paged(ctx.words, ctx.intent(identifier).patterns, str, removing, page, ["patterns", identifier])
    return ctx.screen(lines([ctx.words("teach.which_pattern"), text]), [*rows, [_back(ctx, identifier)]])


@press("remove_pattern", Role.MODERATOR)
def remove_pattern(ctx: CommandContext, identifier: str, pattern_id: str) -> Reply:
    intent = ctx.intent(identifier)
    if pattern_id not in map(short_id, intent.patterns):
        raise Refusal("button.stale")

    def without_it(now: Intent) -> Intent:
        return replace(now, patterns=tuple(pattern for pattern in now.patterns if short_id(pattern) != pattern_id))

    return _edit(ctx, intent, without_it)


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
    intent, links = ctx.intent(identifier), attached(ctx)
    if links and not ctx.text:
        return _edit(ctx, intent, partial(editing.with_files, links=links))
    return _answer(ctx, intent, with_attached(ctx.text, links), language_code(language))


@press("ask_title", Role.MODERATOR)
def ask_title(ctx: CommandContext, identifier: str) -> Reply:
    text = ctx.words("teach.ask_title", tag=ctx.intent(identifier).tag)
    return ctx.prompt(text, ["title", identifier], [[_back(ctx, identifier)]])


@press("title", Role.MODERATOR)
def set_title(ctx: CommandContext, identifier: str) -> Reply:
    intent = ctx.intent(identifier)
    language = next((code for code in languages(ctx.text, ctx.event.sender.locale) if code in intent.title), "")
    return _edit(ctx, intent, lambda now: replace(now, title={**now.title, language: shorten(ctx.text, 200)}))


@press("ask_name", Role.MODERATOR)
def ask_name(ctx: CommandContext, identifier: str) -> Reply:
    text = ctx.words("rename.ask", tag=ctx.intent(identifier).tag)
    return ctx.prompt(text, ["rename", identifier], [[_back(ctx, identifier)]])


@press("rename", Role.MODERATOR)
def rename(ctx: CommandContext, identifier: str) -> Reply:
    """Asks first if the name is taken, as the caller may not know that."""
    tag, new = ctx.intent(identifier).tag, tidy_tag(ctx.text)
    if new == tag or new not in ctx.knowledge.faq.intents:
        return _rename(ctx, tag, new)
    go_on = button(ctx.words("rename.merge"), "merge", identifier, short_id(new))
    return ctx.screen(ctx.words("rename.would_merge", old=tag, new=new), [[go_on, _back(ctx, identifier)]])


@press("merge", Role.MODERATOR)
def merge(ctx: CommandContext, identifier: str, heir: str) -> Reply:
    return _rename(ctx, ctx.intent(identifier).tag, ctx.intent(heir).tag)


@press("remove", Role.MODERATOR)
def ask_to_remove(ctx: CommandContext, identifier: str) -> Reply:
    if not (count := editing.count_labels(ctx.app.kb, tag := ctx.intent(identifier).tag)):
        return remove(ctx, identifier)
    text = lines([ctx.words("teach.really_remove", tag=tag), ctx.words("history.orphans", count=count)])
    return ctx.screen(text, [[button(ctx.words("teach.remove"), "remove_now", identifier), _back(ctx, identifier)]])


@press("remove_now", Role.MODERATOR)
def remove(ctx: CommandContext, identifier: str) -> Reply:
    change = editing.remove(ctx.app.kb, ctx.editor, tag := ctx.intent(identifier).tag)
    ctx.app.trainer.train_if_due()
    return ctx.screen(ctx.words("teach.removed", tag=tag), [[undo_button(ctx.words, change.id)]])


def created(ctx: CommandContext, tag: str, change: Change, onward: Sequence[Button] = ()) -> Reply:
    return _changed(ctx, tag, change, ctx.words("teach.created"), onward)


def patterns_in(text: str) -> tuple[str, ...]:
    return _parts(text.splitlines())


def responses_in(text: str) -> tuple[str, ...]:
    """A line of dashes stands between responses that the bot takes turns with. Phones turn `--` into a long dash."""
    return _parts(re.split(r"(?m)^[ \t]*(?:-{3,}|—-*)[ \t]*$", text))


def attached(ctx: CommandContext) -> list[str]:
    """Keeps the files of this message, or of the caller's own that it replies to, and returns their links."""
    event = ctx.event
    links = []
    for file in event.attachments or (ctx.own_quoted or event).attachments:
        if file.size > LARGEST_FILE:
            raise Refusal("media.too_large", name=file.name, megabytes=MEGABYTES)
        if (data := ctx.app.platforms.fetch(event.platform, file, LARGEST_FILE)) is None:
            raise Refusal("media.not_fetched", name=file.name)
        links.append(ctx.app.media.add(file.name, data))
    return links


def with_attached(text: str, links: Sequence[str]) -> str:
    return "\n---\n".join(with_links(responses_in(text) if text else (), links)) if links else text


def _parts(pieces: Sequence[str]) -> tuple[str, ...]:
    if not (parts := tuple(dict.fromkeys(piece.strip() for piece in pieces if piece.strip()))):
        raise Refusal("label.blank")
    return parts


def _language_of(ctx: CommandContext, intent: Intent, answer: str) -> str:
    """Which of an intent's versions a new answer replaces, or else the language that it is added in."""
    written = languages(answer)[:1] or languages("", ctx.event.sender.locale)
    if known := next((code for code in intent.responses if code.partition("-")[0] in written), None):
        return written[0] if written[0] in intent.responses else known
    if ANY_LANGUAGE not in intent.responses:
        return written[0] if written and intent.responses else ANY_LANGUAGE
    present = languages(" ".join(intent.responses[ANY_LANGUAGE]))[:1]
    return written[0] if languages(answer) and present and present != written else ANY_LANGUAGE


def _ask_for_which(ctx: CommandContext, name: str, links: Sequence[str]) -> Reply:
    """An entry from an FAQ page has its whole question as its tag, which nobody types out."""
    if not name or not (found := ctx.knowledge.search(name)[:3]):
        raise Refusal("media.for_which")
    ctx.remember(records.TAUGHT, key := short_id(str(links)), (name, "\n".join(links)))
    rows = [[button(name_of(ctx, intent), "attach", key, short_id(intent.tag))] for intent in found]
    return ctx.screen(ctx.words("media.pick"), [*rows, [button(ctx.words("button.cancel"), "close")]])


def _taught(ctx: CommandContext, key: str) -> tuple[str, str]:
    taught = ctx.recall(records.TAUGHT, key)
    ctx.discard(records.TAUGHT, key)
    return taught


def _create(ctx: CommandContext, question: str, answer: str) -> Reply:
    return created(ctx, *editing.create(ctx.app.kb, ctx.editor, patterns_in(question), responses_in(answer)))


def _answer(ctx: CommandContext, intent: Intent, text: str, language: str | None = None) -> Reply:
    version = {_language_of(ctx, intent, text) if language is None else language: responses_in(text)}
    return _edit(ctx, intent, lambda now: replace(now, responses={**now.responses, **version}))


def _edit(ctx: CommandContext, intent: Intent, edit: Callable[[Intent], Intent]) -> Reply:
    return _changed(ctx, intent.tag, editing.edit(ctx.app.kb, ctx.editor, intent.tag, edit), ctx.words("teach.saved"))


def _rename(ctx: CommandContext, old: str, new: str) -> Reply:
    change = editing.rename(ctx.app.kb, ctx.editor, old, new)
    return _changed(ctx, new, change, describing.renamed(ctx.words, change, new))


def _changed(ctx: CommandContext, tag: str, change: Change, note: str, onward: Sequence[Button] = ()) -> Reply:
    ctx.app.trainer.train_if_due()
    return _card(ctx, ctx.intent(short_id(tag)), note, [undo_button(ctx.words, change.id), *onward])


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
        limits.described(words, intent),
    )
    rows = [
        [
            button(f"{words('teach.edit_answer')} {code}", "ask_answer", identifier, code)
            for code, _ in versions or [("", ())]
        ],
        [
            button(words("teach.add_patterns"), "ask_patterns", identifier),
            button(words("teach.remove_pattern"), "patterns", identifier, 0),
            button(words("limits.button"), "limits", identifier),
        ],
        [
            button(words("teach.edit_title"), "ask_title", identifier),
            button(words("rename.button"), "ask_name", identifier),
            button(words("teach.remove"), "remove", identifier),
        ],
        [*more, button(words("teach.all"), "browse", 0)],
    ]
    return ctx.screen(text, rows)


def _back(ctx: CommandContext, identifier: str) -> Button:
    return button(ctx.words("button.back"), "show", identifier)

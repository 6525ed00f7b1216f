"""A suggestion and 👎 Wrong. The asker's press is feedback. A moderator's changes the answer, and labels it."""

from collections.abc import Sequence
from dataclasses import replace

from adapters.base import BotMessage, Event, Person, Reply
from bot.buttons import button, numbered, paged
from bot.commands import answers
from bot.commands.context import CommandContext
from bot.commands.registry import press
from bot.commands.review import undo_key
from bot.errors import Refusal
from bot.i18n import lines, paragraphs
from bot.knowledge.index import short_id
from bot.people import Role, join_key, split_person
from bot.store import records
from bot.store.database import Database
from bot.store.messages import Message
from bot.teaching import review
from nlp.faq.intents import Intent
from nlp.language import languages

_ALTERNATIVES = 3


@press("meant", Role.MEMBER)
def meant(ctx: CommandContext, message_id: int, identifier: str) -> list[Reply]:
    if not _for_someone_else(ctx, message_id):
        return answers.pick(ctx, message_id, identifier)
    return answer_instead(ctx, message_id, identifier)


@press("wrong", Role.MEMBER)
def wrong(ctx: CommandContext, message_id: int) -> Reply:
    if not _for_someone_else(ctx, message_id):
        return answers.rate(ctx, message_id, helped=False)
    message = _asked_here(ctx, message_id)
    given = message.label or message.picked or (message.intent if message.decision == "answer" else "")
    if message.label:
        ctx.app.labeller.unlabel([message.id], ctx.person, undo_key=undo_key(message.id))
    review.rate(ctx.app.db, message, helped=False)
    _delete_other_parts(ctx)
    words, wanted = answers.words_for(ctx, message), languages(message.text, "")
    likely = [intent for intent in _likely(ctx, message) if intent.tag != given][:_ALTERNATIVES]
    listing, rows = numbered(likely, lambda intent: intent.title_in(wanted), lambda intent: _choosing(message, intent))
    more = [
        button(words("correcting.other"), "instead_page", message.id, 0),
        button(words("correcting.remove"), "delete_answer"),
    ]
    if given in ctx.knowledge.faq.intents:
        more.append(button(words("button.undo"), "instead", message.id, short_id(given)))
    text = paragraphs(words("correcting.taken_down"), lines([words("correcting.choose"), listing]) if likely else "")
    return Reply(text, [*rows, more], "replace")


@press("instead_page", Role.MODERATOR)
def browse(ctx: CommandContext, message_id: int, page: int) -> Reply:
    message = _asked_here(ctx, message_id)
    words, wanted = answers.words_for(ctx, message), languages(message.text, "")
    listing, rows = paged(
        words,
        answers.listed(ctx),
        lambda intent: intent.title_in(wanted),
        lambda intent: _choosing(message, intent),
        page,
        ["instead_page", message.id],
    )
    text = paragraphs(words("correcting.taken_down"), lines([words("correcting.choose"), listing]))
    return Reply(text, [*rows, [button(words("correcting.remove"), "delete_answer")]], "replace")


@press("instead", Role.MODERATOR)
def answer_instead(ctx: CommandContext, message_id: int, identifier: str) -> list[Reply]:
    message = _asked_here(ctx, message_id)
    asker = _as_asker(ctx, message)
    intent = answers.offered(asker, identifier)
    if message.decision != "answer" and not intent.action:
        review.pick(ctx.app.db, message, intent.tag)
    ctx.app.labeller.label(message.id, intent.tag, ctx.person, undo_key=undo_key(message.id))
    answer = replace(ctx.app.answerer.answer_for(asker.event, intent, message.text, message.id), mode="replace")
    return [answer, Reply(ctx.words("correcting.labelled", tag=intent.tag), mode="toast")]


@press("delete_answer", Role.MODERATOR)
def remove(ctx: CommandContext) -> list[Reply]:
    if not (message := ctx.event.bot_message):
        raise Refusal("button.stale")
    if ctx.app.platforms.delete(ctx.event.platform, message):
        return []
    return [Reply(ctx.words("correcting.taken_down"), mode="replace")]  # It may be too old to be deleted.


def remember_parts(db: Database, event: Event, reply: Reply, sent: Sequence[BotMessage]) -> None:
    """Of a long answer, or one with files, only one message has the buttons. Taking it down must reach the rest."""
    with db.write() as connection:
        for part in sent:
            # A file with no words cannot be rewritten into words, so it goes too.
            others = [other for other in sent if other != part or not reply.text]
            records.OTHER_PARTS.put(connection, others, _key(event, part))


def _delete_other_parts(ctx: CommandContext) -> None:
    if pressed := ctx.event.bot_message:
        with ctx.app.db.write() as connection:
            others = records.OTHER_PARTS.pop(connection, _key(ctx.event, pressed))
        for other in others or ():
            ctx.app.platforms.delete(ctx.event.platform, other)


def _key(event: Event, message: BotMessage) -> str:
    return join_key(event.platform, message.chat.id, message.id)


def _for_someone_else(ctx: CommandContext, message_id: int) -> bool:
    return ctx.role > Role.MEMBER and not answers.is_own(ctx, answers.logged(ctx, message_id).person)


def _asked_here(ctx: CommandContext, message_id: int) -> Message:
    """An answer may repeat a part of its question, so it is shown nowhere else."""
    message = answers.logged(ctx, message_id)
    if (message.platform, message.chat) != (ctx.event.platform, ctx.event.chat.id):
        raise Refusal("button.not_yours")
    return message


def _as_asker(ctx: CommandContext, message: Message) -> CommandContext:
    """The log keeps no names, so the platform is asked for the one that an answer may greet."""
    event, (_, user) = ctx.event, split_person(message.person)
    member = ctx.app.platforms.member(event.platform, event.chat.community, user) or Person(user)
    return replace(ctx, event=replace(event, sender=member, alias=None))


def _likely(ctx: CommandContext, message: Message) -> list[Intent]:
    """The entries that a review card would offer for it."""
    entries = {intent.tag: intent for intent in answers.listed(ctx)}
    return [entries[tag] for tag in ctx.app.review.card_for(message).guesses if tag in entries]


def _choosing(message: Message, intent: Intent) -> Sequence[object]:
    return "instead", message.id, short_id(intent.tag)

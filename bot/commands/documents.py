"""/documents, and the buttons that quote a passage or make it an entry of the FAQ."""

from adapters.base import Button, Reply
from bot.buttons import button
from bot.commands.answers import own_message, words_for
from bot.commands.context import CommandContext
from bot.commands.registry import command, press
from bot.commands.teach import created
from bot.conversation.answering import verdict_buttons
from bot.conversation.quoting import quote
from bot.errors import Refusal
from bot.i18n import Markdown, lines, paragraphs, shorten
from bot.people import Role
from bot.store import documents
from bot.store.messages import Message
from bot.teaching.passages import make_entry

_SKIPPED_SHOWN = 3


@command("documents", Role.ADMIN, argument="update", private=True)
def documents_command(ctx: CommandContext) -> Reply:
    if not ctx.app.library.sources:
        raise Refusal("documents.none")
    if ctx.text.lower() not in ("", "update"):
        raise Refusal("documents.usage")
    if ctx.text:
        return update(ctx)
    return ctx.screen(_report(ctx), [[button(ctx.words("documents.update"), "reindex")]])


@press("reindex", Role.ADMIN)
def update(ctx: CommandContext) -> Reply:
    def tell() -> None:
        to = ctx.event.chat if ctx.event.chat.private else ctx.event.sender
        ctx.app.platforms.send(ctx.event.platform, to, Reply(_report(ctx)))

    ctx.app.library.update(tell)
    return ctx.screen(ctx.words("documents.started"))


@press("passage", Role.MEMBER)
def show_passage(ctx: CommandContext, message_id: int, key: str) -> Reply:
    """The offer stays where it is, so that the asker can try another page."""
    message = own_message(ctx, message_id)
    words = words_for(ctx, message)
    text = quote(ctx.app.library, message.text, ctx.app.library.passage(key), words)
    with ctx.app.db.write() as connection:
        documents.record_quote(connection, message, text)
    return Reply(text, [verdict_buttons(words, message_id)])


@press("adopt", Role.MODERATOR)
def adopt(ctx: CommandContext, message_id: int, key: str) -> Reply:
    tag, change = make_entry(ctx.app.kb, ctx.app.labeller, ctx.app.library.passage(key), message_id, ctx.editor)
    ctx.app.answerer.answer_if_owed(ctx.app.labeller.logged(message_id))
    onward = [button(ctx.words("review.button"), "next")]
    if change is None:
        return ctx.screen(ctx.words("label.done", id=message_id, tag=tag), [onward])
    return created(ctx, tag, change, onward)


def passage_choice(ctx: CommandContext, message: Message) -> tuple[str, list[Button]]:
    """For a review card: the best passage if one may fit, and the button that makes it an entry."""
    if not (found := ctx.app.library.search(message.text)) or not found.likely:
        return "", []
    best = found.likely[0]
    label = ctx.words("documents.adopt", heading=shorten(best.heading, 30))
    return quote(ctx.app.library, message.text, best, ctx.words), [button(label, "adopt", message.id, best.key)]


def _report(ctx: CommandContext) -> Markdown:
    words, step, parts = ctx.words, ctx.app.library.progress(), []
    for state in ctx.app.library.states():
        told = [
            words("documents.source", name=state.name, pages=state.pages, passages=state.passages),
            words("documents.error", cause=state.error) if state.error else "",
            words("documents.skipped", count=len(state.skipped)) if state.skipped else "",
            *(words("documents.reason", cause=shorten(reason, 200)) for reason in state.skipped[:_SKIPPED_SHOWN]),
        ]
        parts.append(lines(told))
    return paragraphs(*parts, "" if step is None else words("documents.busy", step=step))

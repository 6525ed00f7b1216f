"""Saving an answer that a moderator wrote by hand: from /teach in reply to it, a review card or a hand-over."""

from dataclasses import replace

from adapters.base import Event, Reply
from bot.buttons import button
from bot.commands import review
from bot.commands.context import CommandContext
from bot.commands.history import undo_button
from bot.commands.picking import name_of
from bot.commands.registry import press
from bot.conversation import team_answers
from bot.errors import Refusal
from bot.i18n import lines, paragraphs, shorten
from bot.knowledge.index import short_id
from bot.people import Role
from bot.store import records
from bot.store.records import AnswerToSave
from bot.teaching import editing
from nlp.faq.intents import Intent

_COVERING = 2


def teach_in_reply(ctx: CommandContext, written: Event) -> Reply:
    """The command's argument, if it has one, is the title."""
    if not _is_the_teams(ctx, written):
        raise Refusal("team_answer.not_the_teams")
    message_id = team_answers.question_of(ctx.app.db, ctx.app.answerer, written)
    return offer_to_save(ctx, written.text, message_id, ctx.text)


def offer_to_save(ctx: CommandContext, answer: str, message_id: int | None, title: str = "") -> Reply:
    """Shows what would be saved and the intents that may cover it already, and asks for a title."""
    words, asked = ctx.words, ctx.app.labeller.logged(message_id).text if message_id else ""
    if not (answer := team_answers.as_answer(answer, asked)):
        raise Refusal("label.no_text")
    key = short_id(f"{message_id} {answer}")
    ctx.remember(records.ANSWER_TO_SAVE, key, AnswerToSave(answer, message_id, title))
    covering = _covering(ctx, [text for text in (asked, title, answer) if text])
    rows = [
        [button(words("team_answer.use", name=name_of(ctx, intent)), "tag", review.SINGLE, message_id, identifier)]
        if message_id
        else [button(name_of(ctx, intent), "show", identifier)]
        for intent in covering
        for identifier in [short_id(intent.tag)]
    ]
    rows += [[button(words("team_answer.save_as", title=title), "save_answer", key)]] if title else []
    text = paragraphs(
        lines([words("team_answer.covered"), *(_described(ctx, intent) for intent in covering)]) if covering else "",
        words("team_answer.answer", text=shorten(answer, 400)),
        words("team_answer.question", text=shorten(asked, 300)) if asked else "",
        words("team_answer.ask_title"),
    )
    cancel = [button(words("button.cancel"), "close")]
    return ctx.prompt(text, ["answer_title", key], [*rows, cancel], form=words("team_answer.title"))


@press("team_answer", Role.MODERATOR)
def from_card(ctx: CommandContext, message_id: int) -> Reply:
    if not (answer := ctx.app.review.team_answer(message_id)):
        raise Refusal("button.stale")
    return offer_to_save(ctx, answer, message_id)


@press("answer_title", Role.MODERATOR)
@press("save_answer", Role.MODERATOR)
def save(ctx: CommandContext, key: str) -> Reply:
    answer, message_id, given = ctx.recall(records.ANSWER_TO_SAVE, key)
    if not (title := " ".join((ctx.text or given).split())):
        raise Refusal("label.blank")
    ids = [message_id] if message_id else []
    tag, change = editing.make_intent(ctx.app.kb, ctx.app.labeller, ctx.editor, ids, [title], [answer])
    ctx.discard(records.ANSWER_TO_SAVE, key)
    ctx.app.trainer.train_if_due()
    intent = ctx.intent(short_id(tag))
    onward = [button(name_of(ctx, intent), "show", short_id(tag)), button(ctx.words("review.button"), "next")]
    text = paragraphs(ctx.words("teach.created"), _described(ctx, intent))
    return ctx.screen(text, [[undo_button(ctx.words, change.id)], onward])


def _is_the_teams(ctx: CommandContext, written: Event) -> bool:
    """A platform may not give the roles of a message's author along with a reply to it."""
    if written.sender.anonymous:
        return False
    if written.sender.id == ctx.event.sender.id or ctx.app.access.role(written) > Role.MEMBER:
        return True
    author = ctx.app.platforms.member(written.platform, written.chat.community, written.sender.id)
    return author is not None and ctx.app.access.role(replace(written, sender=author)) > Role.MEMBER


def _covering(ctx: CommandContext, texts: list[str]) -> list[Intent]:
    knowledge = ctx.knowledge
    guesses = sorted(knowledge.understand(texts), key=lambda guess: -guess.confidence)
    found = (knowledge.faq.intents.get(guess.tag) for guess in guesses if guess.decision != "unknown")
    return list({intent.tag: intent for intent in found if intent and not intent.small_talk}.values())[:_COVERING]


def _described(ctx: CommandContext, intent: Intent) -> str:
    answer = next(iter(intent.responses_in(ctx.languages)), "")
    return ctx.words("team_answer.intent", name=shorten(name_of(ctx, intent)), answer=shorten(answer, 150))

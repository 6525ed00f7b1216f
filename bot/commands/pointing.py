"""Pointing the bot at someone else's question, and giving an answer that another person chose for them."""

from dataclasses import replace

from adapters.base import Event, Reply
from bot.buttons import button
from bot.commands import answers
from bot.commands.context import CommandContext
from bot.errors import Refusal
from bot.knowledge.index import short_id
from bot.people import person_of
from nlp.faq.intents import Intent
from nlp.language import languages


def answer_quoted(ctx: CommandContext, quoted: Event) -> list[Reply]:
    """The question stays its author's: it is logged under their name, and the answer's buttons are theirs."""
    if not quoted.text.strip() and not quoted.attachments:
        raise Refusal("pointing.quoted_hidden" if quoted.hidden else "pointing.no_text")
    # Under this event's id, since the message itself may be in the log already, as one that was overheard.
    asked = replace(quoted, id=ctx.event.id, addressed=True, written=ctx.event.written, quoted=None, bot_message=None)
    author = replace(ctx, event=asked)
    if author.person != ctx.person and (intent := _action_for(author)):
        replies = [answer_for(author, intent, asked.text)]
    else:
        [answer] = ctx.app.answerer.answer([asked])
        replies = answer() if callable(answer) else answer
    if not replies:
        raise Refusal("pointing.no_answer")
    return [replace(reply, quoting=quoted.id) for reply in replies]


def target_of(ctx: CommandContext) -> Event | None:
    """The message that a command replies to, or an empty one from the member whom it names."""
    event = ctx.event
    if event.member and event.chat.private:
        raise Refusal("pointing.only_in_groups")
    if event.member and not (event.quoted and event.quoted.sender.id == event.member.id):
        member = replace(event.member, locale=event.member.locale or event.sender.locale)
        return Event(event.platform, "", "message", event.chat, member)
    return replace(event.quoted, quoted=None, bot_message=None) if event.quoted and not event.chat.private else None


def send_to(ctx: CommandContext, target: Event, intent: Intent) -> Reply:
    """As a reply to their message, or else under their name."""
    reader = replace(ctx, event=target)
    if person_of(target) == ctx.person:
        answer = ctx.app.answerer.answer_with(target, intent, target.text)
    else:
        answer = answer_for(reader, intent, target.text)
    return replace(answer, quoting=target.id) if target.id else replace(answer, ping_person=target.sender)


def answer_for(reader: CommandContext, intent: Intent, question: str, message_id: int | None = None) -> Reply:
    """An action acts in its asker's name, so nobody else may start one: they get a button for it.

    So does someone known only by a username, whose reply to "Which city?" could not be recognised.
    """
    event = reader.event
    if not (intent.action and reader.app.actions) and not (intent.slots and event.sender.anonymous):
        return reader.app.answerer.answer_with(event, intent, question, message_id)
    wanted = languages(question, event.sender.locale)
    words = reader.app.catalogue.words(wanted)
    opening = ("meant", message_id) if message_id else ("open",)
    own = button(words("pointing.open"), *map(str, opening), short_id(intent.tag))
    return Reply(words("pointing.offer", question=intent.title_in(wanted)), [[own]])


def _action_for(author: CommandContext) -> Intent | None:
    """The intent with an action that the question would run, if there is one."""
    if not author.app.actions:
        return None
    dialog = answers.dialog_of(author)
    [guess] = author.knowledge.understand([author.text], [dialog.context])
    tags = [dialog.tag, *((guess.tag, *guess.also) if guess.decision == "answer" else ())]
    intents = [intent for tag in tags if (intent := author.knowledge.faq.intents.get(tag)) and intent.action]
    return next(iter(answers.on_offer(author, intents)), None)

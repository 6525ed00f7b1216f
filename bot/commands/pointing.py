"""Pointing the bot at someone else's question, and sending them an entry of the FAQ."""

from dataclasses import replace

from adapters.base import Event, Reply
from bot.commands import answers
from bot.commands.context import CommandContext
from bot.errors import Refusal
from bot.people import person_of
from nlp.faq.intents import Intent


def answer_quoted(ctx: CommandContext, quoted: Event) -> list[Reply]:
    """The question stays its author's: it is logged under their name, and the answer's buttons are theirs."""
    if not quoted.text.strip() and not quoted.attachments:
        raise Refusal("pointing.quoted_hidden" if quoted.hidden else "pointing.no_text")
    # Under this event's id, since the message itself may be in the log already, as one that was overheard.
    asked = replace(quoted, id=ctx.event.id, addressed=True, written=ctx.event.written, quoted=None, bot_message=None)
    author = replace(ctx, event=asked)
    if author.person != ctx.person and (intent := _action_for(author)):
        replies = [ctx.app.answerer.answer_for(asked, intent, asked.text)]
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
    if person_of(target) == ctx.person:
        answer = ctx.app.answerer.answer_with(target, intent, target.text)
    else:
        answer = ctx.app.answerer.answer_for(target, intent, target.text)
    return replace(answer, quoting=target.id) if target.id else replace(answer, ping_person=target.sender)


def _action_for(author: CommandContext) -> Intent | None:
    """The intent with an action that the question would run, if there is one."""
    if not author.app.actions:
        return None
    dialog = answers.dialog_of(author)
    [guess] = author.knowledge.understand([author.text], [dialog.context])
    place = author.app.answerer.chooser(author.event).place
    guess = place.confine(author.knowledge, author.text, guess, dialog.context)
    tags = [dialog.tag, *((guess.tag, *guess.also) if guess.decision == "answer" else ())]
    intents = [intent for tag in tags if (intent := author.knowledge.faq.intents.get(tag)) and intent.action]
    return next(iter(answers.on_offer(author, intents)), None)

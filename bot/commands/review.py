"""/review: one card at a time. Each handler takes `flow`, which says whether another card follows."""

from adapters.base import Button, Reply
from bot.buttons import button
from bot.commands.call import Call
from bot.commands.picking import name_of, picker
from bot.commands.registry import command, press
from bot.commands.topics import topic_list
from bot.conversation.belated import answer_if_owed
from bot.knowledge.index import short_id
from bot.people import Role
from bot.store.messages import Message
from bot.teaching import labelling, review
from bot.teaching.review import Card
from bot.words import Markdown, lines, paragraphs, shorten
from nlp.examples import OFF_TOPIC

QUEUE = "queue"
SINGLE = "one"


@command("review", Role.MODERATOR, argument="topics", private=True)
def review_command(call: Call) -> Reply:
    return topic_list(call) if call.text.lower().startswith("topic") else next_card(call)


@press("next", Role.MODERATOR)
def next_card(call: Call) -> Reply:
    return _next(call, "", [])


@press("tag", Role.MODERATOR)
def tag(call: Call, flow: str, message_id: int, identifier: str) -> Reply:
    chosen = call.knowledge.index.tag_of_id(identifier)
    return labelled(call, flow, labelling.label(call.app, message_id, chosen, call.person))


@press("reword", Role.MODERATOR)
def reword(call: Call, flow: str, message_id: int, identifier: str) -> Reply:
    chosen = call.knowledge.index.tag_of_id(identifier)
    return labelled(call, flow, labelling.label(call.app, message_id, chosen, call.person, call.text))


@press("asis", Role.MODERATOR)
def leave_as_is(call: Call, flow: str, message_id: int) -> Reply:
    return _done(call, flow, labelling.logged(call.app, message_id))


@press("other", Role.MODERATOR)
def other_intent(call: Call, flow: str, message_id: int, page: int) -> Reply:
    back = button(call.words("button.back"), "card", flow, message_id)
    heading = _quoted(call, labelling.logged(call.app, message_id))
    return picker(call, heading, ["tag", flow, message_id], ["other", flow, message_id], page, [[back]])


@press("card", Role.MODERATOR)
def card(call: Call, flow: str, message_id: int) -> Reply:
    return _card(call, flow, review.card_for(call.app, labelling.logged(call.app, message_id)), "", [])


@press("skip", Role.MODERATOR)
def skip(call: Call, message_id: int) -> Reply:
    review.skip(call.app, call.person, labelling.logged(call.app, message_id))
    return _next(call, "", [button(call.words("button.undo"), "card", QUEUE, message_id)])


@press("unlabel", Role.MODERATOR)
def unlabel(call: Call, flow: str, message_id: int) -> Reply:
    labelling.unlabel(call.app, [message_id])
    message = labelling.logged(call.app, message_id)
    return _card(call, flow, review.card_for(call.app, message), call.words("label.removed"), [])


def labelled(call: Call, flow: str, message: Message) -> Reply:
    """What follows a label: the member's answer if they are owed one, and a rewording if the model needs one."""
    answer_if_owed(call.app, message)
    if not labelling.needs_rewording(call.app, message):
        return _done(call, flow, message)
    text = paragraphs(_confirmation(call, message), _quoted(call, message), call.words("label.reword"))
    choices = [button(call.words("label.leave"), "asis", flow, message.id), _undo(call, flow, message)]
    then = "reword", flow, message.id, short_id(message.label)
    return call.prompt(text, then, [choices], form=call.words("label.reword_button"))


def _done(call: Call, flow: str, message: Message) -> Reply:
    note, undo = _confirmation(call, message), [_undo(call, flow, message)]
    if flow == QUEUE:
        return _next(call, note, undo)
    learning = "label.not_learned" if labelling.needs_rewording(call.app, message) else "label.learned"
    return call.screen(lines([note, call.words(learning)]), [undo])


def _next(call: Call, note: str, undo: list[Button]) -> Reply:
    if upcoming := review.next_card(call.app, call.person):
        return _card(call, QUEUE, upcoming, note, undo)
    return call.screen(paragraphs(note, call.words("review.empty")), [undo])


def _card(call: Call, flow: str, shown: Card, note: str, undo: list[Button]) -> Reply:
    words, message = call.words, shown.message
    facts = [
        words("review.asked", id=message.id, count=shown.asked),
        words("review.set_aside", tag=message.label) if message.set_aside else "",
        words("review.picked", tag=message.picked) if message.picked else "",
        words("review.answered", tag=message.intent) if message.decision == "answer" and message.reply else "",
        words("review.unhelpful") if message.helped is False else "",
    ]
    intents = [call.knowledge.faq.intents[tag] for tag in shown.guesses]
    rows = [[button(name_of(call, intent), "tag", flow, message.id, short_id(intent.tag))] for intent in intents]
    elsewhere = [
        button(words("review.other"), "other", flow, message.id, 0),
        button(words("review.new"), "new", "message", message.id),
        button(words("review.off_topic"), "tag", flow, message.id, short_id(OFF_TOPIC)),
    ]
    onward = [button(words("review.skip"), "skip", message.id), *undo, button(words("topics.button"), "topics")]
    text = paragraphs(note, lines([_quoted(call, message), *facts]))
    return call.screen(text, [*rows, elsewhere, onward if flow == QUEUE else []])


def _quoted(call: Call, message: Message) -> Markdown:
    return call.words("review.question", text=shorten(message.text, 400))


def _confirmation(call: Call, message: Message) -> Markdown:
    return call.words(
        "label.off_topic" if message.label == OFF_TOPIC else "label.done", id=message.id, tag=message.label
    )


def _undo(call: Call, flow: str, message: Message) -> Button:
    return button(call.words("button.undo"), "unlabel", flow, message.id)

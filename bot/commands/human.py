"""/human and /release."""

from adapters.base import Reply
from bot.buttons import PAGE, numbered
from bot.commands.answers import own_message, words_for
from bot.commands.call import Call
from bot.commands.registry import command, press
from bot.conversation import handover
from bot.people import Role, person_named
from bot.words import Words, lines


@command("human", Role.MEMBER, argument="message")
def human(call: Call) -> Reply:
    return _hand_over(call, call.words)


@press("human", Role.MEMBER)
def human_button(call: Call, message_id: int) -> Reply:
    return _hand_over(call, words_for(call, own_message(call, message_id)))


@command("release", Role.MODERATOR, argument="id")
def release(call: Call) -> Reply:
    if call.text or call.event.quoted:
        return _release(call, person_named(call.event))
    waiting = handover.waiting(call.app)
    if not waiting:
        return Reply(call.words("human.none_waiting"))
    if len(waiting) == 1:
        return _release(call, next(iter(waiting)))
    text, rows = numbered(list(waiting)[:PAGE], waiting.__getitem__, lambda person: ["release", *person.split(":")])
    return Reply(lines([call.words("human.whom"), text]), rows)


@press("release", Role.MODERATOR)
def release_button(call: Call, platform: str, user: str) -> Reply:
    return _release(call, f"{platform}:{user}")


def _hand_over(call: Call, words: Words) -> Reply:
    minutes = f"{call.app.settings.conversation.human_minutes:g}"
    return Reply(words(f"human.{handover.hand_over(call.app, call.event, call.text)}", minutes=minutes))


def _release(call: Call, person: str) -> Reply:
    name = handover.release(call.app, person)
    return Reply(call.words("human.released", name=name) if name else call.words("human.not_waiting"))

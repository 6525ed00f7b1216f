"""/human and /release."""

from adapters.base import Reply
from bot.buttons import PAGE, numbered
from bot.commands.answers import own_message, words_for
from bot.commands.context import CommandContext
from bot.commands.registry import command, press
from bot.i18n import Words, lines
from bot.people import Role, person_named, split_person


@command("human", Role.MEMBER, argument="message")
def human(ctx: CommandContext) -> Reply:
    return _hand_over(ctx, ctx.words)


@press("human", Role.MEMBER)
def human_button(ctx: CommandContext, message_id: int) -> Reply:
    return _hand_over(ctx, words_for(ctx, own_message(ctx, message_id)))


@command("release", Role.MODERATOR, argument="id")
def release(ctx: CommandContext) -> Reply:
    if ctx.text or ctx.event.quoted:
        return _release(ctx, person_named(ctx.event))
    waiting = ctx.app.team.waiting()
    if not waiting:
        return Reply(ctx.words("human.none_waiting"))
    if len(waiting) == 1:
        return _release(ctx, next(iter(waiting)))
    text, rows = numbered(list(waiting)[:PAGE], waiting.__getitem__, lambda person: ["release", *split_person(person)])
    return Reply(lines([ctx.words("human.whom"), text]), rows)


@press("release", Role.MODERATOR)
def release_button(ctx: CommandContext, platform: str, user: str) -> Reply:
    return _release(ctx, f"{platform}:{user}")


def _hand_over(ctx: CommandContext, words: Words) -> Reply:
    minutes = f"{ctx.app.settings.conversation.human_minutes:g}"
    return Reply(words(f"human.{ctx.app.team.hand_over(ctx.event, ctx.text)}", minutes=minutes))


def _release(ctx: CommandContext, person: str) -> Reply:
    name = ctx.app.team.release(person)
    return Reply(ctx.words("human.released", name=name) if name else ctx.words("human.not_waiting"))

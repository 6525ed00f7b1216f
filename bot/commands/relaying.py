"""The messages that pass between a member and the moderators while a hand-over is open."""

from adapters.base import Reply
from bot.commands.context import CommandContext
from bot.commands.registry import press
from bot.errors import Refusal
from bot.i18n import paragraphs
from bot.people import Role
from bot.store.records import Handover


def from_member(ctx: CommandContext) -> list[Reply] | None:
    """Passes a message on to the moderators. None unless its conversation is handed over."""
    event = ctx.event
    if not ctx.app.access.is_relayed(event) or not (handover := ctx.app.handovers.of(event)):
        return None
    if not ctx.text and not event.attachments:
        return [Reply(ctx.app.catalogue.words([handover.language])("human.waiting"))]
    return to_moderators(ctx, handover)


def from_moderator(ctx: CommandContext) -> list[Reply] | None:
    """Passes a reply on to the member. None unless it replies to something about a hand-over."""
    event = ctx.event
    if not event.bot_message or not (identifier := ctx.app.handovers.concerned(event.platform, event.bot_message)):
        return None
    if ctx.role < Role.MODERATOR:
        raise Refusal("human.not_a_moderator")
    return to_member(ctx, identifier)


@press("relay", Role.MODERATOR)
def to_member(ctx: CommandContext, identifier: str) -> list[Reply]:
    if not (handover := ctx.app.handovers.get(identifier)):
        raise Refusal("human.too_late")
    if ctx.event.hidden:
        raise Refusal("human.hidden")
    receipt = ctx.app.handovers.to_member(handover, ctx.event)
    # Nobody else has seen what was typed into a form.
    ctx.app.handovers.confirm(handover, ctx.event, paragraphs(receipt, ctx.text if ctx.event.kind == "press" else ""))
    return []


def to_moderators(ctx: CommandContext, handover: Handover) -> list[Reply]:
    """The member hears only of trouble, unless they wrote in a way that leaves nothing to see in the chat."""
    event, words = ctx.event, ctx.app.catalogue.words([handover.language])
    if event.addressed and ctx.text:
        ctx.app.answerer.log_unanswered(event)
    if (outcome := ctx.app.handovers.to_moderators(handover, event)) != "whole":
        return [Reply(words(f"human.{outcome}"))]
    return [] if event.kind == "message" else [Reply(words("human.passed_on"), mode="toast")]

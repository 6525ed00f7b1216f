"""The changes to the FAQ, and undoing or redoing one."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from fastapi import APIRouter, Response

from adapters.markup import plain
from bot.dashboard.context import PageContext, SignedIn, local_path, wants_json
from bot.errors import Refusal
from bot.store import changes
from bot.store.changes import Change, Revision
from bot.store.records import Note
from bot.teaching import describing, history
from bot.teaching.describing import Difference

PAGE = 30

_INTENTS_SHOWN = 8

router = APIRouter()


class Shown(NamedTuple):
    """What a change does, as a page shows it."""

    summary: str
    intents: Sequence[tuple[str, Sequence[Difference]]]
    more: int


@router.get("/intents/history")
def listing(ctx: SignedIn, below: int = 0) -> Response:
    found = listed(ctx, PAGE + 1, below)
    return ctx.page("history", changes=found[:PAGE], older=found[PAGE - 1][0].id if found[PAGE:] else 0)


@router.post("/intents/history/{number}/undo")
def undo(ctx: SignedIn, number: int, seen: int = 0) -> Response:
    """`seen` is the last change that the sender knew of."""
    change, effect = history.undo(ctx.app.kb, ctx.editor, number, seen)
    if change:
        what = describing.summary(ctx.words, change.revisions)
        return changed(ctx, ctx.say("history.undone_as", what=what), change, "", redo=True)
    if wants_json(ctx.request):
        raise Refusal("history.look_first")
    return ctx.page(
        "confirm",
        409,
        heading=ctx.say("history.would_undo", id=number),
        effect=shown(ctx, effect.revisions),
        cautions=[plain(caution) for caution in describing.cautions(ctx.words, effect)],
        action=f"/intents/history/{number}/undo?seen={effect.version}",
        back=local_path(ctx.field("back")),
        go_on=ctx.say("history.undo_anyway"),
        fields={},
    )


def changed(ctx: PageContext, text: str, change: Change, to: str, *, redo: bool = False) -> Response:
    """Ends any page's change to the FAQ."""
    ctx.app.trainer.train_if_due()
    return ctx.done(Note(text, undo_address(change), redo=redo), to)


def undo_address(change: Change) -> str:
    return f"/intents/history/{change.id}/undo?seen={change.id}"


def listed(ctx: PageContext, limit: int, below: int = 0, of: Collection[int] = ()) -> list[tuple[Change, Shown]]:
    with ctx.app.db.read() as connection:
        return [(change, shown(ctx, change.revisions)) for change in changes.latest(connection, limit, below, of)]


def shown(ctx: PageContext, revisions: Sequence[Revision]) -> Shown:
    intents = describing.of_intents(revisions)
    first = [(revision.tag, describing.differences(revision)) for revision in intents[:_INTENTS_SHOWN]]
    summary = "" if len(intents) == 1 else plain(describing.summary(ctx.words, revisions))
    return Shown(summary, first, len(intents) - len(first))

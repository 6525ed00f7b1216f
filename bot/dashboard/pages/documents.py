"""The documents' sources and their state, and making a passage an entry of the FAQ."""

from typing import Annotated

from fastapi import APIRouter, Path, Response

from bot.dashboard.context import SignedIn
from bot.dashboard.pages.history import undo_address
from bot.store.messages import LARGEST_ID
from bot.store.records import Note
from bot.teaching.passages import make_entry

MessageId = Annotated[int, Path(ge=1, le=LARGEST_ID)]

router = APIRouter()


@router.get("/intents/documents")
def listing(ctx: SignedIn) -> Response:
    library = ctx.app.library
    return ctx.page("documents", states=library.states(), step=library.progress() if library.sources else None)


@router.post("/intents/documents")
def update(ctx: SignedIn) -> Response:
    ctx.require_admin()
    ctx.app.library.update()
    return ctx.done(Note(ctx.say("web_documents.started")), "/intents/documents")


@router.get("/intents/documents/for/{message_id}")
def passages_for(ctx: SignedIn, message_id: MessageId) -> Response:
    message = ctx.app.labeller.logged(message_id)
    return ctx.page("documents_for", message=message, found=ctx.app.library.search(message.text))


@router.post("/intents/documents/for/{message_id}")
def adopt(ctx: SignedIn, message_id: MessageId) -> Response:
    app = ctx.app
    tag, change = make_entry(app.kb, app.labeller, app.library.passage(ctx.field("passage")), message_id, ctx.editor)
    app.trainer.train_if_due()
    note = ctx.say("label.done", id=message_id, tag=tag)
    return ctx.done(Note(note, undo_address(change) if change else ""), "/inbox")

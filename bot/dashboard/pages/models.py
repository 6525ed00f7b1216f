"""Model versions, retraining and rolling back."""

from functools import partial
from hashlib import sha256
from typing import Any

from fastapi import APIRouter, Response
from sqlalchemy import Connection

from adapters.markup import plain
from bot.dashboard.context import SignedIn
from bot.errors import Refusal, UserError
from bot.store import models, records, state
from bot.store.database import Database
from bot.store.records import Note
from bot.training import trainer, versions
from bot.training.reports import Report, describe

router = APIRouter()


@router.get("/models")
def listing(ctx: SignedIn) -> Response:
    app = ctx.app
    training = progress(ctx)  # Asked first, so that a run which has ended is among the versions below.
    with app.db.read() as connection:
        stored, servable = models.versions(connection), models.servable(connection)
        last, failure = (
            state.get(connection, "last_report"),
            records.TRAINING_FAILURE.get(connection, _failure_key(connection)),
        )
    model = app.kb.refresh().model
    return ctx.page(
        "models",
        versions=[(version, Report(**version.report)) for version in stored],
        last=Report.model_validate_json(last) if last else None,
        told=lambda report: plain(describe(app.db, report, ctx.words, private=True)).splitlines(),
        model=model,
        automatic=trainer.AUTOMATIC,
        servable=[version.id for version in servable],
        training=training,
        failure=failure,
    )


@router.get("/models/progress")
def progress(ctx: SignedIn) -> dict[str, Any]:
    """Only a run that was started in the dashboard tells its steps."""
    with ctx.app.db.read() as connection:
        step = records.TRAINING_STEP.get(connection)
    return {"running": ctx.app.trainer.is_training(), "step": step or ""}


@router.post("/models/retrain")
def retrain(ctx: SignedIn) -> Response:
    ctx.require_admin()
    app, author = ctx.app, ctx.person
    mode: versions.Mode = "force" if ctx.field("force") else "asked"

    def train() -> None:
        try:
            app.trainer.train_apart(author, mode, partial(_tell_step, app.db))
        except UserError as error:
            with app.db.write() as connection:
                records.TRAINING_FAILURE.put(connection, str(error), _failure_key(connection))
        finally:
            _tell_step(app.db, "")

    if not app.trainer.start(train):
        raise Refusal("retrain.busy")
    return ctx.done(Note(ctx.say("web_models.started")), "/models")


@router.post("/models/rollback/{live}")
def roll_back(ctx: SignedIn, live: int) -> Response:
    ctx.require_admin()
    done = versions.roll_back(ctx.app.kb, ctx.app.settings, live)
    aside = ctx.say("rollback.set_aside", count=done.set_aside) if done.set_aside else ""
    text = f"{ctx.say('rollback.done', live=done.live, undone=done.undone)} {aside}"
    return ctx.done(Note(text.strip()), "/models")


def _tell_step(db: Database, step: str) -> None:
    """Through the database, as the page may next be served by another process."""
    with db.write() as connection:
        records.TRAINING_STEP.put(connection, step)


def _failure_key(connection: Connection) -> str:
    """It changes with the next report, so a failure is shown only while it is the latest news."""
    return sha256(state.get(connection, "last_report").encode()).hexdigest()

"""Model versions, retraining and rolling back."""

import re
from dataclasses import replace
from hashlib import sha256
from typing import Any

from fastapi import APIRouter, Response
from sqlalchemy import Connection

from adapters.markup import plain
from bot.dashboard.context import PageContext, SignedIn
from bot.errors import Refusal, UserError
from bot.i18n import Words
from bot.store import models, records, state
from bot.store.records import Note
from bot.training import trainer, versions
from bot.training.reports import Report, describe

_STEPS = {
    "downloading": "Downloading",
    "converting": "Converting",
    "encoding": r"Encoding.* (?P<done>[\d,]+) of (?P<all>[\d,]+)",
    "training": r"Training on (?P<examples>[\d,]+)",
    "epoch": r"Epoch (?P<number>\d+): accuracy (?P<share>\d+%)",
    "saving": "Saving",
}
"""How `nlp` words each step for the terminal, by the name of its phrase."""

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
    model, words = app.kb.refresh().model, _words(ctx)
    return ctx.page(
        "models",
        versions=[(version, Report(**version.report)) for version in stored],
        last=Report.model_validate_json(last) if last else None,
        told=lambda report: plain(describe(app.db, report, words, private=True)).splitlines(),
        model=model,
        automatic=trainer.AUTOMATIC,
        servable=[version.id for version in servable],
        training=training,
        failure=failure,
    )


@router.get("/models/progress")
def progress(ctx: SignedIn) -> dict[str, Any]:
    with ctx.app.db.read() as connection:
        step = records.TRAINING_STEP.get(connection)
    return {"running": ctx.app.trainer.is_training(), "step": _translated(ctx, step or "")}


@router.post("/models/retrain")
def retrain(ctx: SignedIn) -> Response:
    ctx.require_admin()
    app, author = ctx.app, ctx.person
    mode: versions.Mode = "force" if ctx.field("force") else "asked"

    def train() -> None:
        try:
            app.trainer.train_apart(author, mode)
        except UserError as error:
            with app.db.write() as connection:
                records.TRAINING_FAILURE.put(connection, str(error), _failure_key(connection))

    if not app.trainer.start(train):
        raise Refusal("retrain.busy")
    return ctx.done(Note(ctx.say("web_models.started")), "/models")


@router.post("/models/rollback/{live}")
def roll_back(ctx: SignedIn, live: int) -> Response:
    ctx.require_admin()
    done = ctx.app.trainer.roll_back(live)
    aside = plain(_words(ctx)("rollback.set_aside", count=done.set_aside)) if done.set_aside else ""
    text = f"{ctx.say('rollback.done', live=done.live, undone=done.undone)} {aside}"
    return ctx.done(Note(text.strip()), "/models")


def _translated(ctx: PageContext, step: str) -> str:
    for name, pattern in _STEPS.items():
        if match := re.match(pattern, step):
            return ctx.say(f"web_steps.{name}", **match.groupdict())
    return ctx.say("web_steps.working" if step else "web_steps.starting")


def _words(ctx: PageContext) -> Words:
    """Where a report's phrase names a chat command, the one under [on_the_web] names this page's buttons."""
    words, section = ctx.words, "on_the_web."
    own = {key.removeprefix(section): text for key, text in words.phrases.items() if key.startswith(section)}
    return replace(words, phrases={**words.phrases, **own})


def _failure_key(connection: Connection) -> str:
    """It changes with the next report, so a failure is shown only while it is the latest news."""
    return sha256(state.get(connection, "last_report").encode()).hexdigest()

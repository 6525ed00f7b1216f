"""The operator's set-up: tokens, invitations, admins and the assistant. No secret is ever put into a page."""

import asyncio
from dataclasses import dataclass
from hashlib import sha256

from fastapi import APIRouter, Response
from pydantic import ValidationError

from adapters.base import Profile, SetupError, TokenRejected
from adapters.markup import plain
from adapters.registry import PLATFORMS
from adapters.settings import PlatformSettings
from bot import admin_codes, config_file
from bot.dashboard.checklist import checklist
from bot.dashboard.context import Denied, PageContext, SignedIn
from bot.errors import Refusal
from bot.settings import AssistantSettings
from bot.store import records
from bot.store.records import ADMIN_CODE_HOURS, Note

router = APIRouter()


@dataclass(frozen=True)
class Connection:
    """Where one platform stands."""

    table: PlatformSettings
    profile: Profile | None = None
    problem: str = ""


@router.get("/setup")
def show(ctx: SignedIn) -> Response:
    ctx.require_operator()
    return _page(ctx)


@router.get("/setup/state")
def state(ctx: SignedIn) -> dict[str, object]:
    """What can happen elsewhere while the page is open."""
    ctx.require_operator()
    app = ctx.app
    admins = sum(len(table.admins) for table in app.settings.platforms.values())
    return {"admins": admins, "rest": repr([checklist(app), [app.platforms.status(name) for name in PLATFORMS]])}


@router.post("/setup/token/{platform}")
def set_token(ctx: SignedIn, platform: str) -> Response:
    old, token = _table(ctx, platform), ctx.field("token").strip().strip("\"'")
    try:
        profile = _profile(ctx, platform, _with_token(old, token))
        config_file.save(ctx.app.db, ctx.app.settings, platform, {"token": token})
    except Refusal as refusal:
        return _page(ctx, refused={platform: plain(ctx.words.refusal(refusal))})
    return ctx.done(Note(ctx.say("web_setup.token_saved", name=profile.username)), "/setup")


@router.post("/setup/admin/{platform}")
def issue_code(ctx: SignedIn, platform: str) -> Response:
    _table(ctx, platform)
    return _page(ctx, codes={platform: admin_codes.issue(ctx.app.db, platform)})


@router.post("/setup/assistant")
def set_assistant(ctx: SignedIn) -> Response:
    """A key was given for one address, so it never goes on to another."""
    ctx.require_operator()
    app, typed = ctx.app, {name: ctx.field(name).strip() for name in ("url", "model", "api_key")}
    try:
        new = _assistant(typed)
        if not new.api_key and new.url == app.settings.assistant.url:
            del typed["api_key"]
        config_file.save(app.db, app.settings, "assistant", typed | {"url": new.url})
    except Refusal as refusal:
        return _page(ctx, refused={"assistant": plain(ctx.words.refusal(refusal))})
    with app.db.write() as connection:
        records.DRAFTING_PAUSE.pop(connection)  # Whatever failed may be mended now.
    return ctx.done(Note(ctx.say("web_setup.assistant_saved" if new.url else "web_setup.assistant_off")), "/setup")


@router.get("/setup/assistant")
@router.get("/setup/token/{platform}")
@router.get("/setup/admin/{platform}")
def show_again(ctx: SignedIn) -> Response:
    """A form's answer stays at its address, to which a change of language comes back."""
    return show(ctx)


@router.post("/setup/keep")
def keep_dashboard(ctx: SignedIn) -> Response:
    ctx.require_operator()
    config_file.save(ctx.app.db, ctx.app.settings, "dashboard", {"enabled": True})
    return ctx.done(Note(ctx.say("web_setup.kept")), "/setup")


def _page(ctx: PageContext, refused: dict[str, str] | None = None, codes: dict[str, str] | None = None) -> Response:
    return ctx.page(
        "setup",
        400 if refused else 200,
        state=state(ctx),
        done=checklist(ctx.app),
        connections={name: _connection(ctx, name, table) for name, table in ctx.app.settings.platforms.items()},
        platforms=PLATFORMS,
        refused=refused or {},
        codes=codes or {},
        hours=ADMIN_CODE_HOURS,
    )


def _table(ctx: PageContext, platform: str) -> PlatformSettings:
    ctx.require_operator()
    if platform not in PLATFORMS:
        raise Denied(404, "web.not_found")
    return ctx.app.settings.platforms[platform]


def _with_token(table: PlatformSettings, token: str) -> PlatformSettings:
    try:
        table = type(table).model_validate(dict(table) | {"token": token})
    except ValidationError:
        raise Refusal("web_setup.not_a_token") from None
    if not table.token:
        raise Refusal("web_setup.not_a_token")
    return table


def _assistant(typed: dict[str, str]) -> AssistantSettings:
    try:
        table = AssistantSettings.model_validate(typed)
    except ValidationError as error:
        raise Refusal(f"web_setup.bad_{error.errors()[0]['loc'][0]}") from None
    if table.url and not table.model:
        raise Refusal("web_setup.bad_model")
    return table


def _connection(ctx: PageContext, platform: str, table: PlatformSettings) -> Connection:
    if not table.token:
        return Connection(table)
    with ctx.app.db.read() as connection:
        known = records.BOT_PROFILE.get(connection, _key(table))
    try:
        return Connection(table, known or _profile(ctx, platform, table))
    except Refusal as refusal:
        return Connection(table, problem=plain(ctx.words.refusal(refusal)))


def _profile(ctx: PageContext, platform: str, table: PlatformSettings) -> Profile:
    """Asks the platform whose token this is."""
    try:
        profile = asyncio.run(PLATFORMS[platform].profile(table))
    except TokenRejected:
        raise Refusal("web_setup.rejected", platform=platform.title()) from None
    except SetupError as error:
        raise Refusal("web_setup.unchecked", cause=str(error)) from None
    with ctx.app.db.write() as connection:
        records.BOT_PROFILE.put(connection, profile, _key(table))
    return profile


def _key(table: PlatformSettings) -> str:
    return sha256(table.token.get_secret_value().encode()).hexdigest()

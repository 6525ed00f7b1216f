"""Signing in and out, and choosing a language."""

import secrets
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from bot import sessions
from bot.dashboard.context import SESSION_COOKIE, Denied, SignedIn, local_path
from bot.dashboard.rendering import LANGUAGE_COOKIE, app_of, render
from bot.store.records import SESSION_SECONDS

router = APIRouter()


@router.api_route("/signin/{token}", methods=["GET", "HEAD"])
def offer(request: Request, token: str) -> Response:
    """Only the page's button uses the link up, since chat apps fetch a link to preview it."""
    if not sessions.link_holder(app_of(request).db, token):
        return _spent(request)
    return render(request, "signin", secret=secrets.token_hex(24))


@router.post("/signin/{token}", max_body_size=1000)
def sign_in(request: Request, token: str, page: Annotated[str, Form()] = "") -> Response:
    if not (session := sessions.sign_in(app_of(request).db, token, page)):
        return _spent(request)
    response = RedirectResponse("/", 303)
    # With `strict`, a link from a chat app would open as if signed out.
    secure = _is_https(request)
    response.set_cookie(SESSION_COOKIE, session, SESSION_SECONDS, secure=secure, httponly=True, samesite="lax")
    return response


@router.post("/signout")
def sign_out(ctx: SignedIn) -> Response:
    sessions.sign_out(ctx.app.db, ctx.request.cookies[SESSION_COOKIE])
    response = RedirectResponse("/", 303)
    response.delete_cookie(SESSION_COOKIE, httponly=True)
    return response


@router.get("/language/{code}")
def choose_language(request: Request, code: str, back: str = "") -> Response:
    response = RedirectResponse(local_path(back), 303)
    language = app_of(request).catalogue.words([code]).language
    response.set_cookie(LANGUAGE_COOKIE, language, 365 * 24 * 3600, httponly=True, samesite="lax")
    return response


def _spent(request: Request) -> Response:
    """Someone who opens their link a second time is often still signed in."""
    if sessions.signed_in(app_of(request).db, request.cookies.get(SESSION_COOKIE, "")):
        return RedirectResponse("/", 303)
    raise Denied(401, "web_signin.spent")


def _is_https(request: Request) -> bool:
    """A reverse proxy may have rewritten the Host header, but leaves the browser's Origin alone."""
    public = urlsplit(app_of(request).settings.dashboard.public_url)
    by_name = public.scheme == "https" and request.url.hostname == public.hostname
    return by_name or request.headers.get("origin", "").startswith("https:")

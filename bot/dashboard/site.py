"""The web application: its pages, and what it shows when something is refused."""

import logging

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException
from starlette.types import Scope

from adapters.markup import plain
from bot.app import Myna
from bot.dashboard import api
from bot.dashboard.context import LARGEST_FORM, Denied, wants_json
from bot.dashboard.guard import Guard
from bot.dashboard.pages import (
    conversations,
    documents,
    drafts,
    editor,
    history,
    inbox,
    intents,
    labels,
    models,
    overview,
    setup,
    signin,
    transfer,
)
from bot.dashboard.rendering import STATIC, render, words_for
from bot.errors import Refusal, UserError
from bot.store.database import database_trouble
from nlp import InputError

log = logging.getLogger(__name__)


def create_site(app: Myna) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from other sites.
    site = FastAPI(title="Myna", version="1", docs_url=None, redoc_url=None, max_body_size=LARGEST_FORM)
    site.state.myna = app
    site.include_router(api.router)
    for page in (
        drafts,
        signin,
        setup,
        overview,
        inbox,
        labels,
        intents,
        editor,
        history,
        transfer,
        documents,
        conversations,
        models,
    ):
        site.include_router(page.router, include_in_schema=False)
    site.mount("/static", _LastingFiles(directory=STATIC))
    for kind in (Refusal, UserError, InputError, OperationalError, HTTPException, RequestValidationError):
        site.add_exception_handler(kind, _refused)
    site.add_middleware(Guard, settings=app.settings.dashboard)
    return site


class _LastingFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        # A script that another imports has no edition in its address, and must not outlast an upgrade.
        response.headers["Cache-Control"] = "max-age=86400" if scope["query_string"] else "no-cache"
        return response


def _refused(request: Request, error: Exception) -> Response:
    status, text = _explained(request, error)
    headers = error.headers if isinstance(error, HTTPException) else None
    if wants_json(request) or request.url.path.startswith("/api/"):
        return JSONResponse({"detail": text}, status, headers)
    return render(request, "refused", status, text=text, code=status)


def _explained(request: Request, error: Exception) -> tuple[int, str]:
    words = words_for(request)
    match error:
        case Refusal():
            return error.status if isinstance(error, Denied) else 400, plain(words.refusal(error))
        case OperationalError():
            log.error("%s", database_trouble(error))
            return 503, plain(words("web.database"))
        case HTTPException():
            return error.status_code, plain(words("web.not_found")) if error.status_code == 404 else error.detail
        case RequestValidationError():
            return 400, plain(words("web.bad_request"))
    return 400, str(error)

"""What programs call: classifying a text, and asking whether the process is healthy."""

import hmac
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import PlainTextResponse
from fastapi.security import APIKeyHeader, HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, Field, ValidationError

from bot.conversation.choosing import classification
from bot.dashboard.rendering import app_of
from bot.i18n import storable
from bot.serving.health import healthz
from nlp.calibration import Decision

LONGEST_TEXT = 20_000

router = APIRouter()


class Question(BaseModel):
    text: str = Field(max_length=LONGEST_TEXT)


class Classification(BaseModel):
    text: str
    intent: str = Field(description="The best guess, however unlikely. Empty if `only_in` or `until` rules it out.")
    confidence: float = Field(description="From 0 to 1.")
    decision: Decision
    suggestions: list[str] = Field(description="The intents that the bot would offer, if any.")
    also: list[str] = Field(description="The intent of a second question that the bot would answer, if any.")


async def _question(
    request: Request,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
    header: Annotated[str | None, Depends(APIKeyHeader(name="X-API-Key", auto_error=False))],
) -> Question:
    """Read here, since FastAPI would judge the body before the key."""
    key = app_of(request).settings.dashboard.api_key.get_secret_value().encode()
    offered = (given.encode("latin-1") for given in (bearer and bearer.credentials, header) if given)
    if not any(hmac.compare_digest(given, key) for given in offered):
        raise HTTPException(401, "This needs the `api_key` set under [dashboard].", {"WWW-Authenticate": "Bearer"})
    try:
        return Question.model_validate_json(await request.body())
    except ValidationError:
        raise HTTPException(422, f'Send JSON like {{"text": "..."}}, of up to {LONGEST_TEXT:,} characters.') from None


@router.post(
    "/api/classify",
    responses={401: {"description": "No valid key"}, 422: {"description": "Not a JSON object with a text"}},
    openapi_extra={
        "requestBody": {"required": True, "content": {"application/json": {"schema": Question.model_json_schema()}}}
    },
)
def classify(request: Request, question: Annotated[Question, Depends(_question)]) -> Classification:
    """What the bot makes of a text. Nothing is logged."""
    app = app_of(request)
    [guess] = app.kb.current.understand([storable(question.text)])
    return Classification(**classification(app.kb, app.actions, question.text, guess))


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz", response_class=PlainTextResponse, responses={503: {"description": "Some part is not healthy"}})
def health(request: Request) -> Response:
    """200 when every part that this process runs is healthy. It needs no key."""
    app = app_of(request)
    return PlainTextResponse(*healthz(app.kb, app.platforms))

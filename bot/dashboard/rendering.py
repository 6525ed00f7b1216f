"""Filling templates, in the visitor's language. Every value is escaped, the catalogue's phrases too."""

from datetime import datetime
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from adapters.markup import plain
from bot.app import Myna
from bot.i18n import Words, shorten
from bot.people import TERMINAL
from bot.teaching.stats import share
from nlp.faq.intents import OFF_TOPIC
from nlp.language import languages

LANGUAGE_COOKIE = "myna_language"
STATIC = Path(__file__).parent / "static"


def app_of(request: Request) -> Myna:
    app: Myna = request.app.state.myna
    return app


def words_for(request: Request) -> Words:
    """In the language that was chosen here, else the browser's, else the team's."""
    app = app_of(request)
    accepted = [entry.partition(";")[0] for entry in request.headers.get("accept-language", "").split(",")[:10]]
    locales = request.cookies.get(LANGUAGE_COOKIE, ""), *accepted, app.kb.current.roster.language
    return app.catalogue.words([code for locale in locales for code in languages("", locale)])


def address(path: str, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value}, doseq=True)
    return f"{path}?{given}" if given else path


def render(request: Request, template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    words, catalogue = words_for(request), app_of(request).catalogue

    def phrase(key: str, /, **blanks: object) -> str:
        return plain(words(key, **{name: _grouped(value) for name, value in blanks.items()}))

    shared = {
        "t": phrase,
        "platform_name": lambda name: phrase("web.terminal") if name == TERMINAL else name.title(),
        "language": words.language,
        "languages": {code: other.phrases["web.language_name"] for code, other in sorted(catalogue.languages.items())},
        "here": f"{request.url.path}?{request.url.query}".rstrip("?"),
        "path": request.url.path,
    }
    return HTMLResponse(_TEMPLATES.get_template(f"{template}.html").render(shared | values), status)


def _grouped(value: object) -> object:
    return f"{value:,}" if isinstance(value, int) else value


_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "grouped": _grouped,
    "shorten": shorten,
    "plain": plain,
    "moment": lambda seconds: datetime.fromtimestamp(seconds).astimezone(),
}
_TEMPLATES.globals |= {
    "address": address,
    "share": share,
    "OFF_TOPIC": OFF_TOPIC,
    # Browsers keep static files for long, so their addresses change with their contents.
    "edition": sha256(b"".join(path.read_bytes() for path in sorted(STATIC.iterdir()))).hexdigest()[:10],
}

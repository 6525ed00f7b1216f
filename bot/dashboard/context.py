"""What a page's handler is given. Sessions, roles and forms' tokens are checked here and nowhere else."""

import hmac
from collections.abc import AsyncIterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Annotated

from fastapi import Depends, Query, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.datastructures import FormData

from adapters.markup import plain
from bot import sessions
from bot.app import Myna
from bot.dashboard.rendering import app_of, render, words_for
from bot.errors import Refusal
from bot.i18n import Words, shorten, storable
from bot.people import OPERATOR, Role, split_person
from bot.store import records
from bot.store.changes import Editor
from bot.store.records import Note, Visitor
from nlp.faq.decoding import tidy_text
from nlp.faq.intents import OFF_TOPIC

SESSION_COOKIE = "myna_session"
LARGEST_FORM = 4_000_000

_LONGEST_NUMBER = 18


class Denied(Refusal):
    def __init__(self, status: int, key: str, /, **values: object) -> None:
        super().__init__(key, **values)
        self.status = status


@dataclass(frozen=True)
class PageContext:
    request: Request
    visitor: Visitor
    role: Role
    form: FormData

    @property
    def app(self) -> Myna:
        return app_of(self.request)

    @property
    def person(self) -> str:
        return self.visitor.person

    @property
    def editor(self) -> Editor:
        return Editor(self.person, "dashboard")

    @cached_property
    def words(self) -> Words:
        return words_for(self.request)

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN

    @property
    def is_operator(self) -> bool:
        """They signed in by the terminal's link, so they have the machine anyway."""
        return self.person == OPERATOR

    @property
    def csrf(self) -> str:
        return hmac.new(self.request.cookies[SESSION_COOKIE].encode(), b"csrf", "sha256").hexdigest()

    def field(self, name: str) -> str:
        return next(iter(self.fields(name)), "")

    def fields(self, name: str) -> list[str]:
        return [tidy_text(storable(value)) for value in self.form.getlist(name) if isinstance(value, str)]

    def numbers(self, name: str) -> list[int]:
        """A field may hold several, with spaces between them."""
        texts = " ".join(self.fields(name)).split()
        if not all(text.isdecimal() and len(text) <= _LONGEST_NUMBER for text in texts):
            raise Refusal("web.bad_request")
        return list(dict.fromkeys(map(int, texts)))

    def chosen(self) -> list[int]:
        """The messages that a form is about."""
        if not (ids := self.numbers("id")):
            raise Refusal("web_inbox.none_chosen")
        return ids

    def title(self, tag: str) -> str:
        """An intent's name in the reader's language. Versions of one question also need their tags."""
        if tag == OFF_TOPIC:
            return self.say("review.off_topic")
        index = self.app.kb.current.index
        if not (intent := index.faq.intents.get(tag)) or not (title := intent.title_in([self.words.language])):
            return tag
        return f"{shorten(title, 80)} ({tag})" if index.limited and index.versions_of(tag) else shorten(title, 80)

    def say(self, key: str, /, **values: object) -> str:
        return plain(self.words(key, **values))

    def name_of(self, author: str) -> str:
        if author == self.person:
            return self.say("web.you")
        if author == OPERATOR:
            return self.say("web.operator")
        with self.app.db.read() as connection:
            name = records.STAFF_NAME.get(connection, author) or self.app.kb.current.roster.moderators.get(author)
        platform, user = split_person(author)
        return name or (self.say("web.user", platform=platform.title(), id=user) if user else author)

    def require_operator(self) -> None:
        if not self.is_operator:
            raise Denied(403, "web.operator_only")

    def require_admin(self) -> None:
        if not self.is_admin:
            raise Denied(403, "access.admin")

    def page(self, template: str, status: int = 200, /, **values: object) -> Response:
        return render(self.request, template, status, ctx=self, note=self._take_note(), **values)

    def done(self, note: Note, to: str = "") -> Response:
        """Ends a change: a script gets the note, and a plain form the next page, which shows it."""
        if wants_json(self.request) and not self.field("reloading"):
            return JSONResponse(asdict(note) | {"waiting": self.app.review.waiting_for(self.person)})
        with self.app.db.write() as connection:
            records.NOTE.put(connection, note, self.person, person=self.person)
        to = to or local_path(self.field("back"))
        return JSONResponse({"to": to}) if wants_json(self.request) else RedirectResponse(to, 303)

    def _take_note(self) -> Note | None:
        with self.app.db.read() as connection:
            if wants_json(self.request) or not records.NOTE.get(connection, self.person):
                return None
        with self.app.db.write() as connection:
            return records.NOTE.pop(connection, self.person)


def wants_json(request: Request) -> bool:
    return request.headers.get("accept", "").startswith("application/json")


def local_path(path: str) -> str:
    """A path of this site, as a form may name any address."""
    return path if path.startswith("/") and path[1:2] not in ("/", "\\") and path.isprintable() else "/"


def _admit(request: Request) -> PageContext:
    app = app_of(request)
    if not (visitor := sessions.signed_in(app.db, request.cookies.get(SESSION_COOKIE, ""))):
        raise Denied(401, "web_signin.needed")
    if (role := sessions.role_now(app.kb, app.settings, app.platforms, visitor)) is None:
        raise Denied(503, "web_signin.unchecked", platform=visitor.platform.title())
    if role < Role.MODERATOR:
        sessions.sign_out_everywhere(app.db, visitor.person)
        raise Denied(403, "web_signin.no_role")
    return PageContext(request, visitor, role, FormData())


async def _with_form(request: Request, ctx: Annotated[PageContext, Depends(_admit)]) -> AsyncIterator[PageContext]:
    """Handlers declare no form fields, since FastAPI would read a stranger's upload before asking who sent it."""
    if request.method != "POST":
        yield ctx
        return
    async with request.form(max_files=1, max_fields=5000, max_part_size=LARGEST_FORM) as form:
        ctx = replace(ctx, form=form)
        if not hmac.compare_digest(ctx.field("csrf").encode(), ctx.csrf.encode()):
            raise Denied(403, "web.stale_form")
        yield ctx


SignedIn = Annotated[PageContext, Depends(_with_form)]
Ids = Annotated[list[int] | None, Query()]
"""Messages' ids in an address."""

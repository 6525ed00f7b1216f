"""Adding, editing and removing an intent. Its tag is in the query, as a tag may hold any character."""

from collections.abc import Sequence

from fastapi import APIRouter, Response
from pydantic import ValidationError

from adapters.markup import plain
from bot.conversation.belated import answer_if_owed
from bot.dashboard.drafts import Draft, edits_between
from bot.dashboard.pages.intents import changes
from bot.dashboard.rendering import address
from bot.dashboard.visit import Note, Visit, Visiting
from bot.errors import Refusal
from bot.knowledge.overlay import with_edits
from bot.store.edits import Edit
from bot.teaching import editing, labelling, topics
from bot.teaching.explaining import overlaps
from bot.teaching.trainer import train_if_due
from nlp.faq.documents import tidy_tag
from nlp.faq.intents import Intent
from nlp.language import ANY_LANGUAGE

router = APIRouter()


@router.get("/intents/new")
def blank(visit: Visiting, message: int = 0, topic: int = 0) -> Response:
    if topic:
        return _new_page(visit, [question.id for question in topics.topic(visit.app, topic).questions], Draft())
    return _new_page(visit, [message] if message else [], Draft())


@router.post("/intents/new")
def create(visit: Visiting) -> Response:
    app, ids, draft = visit.app, visit.numbers("id"), _typed(visit)
    responses = draft.responses.get(ANY_LANGUAGE, ())
    try:
        tag, change = topics.make_intent(
            app, ids, draft.patterns, responses, visit.person, tidy_tag(visit.field("tag"))
        )
    except Refusal as refusal:
        return _new_page(visit, ids, draft, plain(visit.words.refusal(refusal)))
    for labelled in [labelling.logged(app, message_id) for message_id in ids]:
        answer_if_owed(app, labelled)
    return _changed(visit, visit.say("teach.created"), change, "/inbox" if ids else address("/intents/edit", tag=tag))


@router.get("/intents/edit")
def show(visit: Visiting, tag: str) -> Response:
    if not (intent := visit.app.knowledge.faq.intents.get(tag)):
        return visit.done(Note(visit.say("teach.gone")), "/intents")
    return _page(visit, intent, Draft.of(intent), Draft.of(intent))


@router.post("/intents/edit")
def save(visit: Visiting, tag: str) -> Response:
    """The form carries the intent as its sender saw it. If it has changed since, they are shown how first."""
    app, seen, draft = visit.app, _seen(visit), _typed(visit)
    mine = list(edits_between(tag, seen, draft))
    with app.db.lock("editing", wait=True):
        faq = app.refresh().faq
        if not (intent := faq.intents.get(tag)):
            return _page(visit, Intent(tag), seen, draft, visit.say("web_editor.removed_meanwhile"))
        now, merged = Draft.of(intent), Draft.of(with_edits(faq, mine).intents[tag])
        if merged == now:
            return visit.done(Note(visit.say("web_editor.unchanged")), address("/intents/edit", tag=tag))
        if theirs := list(edits_between(tag, seen, now)):
            return _page(visit, intent, now, merged, visit.say("web_editor.conflict"), theirs)
        try:
            draft.check_languages()
            if len(draft.title) < len(list(filter(None, visit.fields("title")))):
                raise Refusal("web_editor.one_title")
            change = editing.change(app, mine, visit.person)
        except Refusal as refusal:
            return _page(visit, intent, seen, draft, plain(visit.words.refusal(refusal)))
    return _changed(visit, visit.say("teach.saved"), change, address("/intents/edit", tag=tag))


@router.post("/intents/remove")
def remove(visit: Visiting, tag: str) -> Response:
    if not (intent := visit.app.knowledge.faq.intents.get(tag)):
        raise Refusal("teach.gone")
    if theirs := list(edits_between(tag, _seen(visit), now := Draft.of(intent))):
        return _page(visit, intent, now, now, visit.say("web_editor.conflict_removing"), theirs)
    change = editing.change(visit.app, [Edit(tag, "remove")], visit.person)
    return _changed(visit, visit.say("teach.removed", tag=tag), change, "/intents")


def _seen(visit: Visit) -> Draft:
    try:
        return Draft.model_validate_json(visit.field("seen"))
    except ValidationError:
        raise Refusal("web.bad_request") from None


def _typed(visit: Visit) -> Draft:
    def pairs(name: str) -> list[tuple[str, str]]:
        return list(zip(visit.fields(f"{name}_language"), visit.fields(name), strict=False))

    return Draft.typed(visit.field("patterns"), pairs("response"), pairs("title"))


def _changed(visit: Visit, text: str, change: int, to: str) -> Response:
    train_if_due(visit.app)
    return visit.done(Note(text, f"/intents/undo/{change}"), to)


def _new_page(visit: Visit, ids: Sequence[int], draft: Draft, problem: str = "") -> Response:
    asked = [labelling.logged(visit.app, message_id) for message_id in ids]
    return visit.page("new_intent", 400 if problem else 200, asked=asked, draft=draft, problem=problem)


def _page(
    visit: Visit, intent: Intent, seen: Draft, draft: Draft, problem: str = "", theirs: Sequence[Edit] = ()
) -> Response:
    return visit.page(
        "intent",
        409 if theirs else 400 if problem else 200,
        intent=intent,
        seen=seen,
        draft=draft,
        problem=problem,
        theirs=theirs,
        overlaps=overlaps(visit.app.knowledge, intent),
        changes=changes(visit.app, intent.tag),
    )

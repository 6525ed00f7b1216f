"""Adding, editing and removing an intent. Its tag is in the query, as a tag may hold any character."""

from collections.abc import Sequence

from fastapi import APIRouter, Response
from pydantic import ValidationError

from adapters.markup import plain
from bot.dashboard.context import PageContext, SignedIn
from bot.dashboard.intent_form import IntentForm, edits_between
from bot.dashboard.pages.intents import changes
from bot.dashboard.rendering import address
from bot.errors import Refusal
from bot.knowledge.overlay import with_edits
from bot.store.edits import Edit
from bot.store.records import Note
from bot.teaching import editing
from bot.teaching.explaining import overlaps
from nlp.faq.documents import tidy_tag
from nlp.faq.intents import Intent
from nlp.language import ANY_LANGUAGE

router = APIRouter()


@router.get("/intents/new")
def blank(ctx: SignedIn, message: int = 0, topic: int = 0) -> Response:
    if topic:
        return _new_page(ctx, [question.id for question in ctx.app.review.topic(topic).questions], IntentForm())
    return _new_page(ctx, [message] if message else [], IntentForm())


@router.post("/intents/new")
def create(ctx: SignedIn) -> Response:
    app, ids, draft = ctx.app, ctx.numbers("id"), _typed(ctx)
    responses = draft.responses.get(ANY_LANGUAGE, ())
    try:
        tag, change = editing.make_intent(
            app.kb, app.labeller, ids, draft.patterns, responses, ctx.person, tidy_tag(ctx.field("tag"))
        )
    except Refusal as refusal:
        return _new_page(ctx, ids, draft, plain(ctx.words.refusal(refusal)))
    for labelled in [app.labeller.logged(message_id) for message_id in ids]:
        app.answerer.answer_if_owed(labelled)
    return _changed(ctx, ctx.say("teach.created"), change, "/inbox" if ids else address("/intents/edit", tag=tag))


@router.get("/intents/edit")
def show(ctx: SignedIn, tag: str) -> Response:
    if not (intent := ctx.app.kb.current.faq.intents.get(tag)):
        return ctx.done(Note(ctx.say("teach.gone")), "/intents")
    return _page(ctx, intent, IntentForm.of(intent), IntentForm.of(intent))


@router.post("/intents/edit")
def save(ctx: SignedIn, tag: str) -> Response:
    """The form carries the intent as its sender saw it. If it has changed since, they are shown how first."""
    app, seen, draft = ctx.app, _seen(ctx), _typed(ctx)
    mine = list(edits_between(tag, seen, draft))
    with app.db.lock("editing", wait=True):
        faq = app.kb.refresh().faq
        if not (intent := faq.intents.get(tag)):
            return _page(ctx, Intent(tag), seen, draft, ctx.say("web_editor.removed_meanwhile"))
        now, merged = IntentForm.of(intent), IntentForm.of(with_edits(faq, mine).intents[tag])
        if merged == now:
            return ctx.done(Note(ctx.say("web_editor.unchanged")), address("/intents/edit", tag=tag))
        if theirs := list(edits_between(tag, seen, now)):
            return _page(ctx, intent, now, merged, ctx.say("web_editor.conflict"), theirs)
        try:
            draft.check_languages()
            if len(draft.title) < len(list(filter(None, ctx.fields("title")))):
                raise Refusal("web_editor.one_title")
            change = editing.change(app.kb, mine, ctx.person)
        except Refusal as refusal:
            return _page(ctx, intent, seen, draft, plain(ctx.words.refusal(refusal)))
    return _changed(ctx, ctx.say("teach.saved"), change, address("/intents/edit", tag=tag))


@router.post("/intents/remove")
def remove(ctx: SignedIn, tag: str) -> Response:
    if not (intent := ctx.app.kb.current.faq.intents.get(tag)):
        raise Refusal("teach.gone")
    if theirs := list(edits_between(tag, _seen(ctx), now := IntentForm.of(intent))):
        return _page(ctx, intent, now, now, ctx.say("web_editor.conflict_removing"), theirs)
    change = editing.change(ctx.app.kb, [Edit(tag, "remove")], ctx.person)
    return _changed(ctx, ctx.say("teach.removed", tag=tag), change, "/intents")


def _seen(ctx: PageContext) -> IntentForm:
    try:
        return IntentForm.model_validate_json(ctx.field("seen"))
    except ValidationError:
        raise Refusal("web.bad_request") from None


def _typed(ctx: PageContext) -> IntentForm:
    def pairs(name: str) -> list[tuple[str, str]]:
        return list(zip(ctx.fields(f"{name}_language"), ctx.fields(name), strict=False))

    return IntentForm.typed(ctx.field("patterns"), pairs("response"), pairs("title"))


def _changed(ctx: PageContext, text: str, change: int, to: str) -> Response:
    ctx.app.trainer.train_if_due()
    return ctx.done(Note(text, f"/intents/undo/{change}"), to)


def _new_page(ctx: PageContext, ids: Sequence[int], draft: IntentForm, problem: str = "") -> Response:
    asked = [ctx.app.labeller.logged(message_id) for message_id in ids]
    return ctx.page("new_intent", 400 if problem else 200, asked=asked, draft=draft, problem=problem)


def _page(
    ctx: PageContext,
    intent: Intent,
    seen: IntentForm,
    draft: IntentForm,
    problem: str = "",
    theirs: Sequence[Edit] = (),
) -> Response:
    return ctx.page(
        "intent",
        409 if theirs else 400 if problem else 200,
        intent=intent,
        seen=seen,
        draft=draft,
        problem=problem,
        theirs=theirs,
        overlaps=overlaps(ctx.app.kb.current, intent),
        changes=changes(ctx.app.db, intent.tag),
    )

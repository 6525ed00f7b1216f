"""Adding, editing, renaming and removing an intent. Its tag is in the query, as a tag may hold any character."""

from collections.abc import Sequence

from fastapi import APIRouter, Response
from pydantic import ValidationError
from starlette.datastructures import UploadFile

from adapters.base import LARGEST_FILE
from adapters.markup import plain
from bot.dashboard.context import Ids, PageContext, SignedIn
from bot.dashboard.intent_form import IntentForm
from bot.dashboard.pages.history import changed, listed
from bot.dashboard.previews import of_answers
from bot.dashboard.rendering import address
from bot.errors import Refusal
from bot.i18n import storable
from bot.store.records import Note
from bot.teaching import describing, editing, limits
from bot.teaching.describing import Difference, differences_between
from bot.teaching.explaining import overlaps
from nlp.faq.decoding import tidy_tag
from nlp.faq.intents import Intent
from nlp.faq.limits import read_last_day, read_places
from nlp.faq.merging import merge_intent
from nlp.language import ANY_LANGUAGE

_CHANGES_SHOWN = 10
_LARGEST_UPLOAD = 5 * LARGEST_FILE
"""Well above what is kept, so that a file which is too large gets a reason, and what was typed is not lost."""

router = APIRouter()


class _Clash(Exception):
    """Someone else has changed the very thing that the sender did."""

    def __init__(self, now: Intent, merged: Intent) -> None:
        self.now, self.merged = now, merged


@router.get("/intents/new")
def blank(ctx: SignedIn, message: Ids = None, wording: str = "") -> Response:
    return _new_page(ctx, message or [], IntentForm.typed(storable(wording), [], []))


@router.post("/intents/preview")
def preview(ctx: SignedIn, tag: str = "") -> Response:
    intent = _typed(ctx).onto(ctx.app.kb.current.faq.intents.get(tag) or Intent(tag))
    return ctx.page("answers", answers=of_answers(ctx, intent))


@router.post("/intents/new", max_body_size=_LARGEST_UPLOAD)
def create(ctx: SignedIn) -> Response:
    app, ids, draft = ctx.app, ctx.numbers("id"), _typed(ctx)
    try:
        responses = _with_upload(ctx, draft).responses.get(ANY_LANGUAGE, ())
        tag, change = editing.make_intent(
            app.kb, app.labeller, ctx.editor, ids, draft.patterns, responses, ctx.field("tag")
        )
    except Refusal as refusal:
        return _new_page(ctx, ids, draft, plain(ctx.words.refusal(refusal)))
    for labelled in [app.labeller.logged(message_id) for message_id in ids]:
        app.answerer.answer_if_owed(labelled)
    return changed(
        ctx,
        ctx.say("web_editor.created", tag=ctx.title(tag)),
        change,
        "/inbox" if ids else address("/intents/edit", tag=tag),
    )


@router.get("/intents/edit")
def show(ctx: SignedIn, tag: str) -> Response:
    if not (intent := _intent(ctx, tag)):
        return ctx.done(Note(ctx.say("teach.gone")), "/intents")
    return _page(ctx, intent, IntentForm.of(intent), IntentForm.of(intent))


@router.post("/intents/edit", max_body_size=_LARGEST_UPLOAD)
def save(ctx: SignedIn, tag: str) -> Response:
    """The form carries the intent as its sender saw it, so that only what they changed is saved."""
    seen = _seen(ctx)
    draft = _with_limits(ctx, _typed(ctx), seen)
    if not (intent := _intent(ctx, tag)):
        return _page(ctx, Intent(tag), seen, draft, ctx.say("web_editor.removed_meanwhile"))

    def merging(now: Intent) -> Intent:
        merged, overruled = merge_intent(seen.onto(now), now, draft.onto(seen.onto(now)))
        if overruled:
            raise _Clash(now, merged)
        return merged

    here = address("/intents/edit", tag=intent.tag)
    try:
        draft = _with_upload(ctx, draft)
        draft.check_languages(seen)
        draft.check_limits(seen)
        if len(draft.title) < len(list(filter(None, ctx.fields("title")))):
            raise Refusal("web_editor.one_title")
        return changed(ctx, ctx.say("teach.saved"), editing.edit(ctx.app.kb, ctx.editor, intent.tag, merging), here)
    except _Clash as clash:
        now, merged, theirs = IntentForm.of(clash.now), IntentForm.of(clash.merged), _theirs(seen, clash.now)
        return _page(ctx, clash.now, now, merged, ctx.say("web_editor.conflict"), theirs)
    except Refusal as refusal:
        problem = plain(ctx.words.refusal(refusal))
        if refusal.key == "web_editor.unchanged":
            return ctx.done(Note(problem), here)
        return _page(ctx, intent, seen, draft, problem)


@router.post("/intents/rename")
def rename(ctx: SignedIn, tag: str) -> Response:
    """Asks first if the name is taken, as the sender may not know that."""
    kb, new = ctx.app.kb, tidy_tag(ctx.field("name"))
    tag = kb.current_tag(tag)
    new = editing.same_tag(kb.current.faq.intents.keys() - {tag}, new) or new
    if new != tag and new in kb.current.faq.intents and not ctx.field("sure"):
        caution = ctx.say("rename.would_merge", old=tag, new=new)
        return _confirm(ctx, tag, ctx.say("rename.merge"), caution, name=new)
    change = editing.rename(kb, ctx.editor, tag, new)
    return changed(ctx, plain(describing.renamed(ctx.words, change, new)), change, address("/intents/edit", tag=new))


@router.post("/intents/remove")
def remove(ctx: SignedIn, tag: str) -> Response:
    if not (intent := _intent(ctx, tag)):
        raise Refusal("teach.gone")
    if theirs := _theirs(_seen(ctx), intent):
        now = IntentForm.of(intent)
        return _page(ctx, intent, now, now, ctx.say("web_editor.conflict_removing"), theirs)
    if not ctx.field("sure") and (count := editing.count_labels(ctx.app.kb, intent.tag)):
        caution = ctx.say("history.orphans", count=count)
        return _confirm(ctx, intent.tag, ctx.say("teach.remove"), caution, seen=ctx.field("seen"))
    change = editing.remove(ctx.app.kb, ctx.editor, intent.tag)
    return changed(ctx, ctx.say("teach.removed", tag=intent.tag), change, "/intents")


def _intent(ctx: PageContext, tag: str) -> Intent | None:
    tag = ctx.app.kb.current_tag(tag)
    return ctx.app.kb.current.faq.intents.get(tag)


def _lineage(ctx: PageContext, tag: str) -> list[int]:
    """An intent's id, and those of the intents that were merged into it."""
    stored = ctx.app.kb.current.stored
    own = stored.ids.get(tag, stored.next_id)
    return [own, *(key for key, heir in stored.heirs.items() if heir == own)]


def _theirs(seen: IntentForm, now: Intent) -> list[Difference]:
    return list(differences_between(seen.onto(now), now))


def _confirm(ctx: PageContext, tag: str, go_on: str, caution: str, **fields: str) -> Response:
    return ctx.page(
        "confirm",
        409,
        heading=tag,
        effect=None,
        cautions=[caution],
        action=address(ctx.request.url.path, tag=tag),
        back=address("/intents/edit", tag=tag),
        go_on=go_on,
        fields=fields | {"sure": "yes"},
    )


def _seen(ctx: PageContext) -> IntentForm:
    try:
        return IntentForm.model_validate_json(ctx.field("seen"))
    except ValidationError:
        raise Refusal("web.bad_request") from None


def _typed(ctx: PageContext) -> IntentForm:
    def pairs(name: str) -> list[tuple[str, str]]:
        return list(zip(ctx.fields(f"{name}_language"), ctx.fields(name), strict=False))

    return IntentForm.typed(ctx.field("patterns"), pairs("response"), pairs("title"))


def _with_limits(ctx: PageContext, draft: IntentForm, seen: IntentForm) -> IntentForm:
    """A form without these fields must not lift a limit."""
    only_in = read_places(ctx.field("only_in")) if "only_in" in ctx.form else seen.only_in
    until = read_last_day(ctx.field("until")) if "until" in ctx.form else seen.until
    return draft.model_copy(update={"only_in": only_in, "until": until})


def _with_upload(ctx: PageContext, draft: IntentForm) -> IntentForm:
    if not isinstance(file := ctx.form.get("file"), UploadFile) or not file.filename:
        return draft
    link = ctx.app.media.add(file.filename, file.file.read(LARGEST_FILE + 1))
    return IntentForm.of(editing.with_files(draft.onto(Intent("")), [link]))


def _new_page(ctx: PageContext, ids: Sequence[int], draft: IntentForm, problem: str = "") -> Response:
    asked = [ctx.app.labeller.logged(message_id) for message_id in ids]
    response = ctx.field("response") or (ctx.app.review.team_answer(ids[0]) if ids else "")
    answers = of_answers(ctx, Intent("", responses={ANY_LANGUAGE: (response,)} if response else {}))
    status = 400 if problem else 200
    return ctx.page("new_intent", status, asked=asked, draft=draft, response=response, answers=answers, problem=problem)


def _page(
    ctx: PageContext,
    intent: Intent,
    seen: IntentForm,
    draft: IntentForm,
    problem: str = "",
    theirs: Sequence[Difference] = (),
) -> Response:
    return ctx.page(
        "intent",
        409 if theirs else 400 if problem else 200,
        intent=intent,
        seen=seen,
        draft=draft,
        problem=problem,
        theirs=theirs,
        answers=of_answers(ctx, draft.onto(intent)),
        limits=plain(limits.described(ctx.words, intent)),
        file_problems=list(ctx.app.media.problems([intent])),
        overlaps=overlaps(ctx.app.kb.current, intent),
        changes=listed(ctx, _CHANGES_SHOWN, of=_lineage(ctx, intent.tag)),
    )

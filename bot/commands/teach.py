"""/teach: finding an intent and editing it."""

import re
from collections.abc import Sequence

from adapters.base import Button, Reply
from bot.buttons import button, paged
from bot.commands.call import Call
from bot.commands.picking import name_of, picker, tag_completions
from bot.commands.registry import command, press
from bot.errors import Refusal
from bot.knowledge.index import short_id
from bot.people import Role
from bot.store.edits import Edit
from bot.teaching import editing
from bot.teaching.trainer import train_if_due
from bot.words import lines, paragraphs, shorten
from nlp.faq.intents import Intent
from nlp.language import ANY_LANGUAGE, language_code, languages

_QUOTED = 5


@command("teach", Role.MODERATOR, argument="intent", complete=tag_completions, private=True)
def teach(call: Call) -> Reply:
    """`NAME` opens or searches. `NAME | ANSWER` sets an intent's answer, or makes an intent of a new question."""
    name, bar, answer = (part.strip() for part in call.text.partition("|"))
    index = call.knowledge.index
    intent = index.faq.intents.get(index.find_tag(name) or (bar and call.knowledge.known(name)) or "")
    if not bar:
        return show(call, short_id(intent.tag)) if intent else browse(call, 0)
    if intent:
        return _changed(call, intent, _answer_edit(intent, answer, _language_of(call, intent, answer)))
    return created(call, *editing.create(call.app, patterns_in(name), responses_in(answer), call.person))


@press("browse", Role.MODERATOR)
def browse(call: Call, page: int) -> Reply:
    more = [button(call.words("review.new"), "new", "blank", 0), button(call.words("history.button"), "history")]
    return picker(call, call.words("teach.heading"), ["show"], ["browse"], page, [more])


@press("show", Role.MODERATOR)
def show(call: Call, identifier: str) -> Reply:
    return _card(call, call.intent(identifier), "", [])


@press("ask_patterns", Role.MODERATOR)
def ask_patterns(call: Call, identifier: str) -> Reply:
    text = call.words("teach.ask_patterns", tag=call.intent(identifier).tag)
    return call.prompt(text, ["add_patterns", identifier], [[_back(call, identifier)]])


@press("add_patterns", Role.MODERATOR)
def add_patterns(call: Call, identifier: str) -> Reply:
    intent = call.intent(identifier)
    return _changed(call, intent, Edit(intent.tag, "add_patterns", patterns_in(call.text)))


@press("patterns", Role.MODERATOR)
def list_patterns(call: Call, identifier: str, page: int) -> Reply:
    def removing(pattern: str) -> Sequence[str]:
        return "remove_pattern", identifier, short_id(pattern)

    text, rows = paged(call.words, call.intent(identifier).patterns, str, removing, page, ["patterns", identifier])
    return call.screen(lines([call.words("teach.which_pattern"), text]), [*rows, [_back(call, identifier)]])


@press("remove_pattern", Role.MODERATOR)
def remove_pattern(call: Call, identifier: str, pattern_id: str) -> Reply:
    intent = call.intent(identifier)
    if not (patterns := tuple(pattern for pattern in intent.patterns if short_id(pattern) == pattern_id)):
        raise Refusal("button.stale")
    return _changed(call, intent, Edit(intent.tag, "remove_patterns", patterns))


@press("ask_answer", Role.MODERATOR)
def ask_answer(call: Call, identifier: str, language: str) -> Reply:
    intent = call.intent(identifier)
    now = "\n---\n".join(intent.responses.get(language, ()))
    text = paragraphs(
        call.words("teach.ask_answer", tag=intent.tag), call.words("teach.now", text=now[:1200]) if now else ""
    )
    return call.prompt(text, ["answer", identifier, language], [[_back(call, identifier)]])


@press("answer", Role.MODERATOR)
def set_answer(call: Call, identifier: str, language: str) -> Reply:
    intent = call.intent(identifier)
    return _changed(call, intent, _answer_edit(intent, call.text, language))


@press("ask_title", Role.MODERATOR)
def ask_title(call: Call, identifier: str) -> Reply:
    text = call.words("teach.ask_title", tag=call.intent(identifier).tag)
    return call.prompt(text, ["title", identifier], [[_back(call, identifier)]])


@press("title", Role.MODERATOR)
def set_title(call: Call, identifier: str) -> Reply:
    intent = call.intent(identifier)
    language = next((code for code in languages(call.text, call.event.sender.locale) if code in intent.title), "")
    return _changed(call, intent, Edit(intent.tag, "title", (shorten(call.text, 200),), language))


@press("remove", Role.MODERATOR)
def remove(call: Call, identifier: str) -> Reply:
    tag = call.intent(identifier).tag
    change = _apply(call, Edit(tag, "remove"))
    return call.screen(call.words("teach.removed", tag=tag), [[_undo(call, change)]])


def created(call: Call, tag: str, change: int, onward: Sequence[Button] = ()) -> Reply:
    train_if_due(call.app)
    note = call.words("teach.created")
    return _card(call, call.knowledge.faq.intents[tag], note, [_undo(call, change), *onward])


def patterns_in(text: str) -> tuple[str, ...]:
    return _parts(text.splitlines())


def responses_in(text: str) -> tuple[str, ...]:
    """A line of dashes stands between responses that the bot takes turns with. Phones turn `--` into a long dash."""
    return _parts(re.split(r"(?m)^[ \t]*(?:-{3,}|—-*)[ \t]*$", text))


def _parts(pieces: Sequence[str]) -> tuple[str, ...]:
    if not (parts := tuple(dict.fromkeys(piece.strip() for piece in pieces if piece.strip()))):
        raise Refusal("label.blank")
    return parts


def _language_of(call: Call, intent: Intent, answer: str) -> str:
    """Which of an intent's versions a new answer replaces."""
    written = languages(answer, call.event.sender.locale)
    known = next((code for code in written if code in intent.responses), None)
    return known or (written[0] if written and intent.responses.keys() - {ANY_LANGUAGE} else ANY_LANGUAGE)


def _answer_edit(intent: Intent, text: str, language: str) -> Edit:
    return Edit(intent.tag, "responses", responses_in(text), language_code(language))


def _apply(call: Call, edit: Edit) -> int:
    change = editing.change(call.app, [edit], call.person)
    train_if_due(call.app)
    return change


def _changed(call: Call, intent: Intent, edit: Edit) -> Reply:
    undo = _undo(call, _apply(call, edit))
    return _card(call, call.intent(short_id(intent.tag)), call.words("teach.saved"), [undo])


def _card(call: Call, intent: Intent, note: str, more: Sequence[Button]) -> Reply:
    words, identifier = call.words, short_id(intent.tag)
    patterns = [words("topics.question", text=shorten(pattern, 80)) for pattern in intent.patterns[-_QUOTED:]]
    versions = list(intent.responses.items())[:_QUOTED]
    answers = [
        words("teach.answer", language=f" ({code})" if code else "", text=shorten(texts[0], 200))
        for code, texts in versions
    ]
    text = paragraphs(
        note,
        words("teach.card", name=name_of(call, intent)),
        lines([words("teach.patterns", count=len(intent.patterns)), *patterns]),
        lines(answers) or words("teach.no_answer"),
    )
    rows = [
        [
            button(f"{words('teach.edit_answer')} {code}", "ask_answer", identifier, code)
            for code, _ in versions or [("", ())]
        ],
        [
            button(words("teach.add_patterns"), "ask_patterns", identifier),
            button(words("teach.remove_pattern"), "patterns", identifier, 0),
        ],
        [
            button(words("teach.edit_title"), "ask_title", identifier),
            button(words("teach.remove"), "remove", identifier),
        ],
        [*more, button(words("teach.all"), "browse", 0)],
    ]
    return call.screen(text, rows)


def _back(call: Call, identifier: str) -> Button:
    return button(call.words("button.back"), "show", identifier)


def _undo(call: Call, change: int) -> Button:
    return button(call.words("button.undo"), "undo", change)

"""Keeping members' words out of the FAQ, where others would read them and /forget would not reach.

Consent makes no difference here. It is to training, and it can be withdrawn.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy import Connection

from bot.errors import Refusal
from bot.store import labels, messages
from bot.store.messages import Message
from nlp.faq.decoding import tidy_text
from nlp.faq.intents import Faq
from nlp.text import normalise

_PASSAGE_BYTES = 50
"""Anyone may write a shorter question in the same words. In UTF-8, to suit every script."""
_CONTACT = re.compile(r"\d(?:[ -]?\d){6}|@\w")


def repeats(message: Message, text: str) -> bool:
    """Whether a text that was written about a member's message is that message, or quotes what is personal in it."""
    theirs, ours = normalise(message.text), normalise(text)
    quoted = (theirs in ours and _is_personal(message.text)) or (ours in theirs and _is_personal(text))
    return not message.by_team and (theirs == ours or quoted)


def check_rewording(message: Message, text: str) -> None:
    if not normalise(text):
        raise Refusal("label.blank")
    if repeats(message, text):
        raise Refusal("label.same_words")


def check_not_pasted(connection: Connection, texts: Iterable[str]) -> None:
    """For texts that were written with no message at hand."""
    if messages.written_by_members(connection, list(filter(_is_personal, texts))):
        raise Refusal("label.same_words")


def without_members_words(connection: Connection, imported: Faq, current: Faq) -> tuple[Faq, list[str]]:
    """An import without the members' messages that an export of Myna 0.1.0, or one of the log, put into it.

    Also returns a warning for each, even where the FAQ has it already.
    """
    new = _shown(imported) - _shown(current)
    pasted = set(filter(_is_personal, map(tidy_text, messages.written_by_members(connection, list(new)))))
    labelled = {(one.label, tidy_text(one.text)) for one in labels.every(connection) if not one.by_team}
    intents, warnings = dict(imported.intents), []
    for tag, intent in imported.intents.items():
        texts = dict.fromkeys((*intent.patterns, *intent.title.values()))
        theirs = [text for text in texts if text in pasted or (tag, text) in labelled]
        for text in theirs:
            advice = "It is left out" if text in new else "The FAQ has it too, so delete it unless the team wrote it"
            warnings.append(f'"{text[:80]}" under "{tag}" is a member\'s own message. {advice}.')
        if unwanted := new.intersection(theirs):
            patterns = tuple(text for text in intent.patterns if text not in unwanted)
            title = {language: text for language, text in intent.title.items() if text not in unwanted}
            intents[tag] = replace(intent, patterns=patterns, title=title)
            if not patterns and tag not in current.intents:
                del intents[tag]
    return replace(imported, intents=intents), warnings


def _shown(faq: Faq) -> set[str]:
    return {text for intent in faq.intents.values() for text in (*intent.patterns, *intent.title.values())}


def _is_personal(text: str) -> bool:
    return len(normalise(text).encode()) >= _PASSAGE_BYTES or bool(_CONTACT.search(text))

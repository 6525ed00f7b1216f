"""Reads what is not clear by itself: a question in several messages, an attached log, a follow-up or an objection.

A clear message never comes here. These may wait for the next message or for the platform, so each has a thread.
"""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import partial
from typing import Literal

from adapters.base import Attachment, Event
from adapters.markup import plain
from bot.conversation import follow_ups
from bot.conversation.places import Places
from bot.i18n import storable
from bot.knowledge.base import KnowledgeBase
from bot.knowledge.snapshot import Knowledge
from bot.people import TERMINAL, conversation_of, person_of
from bot.platforms import Platforms
from bot.settings import ConversationSettings
from bot.store import messages, records
from bot.store.documents import QUOTE
from bot.store.messages import Message
from bot.store.records import Dialog
from nlp import InputError, phrasing
from nlp.calibration import Guess
from nlp.faq.decoding import decode
from nlp.faq.slots import extract
from nlp.features.posts import error_lines, width
from nlp.features.tidying import is_asking
from nlp.text import normalise

Kind = Literal["question", "follow_up", "objection", "wordless", "tail"]
"""A `tail` only finishes a question that has just been answered."""

MOST_PARTS = 8
LARGEST_LOG = 2_000_000
"""Bytes of an attached text that are read."""

_MOST_LOGS = 3
_EXCERPT = 1500
"""Characters from the start of an attached text that has no error in it."""
_TEXT_ENDINGS = (".txt", ".log", ".out", ".err", ".md", ".json", ".yml", ".yaml", ".toml", ".ini", ".cfg", ".conf")
_BETWEEN_PHRASES = re.compile(r'\[[^\]]{0,80}\]|"[^"]{0,80}"|(?<!\S)\S*[\d/\\]\S*|: ')
_SHORTEST_PHRASE = 20
_BROKEN_OFF = 2.5
"""How many times longer the bot waits in the middle of a sentence."""
_ONE_BREATH = 60
"""Seconds between two messages beyond which they are not parts of one question."""
_TAIL_SECONDS = 15
_ONE_WORD = 12
_LOOKED_BACK = 20
_NO_GUESS = Guess("", 0.0, "unknown", certain=False, ranking=(), margin=0.0)


@dataclass(frozen=True)
class Reading:
    event: Event
    """What is logged and replied to: the last part, with the words of all."""
    guess: Guess
    text: str
    """The member's own words, which give the language and the slots."""
    kind: Kind = "question"
    parts: int = 1
    earlier: Sequence[str] = ()
    """The questions that a follow-up builds on, oldest first. Their slots hold unless it gives new ones."""
    objects_to: Message | None = None
    """Their own question, whose answer they say did not help."""


class Reader:
    def __init__(
        self,
        kb: KnowledgeBase,
        settings: ConversationSettings,
        platforms: Platforms,
        places: Places,
        rate_wrong: Callable[[Message], None],
    ) -> None:
        self._rate_wrong = rate_wrong
        self._kb = kb
        self._settings = settings
        self._platforms = platforms
        self._places = places

    def is_needed(self, event: Event, guess: Guess, dialog: Dialog) -> bool:
        """Tells from the message alone, and at once."""
        knowledge, text = self._kb.current, event.text
        if not (event.addressed or event.opens):
            return False
        if event.attachments or self._places.of(event).may_be_slow(knowledge, guess, dialog.tag):
            return True
        if dialog.tag or event.opens:
            return False
        if phrasing.after_objection(text) is not None:
            return True
        if guess.decision != "answer":
            return not phrasing.is_whole(text) or bool(phrasing.new_subject(text)) or phrasing.refers_back(text)
        leans = phrasing.breaks_off(text, understood=True) or phrasing.new_subject(text)
        return bool(leans or (not guess.certain and phrasing.refers_back(text))) and not knowledge.known(
            text, dialog.context
        )

    def read(self, events: Sequence[Event], quiet: float) -> Reading | float:
        """The first question in one conversation's waiting messages, or the seconds to wait for more of it.

        `quiet` is the seconds since the last of them came.
        """
        with self._kb.db.read() as connection:
            dialog = records.DIALOG.get(connection, conversation_of(events[0])) or Dialog()
            earlier = messages.exchange(connection, person_of(events[0]), events[0].chat.id, _LOOKED_BACK)
        # After a crash, the log may hold these very messages.
        ids = {event.id for event in events}
        earlier = [message for message in earlier if message.mode != "shadow" and message.event not in ids]
        talk = _Talk(self._kb.current, dialog.context, earlier, self._settings.context_minutes * 60)
        first = events[0]
        if not (dialog.tag or first.opens or _has_log(first)) and (leaning := talk.leaning_on_earlier(first)):
            if leaning.objects_to:
                self._rate_wrong(leaning.objects_to)
            return leaning
        for count in range(1, len(events) + 1):
            reading, last = talk.joined(events[:count]), events[count - 1]
            patience = 0 if dialog.tag or count == MOST_PARTS else self._patience(reading, last, talk)
            if not patience or (events[count:] and not _follows(last, events[count])):
                break
            if not events[count:] and quiet < patience:
                return patience - quiet
        reading = self._with_logs(reading, talk)
        return reading if dialog.tag else talk.with_last(reading)

    def _patience(self, reading: Reading, last: Event, talk: "_Talk") -> float:
        """How long more may be waited for."""
        seconds = self._settings.typing_seconds
        if last.kind != "message" or last.opens or last.platform == TERMINAL:
            return 0
        understood = reading.guess.decision == "answer"
        if phrasing.breaks_off(last.text, understood=understood) and not talk.is_exact(reading.text):
            return seconds * _BROKEN_OFF
        asked = phrasing.is_whole(last.text) or (_has_log(reading.event) and reading.text)
        return 0 if understood or asked else seconds

    def _with_logs(self, reading: Reading, talk: "_Talk") -> Reading:
        event, words = reading.event, reading.text
        logs = [] if talk.is_exact(words) else [file for file in event.attachments if _is_text(file)][:_MOST_LOGS]
        if not (lines := [line for file in logs for line in self._excerpt(event, file)]):
            return reading if words or not event.attachments else replace(reading, kind="wordless")
        whole = "\n".join([words, *lines]).strip()
        guess = _clearest(
            [
                *talk.understand([whole, *(form for line in lines[::-1] for form in (line, *_said_in(line)))]),
                reading.guess,
            ]
        )
        if reading.guess.decision == guess.decision == "answer" and reading.guess.tag != guess.tag:
            guess = replace(reading.guess, also=(guess.tag,))  # The words ask one thing, and the log shows another.
        return replace(reading, event=replace(event, text=whole), guess=guess, text=words or whole)

    def _excerpt(self, event: Event, file: Attachment) -> list[str]:
        try:
            data = self._platforms.fetch(event.platform, file, LARGEST_LOG)
            text = storable(decode(data, file.name, lambda warning: None)).strip() if data else ""
        except InputError:
            return []
        return [line[:_EXCERPT] for line in error_lines(text) or [text] if line]


class _Talk:
    """What one person has lately said in one chat, oldest first."""

    def __init__(self, knowledge: Knowledge, context: str, earlier: Sequence[Message], remembered: float) -> None:
        self._knowledge, self._context, self._earlier = knowledge, context, earlier
        self._remembered = remembered

    def understand(self, texts: Sequence[str]) -> list[Guess]:
        return self._knowledge.understand(texts, [self._context] * len(texts))

    def is_exact(self, text: str) -> bool:
        return self._knowledge.known(text, self._context) in self._knowledge.faq.intents

    def joined(self, parts: Sequence[Event]) -> Reading:
        """A greeting or a story at the start may blur the question, so the later parts are also read without it."""
        texts = [part.text.strip() for part in parts if part.text.strip()]
        guesses = self.understand([" ".join(texts[start:]) for start in range(len(texts))])
        stands_alone = texts[1:] and (phrasing.is_whole(texts[-1]) or self.is_exact(texts[-1]))
        if stands_alone and guesses[-1].decision == "answer" and not phrasing.breaks_off(texts[-2]):
            guesses.insert(0, guesses[-1])
        guesses = guesses[:1] + [guess for guess in guesses[1:] if not self._is_small_talk(guess.tag)]
        # Someone else's words keep the whole from counting as the sender's own.
        author = next((part for part in parts if part.forwarded), parts[0])
        event = replace(
            parts[-1],
            text="\n".join(texts),
            addressed=parts[0].addressed,
            attachments=tuple(file for part in parts for file in part.attachments),
            sender=author.sender,
            forwarded=author.forwarded,
        )
        return Reading(event, _clearest(guesses), " ".join(texts), parts=len(parts))

    def leaning_on_earlier(self, event: Event) -> Reading | None:
        if (rest := phrasing.after_objection(event.text)) is not None:
            return self._objection(event, rest)
        text, last = event.text, self._last(self._remembered)
        if not last or self.is_exact(text):
            return None
        tag, subject = self._answered_with(last), phrasing.new_subject(text)
        asked = [message.text for message in self._earlier]
        start = max((place for place, one in enumerate(asked) if not phrasing.new_subject(one)), default=0)
        guess = None
        if subject and (tag or last.decision == "suggest"):
            guess = self._on_new_subject(asked[start], tag, subject, text)
        elif tag and phrasing.goes_on(text) and self.understand([text])[0].decision != "answer":
            return self._tail(Reading(event, _NO_GUESS, text))
        elif tag and phrasing.refers_back(text) and is_asking(text) and not self.understand([text])[0].certain:
            guess = follow_ups.on_same_subject(self.understand, asked[start], tag, text)
        return Reading(event, guess, text, "follow_up", earlier=asked[start:]) if guess else None

    def with_last(self, reading: Reading) -> Reading:
        """An unclear message may be the rest of a question whose first part has had its reply already."""
        last = self._last(_ONE_BREATH)
        if reading.guess.decision == "answer" or reading.kind != "question" or not last:
            return reading
        if self._answered_with(last):
            return self._tail(reading) or reading
        if phrasing.is_whole(reading.text) and not phrasing.refers_back(reading.text):
            return reading
        [guess] = self.understand([text := f"{last.text} {reading.text}"])
        # After a finished question it may well be a new one, and two unknown questions must not add up to an answer.
        sure = guess.certain if phrasing.is_whole(last.text) else guess.decision == "answer"
        clear = sure and not self._is_small_talk(guess.tag)
        return replace(reading, guess=guess, text=text, kind="follow_up") if clear else reading

    def _tail(self, reading: Reading) -> Reading | None:
        """Words that finish a question which has just been answered need no reply, unless they change the answer."""
        if not (last := self._last(_TAIL_SECONDS)):
            return None
        text, tag = reading.text, self._answered_with(last)
        before, joined = self.understand([last.text, f"{last.text} {text}"])
        if joined.decision == "answer" and (
            joined.tag != tag or extract(self._knowledge.faq, self._knowledge.faq.intents[tag], text)
        ):
            return (
                replace(reading, guess=joined, kind="follow_up", earlier=[last.text])
                if phrasing.goes_on(text)
                else None
            )
        was_a_word = not last.text.split()[1:] and width(last.text) <= _ONE_WORD and not self.is_exact(last.text)
        adds_to_it = joined.decision == "answer" and (
            was_a_word or joined.ranking[0][1] > dict(before.ranking).get(tag, 1)
        )
        return replace(reading, kind="tail") if joined.tag == tag and (phrasing.goes_on(text) or adds_to_it) else None

    def _on_new_subject(self, question: str, tag: str, subject: str, text: str) -> Guess | None:
        if guess := follow_ups.on_new_subject(self._knowledge.faq, self.understand, question, tag, subject):
            return guess
        # By itself, "and on Linux?" can look like the very entry that was for another system.
        [alone] = self.understand([text])
        doubtful = alone.decision == "answer" and (alone.tag == tag or not alone.certain)
        return replace(alone, decision="suggest", certain=False) if doubtful else None

    def _objection(self, event: Event, rest: str) -> Reading | None:
        """The FAQ may have a next step for it, or for what else the message says."""
        answer = self._replied_to(event)
        if not answer and not (event.bot_message and not rest):
            return None
        given = self._answered_with(answer) if answer else ""
        [guess] = self.understand([event.text if self.is_exact(event.text) or not rest else rest])
        has_more = guess.decision == "answer" and (rest or self.is_exact(event.text))
        if has_more and guess.tag != given and not self._is_small_talk(guess.tag):
            return Reading(event, guess, event.text, objects_to=answer)
        return Reading(event, replace(_NO_GUESS, tag=given), event.text, "objection", objects_to=answer)

    def _replied_to(self, event: Event) -> Message | None:
        """Their question whose answer they reply to. Without a reply's text to go by, the one just answered."""
        if not (event.bot_message and (shown := normalise(event.bot_message.text[:300]))):
            recent = (message for message in self._earlier if time.time() - message.time <= self._remembered)
            asked = [message for message in recent if phrasing.after_objection(message.text) != ""]
            return next(filter(self._was_answered, asked[-1:]), None)
        answered = [message for message in reversed(self._earlier) if self._was_answered(message)]
        return next(filter(partial(_has_reply, shown), answered), None)

    def _last(self, seconds: float) -> Message | None:
        return next((message for message in self._earlier[-1:] if time.time() - message.time <= seconds), None)

    def _was_answered(self, message: Message) -> bool:
        """From the FAQ or from the documents."""
        return bool(self._answered_with(message)) or message.decision == QUOTE

    def _answered_with(self, message: Message) -> str:
        tag = message.picked or (message.intent if message.decision == "answer" and message.reply else "")
        return tag if tag in self._knowledge.faq.intents and not self._is_small_talk(tag) else ""

    def _is_small_talk(self, tag: str) -> bool:
        intent = self._knowledge.faq.intents.get(tag)
        return bool(intent and intent.small_talk)


def _has_reply(shown: str, message: Message) -> bool:
    """A platform gives an answer back without its markup, and a long one in parts."""
    logged = normalise(plain(message.reply or ""))
    same = sum(block.size for block in SequenceMatcher(None, shown, logged[:400], autojunk=False).get_matching_blocks())
    return shown[:60] in logged or same >= 0.8 * max(len(shown), min(len(logged), 300))


def _said_in(line: str) -> list[str]:
    """The phrases of a log's line, without its time, numbers and paths."""
    phrases = (phrase.strip(" :") for phrase in _BETWEEN_PHRASES.split(line))
    return sorted((phrase for phrase in phrases if width(phrase) >= _SHORTEST_PHRASE), key=len, reverse=True)[:3]


def _clearest(guesses: Sequence[Guess]) -> Guess:
    """The first that is an answer, else the first that is a suggestion, else the first."""
    return min(guesses, key=lambda guess: ("answer", "suggest", "unknown").index(guess.decision), default=_NO_GUESS)


def _follows(before: Event, after: Event) -> bool:
    """After an outage, messages that were written hours apart arrive together."""
    apart = after.written - before.written if before.written and after.written else 0
    return after.kind == "message" and apart <= _ONE_BREATH


def _has_log(event: Event) -> bool:
    return any(map(_is_text, event.attachments))


def _is_text(file: Attachment) -> bool:
    return file.type.startswith("text/") or file.name.lower().endswith(_TEXT_ENDINGS)

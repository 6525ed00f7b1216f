"""From messages to their replies: classify them together, take a turn for each, and log them in one transaction."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection

from adapters.base import Button, Chat, Event, Person, Reply
from bot.buttons import button, numbered
from bot.conversation import replays
from bot.conversation.access import Access
from bot.conversation.choosing import Chooser
from bot.conversation.communities import with_titles
from bot.conversation.quoting import page_buttons
from bot.conversation.reading import Kind, Reader, Reading
from bot.conversation.turns import LONGEST_QUESTION, Exchange, Sources, Turn
from bot.i18n import Words, lines
from bot.knowledge.base import KnowledgeBase
from bot.knowledge.index import short_id
from bot.people import TERMINAL, Role, conversation_of, person_of
from bot.platforms import Platforms
from bot.settings import Settings
from bot.store import event_queue, messages, outcomes, questions, records, tallies
from bot.store.documents import QUOTE
from bot.store.messages import Message, Mode, NewMessage
from bot.store.records import Dialog
from nlp.calibration import Guess
from nlp.faq.intents import Intent
from nlp.faq.media import linked_in
from nlp.labelling.usefulness import usefulness
from nlp.language import languages

Answer = Callable[[], list[Reply]] | list[Reply]
"""Replies, or a slow function that gives them, so that an action holds up nobody else."""

_FITS_A_BUTTON = 40
"""Characters. A phone cuts off a longer label."""


@dataclass(frozen=True)
class _Heard:
    event: Event
    mode: Mode
    guess: Guess
    exchange: Exchange
    turn: Turn
    before: Dialog
    kind: Kind

    @property
    def logged(self) -> bool:
        """Chatter that is small talk, or like nothing in the FAQ, is none of the bot's business."""
        asks = self.mode == "asked" or self.event.opens or self.turn.outcome != "silent"
        return asks or (self.guess.decision != "unknown" and not self.exchange.is_small_talk(self.guess))

    @property
    def answered(self) -> bool | None:
        """So far, as an action has yet to run. None for what does not count as a question."""
        turn = self.turn
        if turn.follows_up or turn.outcome == "silent" or self.kind == "objection" or self.mode == "shadow":
            return None
        return turn.outcome == "answered" and not turn.action


class Rehearsal(NamedTuple):
    turn: Turn
    reply: Reply


class Answerer:
    def __init__(
        self,
        kb: KnowledgeBase,
        settings: Settings,
        platforms: Platforms,
        access: Access,
        sources: Sources,
        reader: Reader,
    ) -> None:
        self._kb = kb
        self._settings = settings
        self._platforms = platforms
        self._access = access
        self._sources = sources
        self._reader = reader

    def answer(self, events: Sequence[Event]) -> list[Answer]:
        """Takes each message by itself. Events of one conversation must come in their order."""
        return self._answers(self._hear(with_titles(self._kb.db, events)))

    def answer_clear(self, events: Sequence[Event]) -> list[Answer | None]:
        """Like `answer`, but None for a message that needs `answer_unclear`, and for the rest of its conversation."""
        heard = self._hear(with_titles(self._kb.db, events), defer=self._is_slow)
        answers = self._answers(heard)
        return [answer if one else None for one, answer in zip(heard, answers, strict=True)]

    def answer_unclear(self, events: Sequence[Event], quiet: float) -> tuple[int, Answer] | float:
        """How many of a conversation's messages make its next question, and the answer; or the seconds to wait."""
        events = with_titles(self._kb.db, events)
        if self._sources.library.sources and (heard := self._hear(events[:1], defer=self._reader.is_needed))[0]:
            return 1, self._answers(heard)[0]  # It was clear, and only needed a search.
        reading = self._reader.read(events, quiet)
        if not isinstance(reading, Reading):
            return reading
        if reading.kind == "tail":
            return reading.parts, []
        if reading.kind == "wordless":
            words = self._sources.catalogue.words(languages("", reading.event.sender.locale))
            return reading.parts, [Reply(words("talk.words_please"))]
        return reading.parts, self._answers(self._hear([reading.event], reading))[0]

    def chooser(self, event: Event, wanted: Sequence[str] = ()) -> Chooser:
        """Tells which intents may be answered, listed or offered where this event happened."""
        sources = self._sources
        return Chooser(self._kb.current.faq, bool(sources.actions), wanted, sources.places.of(event))

    def answer_with(self, event: Event, intent: Intent, text: str, message_id: int | None = None) -> Reply:
        """The answer of an intent that a person chose. `text` is their question, which may hold its slots."""
        with self._kb.db.read() as connection:
            before = load_dialog(connection, event)
        exchange = Exchange(self._sources, event, before, text)
        turn = exchange.chosen(intent)
        said = turn.said()
        with self._kb.db.write() as connection:
            if turn.dialog != before:
                save_dialog(connection, self._settings, event, turn.dialog)
            if message_id:
                messages.set_reply(connection, message_id, said)
                self._count_answer(connection, event, exchange, turn, message_id)
        return self._with_files(_reply(event, exchange, replace(turn, text=said), message_id), turn)

    def answer_for(self, event: Event, intent: Intent, text: str, message_id: int | None = None) -> Reply:
        """Like `answer_with`, for an intent that someone other than the asker chose.

        An action acts in its asker's name, so nobody else may start one: they get a button for it. So does someone
        known only by a username, whose reply to "Which city?" could not be recognised.
        """
        if not (intent.action and self._sources.actions) and not (intent.slots and event.sender.anonymous):
            return self.answer_with(event, intent, text, message_id)
        wanted = languages(text, event.sender.locale)
        words = self._sources.catalogue.words(wanted)
        opening = ("meant", message_id) if message_id else ("open",)
        own = button(words("pointing.open"), *map(str, opening), short_id(intent.tag))
        return Reply(words("pointing.offer", question=intent.title_in(wanted)), [[own]])

    def rehearse(self, text: str, name: str) -> Rehearsal:
        """What a member would get for this text in private. Nothing is logged, and no action runs."""
        event = Event(TERMINAL, "", "message", Chat("rehearsal"), Person("", name), text)
        [guess] = self._kb.current.understand([text])
        heard = self._take_turn(Reading(event, guess, text), Dialog(), muted=False)
        # As on a platform: the terminal offers no person, and a message without a number gets no verdict.
        reply = _reply(replace(event, platform=""), heard.exchange, heard.turn, message_id=1)
        return Rehearsal(heard.turn, self._with_files(reply, heard.turn))

    def _log_entry(
        self, event: Event, mode: Mode, guess: Guess, turn: Turn, answered: bool | None = None
    ) -> NewMessage:
        model = self._kb.current.model
        # A post that looked like small talk got no answer, however sure the guess was.
        decision = "unknown" if event.opens and turn.outcome in ("unknown", "left") else guess.decision
        return NewMessage(
            time=time.time(),
            platform=event.platform,
            chat=event.chat.id,
            event=event.id,
            person=person_of(event),
            by_team=self._access.role(event) > Role.MEMBER,
            mode=mode,
            text=event.text,
            question=messages.question_of(event.text),
            intent=turn.follows_up or next(iter(turn.tags), guess.tag),
            confidence=guess.confidence,
            decision="answer" if turn.follows_up else QUOTE if turn.outcome == "quoted" else decision,
            reply=turn.text or None,
            model_version=model.version if model else None,
            forwarded=event.forwarded,
            answered=answered,
        )

    def log_unanswered(self, event: Event) -> int:
        """The id of a message that the bot may not have heard before."""
        [guess] = self._kb.current.understand([event.text])
        with self._kb.db.write() as connection:
            [(message_id, _)] = messages.add(
                connection, [self._log_entry(event, "overheard", guess, Turn("silent", Dialog()))]
            )
        return message_id

    def owe_answer(self, message: Message, event: Event) -> None:
        """Keeps the way back to a message while the moderator chooses its intent."""
        with self._kb.db.write() as connection:
            records.OWED_ANSWER.put(connection, event, str(message.id), person=message.person)

    def answer_if_owed(self, message: Message) -> None:
        with self._kb.db.write() as connection:
            event = records.OWED_ANSWER.pop(connection, str(message.id))
        if event and (intent := self.chooser(event).intent(message.label)):
            self._platforms.reply(event, self.answer_for(event, intent, message.text, message.id))

    def _hear(
        self,
        events: Sequence[Event],
        read: Reading | None = None,
        *,
        defer: Callable[[Event, Guess, Dialog], bool] = lambda *_: False,
    ) -> list[_Heard | None]:
        """`read` is for a single event that the reader has already made sense of."""
        knowledge = self._kb.current
        keys = [conversation_of(event) for event in events]
        with self._kb.db.read() as connection:
            dialogs = dict.fromkeys(keys, Dialog()) | records.DIALOG.get_many(connection, keys)
            handed_over = records.HANDOVER.get_many(connection, [person_of(event) for event in events])
            replayed = replays.find(connection, events)
        contexts = [dialogs[key].context for key in keys]
        guesses = [read.guess] if read else knowledge.understand([event.text for event in events], contexts)
        heard: list[_Heard | None] = []
        unclear = set()
        for event, key, context, guess, replay in zip(events, keys, contexts, guesses, replayed, strict=True):
            dialog, muted = replay.dialog if replay else dialogs[key], person_of(event) in handed_over
            if dialog.context != context and not read:
                [guess] = knowledge.understand([event.text], [dialog.context])
            if key in unclear or (not muted and defer(event, guess, dialog)):
                unclear.add(key)
                heard.append(None)
                continue
            one = self._take_turn(read or Reading(event, guess, event.text), dialog, muted=muted)
            if not replay:
                dialogs[key] = one.turn.dialog
            heard.append(replace(one, turn=replay.of(one.turn)) if replay else one)
        return heard

    def _is_slow(self, event: Event, guess: Guess, dialog: Dialog) -> bool:
        """A search of the documents takes as long as many answers, which should not wait for it in one batch."""
        searches = self._sources.library.sources and (event.addressed or event.opens) and guess.decision != "answer"
        return bool(searches) or self._reader.is_needed(event, guess, dialog)

    def _take_turn(self, reading: Reading, dialog: Dialog, *, muted: bool) -> _Heard:
        knowledge, event = self._kb.current, reading.event
        listening = "asked" if event.addressed else knowledge.roster.listening_in(event.platform, event.chat)
        mode: Mode = "asked" if listening == "asked" else "overheard" if listening == "on" else "shadow"
        exchange = Exchange(
            self._sources, event, dialog, reading.text, shadow=mode == "shadow", earlier=reading.earlier
        )
        guess = exchange.place.confine(knowledge, reading.text, reading.guess, dialog.context)
        if muted:
            turn = Turn("silent", dialog)
        elif reading.kind == "objection":
            turn = exchange.objected()
        elif event.addressed or event.opens:
            turn = exchange.asked(guess)
        elif replays.is_late(event):
            turn = Turn("silent", dialog)
        else:
            turn = exchange.overheard(guess)
        turn = exchange.unsaid(turn) if mode == "shadow" else turn
        return _Heard(event, mode, guess, exchange, turn, dialog, reading.kind)

    def _answers(self, heard: Sequence[_Heard | None]) -> list[Answer]:
        # Talk in a group may have been queued only in case it finished a question.
        is_heard = self._access.is_heard
        logged = {place: one for place, one in enumerate(heard) if one and one.logged and is_heard(one.event)}
        answers: list[Answer] = [[] for _ in heard]
        if logged:
            with self._kb.db.write() as connection:
                erased = event_queue.erased(connection, [one.event for one in logged.values()])
                kept = {place: one for (place, one), gone in zip(logged.items(), erased, strict=True) if not gone}
                ids = self._record(connection, list(kept.values())) if kept else []
            for (place, one), (message_id, _) in zip(kept.items(), ids, strict=True):
                answers[place] = self._answer(one, message_id)
        return answers

    def _record(self, connection: Connection, heard: Sequence[_Heard]) -> list[tuple[int, bool]]:
        entries = [self._log_entry(one.event, one.mode, one.guess, one.turn, one.answered) for one in heard]
        ids = messages.add(connection, entries)
        askings, marks = [], []
        for one, entry, (message_id, new) in zip(heard, entries, ids, strict=True):
            if not new:
                continue
            replays.remember(connection, one.event, one.before)
            if one.turn.dialog != one.before:
                save_dialog(connection, self._settings, one.event, one.turn.dialog)
            if one.turn.follows_up and not one.turn.action and one.mode != "shadow":
                self._count_answer(connection, one.event, one.exchange, one.turn, message_id)
            if one.turn.follows_up or one.kind == "objection":
                continue
            missed = one.turn.outcome in ("suggested", "unknown", "left")
            # A label on a follow-up would give the same answer to those words after any other question.
            if one.kind == "question" and not self._kb.current.known(entry.text):
                unmet = missed or (one.turn.outcome == "silent" and questions.is_missed(connection, entry.question))
                askings.append(questions.Asking(entry.question, message_id, usefulness(one.guess), unmet))
            marks += _marks(one, entry, missed=missed)
        questions.add(connection, askings)
        tallies.add(connection, marks)
        return ids

    def _answer(self, heard: _Heard, message_id: int) -> Answer:
        if heard.turn.outcome in ("silent", "left") or heard.mode == "shadow":
            return []
        if heard.turn.action:
            return partial(self._act, heard, heard.turn.action, message_id)
        reply = _reply(heard.event, heard.exchange, heard.turn, message_id)
        return (lambda: [self._with_files(reply, heard.turn)]) if linked_in(reply.text) else [reply]

    def _act(self, heard: _Heard, action: Callable[[], str], message_id: int) -> list[Reply]:
        text = action()
        with self._kb.db.write() as connection:
            messages.set_reply(connection, message_id, text)
            self._count_answer(connection, heard.event, heard.exchange, heard.turn, message_id)
        turn = replace(heard.turn, text=text)
        return [self._with_files(_reply(heard.event, heard.exchange, turn, message_id), turn)]

    def _count_answer(
        self, connection: Connection, event: Event, exchange: Exchange, turn: Turn, message_id: int
    ) -> None:
        """An answer that follows a slot's value counts for the question that began the dialog."""
        if not (tags := exchange.given(turn)):
            return
        since = time.time() - records.DAY
        asking = (
            outcomes.prompted(connection, person_of(event), event.chat.id, since) if turn.follows_up else message_id
        )
        if asking:
            outcomes.count_answer(connection, asking, tags, whole=tags == list(turn.tags))

    def _with_files(self, reply: Reply, turn: Turn) -> Reply:
        intents = self._kb.current.faq.intents
        return self._sources.media.attach(reply, [intents[tag] for tag in turn.tags if tag in intents])


def _marks(heard: _Heard, entry: NewMessage, *, missed: bool) -> list[tallies.Mark]:
    """What a message adds to the statistics. One that asks two things counts twice."""
    turn, mark = heard.turn, partial(tallies.Mark, entry.time, entry.platform)
    if heard.mode == "shadow":
        return [mark(tag, ["shadowed"]) for tag in ([""] if turn.outcome == "quoted" else turn.tags)]
    if turn.outcome == "quoted":
        return [mark("", ["asked", "quoted"])]
    given = [] if turn.action else heard.exchange.given(turn)
    return [mark(tag, ["asked", "answered"] if tag in given else ["asked"]) for tag in ([""] if missed else turn.tags)]


def load_dialog(connection: Connection, event: Event) -> Dialog:
    return records.DIALOG.get(connection, conversation_of(event)) or Dialog()


def save_dialog(connection: Connection, settings: Settings, event: Event, dialog: Dialog) -> None:
    seconds = settings.conversation.context_minutes * 60
    records.DIALOG.put(connection, dialog, conversation_of(event), person=person_of(event), seconds=seconds)


def _reply(event: Event, exchange: Exchange, turn: Turn, message_id: int | None) -> Reply:
    words = exchange.words
    if turn.outcome == "answered" and message_id:
        return Reply(turn.text, [verdict_buttons(words, message_id)])
    if turn.outcome == "asked":
        write = button(words("button.write"), "say", form=True)
        return Reply(turn.text, [[button(words("button.cancel"), "cancel"), write]])
    titles = {intent.tag: intent.title_in(exchange.languages) for intent in turn.suggestions}
    presses = {tag: ["meant", str(message_id), short_id(tag)] for tag in titles}
    text, rows = turn.text, [[button(title, *presses[tag])] for tag, title in titles.items()]
    if any(len(title) > _FITS_A_BUTTON for title in titles.values()):
        listing, rows = numbered(list(titles), titles.__getitem__, presses.__getitem__, width=LONGEST_QUESTION)
        text = lines([text, listing])
    rows += page_buttons(turn.pages, message_id)
    if turn.outcome == "quoted" and message_id:
        rows.insert(0, verdict_buttons(words, message_id))
    if turn.outcome in ("suggested", "unknown") and event.platform != TERMINAL:
        rows.append([button(words("human.button"), "human", message_id)])
    return Reply(text, rows)


def verdict_buttons(words: Words, message_id: int) -> list[Button]:
    return [button(words(f"feedback.{verdict}"), verdict, message_id) for verdict in ("helped", "wrong")]

"""Handing a member over to the moderators: the bot keeps quiet, and carries messages between the two sides.

A hand-over belongs to one member in one chat. Each message that the moderators get about it is remembered with the
hand-over's id, and a reply goes by that id alone, so it reaches neither another member nor a later hand-over.
Pictures pass through memory and are never stored. Every record is kept under the member's name, for /forget.
"""

import secrets
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Literal

from sqlalchemy import Connection

from adapters.base import LARGEST_FILE, BotMessage, Chat, Event, File, Reply
from adapters.markup import escape, plain
from bot.buttons import button
from bot.conversation.access import Access
from bot.conversation.team import Team, Told
from bot.errors import Refusal
from bot.i18n import Catalogue, Markdown, Words, lines, paragraphs, shorten
from bot.people import conversation_of, join_key, person_of
from bot.platforms import Platforms
from bot.settings import Settings
from bot.store import messages, records
from bot.store.database import Database
from bot.store.messages import Message
from bot.store.records import DAY, HOUR, Handover, Posted, Relayed

_QUOTED = 4
"""The member's last messages that a notice shows."""
_KEPT_ANSWERS = 10
"""The moderators' last replies that are offered for the FAQ."""

Ending = Literal["moderator", "member", "time"]


class Handovers:
    def __init__(
        self, db: Database, settings: Settings, platforms: Platforms, catalogue: Catalogue, access: Access, team: Team
    ) -> None:
        self._db = db
        self._settings = settings
        self._platforms = platforms
        self._catalogue = catalogue
        self._access = access
        self._team = team
        self._seconds = settings.conversation.human_minutes * 60
        self._refreshing = threading.Lock()
        self.refresh()

    def refresh(self) -> list[Handover]:
        """Lets this process hear the conversations that are handed over, whichever process began them."""
        with self._refreshing, self._db.read() as connection:
            current = _all(connection)
            self._access.handed_over = frozenset(handover.conversation for handover in current)
        return current

    def get(self, identifier: str) -> Handover | None:
        with self._db.read() as connection:
            return records.OPEN_HANDOVER.get(connection, identifier)

    def of(self, event: Event) -> Handover | None:
        """The sender's own, in the chat of this event."""
        with self._db.read() as connection:
            theirs = _all(connection, person_of(event))
        return next((handover for handover in theirs if handover.conversation == conversation_of(event)), None)

    def waiting(self) -> dict[str, str]:
        """Names by person."""
        with self._db.read() as connection:
            return records.HANDOVER.get_many(connection, records.HANDOVER.holders(connection))

    def concerned(self, platform: str, message: BotMessage) -> str | None:
        """The id of the hand-over that one of the bot's messages to the moderators is about. It may have ended."""
        with self._db.read() as connection:
            relayed = records.RELAYED.get(connection, _key(Posted(platform, message)))
        return relayed.handover if relayed else None

    def begin(self, event: Event, language: str, question: int | None) -> Handover | None:
        """`question` is the logged message that it is about, if that is known. None if nobody could be told."""
        with self._db.read() as connection:
            latest = messages.exchange(connection, person_of(event), event.chat.id, _QUOTED + 1)
            ping = not records.COOLDOWN.get(connection, f"human:{person_of(event)}")
        exchange = [message for message in latest if message.event != event.id][-_QUOTED:]
        until, question = time.time() + self._seconds, question or _last_miss(exchange)
        handover = Handover(secrets.token_hex(6), event.platform, event.sender, event.chat, language, until, question)
        # It is stored last, so after a crash the repeated request is not taken for one that the moderators know of.
        told = self._team.tell_moderators(event.platform, self._notice(handover, event, exchange), ping=ping)
        if not told.messages:
            return None
        with self._db.write() as connection:
            self._save(connection, handover := replace(handover, notices=told.messages))
            self._remember(connection, handover, told.messages)
        self.refresh()
        if event.attachments:
            self.to_moderators(handover, replace(event, text=""))
        return handover

    def to_moderators(self, handover: Handover, event: Event) -> Literal["whole", "no_files", "lost"]:
        words, (files, missing) = self._team.words, self._files(event)
        heading = words("human.forwards" if event.forwarded else "human.writes", name=self._named(handover))
        left_out = words("human.left_out", names=", ".join(missing)) if missing else ""
        reply = Reply(lines([heading, escape(event.text), left_out]), about=handover.member, files=files)
        told = self._tell(handover, reply)
        return "lost" if not told.messages else "whole" if told.whole and not missing else "no_files"

    def to_member(self, handover: Handover, event: Event) -> Markdown:
        """Passes on a moderator's message, and returns the receipt."""
        files, missing = self._files(event)
        if not event.text.strip() and not files:
            raise Refusal("human.nothing_to_send")
        heading = self._words(handover)("human.from_moderator", name=event.sender.name)
        pinged = None if handover.chat.private or handover.member.anonymous else handover.member
        reply = Reply(paragraphs(heading, event.text), ping_person=pinged, files=files)
        sent, whole = self._platforms.post(handover.platform, handover.chat, reply)
        if not sent:
            raise Refusal("human.not_sent", name=handover.name)
        with self._db.write() as connection:
            if current := records.OPEN_HANDOVER.pop(connection, handover.id):
                answers = [*current.answers, event.text.strip()][-_KEPT_ANSWERS:]
                self._save(connection, replace(current, answers=answers, until=time.time() + self._seconds))
        receipt = "human.sent" if whole and not missing else "human.sent_in_part"
        return self._team.words(receipt, name=handover.name, place=self._place(handover))

    def confirm(self, handover: Handover, event: Event, receipt: str) -> None:
        """Shows the receipt under a moderator's message. A reply to the receipt reaches the member too."""
        sent = self._platforms.post(event.platform, event.chat, Reply(receipt), _message_of(event)).messages
        with self._db.write() as connection:
            self._remember(connection, handover, [Posted(event.platform, message) for message in sent])

    def end(self, identifier: str, by: Ending) -> Handover | None:
        """None if it has ended before. Whoever ended it, the caller tells the moderators, with `closing`."""
        with self._db.write() as connection:
            if not (handover := records.OPEN_HANDOVER.pop(connection, identifier)):
                return None
            if not _all(connection, handover.person):
                records.HANDOVER.pop(connection, handover.person)
            if by == "member":  # Calling it off and calling again must not ping the moderators again and again.
                person = handover.person
                records.COOLDOWN.put(connection, True, f"human:{person}", person=person, seconds=self._seconds)
            if any(handover.answers):
                records.ENDED_HANDOVER.put(connection, handover, handover.id, person=handover.person)
        self.refresh()
        if by != "member":
            phrase = "human.unanswered" if by == "time" and not handover.answers else "human.over"
            reply = Reply(self._words(handover)(phrase, name=handover.name))
            self._platforms.send(handover.platform, handover.chat, reply)
        return handover

    def closing(self, handover: Handover, by: Ending) -> Reply:
        """The moderators' last message about a hand-over, which offers to keep their answer."""
        words = self._team.words
        ended = words(f"human.ended_by_{by}", name=handover.name)
        if not any(handover.answers):
            return Reply(ended)
        save = button(words("human.save"), "keep_answer", handover.id)
        return Reply(paragraphs(ended, words("human.offer")), [[save]])

    def answer_of(self, identifier: str) -> tuple[str, int | None]:
        """What the moderators replied in a hand-over that has ended, and its question if that is still in the log."""
        with self._db.read() as connection:
            if not (handover := records.ENDED_HANDOVER.get(connection, identifier)):
                raise Refusal("button.stale")
            question = messages.get(connection, handover.question) if handover.question else None
        return paragraphs(*handover.answers), question.id if question else None

    def tell_closing(self, handover: Handover, by: Ending) -> None:
        self._tell(handover, self.closing(handover, by))

    def release(self, person: str) -> list[Handover]:
        """Ends all of a person's hand-overs."""
        with self._db.write() as connection:
            theirs = _all(connection, person)
            records.HANDOVER.pop(connection, person)
        return [handover for each in theirs if (handover := self.end(each.id, "moderator"))]

    def end_overdue(self) -> None:
        for overdue in self.refresh():
            reachable = self._platforms.status(overdue.platform).healthy
            if overdue.until <= time.time() and reachable and (handover := self.end(overdue.id, "time")):
                self.tell_closing(handover, "time")

    def copies_for_moderators(self, person: str) -> list[Posted]:
        """What the bot has written to the moderators about a person."""
        with self._db.read() as connection:
            keys = [key for key, holder in records.RELAYED.holders(connection).items() if holder == person]
            return [relayed.posted for relayed in records.RELAYED.get_many(connection, keys).values()]

    def withdraw(self, copies: Iterable[Posted]) -> None:
        """Takes them out of the moderators' chat. A message that is too old to be deleted can still be rewritten."""
        for platform, message in copies:
            if not self._platforms.delete(platform, message):
                self._platforms.rewrite(platform, message, Reply(self._team.words("human.erased")))

    def _notice(self, handover: Handover, event: Event, exchange: Sequence[Message]) -> Reply:
        words = self._team.words
        address = self._platforms.message_link(event.platform, event.chat, _message_of(event))
        place = _linked(self._place(handover), address)
        told = [
            words("human.notice", name=self._named(handover), id=event.sender.id, platform=event.platform, place=place)
        ]
        for message in exchange:
            told.append(words("human.said", text=shorten(message.text, 300)))
            told += [words("human.replied", text=shorten(plain(message.reply)))] if message.reply else []
        told += [words("human.said", text=event.text.strip())] if event.text.strip() else []
        how = words("human.how_private" if event.chat.private else "human.how_public")
        buttons = [
            button(words("human.release"), "end", handover.id),
            button(words("human.reply"), "relay", handover.id, form=True),
        ]
        return Reply(paragraphs(lines(told), how), [buttons], about=event.sender)

    def _tell(self, handover: Handover, reply: Reply) -> Told:
        told = self._team.tell_moderators(handover.platform, reply, under=handover.notices)
        with self._db.write() as connection:
            self._remember(connection, handover, told.messages)
        return told

    def _files(self, event: Event) -> tuple[list[File], list[str]]:
        """A message's files, and the names of those that are too large together or cannot be had."""
        files, missing, room = [], [], LARGEST_FILE
        for attachment in event.attachments:
            name = shorten(PureWindowsPath(attachment.name).name[-100:]) or "file"
            if data := self._platforms.fetch(event.platform, attachment, room):
                files.append(File(name, data))
                room -= len(data)
            else:
                missing.append(name)
        return files, missing

    def _save(self, connection: Connection, handover: Handover) -> None:
        """The record outlasts the hand-over, so that both sides hear of its end even after an outage."""
        person = handover.person
        records.OPEN_HANDOVER.put(connection, handover, handover.id, person=person, seconds=self._seconds + DAY)
        records.HANDOVER.put(connection, handover.name, person, person=person, seconds=self._seconds)

    def _remember(self, connection: Connection, handover: Handover, sent: Iterable[Posted]) -> None:
        seconds = max(self._settings.keep_days * DAY, self._seconds + DAY)
        for posted in sent:
            relayed = Relayed(handover.id, posted)
            records.RELAYED.put(connection, relayed, _key(posted), person=handover.person, seconds=seconds)

    def _words(self, handover: Handover) -> Words:
        return self._catalogue.words([handover.language])

    def _named(self, handover: Handover) -> Markdown:
        return _linked(handover.name, self._platforms.person_link(handover.platform, handover.member))

    def _place(self, handover: Handover) -> str:
        chat = handover.chat
        return chat.title or plain(self._team.words("human.in_private" if chat.private else "human.in_group"))


def move(connection: Connection, platform: str, old: str, new: str) -> None:
    """Follows a group to its new id."""
    for handover in _all(connection):
        if (handover.platform, handover.chat.id) == (platform, old):
            moved = replace(handover, chat=Chat(new, new, title=handover.chat.title))
            seconds = handover.until - time.time() + DAY
            records.OPEN_HANDOVER.put(connection, moved, moved.id, person=moved.person, seconds=seconds)


def _all(connection: Connection, person: str = "") -> list[Handover]:
    """Those that are open: everyone's, or one person's."""
    identifiers = [key for key, holder in records.OPEN_HANDOVER.holders(connection).items() if person in ("", holder)]
    return list(records.OPEN_HANDOVER.get_many(connection, identifiers).values()) if identifiers else []


def _last_miss(exchange: Sequence[Message]) -> int | None:
    """A saved answer labels this message, so it must be a fresh one that the bot failed on."""
    missed = (message for message in reversed(exchange) if message.decision != "answer" or message.helped is False)
    return next((message.id for message in missed if time.time() - message.time < HOUR), None)


def _message_of(event: Event) -> str:
    """A press is no message, so the one with its button stands for it."""
    return event.bot_message.id if event.kind == "press" and event.bot_message else event.id


def _key(posted: Posted) -> str:
    return join_key(posted.platform, posted.message.chat.id, posted.message.id)


def _linked(text: str, address: str) -> Markdown:
    return Markdown(f"[{escape(text)}]({address})" if address else escape(text))

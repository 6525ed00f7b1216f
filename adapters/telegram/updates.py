"""Telegram's updates as events."""

import logging
import re
from dataclasses import replace
from datetime import datetime

import telegram
from telegram import CallbackQuery, ChatMember, ChatMemberUpdated, Message, Update, User

from adapters.base import Chat, Core, Event, Hint, Person, split_command, well_formed, without_mention
from adapters.network import Json
from adapters.telegram.formatting import as_markdown

log = logging.getLogger(__name__)
PLATFORM = "telegram"
_SHARED_IDS = (1087968824, 136817688, 777000)
"""Every anonymous admin, everyone who posts as a channel, and every post forwarded from a linked channel."""


class Reader:
    def __init__(self, me: User, core: Core) -> None:
        self._me, self._core = me, core
        self._commands = {entry.name for entry in core.menu}
        self._mention = re.compile(rf"(?<![\w/])@{me.username}(?!\w)[,:]? ?", re.IGNORECASE | re.ASCII)

    def read(self, raw: Json) -> Event | None:
        """None for what the bot ignores: edits, channel posts, other bots, stickers, most service messages."""
        try:
            update = Update.de_json(raw)
            if update.message:
                return self._service(update.message) or self._message(update.message)
            if update.callback_query:
                return _press(update.callback_query)
            return self._membership(update.my_chat_member) if update.my_chat_member else None
        except Exception as error:
            log.warning("Telegram: skipped an update that cannot be read (%s).", type(error).__name__)
            return None

    def _message(self, message: Message) -> Event | None:
        if not (event := _words(message)):
            return None
        # Staff write answers, whose links and formatting must not be lost.
        formatted = message.entities and event.sender.id in self._core.staff(PLATFORM)
        text = without_mention(as_markdown(message) if formatted else event.text, self._mention, event.chat)
        # In a forum, a message that replies to nothing counts as a reply to the opening of its topic.
        earlier = message.reply_to_message
        earlier = None if earlier and earlier.forum_topic_created else earlier
        addressed = bool(
            event.chat.private
            or self._mention.search(event.text)
            or (earlier and earlier.from_user and earlier.from_user.id == self._me.id)
            or any(entity.user and entity.user.id == self._me.id for entity in message.entities)
        )
        if message.forward_origin or not (command := split_command(text)):
            return replace(event, text=text, addressed=addressed)
        name, meant_for, argument = command
        ours = meant_for.lower() == str(self._me.username).lower() if meant_for else addressed or name in self._commands
        if not ours:
            return None
        quoted = _words(earlier) if earlier else None
        if quoted:
            quoted = replace(quoted, chat=event.chat, text=without_mention(quoted.text, self._mention, event.chat))
        return replace(event, kind="command", name=name, text=argument, quoted=quoted)

    def _service(self, message: Message) -> Event | None:
        if message.migrate_to_chat_id:
            moved_to = str(message.migrate_to_chat_id)
            return Event(PLATFORM, moved_to, "moved", _chat(message.chat), _sender(message), text=moved_to)
        if created := message.forum_topic_created:
            number, title = str(message.message_id), well_formed(created.name)
            chat = replace(_chat(message.chat), topic=number)
            return Event(PLATFORM, number, "opened", chat, _sender(message), title, addressed=False)
        if any(user.id == self._me.id for user in message.new_chat_members):
            return self._joined(message.chat, _sender(message), message.date, admin=False)
        return None

    def _membership(self, change: ChatMemberUpdated) -> Event | None:
        in_group = change.chat.type in (change.chat.GROUP, change.chat.SUPERGROUP)
        if not in_group or belongs(change.old_chat_member) or not belongs(change.new_chat_member):
            return None
        admin = change.new_chat_member.status == ChatMember.ADMINISTRATOR
        return self._joined(change.chat, person(change.from_user), change.date, admin=admin)

    def _joined(self, chat: telegram.Chat, by: Person, when: datetime, *, admin: bool) -> Event:
        # Telegram tells of one arrival twice, as a change of membership and as a message. The minute makes them one.
        hint = "" if admin else deafness(self._me) or ""
        return Event(PLATFORM, f"{when:%Y%m%d%H%M}", "joined", _chat(chat), by, text=hint)


def deafness(me: User) -> Hint | None:
    return "privacy_mode" if me.can_read_all_group_messages is False else None


def belongs(member: ChatMember) -> bool:
    return member.status not in (ChatMember.LEFT, ChatMember.BANNED) and getattr(member, "is_member", True)


def person(user: User) -> Person:
    name = well_formed(user.first_name or "")
    return Person(str(user.id), name, user.language_code or "", anonymous=user.id in _SHARED_IDS)


def _words(message: Message) -> Event | None:
    """What a person wrote."""
    text = message.text or message.caption
    by_bot = not message.sender_chat and (not message.from_user or message.from_user.is_bot)
    if not text or by_bot or message.is_automatic_forward:
        return None
    number = str(message.message_id)
    chat = _chat(message.chat, message)
    return Event(PLATFORM, number, "message", chat, _sender(message), well_formed(text), route={"message": number})


def _press(query: CallbackQuery) -> Event | None:
    if not query.message:
        return None
    chat = _chat(query.message.chat, query.message if isinstance(query.message, Message) else None)
    route = {"query": query.id, "message": str(query.message.message_id)}
    payload = well_formed(query.data or "")
    return Event(PLATFORM, query.id, "press", chat, person(query.from_user), name=payload, route=route)


def _sender(message: Message) -> Person:
    if message.sender_chat or not message.from_user:
        chat = message.sender_chat or message.chat
        return Person(str(chat.id), well_formed(chat.title or ""), anonymous=True)
    sender = person(message.from_user)
    # Forwarded words are someone else's: neither the forwarder's role nor their consent covers them.
    return replace(sender, anonymous=True) if message.forward_origin else sender


def _chat(chat: telegram.Chat, message: Message | None = None) -> Chat:
    # An ordinary chain of replies has a thread id too.
    topic = str(message.message_thread_id) if message and message.is_topic_message else ""
    community = "" if chat.type == chat.PRIVATE else str(chat.id)
    return Chat(str(chat.id), community, topic, title=well_formed(chat.title or ""))

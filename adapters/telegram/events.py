"""Telegram's updates as events."""

import json
import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from mimetypes import guess_extension

import telegram
from telegram import CallbackQuery, ChatMember, ChatMemberUpdated, Message, MessageEntity, User

from adapters.base import (
    Attachment,
    BotMessage,
    Chat,
    Core,
    Event,
    Hint,
    Person,
    split_command,
    well_formed,
    without_mention,
)
from adapters.network import Json, written_at

log = logging.getLogger(__name__)
PLATFORM = "telegram"
DIRECT = "dm"
"""Begins the topic of a conversation among a channel's direct messages, which is written to in another way."""
_SHARED_IDS = (1087968824, 136817688, 777000)
"""Every anonymous admin, everyone who posts as a channel, and every post forwarded from a linked channel."""
_MARKERS: dict[str, tuple[str, str]] = {
    MessageEntity.BOLD: ("**", "**"),
    MessageEntity.ITALIC: ("*", "*"),
    MessageEntity.STRIKETHROUGH: ("~~", "~~"),
    MessageEntity.CODE: ("`", "`"),
    MessageEntity.PRE: ("```{language}\n", "\n```"),
    MessageEntity.TEXT_LINK: ("[", "]({url})"),
}


class Reader:
    def __init__(self, me: User, core: Core) -> None:
        self._me, self._core = me, core
        self._commands = {entry.name: entry for entry in core.menu}
        self._mention = re.compile(rf"(?<![\w/])@{me.username}(?!\w)[,:]? ?", re.IGNORECASE | re.ASCII)

    def read(self, raw: Json) -> Event | None:
        """None for what the bot ignores: edits, channel posts, other bots, stickers, most service messages."""
        try:
            update = json.loads(well_formed(json.dumps(raw, ensure_ascii=False)))
            if "message" in update:
                message = Message.de_json(update["message"])
                return self._service(message) or self._message(message)
            if "callback_query" in update:
                return _press(CallbackQuery.de_json(update["callback_query"]))
            change = update.get("my_chat_member")
            return self._membership(ChatMemberUpdated.de_json(change)) if change else None
        except Exception as error:
            log.warning("Telegram: skipped an update that cannot be read (%s).", type(error).__name__)
            return None

    def _message(self, message: Message) -> Event | None:
        if not (event := self._words(message, _chat(message.chat, message))):
            return None
        # In a forum, a message that replies to nothing counts as a reply to the opening of its topic.
        if (earlier := message.reply_to_message) and not earlier.forum_topic_created:
            if earlier.from_user and earlier.from_user.id == self._me.id:
                own = BotMessage(event.chat, str(earlier.message_id), earlier.text or earlier.caption or "")
                event = replace(event, bot_message=own, addressed=True)
            else:
                event = replace(event, quoted=self._words(earlier, event.chat))
        if event.forwarded or not (command := split_command(event.text)):
            return event
        name, meant_for, argument = command
        if not (
            meant_for.lower() == str(self._me.username).lower()
            if meant_for
            else event.addressed or name in self._commands
        ):
            return None
        event = replace(event, kind="command", name=name, text=argument, addressed=True)
        return self._with_member(event, message) if name in self._commands and self._commands[name].member else event

    def _words(self, message: Message, chat: Chat) -> Event | None:
        """What a person wrote or attached."""
        written, attachments = message.text or message.caption or "", _attachments(message)
        by_bot = not message.sender_chat and (not message.from_user or message.from_user.is_bot)
        if not (written or attachments) or by_bot or message.is_automatic_forward:
            return None
        number, sender, entities = (
            str(message.message_id),
            _sender(message),
            message.entities or message.caption_entities,
        )
        # Staff write answers, whose links and formatting must not be lost.
        formatted = entities and sender.id in self._core.staff(PLATFORM)
        addressed = bool(
            chat.private
            # Among a channel's direct messages, the channel's own side is its team talking to the subscriber.
            or (message.chat.is_direct_messages and not message.sender_chat)
            or self._mention.search(written)
            or any(entity.user and entity.user.id == self._me.id for entity in entities)
        )
        return Event(
            PLATFORM,
            number,
            "message",
            chat,
            sender,
            without_mention(_as_markdown(written, entities) if formatted else written, self._mention, chat),
            addressed=addressed,
            route={"message": number},
            written=written_at(message.date),
            forwarded=bool(message.forward_origin),
            attachments=attachments,
        )

    def _with_member(self, command: Event, message: Message) -> Event:
        """Telegram gives the id only of someone who has no username."""
        kinds: list[str | None] = [MessageEntity.MENTION, MessageEntity.TEXT_MENTION]
        for entity, name in (message.parse_entities(kinds) or message.parse_caption_entities(kinds)).items():
            if name in command.text and not self._mention.fullmatch(name):
                member = person(entity.user) if entity.user else Person(name, name, anonymous=True, handle=name[1:])
                before, _, after = command.text.partition(name)
                return replace(command, member=member, text=f"{before.rstrip()} {after.lstrip()}".strip())
        return command

    def _service(self, message: Message) -> Event | None:
        # Both the old and the new chat are told, in either order, and the two make the same event.
        if message.migrate_to_chat_id or message.migrate_from_chat_id:
            old = str(message.migrate_from_chat_id or message.chat.id)
            new = str(message.migrate_to_chat_id or message.chat.id)
            return Event(PLATFORM, new, "moved", Chat(old, old, title=message.chat.title or ""), _sender(message), new)
        if created := message.forum_topic_created:
            number = str(message.message_id)
            chat, written = replace(_chat(message.chat), topic=number), written_at(message.date)
            return Event(
                PLATFORM, number, "opened", chat, _sender(message), created.name, addressed=False, written=written
            )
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
    anonymous = user.id in _SHARED_IDS
    return Person(
        str(user.id), user.first_name or "", user.language_code or "", anonymous=anonymous, handle=user.username or ""
    )


def _press(query: CallbackQuery) -> Event | None:
    """Its `alias` is one that the presser may have, and the adapter has yet to check."""
    if not query.message:
        return None
    message = query.message if isinstance(query.message, Message) else None
    chat, number = _chat(query.message.chat, message), str(query.message.message_id)
    question = message.reply_to_message if message else None
    asker = _sender(question) if question and not question.forum_topic_created else None
    if question and asker and question.sender_chat:
        alias = asker
    elif chat.private or (question and asker and question.from_user and not question.from_user.is_bot):
        alias = None
    else:
        alias = Person(chat.id, chat.title, anonymous=True)
    return Event(
        PLATFORM,
        query.id,
        "press",
        chat,
        person(query.from_user),
        name=query.data or "",
        route={"query": query.id, "message": number},
        bot_message=BotMessage(chat, number),
        alias=alias,
    )


def _sender(message: Message) -> Person:
    if message.sender_chat or not message.from_user:
        chat = message.sender_chat or message.chat
        return Person(str(chat.id), chat.title or "", anonymous=True, handle=chat.username or "")
    sender = person(message.from_user)
    # Forwarded words are someone else's: neither the forwarder's role nor their consent covers them.
    return replace(sender, anonymous=True) if message.forward_origin else sender


def _chat(chat: telegram.Chat, message: Message | None = None) -> Chat:
    topic = thread = ""
    if message and message.direct_messages_topic:
        topic = f"{DIRECT}{message.direct_messages_topic.topic_id}"
    elif message and message.is_topic_message:
        topic = str(message.message_thread_id)
    elif message and message.message_thread_id:  # An ordinary chain of replies has a thread id too.
        thread = str(message.message_thread_id)
    community = "" if chat.type == chat.PRIVATE else str(chat.id)
    return Chat(str(chat.id), community, topic, title=chat.title or "", thread=thread)


def _attachments(message: Message) -> tuple[Attachment, ...]:
    if message.photo:  # It comes in several sizes, always as JPEG.
        photo = max(message.photo, key=lambda size: size.width)
        return (Attachment("photo.jpg", "image/jpeg", photo.file_size or 0, photo.file_id),)
    # An animation is a document too, and nearly always a reaction, like a sticker.
    if message.animation or not (file := message.document or message.video or message.audio or message.voice):
        return ()
    media_type = file.mime_type or ""
    name = getattr(file, "file_name", None) or f"file{guess_extension(media_type) or ''}"
    return (Attachment(name, media_type, file.file_size or 0, file.file_id),)


def _as_markdown(text: str, found: Sequence[MessageEntity]) -> str:
    """Telegram's apps turn what a person types, such as `**bold**`, into entities. The rest is left as typed."""
    units = text.encode("utf-16-le")

    def between(start: int, end: int) -> str:
        return units[2 * start : 2 * end].decode("utf-16-le", "replace")

    entities = [entity for entity in found if entity.type in _MARKERS]
    # Outermost first. Nothing inside code is markup, so of two that cover the same text, code goes inside.
    entities.sort(key=lambda entity: (entity.offset, -entity.length, entity.type in ("code", "pre")))

    def write(start: int, end: int) -> str:
        pieces = []
        while entities and entities[0].offset < end:
            entity = entities.pop(0)
            first, last = max(start, entity.offset), min(end, entity.offset + entity.length)
            pieces += [between(start, first), _marked(write(first, last), entity)]
            start = max(first, last)
        return "".join(pieces) + between(start, end)

    return write(0, len(units) // 2)


def _marked(text: str, entity: MessageEntity) -> str:
    """Markers work only right beside the words."""
    words = text.strip("\n" if entity.type == MessageEntity.PRE else None)
    opening, closing = (m.format(language=entity.language or "", url=entity.url) for m in _MARKERS[entity.type])
    return text.replace(words, f"{opening}{words}{closing}", 1) if words else text

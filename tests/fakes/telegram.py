"""The people on a fake Telegram. `botapi.py` is its server."""

import re
from time import time

from tests.fakes.botapi import BOT, BotApi, chat_of, units, user_of
from tests.fakes.platform import Said


class FakeTelegram(BotApi):
    def __init__(self, **options):
        super().__init__(**options)
        self._topics = {}
        """The service message that opened each."""

    def settings(self, **changes):
        return {"token": self.token, "api_url": self.url, "max_messages_per_second": 0} | changes

    def dm(self, user, text, **details):
        return self._say(user, text, chat=user, **details)

    def mention(self, user, text, **details):
        return self._say(user, f"@{self.username} {text}".strip(), heard=self.hears, **details)

    def overhear(self, user, text, **details):
        return self._say(user, text, heard=self.hears, **details)

    def open_topic(self, user, title, **details):
        """Returns the new topic's id. A topic starts empty, and even privacy mode lets the bot see its opening."""
        assert 1 <= len(title) <= 128, "Telegram takes no such title"
        topic = next(self._ids)
        opening = {"message_id": topic, "message_thread_id": topic, "is_topic_message": True}
        created = {"name": title, "icon_color": 0}
        self._topics[topic] = self._say(user, None, forum_topic_created=created, **opening, **details).raw
        return topic

    def open_post(self, user, title, text, *, mention=False, **details):
        """Opens a topic, and returns its first message."""
        topic = self.open_topic(user, title, **details)
        return (self.mention if mention else self.overhear)(user, text, topic=topic, **details)

    def reply_to(self, user, sent, text):
        earlier = self._messages[sent.chat, sent.id]
        return self._say(user, text, chat=sent.chat, topic=sent.topic, reply_to_message=earlier)

    def command(self, user, name, argument="", *, chat=None, on=None, **details):
        """In the user's private chat, in `chat`, or as a reply to the message `on`."""
        if on:
            chat, details = on.chat, details | {"topic": on.topic, "reply_to_message": on.raw}
        name += f"@{self.username}" if chat and chat != user else ""
        return self._say(user, f"/{name} {argument}".strip(), chat=chat or user, **details)

    def press(self, user, sent, button):
        self.forge(user, sent, sent.payload(button))

    def forge(self, user, sent, payload):
        query = str(next(self._ids))
        self.spinning[query] = (user, sent)
        message = self._messages[sent.chat, sent.id]
        pressed = {"id": query, "from": user_of(user), "message": message, "chat_instance": "1", "data": payload}
        self.push(callback_query=pressed)

    def fill(self, user, sent, button, text):
        """Telegram has no forms, so the person types a message."""
        return self.reply_to(user, sent, text)

    def edit(self, said, text):
        self.push(edited_message=said.raw | {"text": text, "edit_date": int(time())})

    def repeat(self, said):
        self.push(message=said.raw)

    def add_to_group(self, user):
        """Returns the new group's id."""
        group, now = self.group - next(self._ids), int(time())
        common = {"chat": chat_of(group), "from": user_of(user), "date": now}
        before, after = ({"user": BOT, "status": status} for status in ("left", "member"))
        self.push(my_chat_member=common | {"old_chat_member": before, "new_chat_member": after})
        self.push(message=common | {"message_id": next(self._ids), "new_chat_members": [BOT]})
        return group

    def migrate(self, chat=None):
        """Makes a supergroup of a group, and returns its new id."""
        old = chat or self.group
        new = self._moved[old] = old - next(self._ids)
        self._say(1, None, chat=old, migrate_to_chat_id=new)
        self._say(1, None, chat=new, migrate_from_chat_id=old)
        return new

    def _say(self, user, text, *, chat=None, topic=None, bot=False, locale="en", roles=(), heard=True, **fields):
        """`fields` go into the message as they are."""
        chat = chat or self.group
        self.members[chat, user] = ()
        sender = user_of(user) | {"is_bot": bot, "language_code": locale}
        message = {"message_id": next(self._ids), "date": int(time()), "chat": chat_of(chat), "from": sender}
        if text is not None:
            message["text"] = text
            if entities := list(_entities(text)):
                message["entities"] = entities
        if topic:
            opening = message | {"message_id": topic, "forum_topic_created": {"name": "Help", "icon_color": 0}}
            opening.pop("text", None)
            opening = self._topics.get(topic, opening)
            message |= {"message_thread_id": topic, "is_topic_message": True, "reply_to_message": opening}
        message |= fields
        if heard:
            self.push(message=message)
        return Said(message["message_id"], chat, topic, message)


def _entities(text):
    for match in re.finditer(r"^/\w+(@\w+)?|(?<!\w)@\w+", text, re.ASCII):
        kind = "bot_command" if match[0].startswith("/") else "mention"
        yield {"type": kind, "offset": units(text[: match.start()]), "length": len(match[0])}

"""The people on a fake Telegram. `botapi.py` is its server."""

import re
from mimetypes import guess_type
from time import time

from tests.fakes.botapi import BOT, INBOX, BotApi, chat_of, replying_to, units, user_of
from tests.fakes.platform import Said


class FakeTelegram(BotApi):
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

    def open_comments(self):
        """A channel's post arrives in its discussion group. Returns the thread, to pass as `topic`."""
        return self._say(777000, "News", is_automatic_forward=True, sender_chat=chat_of(-5), heard=self.hears).id

    def write_to_channel(self, user, text):
        """Among a channel's direct messages."""
        return self._say(user, text, chat=INBOX, direct_messages_topic={"topic_id": user, "user": user_of(user)})

    def anonymously(self, user, chat=None):
        """Makes the user an anonymous admin, whose messages come from the group."""
        self._anonymous.add((chat or self.group, user))

    def forward(self, user, text, **details):
        """Someone else's message, to the bot."""
        origin = {"type": "hidden_user", "date": int(time()) - 3600, "sender_user_name": "Someone"}
        return self.dm(user, text, forward_origin=origin, **details)

    def reply_to(self, user, sent, text, *, mention=False, **details):
        """To the bot's message or to a person's."""
        earlier = sent.raw if isinstance(sent, Said) else self._messages[sent.chat, sent.id]
        text = f"@{self.username} {text}".strip() if mention else text
        heard = self.hears or sent.chat > 0 or earlier["from"] == BOT
        return self._say(user, text, chat=sent.chat, topic=sent.topic, heard=heard, **replying_to(earlier), **details)

    def command(self, user, name, argument="", *, chat=None, on=None, member=None, **details):
        """In the user's private chat, in `chat`, or as a reply to the message `on`."""
        if on:
            earlier = on.raw if isinstance(on, Said) else self._messages[on.chat, on.id]
            chat, details = on.chat, details | {"topic": on.topic} | replying_to(earlier)
        name += f"@{self.username}" if chat and chat != user else ""
        text = f"/{name} {argument}".strip()
        if member:
            named = {"type": "text_mention", "offset": units(text) + 1, "length": len(f"User{member}")}
            text += f" User{member}"
            details["entities"] = [*_entities(text), named | {"user": user_of(member)}]
        return self._say(user, text, chat=chat or user, **details)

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

    def add_to_group(self, user, *, announced=True):
        """Returns the new group's id. Unless `announced`, the group shows no message about it."""
        group = self.group - next(self._ids)
        self._change_membership(user, group)
        if announced:
            self._say(user, None, chat=group, new_chat_members=[BOT])
        return group

    def migrate(self, chat=None):
        """Makes a supergroup of a group, and returns its new id. The bot hears first that it has joined that."""
        old = chat or self.group
        new = self._moved[old] = old - next(self._ids)
        self._change_membership(1, new)
        self._say(1, None, chat=old, migrate_to_chat_id=new)
        self._say(1, None, chat=new, migrate_from_chat_id=old)
        return new

    def _change_membership(self, user, group):
        before, after = ({"user": BOT, "status": status} for status in ("left", "member"))
        change = {"chat": chat_of(group), "from": user_of(user), "date": int(time())}
        self.push(my_chat_member=change | {"old_chat_member": before, "new_chat_member": after})

    def _say(
        self,
        user,
        text,
        *,
        chat=None,
        topic=None,
        bot=False,
        locale="en",
        roles=(),
        heard=True,
        files=None,
        ago=0,
        **fields,
    ):
        """`fields` go into the message as they are."""
        chat = chat or self.group
        self.members[chat, user] = ()
        sender = user_of(user) | {"is_bot": bot, "language_code": locale}
        message = {"message_id": next(self._ids), "date": int(time() - ago), "chat": chat_of(chat), "from": sender}
        if (chat, user) in self._anonymous:
            message |= {"from": user_of(1087968824) | {"is_bot": True}, "sender_chat": chat_of(chat)}
        if text:
            message["caption" if files else "text"] = text
            if entities := list(_entities(text)):
                message["caption_entities" if files else "entities"] = entities
        if files:
            ((name, data),) = files.items()  # An album is several messages.
            message |= self._attached(name, data)
        message |= (self._within(chat, topic, message) if topic else {}) | fields
        self._heard[chat, message["message_id"]] = message
        if heard and "read" not in self._denied.get(chat, ()):
            self.push(message=message)
        return Said(message["message_id"], chat, topic, message)

    def _within(self, chat, topic, message):
        if chat == INBOX:
            return {"direct_messages_topic": {"topic_id": topic, "user": user_of(topic)}}
        if (post := self._heard.get((chat, topic), {})).get("is_automatic_forward"):
            return replying_to(post)
        opening = {key: message[key] for key in ("date", "chat", "from")}
        opening |= {"message_id": topic, "forum_topic_created": {"name": "Help", "icon_color": 0}}
        opening = self._topics.setdefault(topic, opening)
        return {"message_thread_id": topic, "is_topic_message": True, "reply_to_message": opening}

    def _attached(self, name, data):
        file = {"file_id": self._keep(data), "file_unique_id": "1", "file_size": len(data)}
        if not (media_type := guess_type(name)[0] or "application/octet-stream").startswith("image/"):
            return {"document": file | {"file_name": name, "mime_type": media_type}}
        thumbnail = file | {"file_id": self._keep(b"small"), "file_size": 5, "width": 90, "height": 60}
        return {"photo": [thumbnail, file | {"width": 1280, "height": 853}]}


def _entities(text):
    for match in re.finditer(r"^/\w+(@\w+)?|(?<!\w)@\w+", text, re.ASCII):
        kind = "bot_command" if match[0].startswith("/") else "mention"
        yield {"type": kind, "offset": units(text[: match.start()]), "length": len(match[0])}

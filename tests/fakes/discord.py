"""The people on a fake Discord. `discordapi.py` and `gateway.py` are its servers."""

import asyncio
import re
from datetime import UTC, datetime
from mimetypes import guess_type
from time import monotonic

from tests.fakes.discordapi import PRIVATE, DiscordApi, Interaction
from tests.fakes.gateway import APPLICATION, BOT, CONTENT_INTENT, VIEW, member_of, user_of
from tests.fakes.platform import Said


class FakeDiscord(DiscordApi):
    def settings(self, **changes):
        return {"token": self.token, "api_url": f"{self.url}/api/v10", "gateway_url": self.gateway_url} | changes

    def dm(self, user, text, **details):
        return self._say(user, text, chat=user, **details)

    def mention(self, user, text, **details):
        return self._say(user, f"<@{BOT['id']}> {text}".strip(), mentions=[BOT], **details)

    def overhear(self, user, text, **details):
        return self._say(user, text, **details)

    def open_post(self, user, title, text, *, mention=False, forum=None, announced=True, **details):
        """Returns the first message, whose id is the post's. Unless `announced`, the bot misses THREAD_CREATE."""
        assert 1 <= len(title) <= 100, "Discord takes no such title"
        post = self._snowflake()
        self._open_thread(post, self.group, forum or self.forum, user, title, announced)
        return (self.mention if mention else self.overhear)(user, text, topic=post, number=post, **details)

    def forward(self, user, text, *, files=None, **details):
        """Someone else's message, to the bot."""
        times = {"timestamp": datetime.now(UTC).isoformat(), "edited_timestamp": None}
        original = {"type": 0, "content": text, "embeds": [], "attachments": self._attached(files)} | times
        source = {"type": 1, "channel_id": str(self.group), "message_id": str(self._snowflake())}
        return self.dm(user, "", message_snapshots=[{"message": original}], message_reference=source, **details)

    def reply_to(self, user, sent, text, *, mention=False, **details):
        """To the bot's message or to a person's."""
        earlier = sent.raw if isinstance(sent, Said) else self._messages[sent.id]
        # A reply pings its message's author, but an interaction's answer belongs to a webhook.
        pinged = [] if "webhook_id" in earlier else [earlier["author"]]
        text, pinged = (f"<@{BOT['id']}> {text}".strip(), [*pinged, BOT]) if mention else (text, pinged)
        reference = {"message_id": str(sent.id), "channel_id": earlier["channel_id"]}
        details |= {"referenced_message": earlier, "message_reference": reference, "mentions": pinged}
        return self._say(user, text, chat=sent.chat, topic=sent.topic, type=19, **details)

    def command(self, user, name, argument="", *, chat=None, topic=None, on=None, member=None, **details):
        """In the user's private chat, in `chat`, or from the context menu of the message `on`."""
        if on:
            message = on.raw if isinstance(on, Said) else self._messages[on.id]
            target = {"target_id": str(on.id), "resolved": {"messages": {str(on.id): message}}}
            self._interact(2, user, on.chat, on.topic, {"type": 3, "name": name.capitalize()} | target, **details)
            return
        data = {
            "type": 1,
            "name": name,
            "options": [{"type": 3, "name": "text", "value": argument}] if argument else [],
        }
        if member:
            data["options"].append({"type": 6, "name": "member", "value": str(member)})
            data["resolved"] = {"users": {str(member): user_of(member)}}
        self._interact(2, user, chat or user, topic, data, **details)

    async def complete(self, user, name, typed):
        """The labels and values offered while a command's argument is being typed."""
        offered = asyncio.get_running_loop().create_future()
        options = [{"type": 3, "name": "text", "value": typed, "focused": True}]
        self._interact(4, user, user, None, {"type": 1, "name": name, "options": options}, then=offered.set_result)
        return [(choice["name"], choice["value"]) for choice in (await asyncio.wait_for(offered, 3))["choices"]]

    def press(self, user, sent, button):
        self.forge(user, sent, sent.payload(button))

    def forge(self, user, sent, payload, then=None):
        data = {"component_type": 2, "custom_id": payload}
        self._interact(3, user, sent.chat, sent.topic, data, pressed=sent.id, then=then)

    def fill(self, user, sent, button, text):
        def submit(form):
            box = {"type": 4, "custom_id": form["components"][0]["component"]["custom_id"], "value": text}
            data = {"custom_id": form["custom_id"], "components": [{"type": 18, "component": box}]}
            self._interact(5, user, sent.chat, sent.topic, data, pressed=sent.id)

        self.forge(user, sent, sent.payload(button), submit)

    def edit(self, said, text):
        self.push("MESSAGE_UPDATE", said.raw | {"content": text}, int(said.raw.get("guild_id", 0)))

    def repeat(self, said):
        self.push("MESSAGE_CREATE", said.raw, int(said.raw.get("guild_id", 0)))

    def add_to_group(self, user):
        """Returns the new server's id."""
        guild = next(self._ids) << 22

        async def join():
            # discord.py takes a server that turns up just after it connects for one that it was in already.
            if session := self.session_for(guild):
                await asyncio.sleep(session.began + 1.5 - monotonic())
            self._guilds.append(guild)
            self.push("GUILD_CREATE", self._guild(guild), guild)

        self._start(join())
        return guild

    def _open_thread(self, number, guild, parent, owner, name, announced=True):
        state = {"archived": False, "auto_archive_duration": 60, "archive_timestamp": "2026-01-01T00:00:00+00:00"}
        thread = {"id": str(number), "type": 11, "guild_id": str(guild), "parent_id": str(parent), "name": name}
        thread |= {"owner_id": str(owner), "message_count": 0, "member_count": 1, "thread_metadata": state}
        self._threads[number] = thread
        if announced:
            self.push("THREAD_CREATE", thread | {"newly_created": True}, guild)

    def _place(self, user, chat, topic, roles):
        """The server, and the fields that say where something happened."""
        if chat == user:
            return None, {"channel_id": str(PRIVATE + user)}
        assert not self._holds_only_threads(chat), "nobody can write or send a command in a forum, only in its posts"
        if topic and topic not in self._threads:
            self._open_thread(topic, chat, chat, user, "help")
        self.members[chat, user] = self.members.get((chat, user), ()) if roles is None else roles
        member = member_of(user_of(user), self.members[chat, user])
        return chat, {"channel_id": str(topic or chat), "guild_id": str(chat), "member": member}

    def _say(
        self,
        user,
        text,
        *,
        chat=None,
        topic=None,
        number=None,
        bot=False,
        locale="en",
        roles=None,
        files=None,
        ago=0,
        **fields,
    ):
        """`fields` go into the message as they are."""
        chat, number = chat or self.group, number or self._snowflake(ago)
        guild, place = self._place(user, chat, topic, roles)
        message = {"id": str(number), "type": 0, "author": user_of(user) | {"bot": bot}, "content": text}
        message |= {
            "attachments": self._attached(files),
            "mentions": [],
            "mention_roles": re.findall(r"<@&(\d+)>", text),
        }
        message |= {"mention_everyone": "@everyone" in text} | place | fields
        if self._permissions(topic or chat) & VIEW:
            self.push("MESSAGE_CREATE", self._as_the_bot_sees(message, guild), guild)
        return Said(number, chat, topic, message)

    def _as_the_bot_sees(self, message, guild):
        """Without the intent, it reads only direct messages, its own, and those that mention it, not its role."""
        session = self.session_for(guild)
        if not guild or (session and session.intents & CONTENT_INTENT):
            return message
        if earlier := message.get("referenced_message"):
            message = message | {"referenced_message": self._as_the_bot_sees(earlier, guild)}
        if message["author"] == BOT or BOT in message["mentions"]:
            return message
        return message | {"content": "", "attachments": [], "message_snapshots": []}

    def _attached(self, files):
        attachments = []
        for name, data in (files or {}).items():
            url = f"{self.url}/attachments/{self._keep(data)}"
            file = {"id": str(next(self._ids)), "filename": name, "size": len(data), "url": url, "proxy_url": url}
            attachments.append(file | ({"content_type": kind} if (kind := guess_type(name)[0]) else {}))
        return attachments

    def _interact(self, kind, user, chat, topic, data, *, pressed=None, then=None, locale="en-US", roles=None, late=0):
        """`late` is how many seconds it takes to reach the bot."""
        guild, place = self._place(user, chat, topic, roles)
        number, channel = self._snowflake(), place["channel_id"]
        token = f"interaction-token-{number}"
        self.interactions[token] = Interaction(user, int(channel), monotonic() - late, pressed, on_response=then)
        interaction = {"id": str(number), "type": kind, "application_id": APPLICATION, "token": token, "data": data}
        interaction |= place | {"locale": locale} | ({} if guild else {"user": user_of(user)})
        interaction |= {"version": 1, "attachment_size_limit": 10 * 2**20}
        interaction["app_permissions"] = str(self._permissions(int(channel)))
        ordinary = {"id": channel, "type": 0, "name": "general", "position": 0}
        private = {"id": channel, "type": 1, "recipients": [user_of(user)]}
        interaction["channel"] = self._threads[topic] if topic else ordinary if guild else private
        self.push("INTERACTION_CREATE", interaction | ({"message": self._messages[pressed]} if pressed else {}), guild)

"""As much of Telegram's Bot API server as a bot like this one meets, with its limits."""

import asyncio
import itertools
import json
import re
from collections import deque
from contextlib import suppress
from time import time

import aiohttp
from aiohttp import web

from tests.fakes.platform import FakePlatform, Refusal, Sent, form_of

BOT = {"id": 4242, "is_bot": True, "first_name": "Myna", "username": FakePlatform.username}
_STRINGS = {"text", "callback_query_id", "language_code", "url", "secret_token", "parse_mode", "file_id"}
_ENTITIES = {"bold", "italic", "strikethrough", "code", "pre", "text_link", "blockquote"}
INBOX = -1002000000001
"""A channel's direct messages."""


def user_of(user):
    return {"id": user, "is_bot": False, "first_name": f"User{user}", "language_code": "en"}


def chat_of(chat):
    if chat == INBOX:
        return {"id": chat, "type": "supergroup", "title": "Garden news", "is_direct_messages": True}
    return {"id": chat, "type": "private"} if chat > 0 else {"id": chat, "type": "supergroup", "title": "Garden"}


def units(text):
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


class BotApi(FakePlatform):
    platform = "telegram"
    token = "4242:AAF-fake-token-for-tests-0123456789ab"
    group = -1001000000001

    def __init__(self, **options):
        super().__init__(**options)
        self.pending = deque()
        """Updates that the bot has not confirmed."""
        self.menus = {}
        """The commands for each (chat, language). None stands for any."""
        self.spinning = {}
        """Presses that were not answered."""
        self.webhook = {}
        self._allowed = ["message"]  # As the token's last user might have left it.
        self._update_ids = itertools.count(1)
        self._arrived = asyncio.Event()
        self._moved = {}
        self._topics = {}
        """The service message that opened each."""
        self._heard = {}
        """People's messages."""
        self._anonymous = set()
        self._poll = self._poster = None
        self._conflicts = 0

    def push(self, **update):
        self.pending.append({"update_id": next(self._update_ids), **update})
        self._arrived.set()

    def forget(self):
        super().forget()
        self._heard.clear()

    def drop(self):
        """Cuts the connection that the bot is listening on."""
        if self._poll and self._poll.transport:
            self._poll.transport.abort()

    def conflict(self, times=1):
        """A second program polls with the same token."""
        self._conflicts = times
        self._arrived.set()

    async def _serve(self, request):
        if request.path.startswith(f"/file/bot{self.token}/"):
            return self._download(request.path.rpartition("/")[2])
        token, _, method = request.path.removeprefix("/bot").rpartition("/")
        self.calls.append(method)
        form, files = await form_of(request)
        asked = {key: value if key in _STRINGS else json.loads(value) for key, value in form.items()}
        asked |= {"files": files} if files else {}
        try:
            if self.down:
                raise Refusal(503, "Service Unavailable")
            if token != self.token or self._revoked:
                raise Refusal(401, "Unauthorized")
            if method in self.missing or not (handle := getattr(self, f"_on_{method}", None)):
                raise Refusal(404, "Not Found")
            return web.json_response({"ok": True, "result": await handle(asked, request)})
        except Refusal as refusal:
            if refusal.status >= 500:  # As a proxy would put it.
                return web.Response(status=refusal.status, text=f"<html>Cannot reach {request.path}</html>")
            details = {"parameters": refusal.details} if refusal.details else {}
            error = {"ok": False, "error_code": refusal.status, "description": refusal.reason} | details
            return web.json_response(error, status=refusal.status)

    async def _on_getMe(self, asked, request):
        return BOT | {"can_join_groups": True, "can_read_all_group_messages": self.hears}

    async def _on_getUpdates(self, asked, request):
        self._allowed = asked.get("allowed_updates", self._allowed)
        while self.pending and self.pending[0]["update_id"] < asked.get("offset", 0):
            self.pending.popleft()
        self._poll = request
        self._connected.set()
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(asked.get("timeout", 0)):
                    while not (self._wanted(1) or self._conflicts or self.webhook or self._poll is not request):
                        self._arrived.clear()
                        await self._arrived.wait()
        except asyncio.CancelledError:
            self._connected.clear()
            raise
        if self.webhook:
            raise Refusal(409, "Conflict: can't use getUpdates method while webhook is active")
        if self._conflicts or self._poll is not request:
            self._conflicts = max(0, self._conflicts - 1)
            raise Refusal(409, "Conflict: terminated by other getUpdates request")
        return self._wanted(asked.get("limit", 100))

    def _wanted(self, limit):
        return list(itertools.islice((u for u in self.pending if any(kind in u for kind in self._allowed)), limit))

    async def _on_setWebhook(self, asked, request):
        self._require(asked["url"].startswith("http://127.0.0.1:"), "Bad Request: bad webhook: not on loopback")
        self.webhook, self._allowed = asked, asked.get("allowed_updates", self._allowed)
        self._poster = self._poster or self._start(self._post_updates())
        self._connected.set()
        self._arrived.set()
        return True

    async def _on_deleteWebhook(self, asked, request):
        self.webhook = {}
        return True

    async def _on_getWebhookInfo(self, asked, request):
        url = self.webhook.get("url", "")
        return {"url": url, "has_custom_certificate": False, "pending_update_count": len(self.pending)}

    async def _post_updates(self):
        """Chats go side by side, and a chat's next update waits until its last one got a 200."""

        async def post(update):
            secret = {"X-Telegram-Bot-Api-Secret-Token": self.webhook.get("secret_token", "")}
            with suppress(aiohttp.ClientError, TimeoutError):
                async with session.post(self.webhook["url"], json=update, headers=secret) as response:
                    if response.ok:
                        return self.pending.remove(update)
            return await asyncio.sleep(0.1)

        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(10)) as session:
            while True:
                self._arrived.clear()
                firsts = {_chat_in(update): update for update in reversed(self._wanted(40) if self.webhook else [])}
                await (asyncio.gather(*map(post, firsts.values())) if firsts else self._arrived.wait())

    async def _on_sendMessage(self, asked, request):
        await self._admit(asked.get("text", ""))
        chat, denied = asked["chat_id"], self._denied.get(asked["chat_id"], ())
        if chat in self._blocked:
            raise Refusal(403, "Forbidden: bot was blocked by the user")
        if chat in self._moved:
            raise Refusal(400, "Bad Request: group chat was upgraded", migrate_to_chat_id=self._moved[chat])
        if "read" in denied:
            raise Refusal(403, "Forbidden: bot was kicked from the supergroup chat")
        if "write" in denied or ("attach" in denied and "files" in asked):
            raise Refusal(400, "Bad Request: not enough rights to send to the chat")
        message = {"message_id": next(self._ids), "date": int(time()), "chat": chat_of(chat), "from": BOT}
        if chat == INBOX:
            self._require("direct_messages_topic_id" in asked, "Bad Request: direct messages topic must be specified")
            topic = asked["direct_messages_topic_id"]
            message["direct_messages_topic"] = {"topic_id": topic, "user": user_of(topic)}
        key = chat, asked.get("reply_parameters", {}).get("message_id")
        earlier = self._heard.get(key) or self._messages.get(key)
        # Outside a forum the thread's id is ignored.
        if (topic := asked.get("message_thread_id")) in self._topics:
            message |= {"message_thread_id": topic, "is_topic_message": True}
        return self._show("post", message | (replying_to(earlier) if earlier else {}), asked)

    _on_sendDocument = _on_sendMessage

    async def _on_sendPhoto(self, asked, request):
        (picture,) = asked["files"].values()
        self._require(picture.startswith((b"\x89PNG", b"\xff\xd8", b"RIFF")), "Bad Request: IMAGE_PROCESS_FAILED")
        return await self._on_sendMessage(asked, request)

    async def _on_deleteMessage(self, asked, request):
        if not self._messages.pop((asked["chat_id"], asked["message_id"]), None):
            raise Refusal(400, "Bad Request: message to delete not found")
        self._record(Sent("delete", asked["message_id"], "", asked, asked["chat_id"]))
        return True

    async def _on_getFile(self, asked, request):
        self._require(len(self._files[asked["file_id"]]) <= 20 * 2**20, "Bad Request: file is too big")
        return {"file_id": asked["file_id"], "file_unique_id": "1", "file_path": f"documents/{asked['file_id']}"}

    async def _on_editMessageText(self, asked, request):
        await self._admit(asked.get("text", ""))
        message = self._messages.get((asked["chat_id"], asked["message_id"]))
        self._require(message, "Bad Request: message to edit not found")
        self._require(message["text"] or "text" not in asked, "Bad Request: there is no text in the message to edit")
        asked = {"text": message["text"]} | asked
        if (asked["text"], asked.get("reply_markup")) == (message["text"], message.get("reply_markup")):
            raise Refusal(400, "Bad Request: message is not modified")
        return self._show("replace", {key: value for key, value in message.items() if key != "reply_markup"}, asked)

    _on_editMessageReplyMarkup = _on_editMessageText

    def _show(self, kind, message, asked):
        text, entities = asked.get("text", ""), asked.get("entities", [])
        self._require(text.strip() or "files" in asked or "text" in message, "Bad Request: message text is empty")
        self._require(len(text) <= 4096, "Bad Request: message is too long")
        for entity in entities:
            inside = 0 <= entity["offset"] < entity["offset"] + entity["length"] <= units(text)
            self._require(inside, "Bad Request: can't parse entities: wrong offset")
            self._require(entity["type"] in _ENTITIES, "Bad Request: can't parse entities: unsupported type")
            self._require(
                re.search(r"\.|^tg://", entity.get("url", ".")), "Bad Request: entity URL is invalid: Wrong HTTP URL"
            )
        rows = asked.get("reply_markup", {}).get("inline_keyboard", [])
        buttons = [button for row in rows for button in row]
        self._require(len(buttons) <= 100 and all(len(row) <= 8 for row in rows), "Bad Request: too many buttons")
        self._require(all(1 <= len(b["callback_data"].encode()) <= 64 for b in buttons), "BUTTON_DATA_INVALID")
        chat, number = message["chat"]["id"], message["message_id"]
        message = message | {"text": text} | ({"reply_markup": asked["reply_markup"]} if rows else {})
        self._messages[chat, number] = message
        sent = Sent(kind, number, text, asked, chat, self._topic_of(message), chat if chat > 0 else None)
        sent.files = asked.get("files", {})
        sent.buttons, sent.payloads = [b["text"] for b in buttons], [b["callback_data"] for b in buttons]
        sent.quotes, sent.pings = asked.get("reply_parameters", {}).get("message_id"), list(_pings(text, entities))
        self._record(sent)
        return message

    def _topic_of(self, message):
        """A forum's topic, the comments on a channel's post, or a subscriber's direct messages to a channel."""
        thread = message.get("message_thread_id")
        if message.get("is_topic_message") or self._heard.get((message["chat"]["id"], thread), {}).get(
            "is_automatic_forward"
        ):
            return thread
        return message.get("direct_messages_topic", {}).get("topic_id")

    async def _on_answerCallbackQuery(self, asked, request):
        self._require(asked["callback_query_id"] in self.spinning, "Bad Request: query is too old")
        self._require(len(asked.get("text", "")) <= 200, "Bad Request: MESSAGE_TOO_LONG")
        user, sent = self.spinning.pop(asked["callback_query_id"])
        if asked.get("text"):
            self._record(Sent("toast", 0, asked["text"], asked, sent.chat, sent.topic, user))
        return True

    async def _on_setMyCommands(self, asked, request):
        for command in asked["commands"]:
            self._require(re.fullmatch(r"[a-z0-9_]{1,32}", command["command"]), "Bad Request: BOT_COMMAND_INVALID")
            self._require(1 <= len(command["description"]) <= 256, "Bad Request: bad command description")
        audience = asked.get("scope", {}).get("chat_id"), asked.get("language_code")
        self.menus[audience] = {command["command"]: command["description"] for command in asked["commands"]}
        return True

    async def _on_getChatMember(self, asked, request):
        chat, user = asked["chat_id"], asked["user_id"]
        if "read" in self._denied.get(chat, ()):
            raise Refusal(403, "Forbidden: bot was kicked from the supergroup chat")
        if (chat, user) in self._anonymous:
            return {"user": user_of(user), "status": "creator", "is_anonymous": True}
        inside = user == BOT["id"] or (chat, user) in self.members
        return {"user": user_of(user), "status": "member" if inside else "left"}

    async def _on_getChat(self, asked, request):
        denied = self._denied.get(asked["chat_id"], set())
        attach = not denied & {"write", "attach"}
        may = {"can_send_messages": "write" not in denied, "can_send_photos": attach, "can_send_documents": attach}
        return chat_of(asked["chat_id"]) | {"permissions": may}


def replying_to(earlier):
    """The fields of a reply. The message inside never says what it replies to itself."""
    fields = {"reply_to_message": {key: value for key, value in earlier.items() if key != "reply_to_message"}}
    if earlier["chat"]["id"] < 0:
        fields["message_thread_id"] = earlier.get("message_thread_id", earlier["message_id"])
    return fields


def _chat_in(update):
    body = next(value for key, value in update.items() if key != "update_id")
    return body.get("message", body).get("chat", {}).get("id")


def _pings(text, entities):
    yield from (entity["url"] for entity in entities if entity.get("url", "").startswith("tg://user"))
    covers = [entity for entity in entities[:100] if entity["type"] in ("text_link", "code", "pre")]
    for match in re.finditer(r"(?<!\w)@\w{2,32}\b", text, re.ASCII):
        start = units(text[: match.start()])
        if not any(cover["offset"] - len(match[0]) < start < cover["offset"] + cover["length"] for cover in covers):
            yield match[0]

"""As much of Discord's HTTP API as a bot like this one meets, with its limits."""

import json
import re
from dataclasses import dataclass
from time import monotonic

from aiohttp import web

from adapters.markup import parse
from tests.fakes.gateway import (
    APPLICATION,
    ATTACH,
    BOT,
    BOT_ROLE,
    FORUM,
    MEDIA,
    QUIET_ROLE,
    SEND,
    VIEW,
    Gateway,
    member_of,
    user_of,
)
from tests.fakes.platform import Refusal, Sent, form_of

EPHEMERAL = 64
PRIVATE = 5 * 10**18
"""Added to a user's id, it gives their private channel."""
_ROUTES = {
    "GET /users/@me": "me",
    "GET /oauth2/applications/@me": "application",
    "GET /channels/(\\d+)": "channel",
    "POST /channels/(\\d+)/messages": "create_message",
    "PATCH /channels/(\\d+)/messages/(\\d+)": "edit_message",
    "DELETE /channels/(\\d+)/messages/(\\d+)": "delete_message",
    "GET /guilds/(\\d+)": "guild",
    "POST /users/@me/channels": "open_private",
    "GET /guilds/(\\d+)/members/(\\d+)": "member",
    f"PUT /applications/{APPLICATION}/commands": "commands",
    "POST /interactions/\\d+/([^/]+)/callback": "callback",
    f"POST /webhooks/{APPLICATION}/([^/]+)": "follow_up",
    f"PATCH /webhooks/{APPLICATION}/([^/]+)/messages/(?:@|%40)original": "edit_original",
    f"DELETE /webhooks/{APPLICATION}/([^/]+)/messages/(?:@|%40)original": "delete_original",
}
_KEPT = ("content", "components")
_BY_TOKEN = ("callback", "follow_up", "edit_original", "delete_original")
BUCKET = {"X-RateLimit-Limit": "10000", "X-RateLimit-Remaining": "9999", "X-RateLimit-Reset-After": "1"}


@dataclass
class Interaction:
    user: int
    channel: int
    began: float
    pressed: int | None = None
    """The message whose button it came from."""
    response: dict | None = None
    thinking: bool = False
    on_response: object = None

    @property
    def hidden(self):
        return bool(self.response.get("data", {}).get("flags", 0) & EPHEMERAL)


class DiscordApi(Gateway):
    def __init__(self, **options):
        super().__init__(**options)
        self.commands = []
        self.interactions = {}
        self.reads_history = True

    @property
    def spinning(self):
        """Interactions that still show the bot as busy."""
        return [each for each in self.interactions.values() if not each.response or each.thinking]

    def expire(self):
        """Fifteen minutes pass for the interactions so far."""
        for interaction in self.interactions.values():
            interaction.began -= 15 * 60

    async def _serve(self, request):
        if self.down:
            return web.Response(status=503, text="upstream connect error")
        if request.path == "/gateway":
            self.calls.append("gateway")
            return await self._connect(request)
        if request.path.startswith("/attachments/"):
            return self._download(request.path.rpartition("/")[2])
        line = f"{request.method} {request.path.removeprefix('/api/v10')}"
        name, match = next(((n, m) for route, n in _ROUTES.items() if (m := re.fullmatch(route, line))), (line, None))
        self.calls.append(name)
        try:
            if not match or name in self.missing:
                raise Refusal(404, "404: Not Found")
            if name not in _BY_TOKEN and (self._revoked or request.headers.get("Authorization") != f"Bot {self.token}"):
                raise Refusal(401, "401: Unauthorized")
            asked = await _body_of(request)
            status, body = 200, await getattr(self, f"_on_{name}")(asked, *match.groups())
        except Refusal as refusal:
            status, body = refusal.status, {"message": refusal.reason, "code": 0} | refusal.details
        if body is None:
            return web.Response(status=204)
        headers = {"Content-Type": "application/json", "Via": "1.1 google"} | BUCKET
        return web.Response(status=status, body=json.dumps(body).encode(), headers=headers)

    async def _on_me(self, asked):
        return BOT

    async def _on_application(self, asked):
        about = {"name": "Myna", "description": "", "icon": None, "verify_key": "", "owner": user_of(1)}
        flags = 1 << 19 if self.hears else 0
        return about | {"id": APPLICATION, "flags": flags, "bot_public": False, "bot_require_code_grant": False}

    async def _on_open_private(self, asked):
        user = int(asked["recipient_id"])
        return {"id": str(PRIVATE + user), "type": 1, "recipients": [user_of(user)]}

    async def _on_channel(self, asked, channel):
        if not self._permissions(int(channel)) & VIEW:
            raise Refusal(403, "Missing Access", code=50001)
        channels = {
            int(each["id"]): each | {"guild_id": str(g)} for g in self._guilds for each in self._guild(g)["channels"]
        }
        if not (found := (channels | self._threads).get(int(channel))):
            raise Refusal(404, "Unknown Channel", code=10003)
        return found

    async def _on_guild(self, asked, guild):
        if int(guild) not in self._guilds:
            raise Refusal(404, "Unknown Guild", code=10004)
        return {key: value for key, value in self._guild(int(guild)).items() if key not in ("channels", "members")}

    def _holds_only_threads(self, channel):
        return any(channel - guild in (FORUM, MEDIA) for guild in self._guilds)

    async def _on_member(self, asked, guild, user):
        if user == BOT["id"]:
            return member_of(BOT, [BOT_ROLE])
        if (int(guild), int(user)) not in self.members:
            raise Refusal(404, "Unknown Member", code=10007)
        return member_of(user_of(user), self.members[int(guild), int(user)])

    async def _on_commands(self, asked):
        for command in asked:
            for each in [command, *command.get("options", ())] if command["type"] == 1 else ():
                self._require(re.fullmatch(r"[-_a-z0-9]{1,32}", each["name"]), "bad command name", code=50035)
                descriptions = [each["description"], *each.get("description_localizations", {}).values()]
                self._require(all(1 <= len(text) <= 100 for text in descriptions), "bad description", code=50035)
            required = [option.get("required", False) for option in command.get("options", ())]
            self._require(required == sorted(required, reverse=True), "required options go first", code=50035)
        self.commands = asked
        return asked

    async def _on_create_message(self, asked, channel):
        await self._admit(asked.get("content") or "")
        self._require(not self._holds_only_threads(int(channel)), "Cannot send in a non-text channel", code=50008)
        if int(channel) - PRIVATE in self._blocked:
            raise Refusal(403, "Cannot send messages to this user", code=50007)
        self._check_rights(int(channel), asked)
        if "message_reference" in asked and not self.reads_history:
            raise Refusal(400, "Cannot reply without permission to read message history", code=160002)
        self._require(len(str(asked.get("nonce", ""))) <= 25, "nonce too long", code=50035)
        return self._show("post", self._snowflake(), int(channel), asked)

    def _check_rights(self, channel, asked):
        may = self._permissions(channel)
        if not may & VIEW:
            raise Refusal(403, "Missing Access", code=50001)
        if not may & SEND or ("files" in asked and not may & ATTACH):
            raise Refusal(403, "Missing Permissions", code=50013)

    def _own_message(self, channel, number):
        message = self._messages.get(int(number))
        if not message or message["channel_id"] != channel or message["flags"] & EPHEMERAL:
            raise Refusal(404, "Unknown Message", code=10008)
        return message

    async def _on_edit_message(self, asked, channel, number):
        old = self._own_message(channel, number)
        return self._show("replace", int(number), int(channel), {key: old[key] for key in _KEPT} | asked)

    async def _on_delete_message(self, asked, channel, number):
        self._own_message(channel, number)
        del self._messages[int(number)]
        self._record(Sent("delete", int(number), "", {}, *self._chat_and_topic(int(channel))))

    async def _on_callback(self, asked, token):
        interaction = self.interactions[token]
        self._require(not interaction.response, "Interaction has already been acknowledged", code=40060)
        self._require(monotonic() - interaction.began < 3, "Unknown interaction", 404, code=10062)
        data = asked.get("data", {})
        self._require(len(data.get("title", "")) <= 45 and len(data.get("choices", ())) <= 25, "too long", code=50035)
        interaction.response, interaction.thinking = asked, asked["type"] == 5
        if interaction.on_response:
            interaction.on_response(data)
        return {"interaction": {"id": token.rpartition("-")[2], "response_message_loading": interaction.thinking}}

    async def _on_follow_up(self, asked, token):
        interaction = await self._live(token, asked)
        # The first follow-up takes the place of "is thinking", and is seen by whoever saw that.
        hidden = interaction.hidden if interaction.thinking else asked.get("flags", 0) & EPHEMERAL
        interaction.thinking = False
        kind = "toast" if hidden and interaction.pressed and not asked.get("components") else "post"
        return self._answer(kind, interaction, asked, hidden)

    async def _on_edit_original(self, asked, token):
        interaction = await self._live(token, asked)
        if interaction.pressed:
            old = self._messages[interaction.pressed]
            asked = {key: old[key] for key in _KEPT} | asked
            to = interaction.user if old["flags"] & EPHEMERAL else None
            return self._show("replace", interaction.pressed, interaction.channel, asked, to)
        kind, interaction.thinking = "post" if interaction.thinking else "replace", False
        return self._answer(kind, interaction, asked, interaction.hidden)

    def _answer(self, kind, interaction, asked, hidden):
        """An interaction is answered whatever the bot may do in its channel."""
        message = self._show(kind, self._snowflake(), interaction.channel, asked, interaction.user if hidden else None)
        message |= {"type": 20, "webhook_id": APPLICATION}
        return message

    def _chat_and_topic(self, channel):
        if thread := self._threads.get(channel):
            return int(thread["guild_id"]), channel
        return channel - PRIVATE if channel > PRIVATE else channel, None

    async def _on_delete_original(self, asked, token):
        (await self._live(token, {})).thinking = False

    async def _live(self, token, asked):
        interaction = self.interactions[token]
        self._require(interaction.response, "Unknown Webhook", 404, code=10015)
        if monotonic() - interaction.began >= 15 * 60:
            raise Refusal(401, "Invalid Webhook Token", code=50027)
        if asked.get("content"):
            await self._admit(asked["content"])
        return interaction

    def _show(self, kind, number, channel, asked, hidden_for=None):
        content, rows = asked.get("content") or "", asked.get("components") or []
        buttons = [button for row in rows for button in row["components"]]
        ids = [button["custom_id"] for button in buttons]
        files = asked.get("files", {})
        self._require(len(files) <= 10, "too many files", code=50035)
        self._require(
            all(len(data) <= 10 * 2**20 for data in files.values()), "Request entity too large", 413, code=40005
        )
        self._require(content.strip() or rows or files, "Cannot send an empty message", code=50006)
        self._require(len(content) <= 2000, "Must be 2000 or fewer in length", code=50035)
        self._require(len(rows) <= 5 and all(1 <= len(row["components"]) <= 5 for row in rows), "bad rows", code=50035)
        self._require(all(1 <= len(button["label"]) <= 80 for button in buttons), "bad label", code=50035)
        self._require(len(set(ids)) == len(ids) and all(1 <= len(i) <= 100 for i in ids), "bad custom_id", code=50035)
        message = {"id": str(number), "channel_id": str(channel), "type": 0, "author": BOT, "content": content}
        self._messages[number] = message | {"components": rows, "flags": EPHEMERAL if hidden_for else 0}
        user = channel - PRIVATE if channel > PRIVATE else None
        chat, topic = self._chat_and_topic(channel)
        sent = Sent(kind, number, _as_read(content), asked, chat, topic, hidden_for or user, files=files)
        sent.buttons, sent.payloads, sent.pings = [button["label"] for button in buttons], ids, list(_pings(asked))
        sent.quotes = int(asked["message_reference"]["message_id"]) if "message_reference" in asked else None
        self._record(sent)
        if kind == "post" and not hidden_for:  # A bot receives its own messages.
            guild = None if user else chat
            self.push("MESSAGE_CREATE", self._messages[number] | ({"guild_id": str(guild)} if guild else {}), guild)
        return self._messages[number]


def _as_read(content):
    """On Discord an indent begins no code block."""
    return parse(content if "```" in content else re.sub(r"(?m)^ (?=   )", "&#32;", content))[0]


async def _body_of(request):
    if request.content_type != "multipart/form-data":
        return await request.json() if request.body_exists else None
    form, files = await form_of(request)
    return json.loads(form["payload_json"]) | {"files": files}


def _pings(asked):
    allowed = asked.get("allowed_mentions", {"parse": ["users", "roles", "everyone"], "replied_user": True})
    for match in re.finditer(r"@everyone|@here|<@(&|!?)(\d+)>", asked.get("content") or ""):
        kind = "everyone" if not match[2] else "roles" if match[1] == "&" else "users"
        if match[2] != QUIET_ROLE and (kind in allowed.get("parse", ()) or match[2] in map(str, allowed.get(kind, ()))):
            yield match[0]
    if "message_reference" in asked and allowed.get("replied_user"):
        yield "the asker"

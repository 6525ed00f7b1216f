"""A bot in this process, and people who write to it. Only the platform is left out."""

import asyncio
import itertools
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from adapters.base import Access, BotMessage, Channel, Chat, Event, Person, Status, split_command
from adapters.markup import plain
from adapters.registry import PLATFORMS
from bot.app import Myna
from bot.platforms import Delivery, Platforms
from bot.serving.dispatcher import Dispatcher
from bot.serving.queues import MemoryQueue
from bot.settings import Settings
from bot.store import messages
from bot.teaching import faq_file
from nlp.calibration import Guess

FAQ = {
    "intents": [
        {
            "tag": "greeting",
            "patterns": ["hello", "hi there", "good morning", "hey everyone"],
            "responses": ["Hello, {name}!"],
        },
        {
            "tag": "hours",
            "title": "When are you open?",
            "patterns": ["opening hours", "when are you open", "what time do you close", "are you open on sunday"],
            "responses": {"en": ["From 9 to 5."], "ko": ["9시부터 5시까지예요."]},
        },
        {
            "tag": "refund",
            "patterns": ["how do I get a refund", "I want my money back", "refund my order", "can I get a refund"],
            "responses": ["Refunds take three days."],
        },
        {
            "tag": "shipping",
            "patterns": ["where is my parcel", "track my parcel", "my parcel is late", "how long does shipping take"],
            "responses": ["See the tracking page."],
        },
    ]
}
ADMIN, MODERATOR, MEMBER = "1", "2", "3"
GROUP = Chat("-100", community="-100", title="The shop")
CHANNELS = Channel("50", "general"), Channel("60", "❓│help", forum=True)
"""Those of every Discord server."""

_event_ids = itertools.count(1)


@dataclass
class Seen:
    """A reply as its reader sees it."""

    text: str
    buttons: dict
    mode: str
    reply: object
    message: BotMessage | None = None
    """For what the bot sent unasked."""

    @classmethod
    def of(cls, reply, message=None):
        buttons = [button for row in reply.buttons for button in row]
        assert len(reply.buttons) <= 5 and all(0 < len(row) <= 5 for row in reply.buttons)
        assert all(len(button.payload.encode()) <= 64 for button in buttons)
        assert len({button.payload for button in buttons}) == len(buttons), "Discord refuses a repeated custom_id"
        payloads = {button.label: button.payload for button in buttons}
        return cls(plain(reply.text), payloads, reply.mode, reply, message)

    def __contains__(self, text):
        return text in self.text


@dataclass
class Recorder:
    """An adapter that only keeps its replies."""

    replies: list

    async def reply(self, event, replies):
        self.replies += replies
        return [[] for _ in replies]


class StrictDispatcher(Dispatcher):
    """Keeps a handler's failure for the test, where a member would get an apology."""

    def __init__(self, app, queue):
        super().__init__(app, queue)
        self.failures = []

    def _apology(self, event):
        self.failures.append(sys.exception())
        return []


class Outbox(Platforms):
    """Records what the bot sends unasked."""

    def __init__(self):
        super().__init__()
        self.replies = []
        self.adapters = dict.fromkeys(PLATFORMS, Recorder(self.replies))
        self.sent, self.members, self.reachable, self.deaf = [], set(), True, None
        self.rewritten, self.deleted, self.allowed = {}, [], Access()
        self.files = {}
        """What people have attached, by `Attachment.source`."""

    def post(self, platform, to, reply, quoting=""):
        if not self.reachable:
            return Delivery([], whole=False)
        message = BotMessage(to if isinstance(to, Chat) else Chat(to.id), str(next(_event_ids)))
        self.sent.append((to.id, Seen.of(reply, message)))
        return Delivery([message], whole=True)

    def rewrite(self, platform, message, reply):
        self.rewritten[message] = Seen.of(reply, message)
        return True

    def delete(self, platform, message):
        self.deleted.append(message)
        return True

    def fetch(self, platform, attachment, limit):
        data = self.files.get(attachment.source)
        return data if data is not None and len(data) <= limit else None

    def access(self, platform, where, role=""):
        return self.allowed

    def person_link(self, platform, person):
        return f"https://chat.example/people/{person.id}"

    def message_link(self, platform, chat, message_id):
        return "" if chat.private else f"https://chat.example/{chat.id}/{message_id}"

    def reply(self, event, reply):
        return self.send(event.platform, event.chat, reply)

    def member(self, platform, community, user):
        return Person(user) if (community, user) in self.members else None

    def channels(self, platform, community):
        return CHANNELS if platform == "discord" else ()

    def status(self, platform):
        return Status(True, "myna_bot", self.deaf)


class Community:
    settings_class = Settings

    def __init__(self, folder, faq=FAQ, **settings):
        staff = {"admins": [ADMIN], "moderators": [MODERATOR], "max_messages_per_second": 0}
        self.file = folder / "intents.json"
        self.write_faq(faq)
        self.settings = self.settings_class(
            intents=self.file,
            data_dir=folder / "data",
            locales=folder / "locales",
            **{"model": {"encoder": "none"}}
            | settings
            | {"conversation": {"typing_seconds": 0} | settings.get("conversation", {})}
            | {platform: staff | settings.get(platform, {}) for platform in PLATFORMS},
        )
        self.start()
        self.admin, self.moderator, self.member = map(self.person, (ADMIN, MODERATOR, MEMBER))

    def start(self, platforms=None):
        self.outbox = Outbox()
        self.app = Myna(self.settings, platforms or self.outbox)
        self.app.actions.load()
        self._loop, self._thread = asyncio.new_event_loop(), ThreadPoolExecutor(1)
        self._dispatcher = None
        faq_file.take_in_or_keep(self.app.kb, self.app.settings)
        self.app.trainer.catch_up()

    def restart(self):
        self.close()
        self.start()

    def close(self):
        self.settle()
        self.app.close()
        self._thread.shutdown()
        self._loop.close()

    def receive(self, event):
        """The replies to an event that takes a member's route. The loop has a thread, as a test may run its own."""

        async def answered():
            self._dispatcher = self._dispatcher or StrictDispatcher(self.app, MemoryQueue())
            await self._dispatcher.receive([event])
            await self._dispatcher.drain()

        self.outbox.replies.clear()
        self._thread.submit(self._loop.run_until_complete, answered()).result()
        while self._dispatcher.failures:
            raise self._dispatcher.failures.pop()
        return list(self.outbox.replies)

    def settle(self):
        while self.app.tasks.busy:
            time.sleep(0.01)

    def write_faq(self, faq):
        self.file.write_text(json.dumps(faq), encoding="utf-8")

    def person(self, user, platform="telegram", name="Ann", **details):
        return Someone(self, platform, Person(user, name, **details), Chat(user))

    def guesses(self, text, *tags, decision="answer", certain=False, also=()):
        """Fixes what the live model makes of one text, for tests of what the bot then does."""
        classifier = self.app.kb.current.classifier
        classify, ranking = classifier.classify, tuple((tag, 0.5) for tag in tags)
        guess = Guess(tags[0], 0.5, decision, certain, ranking, 0.1, also)
        classifier.classify = lambda texts, *options: [
            guess if asked == text else real for asked, real in zip(texts, classify(texts, *options), strict=True)
        ]

    def log(self):
        with self.app.db.read() as connection:
            return list(messages.rows(connection))

    def told(self):
        """The last thing that the bot sent unasked, once background work is done."""
        self.settle()
        return self.outbox.sent[-1][1]


@dataclass
class Someone:
    community: Community
    platform: str
    person: Person
    chat: Chat

    def at(self, chat):
        return replace(self, chat=chat)

    def event(self, kind, text="", **details):
        return Event(self.platform, str(next(_event_ids)), kind, self.chat, self.person, text, **details)

    def says(self, text, **details):
        if command := split_command(text):
            return self.does(self.event("command", command[2], name=command[0], **details))
        return self.does(self.event("message", text, **details))

    def chats(self, text):
        return self.says(text, addressed=False)

    def presses(self, seen, label, text=""):
        [payload] = [payload for shown, payload in seen.buttons.items() if shown == label] or [
            payload for shown, payload in seen.buttons.items() if label in shown
        ]
        return self.forges(payload, text, bot_message=seen.message)

    def forges(self, payload, text="", **details):
        return self.does(self.event("press", text, name=payload, **details))

    def does(self, event):
        """The one reply, or None."""
        replies = self.community.receive(event)
        assert len(replies) <= 1
        return Seen.of(replies[0]) if replies else None

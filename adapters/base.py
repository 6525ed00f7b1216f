"""The neutral types that pass between the bot and a platform, and the two protocols that carry them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol


@dataclass(frozen=True)
class Person:
    id: str
    name: str = ""
    locale: str = ""
    roles: tuple[str, ...] = ()
    """Discord role ids, in the server where the person wrote. In private, those of the moderators' servers."""
    anonymous: bool = False
    """The id is shared, stands for a chat or only forwarded the words, so it holds no role and gives no consent."""
    handle: str = field(default="", compare=False)
    """A Telegram username, which gives the best link to the person."""


@dataclass(frozen=True)
class Chat:
    id: str
    """A Telegram chat, or a Discord channel or thread."""
    community: str = ""
    """The Telegram group or Discord server. Empty in a private chat."""
    topic: str = ""
    """A Telegram forum topic, or one subscriber's conversation among a channel's direct messages. Not a number."""
    parent: str = ""
    """The channel that a Discord thread belongs to."""
    title: str = ""
    post: bool = False
    """The thread is a post, and its `parent` a Discord forum or media channel."""
    thread: str = field(default="", compare=False)
    """The message that began a Telegram chain of replies, such as the comments on a channel's post."""

    @property
    def private(self) -> bool:
        return not self.community


@dataclass(frozen=True)
class Channel:
    """A channel of a Discord server, which an admin can name from elsewhere."""

    id: str
    name: str = ""
    forum: bool = False


@dataclass(frozen=True)
class Attachment:
    """A file that came with a message. `Adapter.fetch` gets its contents."""

    name: str
    """As its sender named it, so never use it as a path."""
    type: str
    """A media type such as `image/png`, or empty."""
    size: int
    """In bytes, or 0 if the platform does not say."""
    source: str
    """Where the adapter finds it. On Discord that lasts about a day."""


@dataclass(frozen=True)
class BotMessage:
    """One of the bot's own messages."""

    chat: Chat
    id: str
    text: str = field(default="", compare=False)
    """What it said, if someone has replied to it and the platform tells."""


@dataclass(frozen=True)
class Event:
    """Something that happened on a platform. It is plain data, so that it can be stored and answered after a restart.

    kind       name               text
    message                       what was written, without the bot's mention
    command    the command        its argument
    press      button's payload   what was typed into the button's form, if it has one
    opened                        the title of a new Telegram topic, whose first message is yet to come
    joined                        what newcomers should know about reaching the bot here: a key of `Hint`, or empty
    moved                         the new id of a group that became a supergroup
    """

    platform: str
    id: str
    """Unique within the chat, and the same when the platform repeats the event."""
    kind: Literal["message", "command", "press", "opened", "joined", "moved"]
    chat: Chat
    sender: Person
    text: str = ""
    name: str = ""
    addressed: bool = True
    """False for a group message that the bot only overheard."""
    quoted: "Event | None" = None
    """The person's message that it replies to, or whose context menu it came from. Its text may be empty."""
    route: Mapping[str, str] = field(default_factory=dict)
    """Whatever else the adapter needs in order to reply. The bot does not read it."""
    opens: bool = False
    """It is the first message of a forum's post or topic, and the first line of `text` is the title."""
    bot_message: BotMessage | None = None
    """In place of `quoted` if that message is the bot's own. For a press, the message that has the button."""
    written: float = field(default=0, compare=False)
    """The platform's time for it, in seconds since 1970. 0 if that is unknown, as for a press on Telegram."""
    forwarded: bool = False
    """The words are someone else's, so `sender` is anonymous too."""
    hidden: bool = False
    """Discord withheld the text and attachments, since the bot lacks the Message Content intent."""
    attachments: tuple[Attachment, ...] = ()
    member: Person | None = None
    """Whom a command names, if its menu entry takes a member. Their name is taken out of `text`."""
    alias: Person | None = None
    """For a press: the anonymous sender that the presser's messages in this chat come from."""

    def opening(self, title: str) -> "Event":
        """This message as the first of a post, where the title is part of the question."""
        return replace(self, text=f"{title}\n{self.text}".strip(), opens=True)


Hint = Literal["privacy_mode", "content_intent"]
"""Why a platform hides ordinary group messages from the bot."""


@dataclass(frozen=True)
class Button:
    label: str
    payload: str
    """At most 64 bytes. It comes back as a press's `name`, and anyone can forge it."""
    form: bool = False
    """Opens a text box on a platform that has them. Elsewhere it is left out, and the person types a message."""


@dataclass(frozen=True)
class File:
    """A picture or another file to send. The name's ending tells which."""

    name: str
    data: bytes = field(repr=False)


LARGEST_FILE = 10_000_000
"""Bytes that every platform takes in one file."""


@dataclass(frozen=True)
class Reply:
    text: str
    """Markdown. Other people's words go in through `adapters.markup.escape`."""
    buttons: Sequence[Sequence[Button]] = ()
    """Up to five rows of up to five."""
    mode: Literal["post", "private", "replace", "toast"] = "post"
    """`post` answers where the event happened, and `private` so that only its sender sees it.
    After a press, `replace` rewrites the button's message and `toast` shows the presser a passing line."""
    ping_role: str = ""
    """The one Discord role that this reply may ping. Nothing in `text` pings anyone."""
    ping_person: Person | None = None
    """The reply begins with this person's name, and notifies them."""
    about: Person | None = None
    """The one person whose `Adapter.person_link` works in `text`. Telegram may notify them, if they are in the chat."""
    files: Sequence[File] = ()
    quoting: str = ""
    """The id of a message in the event's chat that a `post` answers, in place of the event's own."""


@dataclass(frozen=True)
class MenuEntry:
    """A chat command as a platform lists it."""

    name: str
    help: Mapping[str, str]
    """By language: `en`, `ko`, `zh`."""
    argument: str = ""
    """The name of its one text argument, if it takes one."""
    required: bool = False
    completes: bool = False
    """`Core.complete` offers values for the argument."""
    private: bool = False
    """Its replies are for the caller alone. Discord needs to know before the command runs."""
    staff: bool = False
    """Only for moderators or admins, so a menu that can be shown per person hides it from members."""
    on_messages: bool = False
    """It also acts on another person's message: Discord gives it a context menu."""
    member: bool = False
    """A member can be named beside the argument, and comes as `Event.member`."""


@dataclass(frozen=True)
class Access:
    """What the bot may do in a chat."""

    read: bool = True
    """It can see the chat. `Status.deaf` tells whether the platform hides ordinary messages all the same."""
    write: bool = True
    attach: bool = True
    ping: bool = True
    """A mention of the role that was asked about notifies its holders."""


NO_ACCESS = Access(read=False, write=False, attach=False, ping=False)


@dataclass(frozen=True)
class Status:
    healthy: bool
    """The last poll succeeded, or the gateway is connected."""
    username: str = ""
    deaf: Hint | None = None
    """Set when the platform hides ordinary group messages."""


@dataclass(frozen=True)
class Profile:
    """What a platform says about the bot that a token belongs to."""

    username: str
    link: str
    """Opens the chat with the bot on Telegram; adds it to a server on Discord."""
    deaf: Hint | None = None
    webhook: str = ""
    """The host of a webhook that is not this bot's own, to which Telegram sends the messages."""


class SetupError(Exception):
    """The adapter cannot work until its operator acts. The message says how, and holds no token."""


class TokenRejected(SetupError):
    """The platform knows no bot with this token."""


class Undeliverable(Exception):
    """A message could not be sent, and trying again will not help."""

    sent: Sequence[BotMessage] = ()
    """What got through before that, such as the text of a reply whose file was refused."""


class Core(Protocol):
    """The bot, as an adapter sees it."""

    @property
    def menu(self) -> Sequence[MenuEntry]: ...

    @property
    def processes(self) -> int:
        """How many processes serve this bot now. They share each platform's send limits."""

    def staff(self, platform: str) -> Sequence[str]:
        """The user ids of admins and moderators."""

    async def receive(self, events: Sequence[Event]) -> None:
        """Returns once the events are committed, so they may be acknowledged. Waits while the queue is full."""

    async def settle(self) -> None:
        """Returns when everything received has been answered. The terminal waits for this before its next line."""

    async def complete(self, event: Event) -> Sequence[tuple[str, str]]:
        """Labels and values that complete a command event whose `text` is still being typed."""


class Adapter(Protocol):
    """A platform, as the bot sees it. Sending works between `open` and `close`, also once `listen` is cancelled."""

    platform: str

    @property
    def status(self) -> Status: ...

    async def open(self, core: Core) -> None:
        """Signs in and publishes the menu, waiting out an outage. Raises `SetupError`."""

    async def listen(self) -> None:
        """Passes events to the core until cancelled, reconnecting as needed. Raises `SetupError`."""

    async def reply(self, event: Event, replies: Sequence[Reply]) -> list[list[BotMessage]]:
        """Answers an event; called once for each, perhaps with no replies. Returns the messages of each reply.

        A toast, or a message that Discord shows to one person, is not among them, as it cannot be changed later.
        Raises `Undeliverable`, or `SetupError` if the token was revoked: with a new one, the reply would get through.
        """

    async def send(self, to: Chat | Person, reply: Reply, quoting: str = "") -> list[BotMessage]:
        """Posts to a chat, or privately to a person, perhaps in reply to a message there. Raises what `reply` does."""

    async def rewrite(self, message: BotMessage, reply: Reply) -> list[BotMessage]:
        """What does not fit follows in new messages. With no text, only the buttons change. Raises as `reply` does."""

    async def delete(self, message: BotMessage) -> None:
        """One that is gone already is no failure. Raises what `reply` does."""

    async def fetch(self, attachment: Attachment, limit: int) -> bytes | None:
        """None if it has more than `limit` bytes, or cannot be had."""

    async def access(self, where: Chat | Event, role: str = "") -> Access | None:
        """None if the platform would not say. An event may carry the answer for its own chat."""

    def person_link(self, person: Person) -> str:
        """The address of their profile, or empty. Name them in `Reply.about` too."""

    def message_link(self, chat: Chat, message_id: str) -> str:
        """An address that works for the chat's members, or empty."""

    async def member(self, community: str, user: str) -> Person | None:
        """The person as a member of that group or server, or None if they are not one. May raise `Undeliverable`."""

    async def channels(self, community: str) -> Sequence[Channel]:
        """Empty on a platform whose communities have no channels to name."""

    async def close(self) -> None: ...


def split_command(text: str) -> tuple[str, str, str] | None:
    """The name, the bot it is meant for (if it says) and the argument of `/name@bot argument`; None for other text."""
    match = re.fullmatch(r"/([A-Za-z0-9_]{1,64})(?:@(\w+))?(?:\s+(.*))?", text.strip(), re.DOTALL)
    return (match[1].lower(), match[2] or "", match[3] or "") if match else None


def without_mention(text: str, mention: re.Pattern[str], chat: Chat) -> str:
    """In a private chat nobody has to call the bot, so a mention after the start is part of what is being said."""
    text = text.strip()
    if chat.private and not mention.match(text):
        return text
    return mention.sub("", text, count=1 if chat.private else 0).strip()


def well_formed(text: str) -> str:
    """JSON can carry half of an emoji, which no database or request can encode."""
    return text.encode(errors="replace").decode()

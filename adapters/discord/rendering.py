"""Replies, forms and the command menu in Discord's shapes."""

import re
from collections.abc import Iterator, Sequence

from discord import AppCommandOptionType, AppCommandType, ButtonStyle, ComponentType, TextStyle

from adapters.base import MenuEntry, Reply, well_formed
from adapters.markup import MARKUP
from adapters.network import Json
from adapters.splitting import shorten, split_markdown

LIMIT = 2000
_LOCALES = {"ko": "ko", "zh": "zh-CN"}
# A button's id is its place, as ids must differ within a message, then `?` if it opens a form, then its payload.
_BUTTON_ID = re.compile(r"[0-4]{2}([?!])")
_DIFFERENCES = re.compile(rf"{MARKUP.pattern} | (?P<times>(?<=[A-Za-z0-9])\*+(?=[A-Za-z0-9]))", MARKUP.flags)


def render(reply: Reply) -> list[Json]:
    """The bodies of the messages that carry a reply."""
    text = _DIFFERENCES.sub(_in_discords_dialect, well_formed(reply.text))
    text = f"<@&{reply.ping_role}> {text}" if reply.ping_role else text
    bodies: list[Json] = [
        {"content": part, "allowed_mentions": {"parse": [], "replied_user": False}}
        for part in split_markdown(text, LIMIT)
    ]
    if bodies and reply.ping_role:
        bodies[0]["allowed_mentions"]["roles"] = [reply.ping_role]
    if bodies and reply.buttons:
        bodies[-1]["components"] = components(reply)
    return bodies


def _in_discords_dialect(match: re.Match[str]) -> str:
    """Discord would underline `__this__`, and slant the 3 in `2*3*4`."""
    if match["times"]:
        return r"\*" * len(match[0])
    return f"**{match['bold_']}**" if match["bold_"] else match[0]


def components(reply: Reply) -> list[Json]:
    return [
        _row(
            {
                "type": ComponentType.button.value,
                "style": ButtonStyle.secondary.value,
                "label": shorten(well_formed(button.label).strip() or "…", 80),
                "custom_id": f"{down}{across}{'?' if button.form else '!'}{button.payload}",
            }
            for across, button in enumerate(row)
        )
        for down, row in enumerate(filter(None, reply.buttons))
    ]


def payload_of(custom_id: str) -> str:
    return custom_id[3:] if _BUTTON_ID.match(custom_id) else custom_id


def form_behind(press: Json) -> Json | None:
    """The form that a pressed button opens, if it has one. It takes the button's label and id."""
    custom_id = press["data"]["custom_id"]
    if not ((match := _BUTTON_ID.match(custom_id)) and match[1] == "?"):
        return None
    buttons = (button for row in press.get("message", {}).get("components", ()) for button in row["components"])
    title = shorten(next((b["label"] for b in buttons if b.get("custom_id") == custom_id), "…"), 45)
    box = {"type": ComponentType.text_input.value, "custom_id": "text", "style": TextStyle.long.value}
    labelled = {"type": ComponentType.label.value, "label": title, "component": box}
    return {"custom_id": custom_id, "title": title, "components": [labelled]}


def commands(menu: Sequence[MenuEntry]) -> Iterator[Json]:
    """Staff commands are listed for all: Discord can hide them only by a server's permissions, which are not Myna's."""
    # In servers that added the bot and in its direct messages, not wherever a user takes it.
    places = {"contexts": [0, 1], "integration_types": [0]}
    for entry in menu:
        described = {
            "description": shorten(entry.help["en"], 100),
            "description_localizations": {
                locale: shorten(entry.help[language], 100)
                for language, locale in _LOCALES.items()
                if entry.help.get(language)
            },
        }
        option = {
            "type": AppCommandOptionType.string.value,
            "name": re.sub(r"[^\w-]+", "-", entry.argument.lower()).strip("-")[:32],
            "required": entry.required,
            "autocomplete": entry.completes,
        }
        options = [option | described] if entry.argument else []
        yield {"type": AppCommandType.chat_input.value, "name": entry.name, "options": options} | described | places
        if entry.on_messages:
            yield {"type": AppCommandType.message.value, "name": entry.name.capitalize()} | places


def choices(offers: Sequence[tuple[str, str]]) -> list[Json]:
    fitting = [(label, value) for label, value in offers if 0 < len(value) <= 100]
    return [{"name": shorten(label.strip() or value, 100), "value": value} for label, value in fitting[:25]]


def _row(buttons: Iterator[Json]) -> Json:
    return {"type": ComponentType.action_row.value, "components": list(buttons)}

"""Back from entities to Markdown. Telegram's apps turn what a person types, such as `**bold**`, into entities."""

from telegram import Message, MessageEntity

_MARKERS: dict[str, tuple[str, str]] = {
    MessageEntity.BOLD: ("**", "**"),
    MessageEntity.ITALIC: ("*", "*"),
    MessageEntity.STRIKETHROUGH: ("~~", "~~"),
    MessageEntity.CODE: ("`", "`"),
    MessageEntity.PRE: ("```{language}\n", "\n```"),
    MessageEntity.TEXT_LINK: ("[", "]({url})"),
}


def as_markdown(message: Message) -> str:
    """The rest of the text is left as typed, so Markdown that the app did not convert works too."""
    units = (message.text or "").encode("utf-16-le", "surrogatepass")

    def between(start: int, end: int) -> str:
        return units[2 * start : 2 * end].decode("utf-16-le", "replace")

    entities = [entity for entity in message.entities if entity.type in _MARKERS]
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

"""markdown-it-py, set up to read both a page from GitHub and what people type in a chat.

It reads CommonMark with tables and strikethrough, but no HTML. As in chat, `2*3*4` is arithmetic, `**注意：**请` is
bold although no space follows it, and a quote or a list ends at the first line that does not carry it on.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, emphasis

from adapters.markup import AFTER_SCHEME

_ADDRESS_END = re.compile(AFTER_SCHEME)
_TARGET = re.compile(
    r"https?://.|mailto:|tg://user\?id=[0-9]+$|#|[^:]*(?:/|\.(?:md|html?|pdf|png|jpe?g|gif|svg)\b)", re.IGNORECASE
)
_CHAT_FENCE = re.compile(r"(?<![`\\])```((?:[^`]|`(?!``))*+)```")
_MARGIN = re.compile(r"(?:[ \t>]|[-+*] |[0-9]+[.)] )*")
_LANGUAGE = re.compile(r"[\w+#-]{0,30}[ \t]*\n")
_ALERT = re.compile(r"\A\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]")
_FILE_OR_CALL = re.compile(r"\(|\.\w")


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Anything else, such as `handlers[0](event)` or a script's address, stays as it was written."""
        return bool(_TARGET.match(url))

    def normalizeLink(self, url: str) -> str:
        return url.strip().replace(" ", "%20")

    def normalizeLinkText(self, link: str) -> str:
        return link


def _fences_on_their_own_lines(state: StateCore) -> None:
    """In chat a code block may open after other words, and close at the end of its last line."""
    source = state.src

    def mend(match: re.Match[str]) -> str:
        code = match[1]
        if "\n" not in code:
            return match[0]
        opens_line = _MARGIN.fullmatch(source, source.rfind("\n", 0, match.start()) + 1, match.start())
        closes_line = _MARGIN.fullmatch(code.rpartition("\n")[2])
        following = source[match.end() : match.end() + 1].strip()
        if opens_line and (closes_line or following):
            return match[0]
        code = ("" if _LANGUAGE.match(code) else "\n") + code + ("" if closes_line else "\n")
        ends_line = source.startswith("\n", match.end()) or match.end() == len(source)
        return ("" if opens_line else "\n") + f"```{code}```" + ("" if ends_line else "\n")

    if "````" not in source and "~~~" not in source:
        state.src = _CHAT_FENCE.sub(mend, source)


def _ends_container(state: StateBlock, line: int, _: int, silent: bool) -> bool:
    return silent and (state.parentType == "blockquote" or state.sCount[line] < state.blkIndent)


def _paragraphs_as_typed(state: StateCore) -> None:
    """Puts back the spaces around a paragraph, and names GitHub's alerts. The lines go to the writer."""
    lines = state.env["lines"] = state.src.split("\n")
    for opening, token in zip(state.tokens, state.tokens[1:], strict=False):
        if opening.type == "paragraph_open" and opening.map:
            if opening.level:
                token.content = _ALERT.sub(lambda match: f"**{match[1].capitalize()}**", token.content)
            else:
                token.content = "\n".join(lines[slice(*opening.map)])


def _address(state: StateInline, silent: bool) -> bool:
    """Nothing in a bare address is markup. Its scheme has been read as text by now."""
    if not state.src.endswith(("http", "https"), 0, state.pos):
        return False
    if not (match := _ADDRESS_END.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("address", "", 0).content = match[0]
    state.pos = match.end()
    return True


def _emphasis(state: StateInline, silent: bool) -> bool:
    start = state.pos
    if not emphasis.tokenize(state, silent):
        return False
    run = state.delimiters[start - state.pos :]
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : min(state.pos + 1, state.posMax)] or " "
    opens, closes = run[0].open, run[0].close
    if state.src[start] == "_":
        closes = closes and not (len(run) == 2 and _FILE_OR_CALL.match(state.src, state.pos))
    elif len(run) > 1 or not (before + after).isascii():
        opens, closes = not after.isspace() and not before.isdigit(), not before.isspace()
    elif before.isalnum() and after.isalnum():
        opens = closes = False
    for delimiter in run:
        delimiter.open, delimiter.close = opens, closes
    return True


# Without `newline`, line breaks and indents stay in the text. Without `text_join`, an escaped character stays apart.
PARSER = _Parser("js-default").disable(["newline", "text_join"])
PARSER.core.ruler.before("block", "chat_fences", _fences_on_their_own_lines)
PARSER.core.ruler.after("block", "as_typed", _paragraphs_as_typed)
PARSER.block.ruler.before("paragraph", "ends_container", _ends_container, {"alt": ["paragraph", "blockquote"]})
PARSER.inline.ruler.after("text", "address", _address)
PARSER.inline.ruler.at("emphasis", _emphasis)

"""Markdown and MDX to HTML, with the additions of GitHub, Docusaurus and MkDocs."""

import html
import re
import tomllib
from collections.abc import Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from nlp import InputError
from nlp.faq.decoding import MAX_DEPTH, too_deep
from nlp.faq.markup import tag_test
from nlp.formats.yaml_files import load_yaml

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?=(?:#.*\n|\n)*+[\w\"' -]+[:=])(?s:(.*?))\n\1[ \t]*(?:\n|\Z)")
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_COMPONENT = r"""</?[A-Z][a-z][\w.]*+(?:\s(?:"[^"]{0,500}"|\{[^{}]{0,2000}\}|[^<>]){0,500}+)?/?>"""
_WRAPPER = re.compile(
    rf"(?:(?:</?(?:details|div)\b[^<>]*>|<summary\b(?s:.{{0,1000}}?)</summary>|{_COMPONENT})\s*?)+$", re.M
)
_CALLOUT = re.compile(r":{3,}\s*\{?(\w*)\}?[ \[]*(.*?)\]?$")
_TAB = re.compile(r'===\+? "(.+)"')
_SCRIPT = re.compile(r"""import\s+(?:[\w\s{},*]{1,500}\sfrom\s+)?['"]|export\s+(?:const|default|function)\s""")
_COMMENT = re.compile(r"\{/\*.{0,2000}?\*/\}", re.DOTALL)
_ALERT = re.compile(r"^\[!([A-Za-z]+)\]")
# A Mac types this space while the key that gives # is still down, and CommonMark then sees no heading.
_UNBREAKING_SPACE = re.compile(r"^(#{1,6})[\xa0\u3000]", re.MULTILINE)
# CommonMark sees no bold in `**注意：**请`, though its writer does.
_UNSEEN_BOLD = re.compile(r"\*\*(?=[^*]*[\u3040-\ud7a3]|[^*]+\*\*[\u3040-\ud7a3])([^*\s][^*]*)\*\*")


def split_front_matter(text: str, name: str) -> tuple[dict[str, Any], str]:
    """The keys above the text, in lower case, and the text."""
    if not (found := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        keys = load_yaml(f"\n{found[2]}", name) if found[1] == "---" else tomllib.loads(found[2])
    except (InputError, tomllib.TOMLDecodeError, RecursionError):
        # Bots and site builders forgive an unquoted colon, as in `title: Error: no disk`.
        keys = dict(re.findall(r"^[ \t]*(\w+):[ \t]+(.+)", found[2], re.MULTILINE))
    if not isinstance(keys, dict):
        return {}, text
    return {str(key).lower(): value for key, value in keys.items()}, text[found.end() :]


def to_html(text: str, name: str, *, keep_lines: bool = False) -> str:
    mdx = name.lower().endswith(".mdx")
    parser, notes = _parser(mdx, keep_lines), dict[str, str]()
    env = {"is_tag": tag_test(text), "mdx": mdx, "notes": notes}
    tokens = parser.parse(_UNBREAKING_SPACE.sub(r"\1 ", text), env)
    if any(token.level >= MAX_DEPTH for token in tokens):  # the parser has dropped what lies deeper
        raise too_deep(name)
    # An answer is sent alone, so a footnote moves into it.
    end = next((index for index, token in enumerate(tokens) if token.type == "footnote_block_open"), len(tokens))
    for token in tokens[end:]:
        if token.type == "footnote_open":
            label = token.meta["label"]
        elif token.type == "inline":
            notes[label] = f"{notes.get(label, '')} {parser.renderer.render([token], parser.options, env)}".strip()
    return str(parser.renderer.render(tokens[:end], parser.options, env))


@cache
def _parser(mdx: bool, keep_lines: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"breaks": keep_lines, "maxNesting": MAX_DEPTH + 1})
    parser.enable(["table", "strikethrough"]).use(admon_plugin).use(deflist_plugin).use(footnote_plugin, inline=False)
    if mdx:
        parser.disable("code")
    parser.normalizeLink = parser.normalizeLinkText = str  # type: ignore[method-assign, assignment]
    parser.block.ruler.before("html_block", "wrapper", _wrapper, {"alt": ["paragraph"]})
    parser.block.ruler.before("html_block", "script", _script)
    parser.add_render_rule("html_block", _render_html)
    parser.add_render_rule("html_inline", _render_html)
    parser.block.ruler.before("html_block", "tab", _tab)
    parser.add_render_rule("footnote_ref", _render_footnote)
    parser.add_render_rule("text", _render_text)
    return parser


def _wrapper(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A line that only opens or closes a box. Markdown may follow it at once, without CommonMark's empty line."""
    start = state.bMarks[line] + state.tShift[line]
    if callout := _CALLOUT.match(state.src, start, state.eMarks[line]):
        title = callout[2] or callout[1].capitalize()
        tag = "summary" if callout[1] == "details" else "p"
        content = f'<div><{tag} class="admonition-title">{_inline(state, title)}</{tag}>' if title else "</div>"
        after = line + 1
    elif (tags := _WRAPPER.match(state.src, start)) and state.env["is_tag"](tags[0]):
        content, after = tags[0], line + 1 + tags[0].count("\n")
        if after > end or (not state.env["mdx"] and not state.isEmpty(after) and state.sCount[after] >= 4):
            return False
        content = re.sub(r"(?s)(?<=<summary>).*?(?=</summary>)", lambda inner: _inline(state, inner[0]), content)
    else:
        return False
    if not silent:
        state.push("html_block", "", 0).content = f"{content}\n"
        state.line = after
    return True


def _tab(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """MkDocs' `=== "Title"`, whose indented text is no code."""
    if not (tab := _TAB.match(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line])):
        return False
    state.push("html_block", "", 0).content = f'<p class="admonition-title">{_inline(state, tab[1])}</p>\n'
    state.blkIndent += 4
    state.line = line + 1
    state.md.block.tokenize(state, line + 1, end)
    state.blkIndent -= 4
    return True


def _inline(state: StateBlock, markdown: str) -> str:
    return str(state.md.renderInline(markdown.strip(), state.env))


def _script(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """MDX's imports and exports, which reach to the next empty line."""
    start = state.bMarks[line]
    if not _SCRIPT.match(state.src, start) or not (state.env["mdx"] or "'@" in state.src[start : state.eMarks[line]]):
        return False
    state.line = next((number for number in range(line, end) if state.isEmpty(number)), end)
    return True


def _render_html(_: Any, tokens: Sequence[Token], index: int, options: Any, env: dict[str, Any]) -> str:
    def as_html(tag: re.Match[str]) -> str:
        if not env["is_tag"](tag[0]):
            return html.escape(tag[0])
        if not re.match(r"</?[A-Z][a-z]", tag[0]):
            return tag[0]
        if tag[0].endswith("/>"):
            return ""
        title = re.search(r"""\s(?:title|label|question|summary|header)=\{?(["'])(.*?)\1""", tag[0])
        if tag[0].startswith("</"):
            return "</details>" if is_block else ""
        return ("<details>" if is_block else "") + (f"<summary>{title[2]}</summary>" if title else "")

    is_block = tokens[index].type == "html_block"
    content = re.sub(f"{_COMPONENT}|{_TAG.pattern}", as_html, tokens[index].content)
    return re.sub(r"`([^`<>\n]+)`", r"<code>\1</code>", content) if re.match(r"\s*<h\d", content) else content


def _render_footnote(_: Any, tokens: Sequence[Token], index: int, options: Any, env: dict[str, Any]) -> str:
    """Only where it is first cited: each repeat would make the page longer by the whole note."""
    note = env["notes"].pop(tokens[index].meta["label"], "")
    return f" ({note})" if note else ""


def _render_text(_: Any, tokens: Sequence[Token], index: int, options: Any, env: dict[str, Any]) -> str:
    text = html.escape(_COMMENT.sub("", tokens[index].content), quote=False)
    text = _ALERT.sub(lambda alert: f"<b>{alert[1].capitalize()}:</b>", text)
    return _UNSEEN_BOLD.sub(r"<b>\1</b>", text)

"""reStructuredText to HTML. Docutils would drop what Sphinx adds, so any such directive or role keeps its text."""

import re
from collections import defaultdict
from typing import Any

from docutils import nodes
from docutils.core import publish_parts
from docutils.parsers.rst import Directive, directives, roles
from docutils.writers import html5_polyglot

from nlp.faq.decoding import too_deep

_CODE = {"code", "code-block", "sourcecode", "doctest", "testcode", "math"}
_NO_TEXT = {
    *("toctree", "contents", "index", "meta", "image", "raw", "include", "literalinclude", "highlight", "role"),
    *("module", "currentmodule", "default-role", "sectnum", "tabularcolumns", "autosummary", "automodule"),
}
_LEFT_TO_DOCUTILS = {"table", "list-table", "csv-table", "replace", "unicode"}
_UNTITLED = {"figure", "container", "only", "tabs", "tab-set", "glossary", "rst-class", "class"}
_PROSE_ROLES = {"ref", "doc", "term", "guilabel", "menuselection", "abbr", "dfn", "emphasis", "strong", "download"}
_ANY_OPTION = defaultdict(lambda: directives.unchanged, name=directives.unchanged)
_SETTINGS = {
    # A page must reach no other file and no address.
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "_disable_config": True,
    "report_level": 5,
    "halt_level": 5,
    "doctitle_xform": False,
    "embed_stylesheet": False,
    "line_length_limit": 1_000_000,
}


def rst_as_html(text: str, name: str) -> str:
    for directive in set(re.findall(r"\.\. +(?:\|[^|\n]+\| +)?([\w:.+-]+?) ?::", text.lower())) - _LEFT_TO_DOCUTILS:
        directives.register_directive(directive, _AnyDirective)
    for role in set(re.findall(r":([\w:.+-]{1,60}):`", text.lower())):
        roles.register_local_role(role, _any_role)
    writer = html5_polyglot.Writer()
    writer.translator_class = _Translator
    try:
        return f"<body>{publish_parts(text, writer=writer, settings_overrides=_SETTINGS)['body']}"
    except RecursionError:
        raise too_deep(name) from None


class _Translator(html5_polyglot.HTMLTranslator):
    def visit_literal(self, node: nodes.literal) -> None:
        """Docutils would write it as a span."""
        self.body.append(f"<code>{self.encode(node.astext())}</code>")
        raise nodes.SkipNode


class _AnyDirective(Directive):
    optional_arguments = 1
    final_argument_whitespace = has_content = True
    option_spec = _ANY_OPTION

    def run(self) -> list[nodes.Node]:
        name, argument = self.name.lower(), "".join(self.arguments)
        if name in _NO_TEXT:
            return []
        if name in _CODE:
            language, _, first_lines = argument.partition("\n")
            code = "\n".join([first_lines, *self.content]).strip("\n")
            return [nodes.literal_block(code, code, classes=[f"highlight-{language}"])]
        box = nodes.container()
        if name not in _UNTITLED:
            label = f"{name.rpartition(':')[2].capitalize()}: "
            box += nodes.paragraph("", label, *self.state.inline_text(argument, self.lineno)[0])
        self.state.nested_parse(self.content, self.content_offset, box)
        return [box]


def _any_role(name: str, source: str, text: str, *_: Any, **__: Any) -> tuple[list[nodes.Node], list[Any]]:
    label = re.sub(r"(?<=\S)\s+<[^<>]*>$", "", nodes.unescape(text)).lstrip("~!")
    return [nodes.Text(label) if name in _PROSE_ROLES else nodes.literal(source, label)], []

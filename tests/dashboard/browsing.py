"""A browser without scripts: it opens pages, fills in their forms and presses their buttons."""

import re
from dataclasses import dataclass, field
from functools import cache
from html.parser import HTMLParser

from fastapi.testclient import TestClient

from bot.dashboard.site import create_site
from bot.dashboard_addresses import announce

SITE = "https://myna.example.org"
KEY = "a-key-for-tests"


@dataclass
class Form:
    action: str
    fields: dict = field(default_factory=dict)
    buttons: list = field(default_factory=list)


class Page(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.response, self.status = response, response.status_code
        self.forms, self.links, self._pieces = [], {}, []
        self.feed(response.text)
        self.text = " ".join(" ".join(self._pieces).split())

    def __contains__(self, text):
        return text in self.text

    def __repr__(self):
        return f"{self.status}: {self.text}"

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        if tag in ("a", "button", "textarea"):
            self._opened = attributes, len(self._pieces)
        elif tag == "form":
            self.forms.append(Form(attributes.get("action")))
        elif tag == "input" and attributes.get("type") not in ("checkbox", "file"):
            self.forms[-1].fields.setdefault(attributes["name"], []).append(attributes.get("value", ""))

    def handle_data(self, data):
        self._pieces.append(data)

    def handle_endtag(self, tag):
        if tag not in ("a", "button", "textarea"):
            return
        attributes, start = self._opened
        text = "".join(self._pieces[start:])
        if tag == "a":
            self.links.setdefault(text.strip(), attributes["href"])
        elif tag == "textarea":
            self.forms[-1].fields.setdefault(attributes["name"], []).append(text.replace("\n", "\r\n"))
        elif "hidden" not in attributes:
            self.forms[-1].buttons.append((text.strip(), attributes))


class Tab:
    def __init__(self, bot):
        self.client = TestClient(site_of(bot.app), SITE)

    @classmethod
    def of(cls, someone):
        tab = cls(someone.community)
        tab.open(link_for(someone))
        tab.press("Sign in")
        return tab

    def open(self, address, **query):
        self.page = Page(self.client.get(address, params=query or None))
        return self.page

    def follow(self, label):
        return self.open(self.page.links[label])

    def press(self, label, files=None, **typed):
        """The first button with that label."""
        form, button = next(
            (form, button) for form in self.page.forms for text, button in form.buttons if text == label
        )
        data = form.fields | ({button["name"]: button["value"]} if "name" in button else {}) | typed
        self.page = Page(self.client.post(button.get("formaction", form.action), data=data, files=files))
        return self.page

    def post(self, address, /, **data):
        """A form that no page offered."""
        csrf = self.open("/intents/new").forms[0].fields["csrf"]
        self.page = Page(self.client.post(address, data={"csrf": csrf} | data))
        return self.page


site_of = cache(create_site)


def link_for(someone):
    announce(someone.community.app.db, SITE)
    return re.search(r"https://\S+", someone.says("/dashboard").text)[0]

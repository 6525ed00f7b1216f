"""What the bot does about one message: answer, ask for a slot, suggest, say that it does not know, or keep quiet."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from adapters.base import Event
from adapters.markup import escape
from bot.app import Myna
from bot.conversation.actions import ActionFailed, Request
from bot.conversation.dialog import Dialog
from bot.knowledge.index import answerable
from bot.store import memory
from bot.store.roster import place_of
from bot.words import Words, storable
from nlp.faq.intents import Intent
from nlp.faq.reading import MAX_RESPONSE_LENGTH
from nlp.faq.responses import render
from nlp.faq.slots import extract
from nlp.guess import Guess
from nlp.language import languages
from nlp.text import normalise

_PLAUSIBLE = 0.4
"""The least share of the best score that makes an intent worth suggesting."""


@dataclass(frozen=True)
class Turn:
    outcome: Literal["answered", "asked", "cancelled", "suggested", "unknown", "silent"]
    dialog: Dialog
    text: str = ""
    suggestions: Sequence[Intent] = ()
    action: Callable[[], str] | None = None
    """Gives the text, and may take seconds."""
    follows_up: str = ""
    """For a message that only gives a slot or cancels, and so is no question: the tag that was waiting."""


class Exchange:
    """One person's words, and the bot's side in their language."""

    def __init__(self, app: Myna, event: Event, dialog: Dialog, text: str) -> None:
        self._app, self._event, self._dialog, self._text = app, event, dialog, text
        self._faq = app.knowledge.faq
        self.languages = languages(text, event.sender.locale)
        self.words: Words = app.catalogue.words(self.languages)

    def addressed(self, guess: Guess) -> Turn:
        if turn := self._follow_up(guess):
            return turn
        dialog = Dialog(self._dialog.context)
        if guess.decision == "answer" and (intent := self._answerable(guess.tag)):
            return self.respond(intent)
        if guess.decision == "suggest" and (suggestions := self._suggestions(guess)):
            return Turn("suggested", dialog, self.words("answer.did_you_mean"), suggestions)
        small_talk = self._app.small_talk
        if small_talk.enabled and guess.decision == "unknown" and self._event.chat.private and self._text.strip():
            return Turn("unknown", dialog, action=partial(small_talk.reply, self._text, self.words))
        return Turn("unknown", dialog, self.words("answer.unknown"))

    def overheard(self, guess: Guess, *, shadow: bool) -> Turn:
        """Only a whole, sure answer is worth interrupting for."""
        silence = Turn("silent", self._dialog)
        intent = self._answerable(guess.tag)
        if not guess.certain or not intent or intent.small_talk:
            return silence
        turn = self.respond(intent)
        if turn.outcome != "answered" or not self._cooled_down(intent, shadow):
            return silence
        if shadow:
            return replace(turn, dialog=self._dialog, action=None, text=turn.text or f"{intent.action}()")
        return turn

    def respond(self, intent: Intent, slots: Mapping[str, str] | None = None) -> Turn:
        slots = extract(self._faq, intent, self._text) if slots is None else slots
        if missing := next((name for name, slot in intent.slots.items() if slot.required and name not in slots), None):
            prompt = intent.slots[missing].prompt_in(self.languages)
            text = self._filled(prompt, intent, slots) if prompt else self.words("answer.slot", slot=missing)
            return Turn("asked", Dialog(self._dialog.context, intent.tag, missing, slots), text)
        dialog = Dialog(self._dialog.context if intent.context_set is None else intent.context_set)
        if intent.action and self._app.actions:
            return Turn("answered", dialog, action=partial(self._act, intent, slots))
        return Turn("answered", dialog, self._response(intent, slots))

    def _answerable(self, tag: str) -> Intent | None:
        intent = self._faq.intents.get(tag)
        return intent if intent and answerable(intent, actions=bool(self._app.actions)) else None

    def _follow_up(self, guess: Guess) -> Turn | None:
        """None unless the message belongs to a question that the bot has asked."""
        intent, asked = self._answerable(self._dialog.tag), self._dialog.asked
        if not intent:
            return None
        if normalise(self._text) in self._app.catalogue.cancel_words:
            return Turn(
                "cancelled", Dialog(self._dialog.context), self.words("answer.cancelled"), follows_up=intent.tag
            )
        given = extract(self._faq, intent, self._text, asked)
        other = guess.tag != intent.tag and self._answerable(guess.tag)
        if other and (guess.certain if asked in given else guess.decision == "answer"):
            return None
        return replace(self.respond(intent, {**self._dialog.slots, **given}), follows_up=intent.tag)

    def _suggestions(self, guess: Guess) -> list[Intent]:
        likely = (self._answerable(tag) for tag, score in guess.ranking if score >= _PLAUSIBLE * guess.ranking[0][1])
        return [intent for intent in likely if intent and not intent.small_talk and intent.title_in(self.languages)][:3]

    def _cooled_down(self, intent: Intent, shadow: bool) -> bool:
        key = f"{'shadow' if shadow else 'cooldown'}:{place_of(self._event.platform, self._event.chat)}:{intent.tag}"
        with self._app.db.write() as connection:
            return memory.claim(connection, key, seconds=self._app.settings.conversation.cooldown_minutes * 60)

    def _act(self, intent: Intent, slots: Mapping[str, str]) -> str:
        sender, language = self._event.sender, (*self.languages, "en")[0]
        request = Request(self._text, dict(slots), sender.name, sender.id, self._event.platform, language)
        try:
            result = self._app.actions.call(intent.action, request)
        except ActionFailed:
            return self.words("answer.action_failed")
        if result is None or isinstance(result, Mapping):
            text = self._response(
                intent, {**slots, **{str(name): str(value) for name, value in (result or {}).items()}}
            )
        else:
            text = escape(str(result))
        return storable(text[:MAX_RESPONSE_LENGTH]).strip() or self.words("answer.done")

    def _response(self, intent: Intent, values: Mapping[str, str]) -> str:
        place = self._event.platform, self._event.chat.id, intent.tag
        return self._filled(self._app.rotation.pick(place, intent.responses_in(self.languages)), intent, values)

    def _filled(self, template: str, intent: Intent, values: Mapping[str, str]) -> str:
        every = {"name": self._event.sender.name, **dict.fromkeys(intent.slots, ""), **values}
        return render(template, {name: escape(value) for name, value in every.items()} if "{" in template else {})

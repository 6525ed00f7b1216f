"""What the bot does about one message: answer, ask for a slot, suggest, say that it does not know, or keep quiet."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from adapters.base import Event
from adapters.markup import escape
from bot.conversation.actions import ActionFailed, Actions, Request
from bot.conversation.choosing import Chooser, Rotation
from bot.conversation.places import Places
from bot.conversation.quoting import offer, quote
from bot.conversation.small_talk import SmallTalk
from bot.documents.library import Library
from bot.i18n import Catalogue, Markdown, Words, paragraphs, shorten, storable
from bot.knowledge.base import KnowledgeBase
from bot.knowledge.media import Media
from bot.settings import ConversationSettings
from bot.store import records
from bot.store.records import Dialog
from bot.store.roster import place_of
from nlp.calibration import Guess
from nlp.documents.passages import Passage
from nlp.faq.intents import OFF_TOPIC, Intent
from nlp.faq.reading import MAX_RESPONSE_LENGTH
from nlp.faq.responses import render
from nlp.faq.slots import extract
from nlp.language import languages
from nlp.text import normalise

LONGEST_QUESTION = 300
"""Characters of an FAQ's question that a reply shows."""


@dataclass(frozen=True)
class Turn:
    outcome: Literal["answered", "asked", "cancelled", "quoted", "suggested", "unknown", "left", "silent"]
    """`left` is a post that gets no reply and waits for a moderator. `silent` is talk that needs neither."""
    dialog: Dialog
    text: str = ""
    suggestions: Sequence[Intent] = ()
    action: Callable[[], str] | None = None
    """Gives the text, and may take seconds."""
    follows_up: str = ""
    """For a message that only gives a slot or cancels, and so is no question: the tag that was waiting."""
    tags: Sequence[str] = ()
    """The intents that it answers or asks a slot for."""
    pages: Sequence[Passage] = ()
    """Of the documents, offered beside the suggestions."""

    def said(self) -> str:
        return self.action() if self.action else self.text


@dataclass(frozen=True)
class Sources:
    """What a turn may draw on."""

    kb: KnowledgeBase
    catalogue: Catalogue
    actions: Actions
    library: Library
    small_talk: SmallTalk
    rotation: Rotation
    places: Places
    media: Media
    settings: ConversationSettings


class Exchange:
    """One person's words, and the bot's side in their language."""

    def __init__(
        self,
        sources: Sources,
        event: Event,
        dialog: Dialog,
        text: str,
        *,
        shadow: bool = False,
        earlier: Sequence[str] = (),
    ) -> None:
        self._earlier = earlier
        self._sources, self._event, self._dialog, self._text = sources, event, dialog, text
        self._faq = sources.kb.current.faq
        self.languages = languages(text, event.sender.locale)
        self.words: Words = sources.catalogue.words(self.languages)
        self.place = sources.places.of(event)
        self._chooser = Chooser(self._faq, bool(sources.actions), self.languages, self.place)
        self._shadow = shadow
        self._failed: set[str] = set()
        self._in_post = event.chat.post or event.opens

    def asked(self, guess: Guess) -> Turn:
        """For a message to the bot, and for a post: opening one is asking, though not asking the bot.

        This list is the order of one turn. The first step that has something to say takes it.
        """
        steps = [
            self._follow_up_if_addressed,
            self._answer,  # By an exact match, else by the model: `Knowledge.understand` has tried them in that order.
            self._consult_documents,
            self._suggest,
            self._small_talk,
        ]
        return next((turn for step in steps if (turn := step(guess))), None) or self._give_up()

    def overheard(self, guess: Guess) -> Turn:
        """Only a whole, sure answer is worth interrupting for, or the next step of what the bot asked in a post."""
        if self._in_post and (turn := self._follow_up(guess)) and turn.dialog != self._dialog:
            return turn
        intent = self._chooser.intent(guess.tag)
        if guess.certain and intent and not intent.small_talk:
            turn = self.chosen(intent)
            if turn.outcome == "answered" and self._start_cooldown(intent):
                return turn
        return Turn("silent", self._dialog)

    def objected(self) -> Turn:
        """An answer did not help, so a person is offered."""
        return Turn("unknown", Dialog(self._dialog.context), self.words("talk.did_not_help"))

    def chosen(self, intent: Intent) -> Turn:
        """In a post, which others will find and read, an answer stands under its question."""
        return self._under_questions([intent]) if self._in_post else self._respond(intent)

    def given(self, turn: Turn) -> list[str]:
        """The intents whose answer a turn gave, once it is said. A prompt for a slot or a failed action gives none."""
        return [tag for tag in turn.tags if tag != turn.dialog.tag and tag not in self._failed]

    def is_small_talk(self, guess: Guess) -> bool:
        intent = self._faq.intents.get(guess.tag)
        return bool(intent and intent.small_talk and not guess.also)

    def unsaid(self, turn: Turn) -> Turn:
        """The turn as shadow mode logs it: no action runs, and the dialog stays as it was."""
        calls = (f"{action}()" for tag in turn.tags if (action := self._faq.intents[tag].action))
        return replace(turn, dialog=self._dialog, action=None, text=turn.text or ", ".join(calls))

    def _follow_up_if_addressed(self, guess: Guess) -> Turn | None:
        return self._follow_up(guess) if self._event.addressed else None

    def _answer(self, guess: Guess) -> Turn | None:
        opens = self._event.opens
        intents = [intent for intent in self._chooser.answers(guess) if not (opens and intent.small_talk)]
        for intent in intents if opens else ():  # So that later talk in the post does not get the same again.
            self._start_cooldown(intent)
        if not intents:
            return None
        return self._under_questions(intents) if opens or intents[1:] else self._respond(intents[0])

    def _consult_documents(self, guess: Guess) -> Turn | None:
        """A quote, or pages that may help. The FAQ's suggestions stay beside either."""
        library = self._sources.library
        if not library.sources or self._sources.kb.current.known(self._text) == OFF_TOPIC:
            return None
        if not (found := library.search(self._text)) or not found.likely:
            return None
        turn = self._suggest(guess) or Turn("suggested", Dialog(self._dialog.context))
        if not found.sure:
            return replace(turn, text=paragraphs(offer(found.likely, self.words), turn.text), pages=found.likely)
        quoted = quote(library, self._text, found.passages[0], self.words)
        return replace(turn, outcome="quoted", text=paragraphs(quoted, turn.text and self.words("documents.or")))

    def _suggest(self, guess: Guess) -> Turn | None:
        if not (suggestions := self._chooser.suggestions(guess)):
            return None
        heading = self.words("answer.may_help" if self._event.opens else "answer.did_you_mean")
        return Turn("suggested", Dialog(self._dialog.context), heading, suggestions)

    def _small_talk(self, guess: Guess) -> Turn | None:
        small_talk = self._sources.small_talk
        if small_talk.enabled and guess.decision == "unknown" and self._event.chat.private and self._text.strip():
            reply = partial(small_talk.reply, self._text, self.words)
            return Turn("unknown", Dialog(self._dialog.context), action=reply)
        return None

    def _give_up(self) -> Turn:
        """A post that the bot cannot help with is left to people."""
        if not self._event.addressed:
            return Turn("left", self._dialog)
        return Turn("unknown", Dialog(self._dialog.context), self.words("answer.unknown"))

    def _under_questions(self, intents: Sequence[Intent]) -> Turn:
        """Each answer under the FAQ's question, so that a miss is plain. At most one slot is asked for, at the end."""
        turns = {intent.tag: self._respond(intent) for intent in intents}
        whole = [tag for tag, turn in turns.items() if turn.outcome == "answered"]
        told = whole + [tag for tag in turns if tag not in whole][:1]
        contexts = [self._dialog.context, *(self._faq.intents[tag].context_set for tag in whole)]
        last = turns[told[-1]]
        dialog = replace(last.dialog, context=[context for context in contexts if context is not None][-1])
        together = Turn(last.outcome, dialog, tags=[tag for tag in turns if tag in told])

        def text() -> str:
            return paragraphs(*(self._under_question(self._faq.intents[tag], turns[tag].said()) for tag in told))

        slow = any(turns[tag].action for tag in told)
        return replace(together, action=text) if slow else replace(together, text=text())

    def _under_question(self, intent: Intent, answer: str) -> str:
        question = shorten(intent.title_in(self.languages), LONGEST_QUESTION)
        return self.words("answer.titled", question=question, answer=Markdown(answer)) if question else answer

    def _respond(self, intent: Intent, slots: Mapping[str, str] | None = None) -> Turn:
        if slots is None:
            given = (extract(self._faq, intent, text) for text in (*self._earlier, self._text))
            slots = {name: value for values in given for name, value in values.items()}
        tags = [intent.tag]
        if missing := next((name for name, slot in intent.slots.items() if slot.required and name not in slots), None):
            prompt = intent.slots[missing].prompt_in(self.languages)
            text = self._filled(prompt, intent, slots) if prompt else self.words("answer.slot", slot=missing)
            return Turn("asked", Dialog(self._dialog.context, intent.tag, missing, slots), text, tags=tags)
        dialog = Dialog(self._dialog.context if intent.context_set is None else intent.context_set)
        if intent.action and self._sources.actions:
            return Turn("answered", dialog, action=partial(self._act, intent, slots), tags=tags)
        return Turn("answered", dialog, self._response(intent, slots), tags=tags)

    def _follow_up(self, guess: Guess) -> Turn | None:
        """None unless the message belongs to a question that the bot has asked."""
        intent, asked = self._chooser.intent(self._dialog.tag), self._dialog.asked
        if not intent:
            return None
        if normalise(self._text) in self._sources.catalogue.cancel_words:
            return Turn(
                "cancelled", Dialog(self._dialog.context), self.words("answer.cancelled"), follows_up=intent.tag
            )
        given = extract(self._faq, intent, self._text, asked)
        other = guess.tag != intent.tag and self._chooser.intent(guess.tag)
        if other and (guess.certain if asked in given else guess.decision == "answer"):
            return None
        return replace(self._respond(intent, {**self._dialog.slots, **given}), follows_up=intent.tag)

    def _start_cooldown(self, intent: Intent) -> bool:
        """False if it is running already. Each thread, post and topic has its own."""
        place = place_of(self._event.platform, self._event.chat)
        cooldown = records.SHADOW_COOLDOWN if self._shadow else records.COOLDOWN
        seconds = self._sources.settings.cooldown_minutes * 60
        with self._sources.kb.db.write() as connection:
            return cooldown.claim(connection, True, f"{place}:{intent.tag}", seconds=seconds)

    def _act(self, intent: Intent, slots: Mapping[str, str]) -> str:
        sender, language = self._event.sender, (*self.languages, "en")[0]
        request = Request(self._text, dict(slots), sender.name, sender.id, self._event.platform, language)
        try:
            result = self._sources.actions.call(intent.action, request)
        except ActionFailed:
            self._failed.add(intent.tag)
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
        return self._filled(self._sources.rotation.pick(place, intent.responses_in(self.languages)), intent, values)

    def _filled(self, template: str, intent: Intent, values: Mapping[str, str]) -> str:
        own = {**dict.fromkeys(intent.slots, ""), **values}
        return render(template, {name: escape(value) for name, value in own.items()}, escape(self._event.sender.name))

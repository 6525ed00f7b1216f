"""Which entries of the FAQ a guess leads to, and which response. The bot, `myna classify` and the API all ask here."""

import random
import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bot.conversation.actions import Actions
from bot.conversation.places import NOWHERE, Place
from bot.knowledge.base import KnowledgeBase
from bot.knowledge.index import answerable
from nlp.calibration import Guess
from nlp.faq.intents import Faq, Intent
from nlp.language import languages

MOST_SUGGESTIONS = 3
PLAUSIBLE = 0.4
"""The least share of the best score that makes an intent worth suggesting."""
_REMEMBERED = 10_000


@dataclass(frozen=True)
class Chooser:
    faq: Faq
    actions: bool
    """Whether the operator has named a file of actions."""
    languages: Sequence[str]
    place: Place = NOWHERE

    def intent(self, tag: str) -> Intent | None:
        """None unless the bot has something to answer with, in this place and today."""
        intent = self.faq.intents.get(tag)
        return intent if intent and answerable(intent, actions=self.actions) and self.place.offers(intent) else None

    def answers(self, guess: Guess) -> list[Intent]:
        """One for each question that was clearly asked. A greeting beside a question needs no answer."""
        if guess.decision != "answer":
            return []
        first, second = self.intent(guess.tag), self.second(guess)
        if second and (not first or first.small_talk):
            return [second]
        return [intent for intent in (first, second) if intent]

    def second(self, guess: Guess) -> Intent | None:
        """The entry for a second question, unless it would say the same as the first."""
        first = self.intent(guess.tag)
        others = self._entries(guess.also if guess.decision == "answer" else ())
        return next((other for other in others if not first or self._says(other) != self._says(first)), None)

    def suggestions(self, guess: Guess) -> list[Intent]:
        if guess.decision != "suggest":
            return []
        likely = [tag for tag, score in guess.ranking if score >= PLAUSIBLE * guess.ranking[0][1]]
        return [intent for intent in self._entries(likely) if intent.title_in(self.languages)][:MOST_SUGGESTIONS]

    def _entries(self, tags: Sequence[str]) -> list[Intent]:
        return [intent for intent in map(self.intent, tags) if intent and not intent.small_talk]

    def _says(self, intent: Intent) -> object:
        return intent.responses_in(self.languages), intent.action


def classification(kb: KnowledgeBase, actions: Actions, text: str, guess: Guess) -> dict[str, Any]:
    """A guess as programs get it, with what the bot would offer. An intent for some places is not even named."""
    knowledge = kb.current
    chooser = Chooser(knowledge.faq, bool(actions), languages(text, ""))
    guess = NOWHERE.confine(knowledge, text, guess)
    second = chooser.second(guess)
    return {
        "text": text,
        "intent": "" if NOWHERE.withholds(knowledge, guess.tag) else guess.tag,
        "confidence": round(guess.confidence, 6),
        "decision": guess.decision,
        "suggestions": [intent.tag for intent in chooser.suggestions(guess)],
        "also": [second.tag] if second else [],
    }


class Rotation:
    """Picks at random, but never the same response twice running in one place."""

    def __init__(self) -> None:
        self._last: OrderedDict[object, str] = OrderedDict()
        self._lock = threading.Lock()

    def pick(self, place: object, responses: Sequence[str]) -> str:
        if not responses[1:]:
            return "".join(responses)
        with self._lock:
            last = self._last.pop(place, None)
            self._last[place] = choice = random.choice([text for text in responses if text != last] or responses)
            if len(self._last) > _REMEMBERED:
                self._last.popitem(last=False)
        return choice

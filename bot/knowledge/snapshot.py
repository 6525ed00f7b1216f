"""Understanding a text: by a label or a pattern that equals it, else by the model with the looked-up labels."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from bot.errors import UserError
from bot.knowledge.index import Index
from bot.store.faq import StoredFaq
from bot.store.roster import Roster
from nlp.calibration import Guess
from nlp.faq.intents import OFF_TOPIC, Faq, Intent
from nlp.text import normalise

if TYPE_CHECKING:
    from bot.knowledge.renamed import RenamedClassifier
    from nlp.lookup import LabelLookup


class Model(NamedTuple):
    version: int
    classifier: "RenamedClassifier"


@dataclass(frozen=True)
class Knowledge:
    revision: str
    stored: StoredFaq
    index: Index
    labels: Mapping[str, str]
    """The latest tag of each labelled text and rewording, normalised."""
    roster: Roster
    load_model: Callable[[], Model | None]
    """Slow on the first call, which commands that classify nothing never make."""
    load_lookup: Callable[[Model], "LabelLookup | None"]

    @property
    def faq(self) -> Faq:
        return self.index.faq

    @property
    def model(self) -> Model | None:
        return self.load_model()

    @property
    def classifier(self) -> "RenamedClassifier":
        if not self.model:
            raise UserError("There is no model yet. Run `myna train`.")
        return self.model.classifier

    @property
    def lookup(self) -> "LabelLookup | None":
        """The labels that the model has not learned, if there are any."""
        return self.load_lookup(model) if (model := self.model) else None

    def known(self, text: str, context: str = "") -> str | None:
        """The tag that a label or a pattern gives to this very text. A label beats any pattern but a follow-up's."""
        key = normalise(text)
        pattern, labelled = self.index.tag_of_pattern(key, context), self.labels.get(key)
        if pattern and self.faq.intents[pattern].context_filter:
            return pattern
        usable = labelled in self.faq.intents and labelled not in self.index.out_of_context(context)
        return labelled if usable or labelled == OFF_TOPIC else pattern

    def classify(self, texts: Sequence[str], blocked: Sequence[Collection[str]] | None = None) -> list[Guess]:
        """By the model with the looked-up labels, also for a text that is known."""
        return self.classifier.classify(texts, blocked, lookup.support if (lookup := self.lookup) else None)

    def understand(self, texts: Sequence[str], contexts: Sequence[str] = ()) -> list[Guess]:
        contexts = contexts or [""] * len(texts)
        tags = [self.known(text, context) for text, context in zip(texts, contexts, strict=True)]
        asked = [place for place, tag in enumerate(tags) if tag in (None, OFF_TOPIC)]
        blocked = [self.index.out_of_context(contexts[place]) for place in asked]
        guesses = iter(self.classify([texts[place] for place in asked], blocked) if asked else ())

        def guess(tag: str | None) -> Guess:
            if tag is None:
                return next(guesses)
            if tag == OFF_TOPIC:
                return replace(next(guesses), confidence=0.0, decision="unknown", certain=False)
            return Guess(tag, 1.0, "answer", certain=True, ranking=((tag, 1.0),), margin=1.0)

        return [guess(tag) for tag in tags]

    def search(self, query: str) -> list[Intent]:
        """Intents that have the query's words, then those that are like it in meaning."""
        found = {intent.tag: intent for intent in self.index.containing(query)}
        if query.strip() and (guess := self.understand([query])[0]).decision != "unknown":
            found |= {tag: self.faq.intents[tag] for tag, _ in guess.ranking[:3] if tag in self.faq.intents}
        return list(found.values())

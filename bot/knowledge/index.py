"""Ways to look an intent up. Each is built when first needed, and lasts until the FAQ changes."""

import difflib
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from hashlib import blake2b
from itertools import chain, permutations

from bot.errors import Refusal
from nlp.faq.intents import OFF_TOPIC, Example, Faq, Intent
from nlp.faq.media import named_by
from nlp.text import normalise


def short_id(tag: str) -> str:
    """Stands for a tag in a button, where there is no room for the tag itself."""
    return blake2b(tag.encode(), digest_size=6).hexdigest()


def answerable(intent: Intent, *, actions: bool) -> bool:
    """`actions` is whether the operator has named a file of them."""
    return intent.tag != OFF_TOPIC and bool(intent.responses or (intent.action and actions))


class Index:
    def __init__(self, faq: Faq, drafts: Sequence[Example] = ()) -> None:
        self.faq = faq
        self.drafts = drafts
        """They only train: nothing here finds or shows them."""
        self._filters = {tag: intent.context_filter for tag, intent in faq.intents.items() if intent.context_filter}
        self.limited = frozenset(tag for tag, intent in faq.intents.items() if intent.limited)
        """The tags that are kept to some places or to a time."""

    @cached_property
    def examples(self) -> list[Example]:
        return self.faq.examples()

    @cached_property
    def files(self) -> set[str]:
        """The names in `media/` that any answer has."""
        return {name for intent in self.faq.intents.values() for name in named_by(intent)}

    def out_of_context(self, context: str) -> set[str]:
        return {tag for tag, wanted in self._filters.items() if wanted != context}

    def tag_of_pattern(self, key: str, context: str) -> str | None:
        """The one tag that has this normalised pattern. An intent that waits for the context comes first."""
        for wanted in (context, ""):
            if tags := [tag for tag in self._patterns.get(key, ()) if self._filters.get(tag, "") == wanted]:
                return None if tags[1:] else tags[0]
        return None

    def tags_of_pattern(self, key: str) -> Sequence[str]:
        """Every tag that has this normalised pattern."""
        return self._patterns.get(key, ())

    def versions_of(self, tag: str) -> Sequence[str]:
        """The intents that answer the same question for other places or times: they share half their patterns."""
        return self._versions.get(tag, ())

    def tag_of_id(self, identifier: str) -> str:
        if identifier not in self._ids:
            raise Refusal("teach.gone")
        return self._ids[identifier]

    def find_tag(self, name: str) -> str | None:
        """A tag as someone typed it, in any letter case, or as a menu completed it."""
        return name if name in self.faq.intents else self._ids.get(name) or self._spellings.get(normalise(name))

    def require_tag(self, name: str) -> str:
        if tag := self.find_tag(name):
            return tag
        nearest = difflib.get_close_matches(name.lower(), self._spellings, n=3, cutoff=0)
        raise Refusal("label.no_tag", tag=name, nearest=", ".join(self._spellings[key] for key in nearest))

    def containing(self, query: str) -> list[Intent]:
        """Intents that have every word of the query: in their tag or title first, then with patterns, then answers."""
        if not (words := normalise(query).split()) and query.strip():
            return []
        found = (tag for texts in self._searched for tag, text in texts.items() if all(word in text for word in words))
        return [self.faq.intents[tag] for tag in dict.fromkeys(found)]

    @cached_property
    def _patterns(self) -> Mapping[str, Sequence[str]]:
        tags: dict[str, tuple[str, ...]] = {}
        for text, tag in self.examples:
            if (key := normalise(text)) and tag not in tags.get(key, ()):
                tags[key] = (*tags.get(key, ()), tag)
        return tags

    @cached_property
    def _versions(self) -> Mapping[str, Sequence[str]]:
        sizes = Counter(tag for tags in self._patterns.values() for tag in tags)
        shared = Counter(pair for tags in self._patterns.values() if tags[1:] for pair in permutations(tags, 2))
        limits = {tag: (set(intent.only_in), intent.until) for tag, intent in self.faq.intents.items()}
        versions: dict[str, list[str]] = {}
        for (tag, other), count in shared.items():
            if limits[tag] != limits[other] and 2 * count >= min(sizes[tag], sizes[other]):
                versions.setdefault(tag, []).append(other)
        return versions

    @cached_property
    def _ids(self) -> dict[str, str]:
        return {short_id(tag): tag for tag in (OFF_TOPIC, *self.faq.intents)}

    @cached_property
    def _spellings(self) -> dict[str, str]:
        tags = {normalise(tag): tag for tag in reversed(list(self.faq.intents)) if normalise(tag)}
        return {OFF_TOPIC: OFF_TOPIC, "off topic": OFF_TOPIC} | tags

    @cached_property
    def _searched(self) -> Sequence[Mapping[str, str]]:
        names = {tag: normalise(" ".join([tag, *intent.title.values()])) for tag, intent in self.faq.intents.items()}
        patterns: dict[str, list[str]] = {}
        for key, tags in self._patterns.items():
            for tag in tags:
                patterns.setdefault(tag, []).append(key)
        asked = {tag: "\n".join([name, *patterns.get(tag, ())]) for tag, name in names.items()}
        answers = {tag: " ".join(chain(*intent.responses.values())) for tag, intent in self.faq.intents.items()}
        return names, asked, {tag: f"{text}\n{normalise(answers[tag])}" for tag, text in asked.items()}

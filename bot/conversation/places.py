"""Which intents are on offer where a message was written, and today: what `only_in` and `until` mean."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, partial

from adapters.base import Event
from bot.knowledge.base import KnowledgeBase
from bot.knowledge.snapshot import Knowledge
from bot.people import TERMINAL, join_key, person_of
from bot.platforms import Platforms
from bot.store import records
from nlp.calibration import Guess
from nlp.faq.intents import Intent
from nlp.text import normalise


@dataclass(frozen=True)
class Place:
    ids: Collection[str] = ()
    """The chat's own, and those of the channel and the community around it."""
    is_member: Callable[[str], bool] | None = None
    """For a private chat: whether its person belongs to a place. It may have to ask the platform."""

    def offers(self, intent: Intent) -> bool:
        if not intent.limited:
            return True
        if not intent.in_force(date.today()):
            return False
        here = not intent.only_in or any(place in self.ids for place in intent.only_in)
        return here or bool(self.is_member and any(map(self.is_member, intent.only_in)))

    def may_be_slow(self, knowledge: Knowledge, guess: Guess, waiting: str) -> bool:
        """Whether acting on this guess, or on the intent that is `waiting` for a slot, may ask the platform."""
        if not self.is_member or not knowledge.index.limited:
            return False
        tags = [guess.tag, *guess.also] if guess.decision == "answer" else [tag for tag, _ in guess.ranking]
        return any(tag in knowledge.index.limited or knowledge.index.versions_of(tag) for tag in [*tags, waiting])

    def confine(self, knowledge: Knowledge, text: str, guess: Guess, context: str = "") -> Guess:
        """The guess as it counts here. A question for an intent that is not on offer does not pass to the runner-up.

        Only another version of the same question may answer it, such as this group's own rules.
        """
        index, intents = knowledge.index, knowledge.faq.intents
        if not index.limited:
            return guess
        blocked = index.out_of_context(context)
        sharing = [tag for tag in index.tags_of_pattern(normalise(text)) if tag not in blocked]
        versions = [guess.tag, *(tag for tag in index.versions_of(guess.tag) if tag not in blocked)]
        if sharing[1:] and not index.limited.isdisjoint(sharing) and not knowledge.known(text, context):
            tag = self._fittest([intents[tag] for tag in sharing]) or sharing[0]
            guess = Guess(tag, 1.0, "answer", certain=True, ranking=((tag, 1.0),), margin=1.0)
        elif versions[1:] and (fittest := self._fittest([intents[tag] for tag in versions])):
            guess = _as_one_intent(knowledge, text, guess, fittest, set(versions), context)
        if guess.decision == "answer" and self.withholds(knowledge, guess.tag):
            if not (also := [tag for tag in guess.also if not self.withholds(knowledge, tag)]):
                return replace(guess, confidence=0.0, decision="unknown", certain=False, also=())
            return replace(guess, tag=also[0], certain=False, also=())
        return guess

    def withholds(self, knowledge: Knowledge, tag: str) -> bool:
        return tag in knowledge.index.limited and not self.offers(knowledge.faq.intents[tag])

    def _fittest(self, versions: Sequence[Intent]) -> str:
        """Of those on offer, the one for the narrowest place, and then for the shortest time."""

        def breadth(intent: Intent) -> tuple[bool, int, bool, str]:
            return not intent.only_in, len(intent.only_in), not intent.until, intent.until

        return next((intent.tag for intent in sorted(versions, key=breadth) if self.offers(intent)), "")


NOWHERE = Place()
"""For the API and the command line, which belong to no group."""


class Places:
    def __init__(self, kb: KnowledgeBase, platforms: Platforms) -> None:
        self._kb = kb
        self._platforms = platforms

    def of(self, event: Event) -> Place:
        chat, knowledge = event.chat, self._kb.current
        if event.platform == TERMINAL or not knowledge.index.limited:
            return NOWHERE
        if chat.private:
            return Place(is_member=cache(partial(self._is_member, event)))
        return Place({chat.id, chat.parent, chat.community, knowledge.roster.former_ids.get(chat.community, "")})

    def _is_member(self, event: Event, place: str) -> bool:
        key = join_key(event.platform, event.sender.id, place)
        with self._kb.db.read() as connection:
            if (known := records.MEMBERSHIP.get(connection, key)) is not None:
                return known
        community = self._kb.current.roster.present_id(place)
        belongs = self._platforms.member(event.platform, community, event.sender.id) is not None
        with self._kb.db.write() as connection:
            records.MEMBERSHIP.put(connection, belongs, key, person=person_of(event), seconds=records.MINUTE)
        return belongs


def _as_one_intent(knowledge: Knowledge, text: str, guess: Guess, tag: str, versions: set[str], context: str) -> Guess:
    """The model cannot tell versions of one question apart, so its doubt between them must not count."""
    if guess.decision != "answer" and not knowledge.known(text, context):
        blocked = knowledge.index.out_of_context(context) | (versions - {guess.tag})
        [guess] = knowledge.classify([text], [blocked])
    ranking = [(tag, score) for _, score in guess.ranking[:1]]
    ranking += [(other, score) for other, score in guess.ranking if other not in versions]
    return replace(guess, tag=tag, ranking=tuple(ranking)) if guess.tag in versions else guess

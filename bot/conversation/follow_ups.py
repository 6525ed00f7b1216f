"""Reads a short follow-up, such as "and on Windows?", with the question before it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from nlp.calibration import Guess
from nlp.faq.intents import Faq, Intent
from nlp.faq.slots import extract
from nlp.phrasing import with_subject
from nlp.text import normalise

Understand = Callable[[Sequence[str]], list[Guess]]

_LONGEST_QUESTION = 200
_MOST_WORDS = 16
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")
_LITTLE_WORDS = re.compile(r"\b(?:on|in|for|with|from|to|at|an?|the|my|if|i|is|one|ones)\b")


def on_new_subject(faq: Faq, understand: Understand, question: str, tag: str, subject: str) -> Guess | None:
    """The same question, about another subject. `tag` answered it, if any did. None if nothing in the FAQ fits.

    Which words the subject replaces is unknown, so each is tried. An intent is only answered if it names the subject.
    """
    if (before := faq.intents.get(tag)) and extract(faq, before, subject):
        return Guess(tag, 1.0, "answer", certain=False, ranking=((tag, 1.0),), margin=1.0)
    guesses = understand(_rewordings(question[:_LONGEST_QUESTION], subject))
    likely = [guess for guess in guesses if guess.decision != "unknown" and guess.tag in faq.intents]
    likely.sort(key=lambda guess: (guess.decision != "answer", -guess.confidence))

    def fits(tag: str) -> bool:
        return tag in faq.intents and _names(_questions(faq.intents[tag]), subject)

    if best := next((guess for guess in likely if fits(guess.tag)), None):
        # The subject may have replaced the very word that mattered, which the unshortened question then shows.
        rival = next((other for other, _ in guesses[0].ranking if fits(other)), best.tag)
        if rival == best.tag and (before or guesses[0].decision == "answer"):
            return replace(best, also=())
        offered = dict.fromkeys([rival, *(guess.tag for guess in likely if fits(guess.tag))], 0.5)
        return replace(best, tag=rival, decision="suggest", certain=False, ranking=tuple(offered.items()), also=())
    if before and _names([text for texts in before.responses.values() for text in texts], subject):
        return next((replace(guess, also=()) for guess in likely if guess.tag == tag), None)
    return None


def on_same_subject(understand: Understand, question: str, tag: str, follow_up: str) -> Guess | None:
    """Another question about what was just asked about, such as "how long does that take?"."""
    question = question[:_LONGEST_QUESTION]
    subjects = [question[start:end] for start, end in _spans(question)]
    guesses = understand([f"{question} {follow_up}", *(with_subject(follow_up, subject) for subject in subjects)])
    others = [guess for guess in guesses if guess.decision == "answer" and guess.tag != tag]
    return max(others, key=lambda guess: guess.confidence, default=None)


def _rewordings(question: str, subject: str) -> list[str]:
    """The question with the subject at its end, and in place of each word or two."""
    swapped = [f"{question[:start]}{subject}{question[end:]}" for start, end in _spans(question)]
    return list(dict.fromkeys([f"{question.rstrip('?？')} {subject}", *swapped]))


def _spans(question: str) -> list[tuple[int, int]]:
    """Where each word stands, and each pair of words."""
    words = list(_WORD.finditer(question))[-_MOST_WORDS:]
    return [(word.start(), last.end()) for place, word in enumerate(words) for last in words[place : place + 2]]


def _questions(intent: Intent) -> list[str]:
    return [intent.tag, *intent.title.values(), *intent.patterns]


def _names(texts: Sequence[str], subject: str) -> bool:
    """Whether the texts have a word of the subject, give or take a plural's ending."""
    written = normalise(" ".join(texts))
    stems = [word.removesuffix("s") or word for word in _LITTLE_WORDS.sub("", normalise(subject)).split()]
    return any(re.search(rf"(?<![a-z]){re.escape(stem)}(?![a-z]{{4}})", written) for stem in stems)

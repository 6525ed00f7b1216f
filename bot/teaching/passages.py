"""Makes a passage of the documents an entry of the FAQ, which the model then learns."""

from bot.knowledge.base import KnowledgeBase
from bot.store.changes import Change, Editor
from bot.teaching import editing
from bot.teaching.labelling import Labeller
from nlp.documents.passages import Passage, sentences_of, words_of
from nlp.faq.responses import verbatim
from nlp.text import normalise


def make_entry(
    kb: KnowledgeBase, labeller: Labeller, passage: Passage, message_id: int, by: Editor
) -> tuple[str, Change | None]:
    """Under the passage's heading; the member's message only becomes its label.

    Returns the entry's tag, and the change, which is None if the passage had its entry already.
    """
    labeller.logged(message_id)
    knowledge, change = kb.refresh(), None
    response = verbatim(f"{passage.text}\n\n<{passage.link}>" if passage.link else passage.text)
    tag = next((tag for tag, intent in knowledge.faq.intents.items() if response in intent.responses_in(())), None)
    if not tag:
        place = passage.place.replace(" › ", ": ")
        # One heading may stand over several passages.
        opening = sentences_of(words_of(passage.text).strip().partition("\n")[0])[0].strip()[:150]
        free = [text for text in (passage.heading, place) if not knowledge.index.tag_of_pattern(normalise(text), "")]
        tag, change = editing.create(kb, by, list(dict.fromkeys(free)) or [f"{place}: {opening}"], [response])
    labeller.label(message_id, tag, by.person)
    return tag, change

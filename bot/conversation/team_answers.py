"""Noticing when a moderator answers a member by hand, so that one tap can make it the bot's answer."""

import re
from dataclasses import replace

from adapters.base import Event
from bot.conversation.access import Access
from bot.conversation.answering import Answerer
from bot.knowledge.base import KnowledgeBase
from bot.people import Role, join_key, person_of
from bot.store import messages, questions, records, team_answers
from bot.store.database import Database
from bot.store.messages import Message
from nlp.features.posts import width
from nlp.features.tidying import is_asking
from nlp.text import normalise

_SHORTEST_ANSWER = 12
_PRIORITY = 2.0
_ADDRESSEES = re.compile(r"\A(?:(?:<@!?\d+>|@\w+)[\s,:]+)+")


def overhear(kb: KnowledgeBase, access: Access, answerer: Answerer, reply: Event) -> None:
    """`reply` is a moderator's message where the bot listens."""
    if asked := reply.quoted:
        if not asked.text.strip() or access.role(asked) > Role.MEMBER:
            return
        with kb.db.write() as connection:
            records.REPLIED_TO.put(connection, replace(asked, quoted=None), _key(reply), person=person_of(asked))
    if width(reply.text) < _SHORTEST_ANSWER or reply.text.rstrip().endswith(("?", "？")):
        return
    if asked and is_asking(asked.text):
        answerer.log_unanswered(asked)
    if not (message := _logged_question(kb.db, reply)) or message.by_team or kb.current.known(message.text):
        return
    answered = message.decision == "answer" and message.reply and message.helped is not False
    if not answered and (answer := as_answer(reply.text, message.text)):
        with kb.db.write() as connection:
            team_answers.put(connection, message.id, person_of(reply), answer)
            questions.reopen(connection, message, _PRIORITY)


def question_of(db: Database, answerer: Answerer, reply: Event) -> int | None:
    """The logged id of the message that a moderator's reply answers. Not every platform says, so it is kept."""
    with db.read() as connection:
        asked = reply.quoted or records.REPLIED_TO.get(connection, _key(reply))
    if asked and asked.text.strip():
        return answerer.log_unanswered(asked)
    message = _logged_question(db, reply)
    return message.id if message else None


def as_answer(reply: str, question: str) -> str:
    """Without the member's name at its start, or the lines that quote them."""
    theirs = normalise(question)

    def is_theirs(line: str) -> bool:
        words = normalise(line.lstrip("> "))
        return bool(words) and (words == theirs or (line.startswith(">") and words in theirs))

    return _ADDRESSEES.sub("", "\n".join(line for line in reply.splitlines() if not is_theirs(line)).strip())


def _logged_question(db: Database, reply: Event) -> Message | None:
    """In a forum's post, what replies to nothing else replies to the post."""
    if not reply.quoted and not reply.chat.post:
        return None
    with db.read() as connection:
        return messages.first_in(connection, reply.platform, reply.chat.id, reply.quoted.id if reply.quoted else None)


def _key(reply: Event) -> str:
    return join_key(reply.platform, reply.chat.id, reply.id)

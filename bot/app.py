"""One running Myna: it makes the services and wires them together."""

from functools import partial

from bot.background import BackgroundTasks
from bot.conversation.access import Access
from bot.conversation.actions import Actions
from bot.conversation.answering import Answerer
from bot.conversation.choosing import Rotation
from bot.conversation.handover import Handovers
from bot.conversation.places import Places
from bot.conversation.reading import Reader
from bot.conversation.small_talk import SmallTalk
from bot.conversation.team import Team
from bot.conversation.turns import Sources
from bot.documents.library import Library
from bot.i18n import Catalogue
from bot.knowledge.base import KnowledgeBase
from bot.knowledge.lookups import matched_exactly
from bot.knowledge.media import Media
from bot.platforms import Platforms
from bot.settings import Settings
from bot.store.database import Database
from bot.teaching.drafting import Drafter
from bot.teaching.labelling import Labeller
from bot.teaching.review import ReviewQueue, rate
from bot.training.trainer import Trainer


class Myna:
    """Only the fronts and `bot.serving` hold one. Everything below them is given the services that it uses."""

    def __init__(self, settings: Settings, platforms: Platforms | None = None) -> None:
        self.settings = settings
        self.catalogue = Catalogue(settings.locales)
        self.db = Database.of(settings)
        self.kb = KnowledgeBase(self.db, settings.model, matched_exactly(settings))
        self.platforms = platforms or Platforms()
        self.tasks = BackgroundTasks()

        self.trainer = Trainer(self.kb, settings, self.tasks, self.catalogue)
        self.drafter = Drafter(self.kb, settings, self.tasks, self.trainer, self.catalogue)
        self.labeller = Labeller(self.kb, settings)
        self.review = ReviewQueue(self.kb, self.tasks)

        self.library = Library(self.db, settings, self.tasks)
        self.actions = Actions(settings.actions, settings.conversation.action_seconds)
        self.small_talk = SmallTalk(self.db, settings)
        self.media = Media(self.db, settings.intents)
        sources = Sources(
            self.kb,
            self.catalogue,
            self.actions,
            self.library,
            self.small_talk,
            Rotation(),
            Places(self.kb, self.platforms),
            self.media,
            settings.conversation,
        )
        self.access = Access(self.kb, settings, self.platforms)
        self.team = Team(self.kb, settings, self.platforms, self.catalogue)
        self.handovers = Handovers(self.db, settings, self.platforms, self.catalogue, self.access, self.team)
        rate_wrong = partial(rate, self.db, helped=False)
        reader = Reader(self.kb, settings.conversation, self.platforms, sources.places, rate_wrong)
        self.answerer = Answerer(self.kb, settings, self.platforms, self.access, sources, reader)

    def close(self) -> None:
        self.platforms.close()
        self.tasks.close()
        self.db.close()

"""Chat commands and buttons. Importing a module registers its own, and menus list them in this order."""

# ruff: noqa: F401, I001
from bot.commands import basics, answers, faq, review, teach, new_intent, history, label, human, privacy, stats
from bot.commands import dashboard, versions, drafts, documents, limits, listen, admin, correcting

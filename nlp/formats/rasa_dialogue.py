"""Works out from Rasa's rules and stories what the bot does right after each intent."""

import re
from collections.abc import Iterator
from typing import Any

from nlp.formats.builder import FaqBuilder, objects_in, text_at

# What these get for an answer depends on the question before, even if there is only one story with them.
_REPLY_TO_A_QUESTION = re.compile(r"affirm|deny|yes|no|confirm|inform|enter_data", re.IGNORECASE)
_RULE, _OPENING, _LATER = range(3)

Actions = tuple[str, ...]


def actions_by_intent(
    builder: FaqBuilder, rules: list[dict[str, Any]], stories: list[dict[str, Any]], utterances: set[str]
) -> dict[str, Actions]:
    """From a rule, else a story's opening, else the response named after the intent, else later turns that agree."""
    found: dict[tuple[str, int], set[Actions]] = {}
    for rank, flows in ((_RULE, rules), (_OPENING, stories)):
        for flow in flows:
            for tags, actions, opens in _turns(objects_in(flow.get("steps"))):
                if not flow.get("condition"):
                    for tag in tags:
                        found.setdefault((tag, rank if opens else _LATER), set()).add(actions)
    chosen = {}
    for tag in builder.intents:
        own: set[Actions] = {(f"utter_{tag}",)} if f"utter_{tag}" in utterances else set()
        ruled, opening, later = (found.get((tag, rank), set()) for rank in (_RULE, _OPENING, _LATER))
        usable_later = set() if _REPLY_TO_A_QUESTION.fullmatch(tag) else later
        agreed = [
            actions for options in (ruled, opening, own, usable_later) if len(options) == 1 for actions in options
        ]
        chosen[tag] = next((actions for actions in agreed if not utterances.isdisjoint(actions)), ())
        if not chosen[tag] and any(not utterances.isdisjoint(actions) for actions in ruled | opening | later):
            builder.note("Answers that depend on the conversation so far are left out", tag)
        if not utterances.issuperset(chosen[tag]):
            builder.note("Check the answers of intents that also ran a form or custom action", tag)
    return chosen


def _turns(steps: list[dict[str, Any]]) -> Iterator[tuple[list[str], Actions, bool]]:
    """Each turn's intents, the actions that follow, and whether it opens the conversation."""
    turns: list[tuple[list[str], list[str], bool]] = []
    for place, step in enumerate(steps):
        if "intent" in step or "or" in step or "user" in step:
            options = objects_in(step.get("or")) or [step]
            # A turn with a certain entity is a special case of its intent.
            turns.append(([text_at(option, "intent") for option in options], [], not place and "entities" not in step))
        elif turns and text_at(step, "action") not in ("", "action_listen"):
            turns[-1][1].append(step["action"])
    return ((tags, tuple(actions), opens) for tags, actions, opens in turns if actions)

"""What sifting costs honest drafts, and how many misfiled ones it catches. The wordings are model-written."""

import csv
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.forums import COMMUNITIES, Trial, forum, shares
from benchmarks.harness import Bench, Row
from nlp.drafting.sifting import better_fits
from nlp.faq.intents import ANY_LANGUAGE, OFF_TOPIC, Example, Faq, Intent
from nlp.settings import ModelSettings

MISFILED = 0.1


def run(bench: Bench) -> Iterator[Row]:
    folders = {folder.name: folder for folder in [bench.data / "support_ytdl", *sorted(COMMUNITIES.iterdir())]}
    for name in bench.chosen(list(folders)):
        yield {"Set": name} | sifting(folders[name]) | answers(folders[name])


def sifting(folder: Path) -> Row:
    faq, drafts = _faq_and_drafts(folder)
    tags, chance = list(faq.intents), random.Random(0)
    after = dict(zip(tags, [*tags[1:], tags[0]], strict=True))
    some = [one._replace(tag=chance.choice(tags)) if chance.random() < MISFILED else one for one in drafts]
    shifted = [one._replace(tag=after.get(one.tag, one.tag)) for one in drafts]

    def caught(filed: list[Example]) -> str:
        fits = zip(drafts, filed, better_fits(faq, filed, ModelSettings()), strict=True)
        wrong = [bool(better) for honest, one, better in fits if honest != one and honest.tag != OFF_TOPIC]
        return f"{100 * sum(wrong) / len(wrong):.0f}"

    dropped = sum(map(bool, better_fits(faq, drafts, ModelSettings())))
    return {
        "Honest, dropped": f"{100 * dropped / len(drafts):.1f}",
        "Misfiled, dropped": caught(some),
        "All under the next tag, dropped": caught(shifted),
    }


def answers(folder: Path) -> Row:
    faq, drafts = _faq_and_drafts(folder)
    page = forum(folder, wordings=False)
    kept = [one for one, better in zip(drafts, better_fits(faq, drafts, ModelSettings()), strict=True) if not better]
    row: Row = {}
    for name, added in (("no drafts", []), ("all", drafts), ("sifted", kept)):
        found = shares(Trial(name, [*page.examples, *added], page.messages, page.answers).outcomes())
        row[f"Right / wrong, {name}"] = f"{found['Right']} / {found['Wrong']}"
    return row


def _faq_and_drafts(folder: Path) -> tuple[Faq, list[Example]]:
    def rows(name: str) -> list[dict[str, str]]:
        with (folder / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    intents = [Intent(row["tag"], (row["question"],), {ANY_LANGUAGE: (row["answer"],)}) for row in rows("faq.csv")]
    return Faq({one.tag: one for one in intents}), [Example(row["text"], row["intent"]) for row in rows("wordings.csv")]

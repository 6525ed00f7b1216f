"""What every benchmark is given."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from nlp.faq.intents import Example
from nlp.formats import read_examples

Row = Mapping[str, object]
"""One line of a table, by column heading."""


@dataclass(frozen=True)
class Bench:
    data: Path
    folder: Path
    """Empty, and removed afterwards."""
    sets: tuple[str, ...]
    rasa: Path | None

    def chosen(self, names: Iterable[str]) -> list[str]:
        """Those of these data sets that are present and were asked for."""
        return [name for name in names if (self.data / name).is_dir() and (not self.sets or name in self.sets)]

    def examples(self, name: str, part: str) -> list[Example]:
        """The rows of `name/part.csv`, or none where the set has no such part."""
        path = self.data / name / f"{part}.csv"
        return read_examples(path) if path.exists() else []

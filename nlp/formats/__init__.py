"""Other formats in and out: spreadsheets, Rasa projects and Dialogflow exports."""

from nlp.formats.datasets import read_examples, read_pairs
from nlp.formats.exporting import write_faq, write_records
from nlp.formats.sources import read_faq

__all__ = ["read_examples", "read_faq", "read_pairs", "write_faq", "write_records"]

"""Other formats in and out: spreadsheets, Rasa projects and Dialogflow exports."""

from nlp.formats.datasets import read_examples, read_pairs

__all__ = ["read_examples", "read_pairs"]

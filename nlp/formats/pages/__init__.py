"""Markdown and HTML pages. Their parsers are slow to import, so this package is imported where it is used."""

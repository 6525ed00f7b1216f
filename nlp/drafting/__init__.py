"""Wordings that a language model drafts from the FAQ: the request, its reply, and which drafts to keep."""

"""The loop from questions to labels: which to ask a moderator about, and whether the labels are sound."""

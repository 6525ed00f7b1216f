"""From a logged message to a better model: labels, edits, review and retraining."""

"""What the bot knows at one moment: the FAQ with its edits, the labels, the live model and the roster."""

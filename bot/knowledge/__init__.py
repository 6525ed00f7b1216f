"""What the bot knows at one moment: the FAQ, the labels, the live model and the roster."""

"""From a text to the word numbers that a network trained from scratch reads."""

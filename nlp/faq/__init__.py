"""The FAQ: intents, and the file that holds them."""

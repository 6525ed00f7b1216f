"""The parts of the Telegram adapter, which speaks the Bot API."""

"""Telegram, through the Bot API. Importing this package loads no client library."""

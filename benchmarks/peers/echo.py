"""A Telegram bot that only repeats what it is told, as python-telegram-bot's guide would have it.

Usage: python -m benchmarks.peers.echo API_URL TOKEN CONCURRENT_UPDATES
"""

import sys

from telegram import Update
from telegram.ext import ApplicationBuilder, ContextTypes, MessageHandler, filters


async def echo(update: Update, _: ContextTypes.DEFAULT_TYPE) -> None:
    if update.message and update.message.text:
        await update.message.reply_text(update.message.text)


if __name__ == "__main__":
    url, token, concurrent = sys.argv[1:]
    application = ApplicationBuilder().token(token).base_url(f"{url}/bot").concurrent_updates(int(concurrent)).build()
    application.add_handler(MessageHandler(filters.TEXT, echo))
    application.run_polling()

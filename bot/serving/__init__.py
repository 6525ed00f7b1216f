"""The running bot: its queue, its platforms and its periodic tasks."""

"""What the team does to the bot's knowledge: labels, edits, review and erasure."""

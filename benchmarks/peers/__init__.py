"""What Myna is measured beside. Each peer is a script of its own, since Rasa needs another Python."""

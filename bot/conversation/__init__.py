"""From a member's message to the reply."""

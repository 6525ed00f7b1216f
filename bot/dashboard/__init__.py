"""The web pages and the HTTP API. Nothing here is imported while the dashboard is off."""

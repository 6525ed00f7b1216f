"""The web pages and the HTTP API. Only `settings` and `sessions` are imported while the dashboard is off."""

"""Language understanding. It knows no database and no platform."""

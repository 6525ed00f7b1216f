"""Language understanding. It knows no database and no platform."""


class InputError(Exception):
    """Names the cause and the fix in a line or two, fit to show to someone who does not code."""

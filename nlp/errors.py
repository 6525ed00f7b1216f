"""The error that this package raises for input that its user can mend."""


class InputError(Exception):
    """Names the cause and the fix in a line or two, fit to show to someone who does not code."""

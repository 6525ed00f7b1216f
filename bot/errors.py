"""Errors that a person can mend, and that are shown to them without a traceback."""


class UserError(Exception):
    """For the operator: names the cause and the fix."""


class Refusal(Exception):
    """For someone in chat: a phrase of the catalogue, put into their language where it is shown."""

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(key)
        self.key = key
        self.values = values

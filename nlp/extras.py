"""Libraries that only an optional feature needs."""

from importlib import import_module
from typing import Any

from nlp import InputError


def import_extra(module: str, extra: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f'{purpose} needs the extra "{extra}", which is not installed. In your clone of Myna, run '
            f'`pip install ".[{extra}]"`; without one, `pip install "myna-bot[{extra}] @ git+URL"` with its git URL.'
        ) from error

"""Results go to standard output, and everything else to standard error."""

import json
import re
import sys
from collections.abc import Callable

from bot.errors import Refusal, UserError
from nlp import InputError

# What a member wrote must not be able to drive the terminal.
_CONTROLS = dict.fromkeys([*range(32), *range(127, 160)], " ")
_JSON = json.JSONEncoder(ensure_ascii=False)
_LEFT_RAW_BY_JSON = re.compile("[\x7f-\x9f\u2028\u2029]")


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    line = _LEFT_RAW_BY_JSON.sub(lambda char: f"\\u{ord(char[0]):04x}", _JSON.encode(value))
    sys.stdout.write(line + "\n")


def one_line(text: str) -> str:
    return text.translate(_CONTROLS)


def print_markdown(markdown: str, write: Callable[[str], None] = print) -> None:
    """What the bot would say in chat, without its markup."""
    from adapters.markup import plain

    for line in plain(markdown).splitlines():
        write(one_line(line))


def explained(error: Exception) -> str:
    """The cause and the fix of an error that its user can mend. Any other is raised again."""
    from sqlalchemy.exc import DatabaseError

    from adapters.markup import plain
    from bot.i18n import Catalogue
    from bot.store.database import database_trouble

    match error:
        case UserError() | InputError():
            return str(error)
        case Refusal():
            return plain(Catalogue().words().refusal(error))
        case DatabaseError():
            return database_trouble(error)
        case OSError(strerror=str(cause), filename=name):
            return f"{name}: {cause}." if name else f"{cause}."
    raise error

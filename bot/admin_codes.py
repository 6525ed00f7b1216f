"""One-time codes that make whoever sends one to the bot its admin. The database holds only their hashes."""

import re
import secrets
from hashlib import sha256

from bot import config_file
from bot.errors import Refusal
from bot.settings import Settings
from bot.store import records
from bot.store.database import Database

# It must fit a platform's start link, which may carry only 64 letters, digits, _ and -.
_CODE = re.compile(r"myna-[0-9a-f]{32}", re.IGNORECASE)


def issue(db: Database, platform: str) -> str:
    code = f"myna-{secrets.token_hex(16)}"
    with db.write() as connection:
        records.ADMIN_CODE.put(connection, True, _key(platform, code))
    return code


def code_in(text: str) -> str:
    """Empty if the text holds none. People paste a code with its quotes, or its whole link."""
    return match[0].lower() if (match := _CODE.search(text)) else ""


def redeem(db: Database, settings: Settings, platform: str, user: str, code: str) -> None:
    """Adds the user to the config's admins, and ends the platform's other codes too."""
    with db.write() as connection:  # A failure to save leaves the code unused.
        if not records.ADMIN_CODE.pop(connection, _key(platform, code)):
            raise Refusal("admin_code.spent")
        for key in records.ADMIN_CODE.holders(connection, f"{platform}:"):
            records.ADMIN_CODE.pop(connection, key)
        config_file.refresh(settings)
        admins = dict.fromkeys([*settings.platforms[platform].admins, user])
        config_file.save(db, settings, platform, {"admins": [_as_written(admin) for admin in admins]})


def withdraw(db: Database, platform: str, code: str) -> None:
    with db.write() as connection:
        records.ADMIN_CODE.pop(connection, _key(platform, code))


def _as_written(user: str) -> int | str:
    return int(user) if user.isdecimal() else user


def _key(platform: str, code: str) -> str:
    return f"{platform}:{sha256(code.encode()).hexdigest()}"

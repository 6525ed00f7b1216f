"""Fetches a web address within limits of size, time and redirects."""

from __future__ import annotations

import asyncio
import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from urllib.parse import unquote

from nlp import InputError
from nlp.faq.decoding import Warn, check_size, decode
from nlp.formats.files import check_page_size

if TYPE_CHECKING:
    import aiohttp

MAX_SECONDS = 30
MAX_REDIRECTS = 5
_GITHUB_FILE = re.compile(r"https://github\.com/([^/]+/[^/]+)/blob/([^?#]+)")


@dataclass(frozen=True)
class Download:
    address: str
    """Where the page is after redirects, without a password."""
    data: bytes
    media_type: str
    charset: str

    @property
    def name(self) -> str:
        """Without the query, which may hold a key."""
        return unquote(re.split("[?#]", self.address)[0])

    def text(self, warn: Warn) -> str:
        try:
            return self.data.decode(self.charset).removeprefix("\ufeff")
        except (LookupError, UnicodeError):
            return decode(self.data, self.name, warn)


class StatusError(InputError):
    def __init__(self, address: str, status: int) -> None:
        super().__init__(f"{address} answered with error {status}.")
        self.status = status


def shown(address: str) -> str:
    """Without a password, or a query, which may hold a key."""
    return re.sub(r"(?<=//)[^/]*@|[?#].*", "", address)


def is_address(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def fetch(address: str) -> Download:
    """Blocks, so call it from a thread where an event loop runs."""
    return asyncio.run(_fetch(address))


async def _fetch(address: str) -> Download:
    # GitHub builds a file's page by script. Its links are still relative to that page.
    on_github = _GITHUB_FILE.match(address)
    target = f"https://raw.githubusercontent.com/{on_github[1]}/{on_github[2]}" if on_github else address
    try:
        async with open_session() as session:
            page = await download(session, target)
    except StatusError as error:
        raise InputError(
            f"{error} Check the address, or save the page from your browser and import the file."
        ) from None
    return replace(page, address=shown(address)) if on_github else page


def open_session(*guards: aiohttp.ClientMiddlewareType) -> aiohttp.ClientSession:
    import aiohttp

    headers = {"User-Agent": "Myna", "Accept": "text/html, text/markdown, */*;q=0.5"}
    return aiohttp.ClientSession(headers=headers, trust_env=True, middlewares=guards)


async def download(session: aiohttp.ClientSession, address: str) -> Download:
    import aiohttp

    name = shown(address)
    try:
        async with asyncio.timeout(MAX_SECONDS), session.get(address, max_redirects=MAX_REDIRECTS + 1) as response:
            if response.status >= 300:
                raise StatusError(name, response.status)
            check = check_size if response.content_type == "application/pdf" else check_page_size
            data = bytearray()
            async for chunk in response.content.iter_chunked(65_536):
                data += chunk
                check(len(data), name)
            final = str(response.url.with_user(None).with_fragment(None))
            return Download(final, bytes(data), response.content_type, response.charset or "")
    except TimeoutError:
        raise InputError(f"{name} did not arrive within the limit of {MAX_SECONDS} seconds.") from None
    except aiohttp.TooManyRedirects:
        raise InputError(f"{name} redirects more than the limit of {MAX_REDIRECTS} times.") from None
    except (aiohttp.InvalidURL, aiohttp.NonHttpUrlClientError, ValueError) as error:
        cause = (
            "its certificate is not valid"
            if isinstance(error, aiohttp.ClientSSLError)
            else "it leads to no web address"
        )
        raise InputError(f"Cannot fetch {name}: {cause}.") from None
    except aiohttp.ClientError as error:
        cause = str(error) if isinstance(error, aiohttp.ClientConnectorError) else "the answer broke off"
        raise InputError(f"Cannot fetch {name}: {cause}.") from None

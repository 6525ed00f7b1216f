"""Fetches a web address within limits of size, time and redirects."""

import asyncio
import re
from dataclasses import dataclass
from urllib.parse import unquote

from nlp.errors import InputError
from nlp.faq.documents import Warn, decode
from nlp.formats.files import check_page_size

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


def is_address(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def fetch(address: str) -> Download:
    """Blocks, so call it from a thread where an event loop runs."""
    return asyncio.run(_fetch(address))


async def _fetch(address: str) -> Download:
    import aiohttp

    shown = re.sub(r"(?<=//)[^/]*@|[?#].*", "", address)
    # GitHub builds a file's page by script. Its links are still relative to that page.
    on_github = _GITHUB_FILE.match(address)
    target = f"https://raw.githubusercontent.com/{on_github[1]}/{on_github[2]}" if on_github else address
    headers = {"User-Agent": "Myna", "Accept": "text/html, text/markdown, */*;q=0.5"}
    try:
        async with (
            asyncio.timeout(MAX_SECONDS),
            aiohttp.ClientSession(headers=headers, trust_env=True) as session,
            session.get(target, max_redirects=MAX_REDIRECTS + 1) as response,
        ):
            if response.status >= 300:
                raise InputError(
                    f"{shown} answered with error {response.status}. Check the address, "
                    "or save the page from your browser and import the file."
                )
            data = bytearray()
            async for chunk in response.content.iter_chunked(65_536):
                data += chunk
                check_page_size(len(data), shown)
            final = shown if on_github else str(response.url.with_user(None).with_fragment(None))
            return Download(final, bytes(data), response.content_type, response.charset or "")
    except TimeoutError:
        raise InputError(f"{shown} did not arrive within the limit of {MAX_SECONDS} seconds.") from None
    except aiohttp.TooManyRedirects:
        raise InputError(f"{shown} redirects more than the limit of {MAX_REDIRECTS} times.") from None
    except (aiohttp.InvalidURL, aiohttp.NonHttpUrlClientError, ValueError) as error:
        cause = (
            "its certificate is not valid"
            if isinstance(error, aiohttp.ClientSSLError)
            else "it leads to no web address"
        )
        raise InputError(f"Cannot fetch {shown}: {cause}.") from None
    except aiohttp.ClientError as error:
        cause = str(error) if isinstance(error, aiohttp.ClientConnectorError) else "the answer broke off"
        raise InputError(f"Cannot fetch {shown}: {cause}.") from None

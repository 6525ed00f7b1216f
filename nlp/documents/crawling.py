"""Finds the pages of a site by its sitemaps and links, and never leaves that site and path."""

import asyncio
import hashlib
import html
import logging
import re
import time
import zlib
from collections import deque
from collections.abc import Collection, Iterator
from urllib.parse import unquote

import aiohttp
import lxml.etree
import lxml.html
from protego import Protego
from yarl import URL

from nlp import InputError
from nlp.documents.files import MAX_PAGES, File, Unreadable, kind_of, too_many_pages
from nlp.faq.decoding import MAX_BYTES
from nlp.formats.fetching import Download, StatusError, download, open_session, shown

log = logging.getLogger(__name__)

MAX_SITEMAPS = 200
MAX_FAILURES_IN_A_ROW = 20
_AT_ONCE = 4
_LONGEST_ADDRESS = 2000
_LONGEST_DELAY = 30
_MEDIA_KINDS = {
    **{"text/html": "html", "application/xhtml+xml": "html", "application/pdf": "pdf"},
    **{"text/markdown": "markdown", "text/x-markdown": "markdown", "text/x-rst": "rst", "text/plain": "text"},
}
_NO_PAGE = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|ico|css|json|xml|zip|t?gz|xz|bz2|7z|exe|msi|dmg|deb|rpm|apk|jar|whl|iso|epub|mp[34]"
    r"|webm|mov|woff2?|ttf)$|/_(?:sources|static|modules)/|/(?:genindex|print)\.html$",
    re.IGNORECASE,
)
# Any other query sorts, searches or prints a page that has an address of its own, in endless ways.
_PAGE_KEYS = {"id", "p", "page", "page_id", "title", "article", "topic"}
_LOCATION = re.compile(r"<loc>\s*(?:<!\[CDATA\[)?\s*([^<>\s\]]+)")


class _Refused(InputError):
    """An address that the crawler must not ask for."""


def crawl(address: str, known: Collection[str] = ()) -> Iterator[File | Unreadable]:
    """Raises InputError if the site as a whole fails. It runs an event loop of its own.

    Once a page fails, the pages `known` from an earlier crawl are asked for too, as it may be the only way to them.
    """
    try:
        start = URL(address).with_fragment(None)
        if not start.host:
            raise ValueError(address)
    except ValueError:
        raise InputError(f"{shown(address)} is not a web address.") from None
    with asyncio.Runner() as runner:
        crawler = _Crawler(start, runner)
        try:
            yield from crawler.pages(list(known))
        finally:
            runner.run(crawler.session.close())


class _Crawler:
    def __init__(self, start: URL, runner: asyncio.Runner) -> None:
        self._runner = runner
        self._login = aiohttp.BasicAuth.from_url(start)
        self._start = start.with_user(None)
        self._is_sitemap = start.name.endswith((".xml", ".xml.gz"))
        names_a_folder = self._is_sitemap or re.fullmatch(r"index\.\w+", start.name)
        self._path = (start.parent if names_a_folder else start).path.rstrip("/")
        self._robots: Protego | None = None
        self._queue = deque[URL]()
        self._seen = set[URL]()
        self._reads_pages = False
        self.session = runner.run(self._open())

    async def _open(self) -> aiohttp.ClientSession:
        return open_session(self._guard)

    async def _guard(self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
        """Sees every request before it is sent, those after a redirect too."""
        url = request.url
        if not (self._is_within(url) if self._reads_pages else self._is_on_site(url)):
            raise _Refused(f"It leads on to {shown(str(url))}. If that is the right address, name it as the source.")
        if self._reads_pages and not self._is_allowed(url):
            raise _Refused(f"The site's robots.txt forbids reading {shown(str(url))}.")
        if self._login:
            request.headers["Authorization"] = self._login.encode()
        return await send(request)

    def _is_on_site(self, url: URL) -> bool:
        start = self._start
        is_upgrade = url.scheme == "https" and url.is_default_port() and start.is_default_port()
        return url.host == start.host and (is_upgrade or (url.scheme, url.port) == (start.scheme, start.port))

    def _is_within(self, url: URL) -> bool:
        climbs = ".." in re.split(r"[/\\;]", unquote(url.path))
        return self._is_on_site(url) and f"{url.path}/".startswith(f"{self._path}/") and not climbs

    def _is_allowed(self, url: URL) -> bool:
        return self._robots is None or bool(self._robots.can_fetch(str(url), "Myna"))

    def pages(self, known: list[str]) -> Iterator[File | Unreadable]:
        robots = self._robots = self._read_robots()
        delay = min(robots.crawl_delay("Myna") or 0, _LONGEST_DELAY)
        if not self._is_sitemap:
            self._seen.add(self._start)
            self._queue.append(self._start)
        self._read_sitemaps(list(robots.sitemaps))
        self._reads_pages = True
        contents, failures = set[bytes](), 0
        while self._queue:
            time.sleep(delay)
            urls = [self._queue.popleft() for _ in range(min(len(self._queue), 1 if delay else _AT_ONCE))]
            for url, result in zip(urls, self._download(urls), strict=True):
                if isinstance(result, Download):
                    failures = 0
                    yield from self._page(result, contents)
                elif url == self._start:
                    raise result
                elif not isinstance(result, _Refused):
                    is_gone = isinstance(result, StatusError) and result.status in (401, 403, 404, 410)
                    failures += not is_gone
                    if failures >= MAX_FAILURES_IN_A_ROW:
                        raise result
                    if not is_gone:
                        self._enqueue(list(self._joined(url, known)))
                        known = []
                    yield Unreadable(str(url), str(result), is_gone)

    def _download(self, urls: list[URL]) -> list[Download | InputError]:
        async def one(url: URL) -> Download | InputError:
            try:
                return await download(self.session, str(url))
            except InputError as error:
                return error

        async def all_at_once() -> list[Download | InputError]:
            return await asyncio.gather(*map(one, urls))

        return self._runner.run(all_at_once())

    def _read_robots(self) -> Protego:
        """As RFC 9309 has it: a site without the file allows all, and one that fails to send it allows nothing."""
        [result] = self._download([self._start.with_path("/robots.txt")])
        if isinstance(result, Download):
            return Protego.parse(result.data.decode("utf-8-sig", "replace"))
        is_absent = isinstance(result, StatusError) and result.status < 500 and result.status != 429
        if is_absent or isinstance(result, _Refused):
            return Protego.parse("")
        raise result

    def _read_sitemaps(self, named: list[str]) -> None:
        usual = [f"{self._path}/sitemap.xml", "/sitemap.xml"]
        addresses = [str(self._start)] if self._is_sitemap else [*named, *usual]
        sitemaps = list(dict.fromkeys(self._joined(self._start, addresses)))
        for sitemap in sitemaps:  # An index adds those that it lists.
            if sitemap != self._start and not self._is_allowed(sitemap):
                continue
            [result] = self._download([sitemap])
            if not isinstance(result, Download):
                if sitemap == self._start or (isinstance(result, StatusError) and result.status >= 500):
                    raise result
                continue
            text = _unpacked(result.data).decode(errors="replace")
            listed = list(self._joined(sitemap, [html.unescape(address) for address in _LOCATION.findall(text)]))
            if "<sitemapindex" in text:
                sitemaps += [url for url in listed[:MAX_SITEMAPS] if url not in sitemaps][
                    : MAX_SITEMAPS - len(sitemaps)
                ]
            else:
                self._enqueue(listed)

    def _page(self, page: Download, contents: set[bytes]) -> Iterator[File | Unreadable]:
        url = URL(page.address)
        self._seen.add(url)
        kind = _MEDIA_KINDS.get(page.media_type, "")
        if kind == "text" or page.media_type == "application/octet-stream":
            kind = kind_of(url.name) or kind
        digest = hashlib.sha256(page.data).digest()
        if not kind or digest in contents:
            return
        contents.add(digest)
        # The source's own query may hold a key, which members must not see.
        name = str(url.with_query([(key, value) for key, value in url.query.items() if key in _PAGE_KEYS]))
        try:
            text = "" if kind == "pdf" else page.text(log.warning)
        except InputError as error:
            yield Unreadable(name, str(error))
            return
        if kind != "html" or self._follow_links(url, text):
            yield File(name, kind, page.data, name, text)

    def _follow_links(self, url: URL, text: str) -> bool:
        """Returns whether the page lets itself be indexed."""
        try:
            page = lxml.html.document_fromstring(text.encode(), lxml.html.HTMLParser(encoding="utf-8"))
        except lxml.etree.LxmlError:
            return False
        rules = " ".join(page.xpath("//meta[translate(@name, 'ROBTS', 'robts')='robots']/@content")).lower()
        base = next(self._joined(url, page.xpath("//base/@href")), url)
        moves = [text.partition("=")[2].strip("'\" ") for text in page.xpath("//meta[@http-equiv='refresh']/@content")]
        if "nofollow" not in rules:
            links = self._joined(base, [*dict.fromkeys(page.xpath("//a/@href")), *moves])
            self._enqueue([link for link in links if _PAGE_KEYS.issuperset(link.query)])
        return "noindex" not in rules

    def _joined(self, base: URL, links: list[str]) -> Iterator[URL]:
        for link in links:
            try:
                url = base.join(URL(link.strip()))
                if self._is_on_site(url) and len(str(url)) <= _LONGEST_ADDRESS:
                    yield url.with_fragment(None).with_user(None)
            except ValueError:
                continue

    def _enqueue(self, urls: list[URL]) -> None:
        for url in urls:
            if (
                url not in self._seen
                and self._is_within(url)
                and not _NO_PAGE.search(url.path)
                and self._is_allowed(url)
            ):
                self._seen.add(url)
                self._queue.append(url)
        if len(self._seen) > MAX_PAGES:
            raise too_many_pages(shown(str(self._start)))


def _unpacked(data: bytes) -> bytes:
    try:
        return zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(data, MAX_BYTES)
    except zlib.error:
        return data

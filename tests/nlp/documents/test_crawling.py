import gzip

import pytest

from nlp import InputError
from nlp.documents import crawling
from nlp.documents.crawling import crawl
from nlp.documents.files import File, Unreadable
from nlp.documents.passages import passages_of
from tests.nlp.documents.manual import pdf, site


def page(words, *links):
    menu = "".join(f'<a href="{link}">Go</a>' for link in links)
    return f"<nav>{menu}</nav><h1>Kiln</h1><p>{words}</p><footer>Imprint</footer>"


def read(address):
    return sorted(one.text for file in crawl(address) if isinstance(file, File) for one in passages_of(file))


def test_links_are_followed_within_the_path_and_menus_are_dropped():
    links = (
        "a#top",
        "a?sort=1",
        "설치",
        "m.pdf",
        "n.md",
        "logo.png",
        "../blog",
        "/docs-old",
        "index.html",
        "http://[",
        "mailto:a",
    )
    pages = {"/docs": ("to", "/docs/"), "/docs/": page("Home", *links), "/docs/index.html": page("Home", *links)}
    pages |= {"/docs/a": page("A", "./"), "/docs/%EC%84%A4%EC%B9%98": page("설치"), "/docs/n.md": "# N\n\n**Bold** N"}
    with site(pages | {"/docs/m.pdf": pdf([(10, 0, "Paper")])}) as ours:
        assert read(f"{ours.url}/docs") == ["**Bold** N", "A", "Home", "Paper", "설치"]
        assert not {"/blog", "/docs-old", "/docs/logo.png", "/docs/a?sort=1"} & set(ours.asked)


def test_no_link_redirect_or_sitemap_leads_off_the_site_or_its_path():
    with site({"/docs/": page("Theirs")}) as other, site({}) as ours:
        away = f"{other.url}/docs/"
        ours.pages |= {
            "/robots.txt": f"Sitemap: {other.url}/sitemap.xml",
            "/sitemap.xml": f"<urlset><url><loc>{away}</loc></url><url><loc>{ours.url}/staff</loc></url></urlset>",
            "/docs/sitemap.xml": ("to", away),
            "/docs/": page("Ours", away, away.removeprefix("http:"), "moved", "up", "%2e%2e/staff", "..%2Fstaff"),
            "/docs/moved": ("to", away),
            "/docs/up": ("to", "/staff"),
        }
        assert read(f"{ours.url}/docs/") == ["Ours"]
        with pytest.raises(InputError, match=f"leads on to {away}"):
            read(f"{ours.url}/docs/moved")
        assert not other.asked and not [path for path in ours.asked if "staff" in path]


def test_sitemaps_find_pages_that_no_link_leads_to():
    with site({"/": page("Home"), "/lone": page("Lone"), "/robots.txt": "Sitemap: /maps.xml"}) as ours:
        ours.pages["/maps.xml"] = f"<sitemapindex><sitemap><loc>{ours.url}/one.xml.gz</loc></sitemap></sitemapindex>"
        ours.pages["/one.xml.gz"] = gzip.compress(f"<urlset><url><loc>{ours.url}/lone</loc></url></urlset>".encode())
        assert read(ours.url) == ["Home", "Lone"]
        assert read(f"{ours.url}/maps.xml") == ["Lone"]


def test_robots_are_obeyed():
    pages = {"/robots.txt": "User-agent: *\nDisallow: /*secret", "/": page("Home", "a/secret", "way", "draft")}
    pages |= {"/way": ("to", "/secret"), "/draft": '<meta name="robots" content="noindex, nofollow">' + page("D", "b")}
    with site(pages) as ours:
        assert read(ours.url) == ["Home"]
        with pytest.raises(InputError, match=r"robots\.txt forbids"):
            read(f"{ours.url}/secret")
        assert not {"/secret", "/a/secret", "/b"} & set(ours.asked)
        pages["/robots.txt"] = 503
        with pytest.raises(InputError, match="error 503"):
            read(ours.url)


def test_a_page_that_is_gone_is_told_from_one_that_fails():
    with site({"/": page("Home", "gone", "ill"), "/ill": 500}) as ours:
        troubles = {one.name: one.is_gone for one in crawl(ours.url) if isinstance(one, Unreadable)}
        assert troubles == {f"{ours.url}/gone": True, f"{ours.url}/ill": False}


def test_a_password_or_key_in_the_address_is_used_and_never_shown():
    with site({"/?key=k3y": page("Home", "a"), "/a": page("A")}) as ours:
        names = [file.address for file in crawl(ours.url.replace("//", "//ann:s3cret@") + "/?key=k3y")]
        assert names == [f"{ours.url}/", f"{ours.url}/a"] and ours.login.startswith("Basic ")


def test_a_site_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(crawling, "MAX_PAGES", 5)
    with site({"/": page("Home", *"abcdefg")}) as ours, pytest.raises(InputError, match="more than the limit"):
        read(ours.url)

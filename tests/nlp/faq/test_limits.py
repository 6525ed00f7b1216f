import json
import random
from datetime import date, timedelta

import pytest

from nlp.faq.limits import read_last_day
from nlp.faq.media import is_plain, link_to, named_in, without_links
from nlp.faq.reading import parse_faq
from nlp.faq.writing import dump_faq

TODAY = date(2027, 3, 31)


def read(**keys):
    intent = {"tag": "sale", "patterns": ["is there a sale"], "responses": ["Yes."]} | keys
    faq = parse_faq(json.dumps({"intents": [intent]}).encode(), "intents.json")
    assert parse_faq(dump_faq(faq).encode(), "export.json").intents == faq.intents
    return faq.intents["sale"], faq.warnings


@pytest.mark.parametrize(
    "written",
    [[-100, 55], ["-100", " 55 "], "-100, 55", [-100.0, "<#55>"], ["−100", "https://discord.com/channels/9/55"]],
)
def test_places_are_ids_however_they_are_written(written):
    intent, warnings = read(only_in=written)
    assert intent.only_in == ("-100", "55") and not warnings


@pytest.mark.parametrize(
    "written",
    [
        *("2027-03-31", "2027/3/31", "31.03.2027", "3/31/2027", "March 31st, 2027", "31 Mar 2027", 20270331),
        *("2027년 3월 31일", "2027年3月31日", "2027. 3. 31.", "2027-03-31T00:00:00Z"),
    ],
)
def test_the_last_day_counts_however_it_is_written(written):
    intent, _ = read(until=written)
    assert intent.in_force(TODAY) and not intent.in_force(TODAY + timedelta(1))


@pytest.mark.parametrize(
    "keys",
    [{"until": value} for value in ("next Friday", "04/05/2030", "2030-02-30", "2030-05", "1.2.30", True, 2030, [1])]
    + [{"only_in": value} for value in ("#general", [-100, "staff"], [None], [""], True, 0.5, {"id": 1}, [1.2e18])],
)
def test_what_cannot_be_read_turns_the_intent_off_and_says_so(keys):
    intent, [warning] = read(**keys)
    assert not intent.in_force(TODAY) and "is off" in warning and next(iter(keys)) in warning


@pytest.mark.parametrize("empty", [None, "", []])
def test_an_empty_value_is_no_limit(empty):
    assert not read(only_in=empty, until=empty)[0].limited


def test_a_day_reads_back_in_every_spelling_that_is_not_ambiguous():
    chance = random.Random(5)
    for _ in range(300):
        day = TODAY + timedelta(chance.randrange(4000))
        assert read_last_day(day.strftime(chance.choice(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y"]))) == day.isoformat()
        ambiguous = day.day <= 12 and day.day != day.month
        assert read_last_day(written := day.strftime("%d/%m/%Y")) == (written if ambiguous else day.isoformat())


def test_a_response_names_its_files_but_not_in_code():
    response = '![Map](media/way%20in.png "Map") [Guide](./media/a/guide (2).pdf) `![x](media/code.png)`'
    assert named_in(response) == ("way in.png", "a/guide (2).pdf")
    assert without_links(response, {"way in.png"}) == "Guide `![x](media/code.png)`"
    assert named_in("<b>Here:</b> ![Map](media/map.png)") == ("map.png",)
    assert named_in("![x](https://example.org/media/map.png)") == ()


@pytest.mark.parametrize("name", ["../a", "a/../../b", "%2e%2e/a", "/etc/a", "..\\\\a", "C:a", ".env", "{name}.png"])
def test_a_name_that_could_lead_elsewhere_is_not_plain(name):
    assert not any(map(is_plain, named_in(f"[x](media/{name})")))
    assert "cannot send" in read(responses=[f"[x](media/{name})"])[1][0]


def test_a_link_to_a_file_names_that_file():
    chance = random.Random(7)
    for _ in range(200):
        name = "a" + "".join(chance.choices("b_ *()%[]지图-", k=chance.randrange(8))) + ".pdf"
        assert named_in(link_to(name, picture=chance.random() < 0.5)) == (name,)

"""Pictures and files in answers."""

import shutil

import pytest

from adapters.base import LARGEST_FILE, Attachment, File
from bot.operating import backups
from tests.bot.community import FAQ, GROUP

PNG = b"\x89PNG a map"


def answering(response):
    return {
        "intents": [
            intent | {"responses": [response]} if intent["tag"] == "hours" else intent for intent in FAQ["intents"]
        ]
    }


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "media").mkdir()
    (tmp_path / "media" / "map.png").write_bytes(PNG)
    (tmp_path / "secret.txt").write_text("a token")
    return tmp_path / "media"


def photo(bot, data=PNG, name="photo.jpg"):
    bot.outbox.files[name] = data
    return (Attachment(name, "image/jpeg", len(data), name),)


def files(seen):
    return [file.data for file in seen.reply.files]


def test_a_picture_and_a_file_are_sent_with_the_answer_by_every_route(community, folder):
    (folder / "price list.pdf").write_bytes(b"%PDF")
    bot = community(answering("See [the list](media/price%20list.pdf).\n\n![Map](media/map.png)"))
    listed = bot.member.says("/faq opening hours")
    for seen in (bot.member.says("opening hours"), bot.member.presses(listed, "1")):
        assert seen.text == "See the list."
        assert seen.reply.files == [File("price list.pdf", b"%PDF"), File("map.png", PNG)]
    (folder / "map.png").write_bytes(b"a newer map")
    assert files(bot.member.says("opening hours"))[1] == b"a newer map"


def test_nothing_outside_the_folder_is_sent(community, folder):
    (folder / "link.txt").symlink_to(folder.parent / "secret.txt")
    (folder / "up").symlink_to(folder.parent)
    (folder / "loop").symlink_to(folder / "loop")
    names = ["link.txt", "up/secret.txt", "../secret.txt", "%2e%2e/secret.txt", f"{folder.parent}/secret.txt", "loop"]
    seen = community(answering("Hi" + "".join(f"[.](media/{name})" for name in names))).member.says("opening hours")
    assert seen.text == "Hi......" and not files(seen)


def test_the_folder_itself_may_not_be_a_link(community, tmp_path):
    (tmp_path / "secret.txt").write_text("a token")
    (tmp_path / "media").symlink_to(tmp_path)
    assert not files(community(answering("[a](media/secret.txt)")).member.says("opening hours"))


@pytest.mark.parametrize(("response", "name"), [("![a](media/{name})", "map.png"), ("{name}", "![a](media/map.png)")])
def test_a_placeholder_names_no_file(community, folder, response, name):
    assert not files(community(answering(response)).person("5", name=name).says("opening hours"))


def test_a_missing_or_too_large_file_leaves_its_words_and_is_reported(community, folder):
    with (folder / "big.zip").open("wb") as big:
        big.truncate(LARGEST_FILE + 1)
    bot = community(answering("![The map](media/gone.png), [all](media/big.zip)"))
    assert bot.member.says("opening hours").text == "The map, all"
    missing, large = bot.app.media.problems(bot.app.kb.current.faq.intents.values())
    assert "no file gone.png" in missing and "10 MB" in large


def test_a_photo_sent_with_teach_is_kept(bot):
    bot.moderator.says("/teach Where can I park? | Behind the shop.", attachments=photo(bot))
    bot.moderator.says("/teach hours", attachments=photo(bot, b"sign"))
    bot.restart()
    parking, hours = bot.member.says("where can I park"), bot.member.says("opening hours")
    assert (parking.text, files(parking)) == ("Behind the shop.", [PNG])
    assert (hours.text, files(hours)) == ("From 9 to 5.", [b"sign"])


def test_a_photo_with_a_word_of_an_entry_offers_that_entry(bot):
    which = bot.moderator.says("/teach open", attachments=photo(bot))
    bot.moderator.presses(which, "When are you open?")
    assert files(bot.member.says("opening hours")) == [PNG]
    assert "name the intent" in bot.moderator.says("/teach", attachments=photo(bot))


def test_a_photo_may_answer_the_prompt_for_an_answer(bot):
    bot.moderator.presses(bot.moderator.says("/teach refund"), "Edit answer")
    bot.moderator.says("", attachments=photo(bot))
    assert files(bot.member.says("refund my order")) == [PNG]


def test_a_file_that_cannot_be_kept_changes_nothing(bot):
    large = (Attachment("film.mp4", "", LARGEST_FILE + 1, "film"),)
    assert "10 MB" in bot.moderator.says("/teach refund | Watch this.", attachments=large)
    assert "again" in bot.moderator.says("/teach refund | See.", attachments=(Attachment("a.png", "", 5, "gone"),))
    assert bot.member.says("refund my order").text == "Refunds take three days."


def test_an_uploads_name_is_no_path(bot, tmp_path):
    bot.moderator.says("/teach refund", attachments=photo(bot, name="../../intents.json"))
    [kept] = (tmp_path / "media").iterdir()
    assert kept.name.startswith("intents-") and files(bot.member.says("refund my order")) == [PNG]


def test_only_the_moderators_own_photo_is_taken_from_a_reply(bot):
    moderator, member = bot.moderator.at(GROUP), bot.member.at(GROUP)
    moderator.says("/teach refund | Soon.", quoted=member.event("message", attachments=photo(bot)))
    assert not files(member.says("refund my order"))
    moderator.says("/teach refund | Later.", quoted=moderator.event("message", attachments=photo(bot)))
    assert files(member.says("refund my order")) == [PNG]


def test_a_process_without_the_folder_and_a_restored_backup_have_the_files(community, folder, tmp_path):
    bot = community(answering("![Map](media/map.png)"))
    bot.app.media.take_in(bot.app.kb.current.index.files)
    shutil.rmtree(folder)
    bot.restart()
    assert files(bot.member.says("opening hours")) == [PNG]
    backups.back_up(bot.app.db, tmp_path / "backup.db")
    elsewhere = {"intents": tmp_path / "new" / "intents.json", "data_dir": tmp_path / "new" / "data"}
    backups.restore(bot.settings.model_copy(update=elsewhere), tmp_path / "backup.db", print, replace=False)
    assert (tmp_path / "new" / "media" / "map.png").read_bytes() == PNG

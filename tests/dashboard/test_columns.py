def test_a_sheets_columns_are_picked_without_choosing_the_file_again(bot, moderator):
    moderator.open("/intents/transfer")
    page = moderator.press("Upload", {"file": ("faq.csv", b"Asked,Note,Said\nIs there parking?,x,Behind it.\n")})
    assert "Pick the columns of faq.csv" in page
    picked = {"question_column": "Asked", "answer_column": "Said"}
    assert "C: Said Answer Behind it." in moderator.press("Check these columns", **picked)
    assert "Added. Intents: 1" in moderator.press("Import with these columns", **picked)
    assert bot.member.says("Is there parking?").text == "Behind it."

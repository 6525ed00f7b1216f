import json
import subprocess

import pytest

from tests.bot.community import FAQ
from tests.installed import MYNA, Installation


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = Installation(tmp_path_factory.mktemp("home"), FAQ, model={"encoder": "none"})
    assert "Model 1 is live" in home.myna("train").stdout
    return home


@pytest.mark.slow
def test_training_uses_the_data_folder_that_the_environment_names_beside_the_config(tmp_path, monkeypatch):
    home = Installation(tmp_path / "home", FAQ, model={"encoder": "none"})
    monkeypatch.setenv("MYNA_DATA_DIR", "kept")
    Installation(tmp_path / "elsewhere").myna("--config", str(home.folder / "config.toml"), "train")
    assert list(tmp_path.rglob("myna.db")) == [home.folder / "kept" / "myna.db"]


def rows(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_classify_gives_a_line_for_each_line_and_logs_nothing(home):
    before = home.myna("log", "--json").stdout
    sure, blank, odd = rows(home.myna("classify", "--json", typed="\ufeffopening hours\r\n\nqwzx\u2028🙂"))
    guess = {"intent": "hours", "confidence": 1.0, "decision": "answer", "suggestions": [], "also": []}
    assert sure == {"text": "opening hours"} | guess
    assert (blank["decision"], odd["decision"], odd["text"]) == ("unknown", "unknown", "qwzx\u2028🙂")
    assert home.myna("log", "--json").stdout == before


def test_classify_answers_each_line_as_it_arrives(home):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([MYNA, "classify", "--json"], cwd=home.folder, text=True, **pipes) as process:
        for text, intent in (("refund my order", "refund"), ("my parcel is very late", "shipping")):
            print(text, file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["intent"] == intent


def test_a_chat_is_logged_and_a_label_takes_effect(home):
    first, second = home.myna("chat", typed="opening hours\nvbnk \x1b[2J\nquit\nhello\n").stdout.splitlines()
    assert first == "From 9 to 5." and "don't know" in second
    [missed] = rows(home.myna("log", "--json", "--unanswered"))
    assert missed.keys() >= {"id", "platform", "text", "intent", "confidence", "reply", "label"}
    assert "\x1b" not in home.myna("log").stdout
    assert "nearest are: refund" in home.myna("label", str(missed["id"]), "refnd", code=1).stderr
    home.myna("label", str(missed["id"]), "refund", "--as", "reimburse me")
    assert rows(home.myna("classify", "--json", "Reimburse me!"))[0]["confidence"] == 1


def test_without_a_token_run_says_how_to_add_one_and_opens_the_chat(home):
    done = home.myna("run", typed="/id\n")
    assert "token" in done.stderr and "operator" in done.stdout


@pytest.mark.parametrize(
    ("content", "told"), [('{"intents": [\n{"tag": "a",}]}', "intents.json, line 2"), ("[]", "no usable pattern")]
)
def test_a_broken_intents_file_is_named_with_the_cause(tmp_path, content, told):
    (tmp_path / "intents.json").write_text(content)
    assert told in Installation(tmp_path).myna("classify", "hi", code=1).stderr


def test_an_empty_folder_has_the_starter_faq(tmp_path):
    Installation(tmp_path).myna("export", "faq.json")
    assert len(json.loads((tmp_path / "faq.json").read_bytes())["intents"]) >= 20

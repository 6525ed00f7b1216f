import json
import subprocess
import sys

import pytest

from bot.errors import UserError
from bot.store.database import Database
from nlp import InputError
from tests.generator.conftest import PAIRS, Folder


@pytest.mark.slow
def test_training_shows_progress_and_leaves_no_checkpoint(trained):
    assert "Epoch 40 of 40" in trained.training.stderr
    assert "on 8 pairs" in trained.training.stdout
    assert not list(trained.path.glob("data/*.npz"))


def test_chat_prints_a_line_for_each_line_without_tensorflow(trained):
    script = (
        "import sys; from bot.cli import cli; cli(['generator', 'chat'], standalone_mode=False);"
        "assert not {'tensorflow', 'keras'} & set(sys.modules)"
    )
    typed = "\ufeffit rains again\r\n\nquit\n".encode() + b"\xff\0\n" + "我的自行车没气了".encode()
    done = subprocess.run([sys.executable, "-Xutf8", "-c", script], cwd=trained.path, input=typed, capture_output=True)
    assert done.returncode == 0, done.stderr
    first, blank, _, _, last = done.stdout.decode().splitlines()
    assert (first, blank, last) == ("Take an umbrella!", "", "打点气，再出发吧！")


def test_eval_scores_the_model_and_then_the_baselines(trained):
    done = trained.run("eval", trained.table(PAIRS), "--json")
    model, constant, nearest = map(json.loads, done.stdout.splitlines())
    perfect = {"bleu": 100, "chrf": 100, "rouge_l": 100, "distinct": 87.5, "unlike_nearest": 0, "new": 0}
    assert model == {"name": "generator", **perfect}
    assert nearest == {"name": "nearest prompt's reply", **perfect}
    assert (constant["rouge_l"], constant["distinct"], constant["unlike_nearest"]) == (25, 12.5, 75)
    assert "trained on 8 of these 8 prompts" in done.stderr


def test_eval_prints_a_table_for_people(trained):
    done = trained.run("eval", trained.table([("it rains a lot", "Take an umbrella!")]))
    heading, model, *_ = done.stdout.splitlines()
    assert heading.split()[:2] == ["BLEU", "chrF"] and model.split()[:3] == ["generator", "100.0", "100.0"]
    assert not done.stderr


def test_chat_before_training_says_how_to_train(tmp_path):
    with pytest.raises(UserError, match="myna generator train FILE"):
        Folder(tmp_path).run("chat")


def test_a_file_of_only_long_replies_is_refused(tmp_path):
    folder = Folder(tmp_path)
    with pytest.raises(InputError, match="Every reply is too long"):
        folder.run("train", folder.table([("go on", "and on " * 100)]))


def test_a_second_training_at_once_is_refused(tmp_path):
    folder, db = Folder(tmp_path), Database(tmp_path / "data")
    with db.lock("generator", wait=False), pytest.raises(UserError, match="being trained"):
        folder.run("train", folder.table(PAIRS))
    db.close()

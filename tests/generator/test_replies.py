from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlp import InputError
from nlp.generator import archive
from nlp.generator.archive import Archive
from nlp.generator.pieces import END, START, Pieces, as_line
from nlp.generator.replying import Generator
from nlp.generator.scoring import Scorer
from nlp.generator.search import search
from nlp.generator.sources import extend_runs, is_whole, source_of
from tests.generator.conftest import PAIRS


@pytest.mark.parametrize(("prompt", "reply"), [*PAIRS, ("the KETTLE sings!", "Time for tea, then.")])
def test_a_prompt_gets_the_reply_that_was_learned(generator, prompt, reply):
    assert generator.reply(prompt) == reply


@settings(max_examples=25)
@given(st.text(st.characters()) | st.text(max_size=5).map(lambda text: text * 5000))
def test_any_prompt_gets_one_line(generator, prompt):
    assert len(generator.reply(prompt).splitlines()) == 1


@given(st.lists(st.text("ab é한글，好😀\n", min_size=1).map(as_line).filter(bool), min_size=1, max_size=4))
def test_pieces_spell_their_texts_exactly(texts):
    pieces = Pieces.learn(texts)
    assert [pieces.decode(pieces.encode(text)) for text in texts] == texts


def test_runs_follow_the_text_that_is_being_copied():
    source = np.array([[START, 7, 8, 9, END, START, 5, 7, 8, 6, END]])
    runs = np.zeros(source.shape, np.int16)
    for piece in (START, 7, 8):
        runs = extend_runs(runs, source, np.array([piece]))
    assert source[is_whole(runs)].tolist() == [9]
    assert runs[source == 6].tolist() == [2] and np.count_nonzero(runs) == 2


class Chain:
    """Both halves of a network whose next piece depends only on the last."""

    def __init__(self, chances):
        self.table = np.zeros((10, 10), np.float32)
        for (last, piece), chance in chances.items():
            self.table[last, piece] = chance

    def run(self, _, inputs):
        if "source" in inputs:
            return [np.zeros(inputs["source"].shape, np.float32)] * 4
        return self.table[inputs["written"]], inputs["prior"][:, None], inputs["hidden"], inputs["cell"]

    def drafts(self, *recalled):
        found = search(self, self, source_of([START, END], recalled, np.ones(len(recalled))), np.zeros(1))
        return sorted(found, key=lambda draft: -draft.log_chance)


def test_the_search_finds_a_likelier_reply_than_the_greedy_one():
    chances = {(START, 4): 0.6, (START, 5): 0.4, (4, 6): 0.5, (4, 7): 0.5} | {(last, END): 1 for last in (5, 6, 7)}
    best = Chain(chances).drafts()[0]
    assert best.pieces == [5] and np.exp(best.log_chance) == pytest.approx(0.4)


def test_the_search_does_not_go_round_in_circles_unless_it_is_quoting():
    chain = Chain({(START, 4): 1, (4, 5): 1, (5, 4): 0.9, (5, END): 0.1})
    for recalled, rounds in (([], 2), ([[START, *[4, 5] * 3, END]], 3)):
        likely = [draft.pieces for draft in chain.drafts(*recalled) if draft.log_chance > -10]
        assert max(likely) == [4, 5] * rounds


@pytest.mark.parametrize(
    ("reference", "reply"), [("상자가 커요", "상자는 커요"), ("再出发吧好", "再出门吧好"), ("a b c d é", "A b c d, è")]
)
def test_rouge_counts_every_script(reference, reply):
    assert Scorer([reference]).rouge_l([reply]) == pytest.approx(80)


def test_a_damaged_archive_says_to_train_again(packed):
    for damaged in (b"", b"text", packed[: len(packed) // 2], packed[:5000] + bytes(100) + packed[5100:]):
        with pytest.raises(InputError, match=r"damaged.*myna generator train"):
            Archive.unpack(damaged)


def test_another_format_is_refused(packed, monkeypatch):
    monkeypatch.setattr(archive, "FORMAT", archive.FORMAT + 1)
    with pytest.raises(InputError, match="Another version of Myna"):
        Archive.unpack(packed)


def test_another_sentence_encoder_is_refused(packed):
    with pytest.raises(InputError, match=r"another model\.encoder"):
        Generator(replace(Archive.unpack(packed), sentence_encoder="other"), "none")

import numpy as np
import pytest

from nlp import InputError
from nlp.generator.pieces import START, Pieces
from nlp.generator.recall import Recall, features
from nlp.generator.sources import extend_runs, run_kinds
from nlp.runtime import open_session
from tests.generator.conftest import PAIRS


@pytest.fixture(scope="module")
def modules():
    """Imported late, so that collecting tests does not load TensorFlow."""
    from nlp.generator import fitting, network, training

    return fitting, network, training


def taught(training, pairs):
    pieces = Pieces.learn([text for pair in pairs for text in pair])
    recall = Recall.of(features(None, [prompt for prompt, _ in pairs]))
    return pieces, training.lessons_of(pairs, pieces, recall)


def test_a_pair_is_not_shown_the_replies_to_its_own_prompt(modules):
    pieces, examples = taught(modules[2], [("knock knock", "one"), ("Knock, knock!", "two"), ("knock once", "three")])
    assert pieces.decode(examples[0].source.pieces.tolist()) == "knock knock three"
    assert set(pieces.decode(examples[2].source.pieces.tolist()).split()) == {"knock", "once", "one", "two"}


def test_each_prompt_is_also_drilled_on_its_nearest_neighbours_reply(modules):
    pieces, examples = taught(modules[2], [("red apples", "one"), ("red apple", "two"), ("我的自行车", "three")])
    drills = {pieces.decode(example.source.pieces.tolist()): pieces.decode(example.reply) for example in examples[3:]}
    assert len(drills) == 3 and drills["red apples two three"] == "two"


def test_too_many_pairs_are_refused(modules, tmp_path):
    with pytest.raises(InputError, match="the limit is 100,000"):
        modules[2].train([("a", "b")] * 100_001, "none", tmp_path / "checkpoint")


def test_served_steps_agree_with_keras_on_a_padded_batch(modules):
    fitting, network, training = modules
    pieces, examples = taught(training, PAIRS)
    built = network.build(len(pieces), len(examples[0].meaning))
    losses = network.teacher_forced(built)(fitting.batch(examples)).numpy()
    encoder, decoder = (open_session(training.to_onnx(half)) for half in built)

    for ((source, clues), meaning, reply), expected in zip(examples, losses, strict=True):
        inputs = {"source": source[None], "clues": clues[None], "meaning": meaning[None]}
        memory, prior, hidden, cell = encoder.run(None, inputs)
        runs, last, served = np.zeros((1, len(source)), np.int16), START, []
        for piece in reply[1:]:
            runs = extend_runs(runs, source[None], np.array([last]))
            inputs = {"written": np.int32([[last]]), "runs": run_kinds(runs)[None], "memory": memory, "prior": prior}
            own, copied, hidden, cell = decoder.run(None, inputs | {"hidden": hidden, "cell": cell})
            served.append(-np.log(own[0, 0, piece] + copied[0, 0, source == piece].sum()))
            last = piece
        assert expected.tolist() == pytest.approx(served + [0] * (len(expected) - len(served)), abs=1e-3)


def test_an_interrupted_training_goes_on_where_it_stopped(modules, tmp_path, monkeypatch):
    fitting, network, training = modules
    monkeypatch.setattr(fitting, "_SAVE_SECONDS", 0)
    pieces, examples = taught(training, PAIRS)
    checkpoint, told = fitting.Checkpoint(tmp_path / "checkpoint", "job"), []

    def interrupt(text):
        if "Epoch 2" in text:
            raise KeyboardInterrupt

    first, second = (network.build(len(pieces), len(examples[0].meaning)) for _ in range(2))
    with pytest.raises(KeyboardInterrupt):
        fitting.fit(first, examples, 4, checkpoint, interrupt)
    fitting.fit(second, examples, 4, checkpoint, told.append)
    assert [text[:12] for text in told] == ["Resuming fro", "Epoch 3 of 4", "Epoch 4 of 4"]
    assert np.allclose(first.encoder.get_weights()[0], second.encoder.get_weights()[0], atol=0.01)

    assert not checkpoint._replace(job="other pairs").restore([])
    checkpoint.path.write_bytes(checkpoint.path.read_bytes()[:1000])
    assert not checkpoint.restore([])

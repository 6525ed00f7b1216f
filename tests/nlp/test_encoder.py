import json
import shutil
import string
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from scipy.special import erf, softmax

from nlp import InputError
from nlp.classifier import Classifier
from nlp.encoder import conversion, files
from nlp.encoder.sentences import load_encoder
from nlp.settings import DEFAULT_ENCODER, ModelSettings
from nlp.training import train
from nlp.vectors import unit
from tests.nlp.shop import FAQ, answer, examples

WIDTH, HEADS, DEPTH = 32, 2, 3
PIECES = ["[UNK]", "[CLS]", "[SEP]", *string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase)]


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """The folder of a BERT with random weights, which spells out every word."""
    monkeypatch.setattr(files, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    chance, weights = np.random.default_rng(0), {}
    for name, rows in {"word": len(PIECES), "position": 64, "token_type": 2}.items():
        weights[f"embeddings.{name}_embeddings.weight"] = chance.normal(size=(rows, WIDTH))
    layers = [f"encoder.layer.{number}" for number in range(DEPTH)]
    for name in ["embeddings", *(f"{layer}.{part}" for layer in layers for part in ("attention.output", "output"))]:
        weights[f"{name}.LayerNorm.weight"] = chance.normal(1, 0.1, WIDTH)
        weights[f"{name}.LayerNorm.bias"] = chance.normal(0, 0.1, WIDTH)
    parts = ["self.query", "self.key", "self.value", "output.dense"]
    for part in [*(f"attention.{part}" for part in parts), "intermediate.dense", "output.dense"]:
        for layer in layers:
            weights[f"{layer}.{part}.weight"] = chance.normal(0, 0.2, (WIDTH, WIDTH))
            weights[f"{layer}.{part}.bias"] = chance.normal(0, 0.2, WIDTH)
    folder = tmp_path / "tiny"
    folder.mkdir()
    save_file({name: array.astype(np.float32) for name, array in weights.items()}, folder / "model.safetensors")
    sizes = {"hidden_size": WIDTH, "num_attention_heads": HEADS, "num_hidden_layers": DEPTH, "layer_norm_eps": 1e-12}
    (folder / "config.json").write_text(json.dumps({"model_type": "bert", "hidden_act": "gelu", **sizes}))
    pieces = {"unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {"type": "WordPiece", "vocab": {piece: number for number, piece in enumerate(PIECES)}, **pieces},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


def bert_in_floats(weights, pieces):
    def dense(state, name):
        return state @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(state, name):
        standard = (state - state.mean(axis=1, keepdims=True)) / state.std(axis=1, keepdims=True)
        return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    words, places, types = (weights[f"embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type"))
    state = norm(words[[PIECES.index(piece) for piece in pieces]] + places[: len(pieces)] + types[0], "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(DEPTH)):
        query, key, value = (
            dense(state, f"{layer}.attention.self.{part}").reshape(len(pieces), HEADS, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        attended = softmax(query @ key.swapaxes(1, 2) / (WIDTH / HEADS) ** 0.5, axis=2) @ value
        mixed = dense(attended.swapaxes(0, 1).reshape(-1, WIDTH), f"{layer}.attention.output.dense")
        state = norm(state + mixed, f"{layer}.attention.output")
        wide = dense(state, f"{layer}.intermediate.dense")
        state = norm(state + dense(wide * (1 + erf(wide / 2**0.5)) / 2, f"{layer}.output.dense"), f"{layer}.output")
    return state


def record_pooling(folder, pooling):
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling" / "config.json").write_text(json.dumps(pooling))


@pytest.mark.parametrize(
    ("pooling", "pooled", "number"),
    [
        ({}, slice(None), np.float32),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, slice(1), ml_dtypes.bfloat16),
        ({"pooling_mode": "cls"}, slice(1), np.float16),
    ],
)
def test_the_int8_graph_computes_and_pools_what_the_original_model_does(tiny, pooling, pooled, number):
    weights = load_file(tiny / "model.safetensors")
    save_file({name: array.astype(number) for name, array in weights.items()}, tiny / "model.safetensors")
    record_pooling(tiny, pooling)
    states = bert_in_floats(weights, ["[CLS]", "o", "##p", "##e", "##n", "a", "[SEP]"])
    assert load_encoder(str(tiny)).embed(["open a"])[0] @ unit(states[pooled].mean(axis=0)) > 0.995


def test_a_pooling_that_is_not_known_is_refused(tiny):
    record_pooling(tiny, {"pooling_mode_max_tokens": True})
    with pytest.raises(InputError, match="pools by max_tokens"):
        load_encoder(str(tiny))


def test_the_default_encoder_sees_a_translation_as_the_same_text():
    english, korean, other = load_encoder(DEFAULT_ENCODER).embed(["I like dogs", "나는 개를 좋아해", "Taxes are due"])
    assert english @ korean > 0.8 > 0.3 > english @ other


def test_a_text_longer_than_the_model_reads_is_cut(tiny):
    short, long = load_encoder(str(tiny)).embed(["ab " * 31, "ab " * 9000])
    np.testing.assert_array_equal(short, long)


def test_an_interrupted_conversion_is_redone_once_however_many_wait_for_it(tiny, monkeypatch):
    def interrupted(source, target, spec):
        (target / conversion.GRAPH).write_bytes(b"half")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(files, "convert", interrupted)
        load_encoder(str(tiny))
    said = []
    with ThreadPoolExecutor(3) as pool:
        encoders = set(pool.map(lambda _: load_encoder(str(tiny), said.append), range(3)))
    assert said == ["Converting the encoder, which is done once"]
    assert encoders.pop().embed(["a"]).shape == (1, WIDTH)


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("tokenizer.json", None, "it has no tokenizer.json"),
        ("config.json", '{"model_type": "gpt2"}', "its type is not one of bert"),
        ("model.safetensors", "cut short", "damaged or incomplete"),
    ],
)
def test_an_unusable_folder_names_the_cause_and_the_options(tiny, name, contents, cause):
    (tiny / name).write_text(contents) if contents else (tiny / name).unlink()
    with pytest.raises(InputError, match=f'(?s){cause}.*a folder.*"none"'):
        load_encoder(str(tiny))


def test_a_failed_download_is_an_error_and_not_a_weaker_model(tiny, monkeypatch):
    def offline(*_, **__):
        raise ConnectionError("No route to host")

    monkeypatch.setattr("huggingface_hub.snapshot_download", offline)
    with pytest.raises(InputError, match=r'(?s)Cannot download.*No route to host.*a folder.*"none"'):
        train(FAQ, ModelSettings())


def test_a_retrain_encodes_only_what_is_new_and_a_model_follows_its_moved_encoder(tiny):
    settings, cache, said = ModelSettings(encoder=str(tiny)), {"stale": b"0"}, []
    train(FAQ, settings, cache=cache)
    before = set(cache)
    archive = train([*FAQ[1:], *examples(refund="money back please")], settings, cache=cache, progress=said.append)
    assert said[0] == "Encoding new texts: 1 of 1"
    assert "stale" not in before and len(before - set(cache)) == len(set(cache) - before) == 1

    moved = ModelSettings(encoder=str(shutil.move(tiny, tiny.with_name("moved"))))
    assert answer(Classifier(archive, moved), "money back please") == "refund"
    with pytest.raises(InputError, match="changed or gone"):
        Classifier(archive, settings)

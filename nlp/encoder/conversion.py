"""Writes a BERT-style model's weights straight into an int8 ONNX graph of fused operators."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from nlp.encoder.specs import EncoderSpec, Pooling

CONFIG = "config.json"
POOLING = "1_Pooling/config.json"
WEIGHTS = "model.safetensors"
SENTENCEPIECE = "sentencepiece.bpe.model"
TOKENIZER = "tokenizer.json"
SOURCES = (CONFIG, POOLING, WEIGHTS, SENTENCEPIECE, TOKENIZER)

GRAPH = "encoder.onnx"
WORDS = "words.npy"
PLACES = "places.npy"
SCORER = "scorer.npz"

_POOLINGS: dict[str, Pooling] = {"mean": "mean", "mean_tokens": "mean", "cls": "first", "cls_token": "first"}
_FUSED = "com.microsoft"
_FIRST_PLACE = {"bert": 0, "roberta": 2, "xlm-roberta": 2}
# Seven bits: with eight, sums overflow on x86 processors that lack VNNI, and answers would depend on the processor.
_LARGEST_WEIGHT = 63


def convert(source: Path, target: Path, spec: EncoderSpec) -> None:
    """Raises ValueError, with the cause, for a model that it cannot convert."""
    import ml_dtypes  # noqa: F401 - Teaches NumPy bfloat16, which some models' weights are.
    from safetensors import SafetensorError, safe_open

    tokenizer = SENTENCEPIECE if (source / SENTENCEPIECE).is_file() else TOKENIZER
    if missing := [name for name in (CONFIG, WEIGHTS, tokenizer) if not (source / name).is_file()]:
        raise ValueError(f"it has no {', '.join(missing)}")
    config = json.loads((source / CONFIG).read_bytes())
    if config.get("model_type") not in _FIRST_PLACE or config.get("hidden_act") != "gelu":
        raise ValueError(f"its type is not one of {', '.join(_FIRST_PLACE)}")
    try:
        with safe_open(source / WEIGHTS, "numpy") as weights:
            graph = _Graph(weights, config)
            (target / GRAPH).write_bytes(graph.serialise(spec.layers, spec.pooling or _pooling(source)))
            # The word table stays outside the graph, so that only the rows in use are ever read into memory.
            np.save(target / WORDS, graph.weight("embeddings.word_embeddings.weight", np.float16))
            places = graph.weight("embeddings.position_embeddings.weight")[_FIRST_PLACE[config["model_type"]] :]
            np.save(target / PLACES, places + graph.weight("embeddings.token_type_embeddings.weight")[0])
            if spec.reranks:
                _save_scorer(graph, config["model_type"], target / SCORER)
    except (SafetensorError, KeyError) as error:
        raise ValueError(f"its files are damaged or incomplete ({error})") from error
    shutil.copyfile(source / tokenizer, target / tokenizer)
    for path in target.iterdir():
        with path.open("rb+") as file:
            os.fsync(file.fileno())


def _save_scorer(graph: "_Graph", model_type: str, path: Path) -> None:
    """A reranker's two last layers, and what it adds to the tokens of the second text."""
    hidden, last = (
        ("pooler.dense", "classifier") if model_type == "bert" else ("classifier.dense", "classifier.out_proj")
    )
    types = graph.weight("embeddings.token_type_embeddings.weight")
    layers = [graph.weight(f"{layer}.{part}") for layer in (hidden, last) for part in ("weight", "bias")]
    np.savez(path, *layers, types[-1] - types[0])


def _pooling(source: Path) -> Pooling:
    """As Sentence Transformers records it, by one name or by a flag for each. It takes the mean where nothing is."""
    recorded = json.loads((source / POOLING).read_bytes()) if (source / POOLING).is_file() else {}
    flags = [key.removeprefix("pooling_mode_") for key, on in recorded.items() if "_mode_" in key and on]
    mode = str(recorded.get("pooling_mode") or " and ".join(flags) or "mean")
    if mode not in _POOLINGS:
        raise ValueError(f"it pools by {mode}, and not by the mean or the first token")
    return _POOLINGS[mode]


class _Graph:
    """From one text's token vectors to one vector after each of a few layers, and each token's after the last."""

    def __init__(self, weights: Any, config: dict[str, Any]) -> None:
        import onnx

        self._onnx = onnx
        self._weights = weights
        self._config = config
        self._names = {name.removeprefix("bert.").removeprefix("roberta."): name for name in weights.keys()}  # noqa: SIM118
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def weight(self, name: str, dtype: type = np.float32) -> np.ndarray:
        return np.asarray(self._weights.get_tensor(self._names[name]), dtype)

    def serialise(self, layers: tuple[int, ...], pooling: Pooling) -> bytes:
        helper, depth = self._onnx.helper, self._config["num_hidden_layers"]
        # The last layer knows paraphrases best, and the middle ones remember the words.
        layers = layers or (depth // 2, depth * 5 // 6, depth)
        states = [self._norm("tokens", "embeddings")]
        for number in range(max(layers)):
            states.append(self._layer(states[-1], f"encoder.layer.{number}"))
        pooled = [self._pool(states[layer], pooling if layer == depth else "mean") for layer in layers]
        output = self._add("Concat", *pooled, axis=1)

        def floats(name: str, rows: int | str) -> Any:
            shape = [1, rows, self._config["hidden_size"]]
            return helper.make_tensor_value_info(name, self._onnx.TensorProto.FLOAT, shape)

        graph = helper.make_graph(
            self._nodes,
            "encoder",
            [floats("tokens", "length")],
            [floats(output, len(pooled)), floats(states[-1], "length")],
            self._constants,
        )
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return bytes(helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString())

    def _pool(self, state: str, pooling: Pooling) -> str:
        if pooling == "first":
            return self._add("Gather", state, np.array([0]), axis=1)
        return self._add("ReduceMean", state, axes=[1])

    def _layer(self, state: str, layer: str) -> str:
        matrix, scales, bias = self._quantised(
            *(f"{layer}.attention.self.{part}" for part in ("query", "key", "value"))
        )
        whole, scale, zero = (f"{state}_{part}" for part in ("whole", "scale", "zero"))
        self._nodes.append(self._onnx.helper.make_node("DynamicQuantizeLinear", [state], [whole, scale, zero]))
        heads = self._config["num_attention_heads"]
        attended = self._add("QAttention", whole, matrix, bias, scale, scales, "", zero, domain=_FUSED, num_heads=heads)
        state = self._join(attended, state, f"{layer}.attention.output")
        wide = self._add("Gelu", self._dense(state, f"{layer}.intermediate.dense"), domain=_FUSED)
        return self._join(wide, state, f"{layer}.output")

    def _join(self, branch: str, trunk: str, name: str) -> str:
        return self._norm(self._add("Add", self._dense(branch, f"{name}.dense"), trunk), name)

    def _norm(self, state: str, name: str) -> str:
        scale, shift = self.weight(f"{name}.LayerNorm.weight"), self.weight(f"{name}.LayerNorm.bias")
        return self._add("LayerNormalization", state, scale, shift, epsilon=self._config["layer_norm_eps"])

    def _dense(self, state: str, name: str) -> str:
        matrix, scales, bias = self._quantised(name)
        return self._add("DynamicQuantizeMatMul", state, matrix, scales, "", bias, domain=_FUSED)

    def _quantised(self, *names: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Dense layers side by side: their matrix as int8, the scale of each column, and their bias."""
        matrix = np.concatenate([self.weight(f"{name}.weight") for name in names]).T
        scales = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / _LARGEST_WEIGHT
        bias = np.concatenate([self.weight(f"{name}.bias") for name in names])
        return np.round(matrix / scales).astype(np.int8), scales, bias

    def _add(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{operator}_{len(self._nodes)}"
        self._nodes.append(self._onnx.helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: np.ndarray) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(self._onnx.numpy_helper.from_array(value, name))
        return name

"""Rasa 3.6's default NLU pipeline, without the parts for entities and responses that would only slow it down."""

import asyncio
import os
import re
from collections.abc import Callable

from benchmarks.peers.protocol import Predict, serve

_HAN = re.compile("[\u4e00-\u9fff]")
_DIET = {"epochs": 100, "constrain_similarities": True, "entity_recognition": False, "random_seed": 1}


def learn(examples: list[tuple[str, str]]) -> Callable[[], Predict]:
    os.environ["RASA_TELEMETRY_ENABLED"] = "false"
    from rasa.model_training import train_nlu
    from rasa.shared.utils.io import write_yaml

    # Rasa reads a slash in an intent's name and square brackets in a text as its own syntax.
    names = {tag: f"intent{number}" for number, tag in enumerate(sorted({tag for _, tag in examples}))}
    blocks = dict.fromkeys(names.values(), "")
    for text, tag in examples:
        blocks[names[tag]] += "- " + re.sub(r"[\[\]\s]+", " ", text).strip() + "\n"
    data = {"version": "3.1", "nlu": [{"intent": name, "examples": block} for name, block in blocks.items()]}
    chinese = sum(bool(_HAN.search(text)) for text, _ in examples) > len(examples) / 2
    steps = [
        {"name": "JiebaTokenizer" if chinese else "WhitespaceTokenizer"},
        *({"name": f"{name}Featurizer"} for name in ("Regex", "LexicalSyntactic", "CountVectors")),
        {"name": "CountVectorsFeaturizer", "analyzer": "char_wb", "min_ngram": 1, "max_ngram": 4},
        {"name": "DIETClassifier", **_DIET},
    ]
    config = {"recipe": "default.v1", "assistant_id": "diet", "language": "zh" if chinese else "en", "pipeline": steps}
    write_yaml(data, "data.yml")
    write_yaml(config, "config.yml")
    model = train_nlu("config.yml", "data.yml", "trained")

    def load() -> Predict:
        from rasa.core.agent import Agent

        agent, loop = Agent.load(model), asyncio.new_event_loop()
        tags = {name: tag for tag, name in names.items()}

        def predict(message: str) -> tuple[str, float]:
            intent = loop.run_until_complete(agent.parse_message(message.lstrip("/")))["intent"]
            return tags.get(intent["name"], ""), float(intent["confidence"])

        return predict

    return load


if __name__ == "__main__":
    serve(learn)

"""How a peer's script is asked and how it answers. Rasa's Python 3.10 runs this too."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

Predict = Callable[[str], tuple[str, float]]


def serve(learn: Callable[[list[tuple[str, str]]], Callable[[], Predict]]) -> None:
    """Reads the examples and messages from the first argument, and writes guesses and times to the second.

    `learn` trains, and returns a function that loads the model, so that loading does not count as training.
    """
    task = json.loads(Path(sys.argv[1]).read_bytes())
    began = time.perf_counter()
    load = learn(task["examples"])
    training = time.perf_counter() - began
    predict = load()
    guesses, latencies = [], []
    for message in task["messages"]:
        began = time.perf_counter()
        guesses.append(predict(message))
        latencies.append(time.perf_counter() - began)
    Path(sys.argv[2]).write_text(json.dumps({"training": training, "guesses": guesses, "latencies": latencies}))

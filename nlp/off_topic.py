"""Built-in examples of what no FAQ answers, so that a model learns to keep quiet without any from its owner."""

from importlib.resources import files

from nlp.features.tidying import tidy


def off_topic_texts() -> list[str]:
    lines = files("nlp").joinpath("off_topic.txt").read_text("utf-8").splitlines()
    return [tidy(line) for line in lines if not line.startswith("#")]

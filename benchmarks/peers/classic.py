"""The chatbot of countless Keras tutorials: a small embedding, average pooling, and `model.predict` per message."""

from collections.abc import Callable

import numpy as np

from benchmarks.peers.protocol import Predict, serve


def learn(examples: list[tuple[str, str]]) -> Callable[[], Predict]:
    import keras

    texts = [text for text, _ in examples]
    tags, labels = np.unique([tag for _, tag in examples], return_inverse=True)
    keras.utils.set_random_seed(1)
    words = keras.layers.TextVectorization(max_tokens=1000, output_sequence_length=20)
    words.adapt(texts)
    model = keras.Sequential(
        [
            keras.layers.Embedding(1000, 16),
            keras.layers.GlobalAveragePooling1D(),
            keras.layers.Dense(16, "relu"),
            keras.layers.Dense(16, "relu"),
            keras.layers.Dense(len(tags), "softmax"),
        ]
    )
    model.compile("adam", "sparse_categorical_crossentropy")
    model.fit(words(texts), labels, epochs=500, verbose=0)

    def predict(message: str) -> tuple[str, float]:
        scores = model.predict(words([message]), verbose=0)[0]
        return str(tags[scores.argmax()]), float(scores.max())

    return lambda: predict


if __name__ == "__main__":
    serve(learn)

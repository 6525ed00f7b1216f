"""The reply generator: an LSTM encoder and decoder that reads a prompt and the replies of the prompts most like it."""

"""How good a model is, and what its owner can do about it."""

"""What a message looks like to a model, apart from its meaning: tidied, mended, and cut into n-grams."""

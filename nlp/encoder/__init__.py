"""A frozen sentence encoder: fetched once, converted to int8, and run by ONNX Runtime."""

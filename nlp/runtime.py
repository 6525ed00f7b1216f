"""ONNX Runtime and NumPy, set up for one short message at a time."""

import onnxruntime
from threadpoolctl import threadpool_limits

# A message's arithmetic is too small to share between threads, which would also spin while the bot is idle.
threadpool_limits(1, user_api="blas")


def open_session(graph: bytes | str, threads: int = 1) -> onnxruntime.InferenceSession:
    """Loads a graph, given as bytes or by its path. A session may be run from several threads."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # The arena would keep for good the memory of the largest batch ever seen.
    options.enable_cpu_mem_arena = False
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    # The fused operator takes several times as long as the two that it replaces.
    slower = ["SkipLayerNormFusion"]
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"], disabled_optimizers=slower)

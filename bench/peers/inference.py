"""ONNX Runtime on a file that exportOnnx wrote."""

import onnxruntime
from harness import measure_median_milliseconds


def time_onnx_runtime(model, inputs, thread_count, warmups, repeats):
    """Returns the median time of one run in milliseconds, and the probabilities."""
    options = onnxruntime.SessionOptions()
    # The default counts the host's cores, which a container may not have.
    options.intra_op_num_threads = thread_count
    session = onnxruntime.InferenceSession(model.tobytes(), options)

    def run_inference():
        return session.run(["probabilities"], {"input": inputs})[0]

    return {"milliseconds": measure_median_milliseconds(run_inference, warmups, repeats), "probabilities": run_inference().ravel()}

"""Runs one peer function for harness.ts: the request comes on standard input, the result goes out as JSON."""

import contextlib
import importlib
import json
import statistics
import sys
import time

import numpy as np


def measure_median_milliseconds(operation, warmups=2, repeats=7):
    """Calls `operation` `warmups` times untimed, and returns the median time of `repeats` further calls."""
    for _ in range(warmups):
        operation()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        operation()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


if __name__ == "__main__":
    request = json.load(sys.stdin)
    arrays = {file["key"]: np.fromfile(file["path"], file["type"]).reshape(file["shape"]) for file in request["files"]}
    with contextlib.redirect_stdout(sys.stderr):
        function = getattr(importlib.import_module(request["script"]), request["name"])
        result = function(**request["settings"], **arrays)
    json.dump(result, sys.stdout, default=lambda array: array.tolist())

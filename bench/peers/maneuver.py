"""The peer of @mi/maneuver: scikit-learn's gradient boosting on causal window statistics."""

import time

import numpy as np
from harness import measure_median_milliseconds
from scipy.ndimage import maximum_filter1d, minimum_filter1d
from sklearn.ensemble import HistGradientBoostingClassifier


def compute_features(frames, sample_rate):
    """Each signal's value, half-second change, and mean, minimum and maximum over the last 1, 4 and 10 s."""
    indices = np.arange(len(frames))
    columns = [frames, frames - frames[np.maximum(0, indices - max(1, round(sample_rate / 2)))]]
    sums = np.vstack([np.zeros(frames.shape[1]), np.cumsum(frames, 0)])
    for seconds in (1, 4, 10):
        length = max(1, round(seconds * sample_rate))
        starts = np.maximum(0, indices + 1 - length)
        columns.append((sums[indices + 1] - sums[starts]) / (indices + 1 - starts)[:, None])
        for extremum_filter in (minimum_filter1d, maximum_filter1d):
            columns.append(extremum_filter(frames, length, axis=0, mode="nearest", origin=(length - 1) // 2))
    return np.hstack(columns)


def predict_held_out(frames, lengths, targets, folds, sample_rate):
    """Returns each frame's class probabilities from a model that was fitted without its log's fold."""
    logs = np.split(np.nan_to_num(frames), np.cumsum(lengths)[:-1])
    features = np.vstack([compute_features(log, sample_rate) for log in logs])
    targets, frame_folds = np.array(targets), np.repeat(folds, lengths)
    probabilities = np.zeros((len(targets), targets.max() + 1))
    fit_seconds = []
    for fold in set(folds):
        is_test = frame_folds == fold
        model = HistGradientBoostingClassifier(max_depth=4, max_iter=60, class_weight="balanced", random_state=0)
        start = time.perf_counter()
        model.fit(features[~is_test], targets[~is_test])
        fit_seconds.append(time.perf_counter() - start)
        probabilities[is_test] = model.predict_proba(features[is_test])
    return {
        "probabilities": probabilities,
        "fitMilliseconds": 1000 * np.mean(fit_seconds),
        "stepMilliseconds": measure_median_milliseconds(lambda: model.predict_proba(features[:1]), warmups=5, repeats=31),
    }

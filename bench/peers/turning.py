"""Peers of @mi/turning: hmmlearn for the time of a live decision, and scikit-learn for accuracy on KITTI."""

import numpy as np
from harness import measure_median_milliseconds
from hmmlearn.hmm import GMMHMM
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


def score_window(start, transitions, weights, means, covariances, window):
    """Scores one short window with one model, by the faster of hmmlearn's two implementations."""
    times = []
    for implementation in ("log", "scaling"):
        model = GMMHMM(len(start), len(weights[0]), covariance_type="full", implementation=implementation)
        model.startprob_, model.transmat_, model.weights_ = map(np.array, (start, transitions, weights))
        model.means_, model.covars_ = np.array(means), np.array(covariances)
        times.append(measure_median_milliseconds(lambda: model.score(window), warmups=50, repeats=501))
    return {"milliseconds": min(times), "logLikelihood": model.score(window)}


def predict_held_out(windows, labels, drives):
    """Labels each window of [frames, signals] from its mean, standard deviation and last value, with its drive held out."""
    features = [np.concatenate([np.mean(window, 0), np.std(window, 0), window[-1]]) for window in windows]
    peers = {
        "scikit-learn logistic regression": LogisticRegression(class_weight="balanced"),
        "scikit-learn SVM": SVC(class_weight="balanced"),
    }
    return {
        name: cross_val_predict(make_pipeline(StandardScaler(), peer), features, labels, groups=drives, cv=LeaveOneGroupOut())
        for name, peer in peers.items()
    }

"""scikit-learn's closest regressors. No library has a growing and pruning RBF network."""

import numpy as np
from harness import measure_median_milliseconds
from sklearn.compose import TransformedTargetRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def fit_perceptron(unit_count, inputs, targets, test_inputs, test_targets):
    network = MLPRegressor(hidden_layer_sizes=(unit_count,), activation="tanh", solver="lbfgs", random_state=1)
    model = TransformedTargetRegressor(make_pipeline(StandardScaler(), network), transformer=StandardScaler())
    milliseconds = measure_median_milliseconds(lambda: model.fit(inputs, targets), warmups=1, repeats=3)
    return {"milliseconds": milliseconds, "error": np.sqrt(np.mean((model.predict(test_inputs) - test_targets) ** 2))}

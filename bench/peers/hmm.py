"""hmmlearn, dynamax and pomegranate on the work of suites/hmm.ts, all in float64.

Each `prepare_*` function returns three functions. `fit(iteration_count)` returns a model. `score(model)` returns the
log-likelihood of all sequences under that model, by default the initial one. `score_each()` returns the same for the
initial model, with one call per sequence.
"""

import logging

import numpy as np
from harness import measure_median_milliseconds

logging.disable(logging.WARNING)


def prepare_hmmlearn(implementation, sequences, start, transitions, weights, means, covariances):
    from hmmlearn.hmm import GMMHMM, GaussianHMM

    sequence_count, frame_count, dimension_count = sequences.shape
    data = (sequences.reshape(-1, dimension_count), [frame_count] * sequence_count)
    state_count, mixture_count = weights.shape
    options = {
        "covariance_type": "full" if covariances.ndim == 4 else "diag",
        "tol": -np.inf,
        "init_params": "",
        "implementation": implementation,
    }

    def create_model(iteration_count):
        if mixture_count == 1:
            model = GaussianHMM(state_count, n_iter=iteration_count, **options)
            model.means_, model.covars_ = means[:, 0].copy(), covariances[:, 0].copy()
        else:
            model = GMMHMM(state_count, mixture_count, n_iter=iteration_count, **options)
            model.weights_, model.means_, model.covars_ = weights.copy(), means.copy(), covariances.copy()
        model.startprob_, model.transmat_ = start.copy(), transitions.copy()
        return model

    initial_model = create_model(0)
    return (
        lambda iteration_count: create_model(iteration_count).fit(*data),
        lambda model=initial_model: model.score(*data),
        lambda: sum(initial_model.score(sequence) for sequence in sequences),
    )


def prepare_dynamax(sequences, start, transitions, weights, means, covariances):
    import jax

    jax.config.update("jax_enable_x64", True)
    from dynamax.hidden_markov_model import DiagonalGaussianHMM, GaussianHMM, GaussianMixtureHMM

    state_count, mixture_count, dimension_count = means.shape
    if mixture_count > 1:
        hmm = GaussianMixtureHMM(state_count, mixture_count, dimension_count)
        emissions = {"emission_weights": weights, "emission_means": means, "emission_covariances": covariances}
    elif covariances.ndim == 4:
        hmm = GaussianHMM(state_count, dimension_count)
        emissions = {"emission_means": means[:, 0], "emission_covariances": covariances[:, 0]}
    else:
        hmm = DiagonalGaussianHMM(state_count, dimension_count)
        emissions = {"emission_means": means[:, 0], "emission_scale_diags": np.sqrt(covariances[:, 0])}
    arrays = jax.device_put({"initial_probs": start, "transition_matrix": transitions, **emissions})
    initial_parameters, properties = hmm.initialize(jax.random.PRNGKey(0), **arrays)
    batch = jax.device_put(sequences)

    # The whole of each call is compiled once, in the untimed warm-up.
    @jax.jit(static_argnums=2)
    def run_em(parameters, frames, iteration_count):
        return hmm.fit_em(parameters, properties, frames, num_iters=iteration_count, verbose=False)[0]

    @jax.jit
    def compute_log_likelihood(parameters, frames):
        return jax.vmap(lambda sequence: hmm.marginal_log_prob(parameters, sequence))(frames).sum()

    score_sequence = jax.jit(hmm.marginal_log_prob)
    separate_sequences = list(batch)
    return (
        lambda iteration_count: jax.block_until_ready(run_em(initial_parameters, batch, iteration_count)),
        lambda parameters=initial_parameters: float(compute_log_likelihood(parameters, batch)),
        lambda: sum(float(score_sequence(initial_parameters, sequence)) for sequence in separate_sequences),
    )


def prepare_pomegranate(sequences, start, transitions, weights, means, covariances):
    import torch
    from pomegranate.distributions import Normal
    from pomegranate.gmm import GeneralMixtureModel
    from pomegranate.hmm import DenseHMM

    torch.set_default_dtype(torch.float64)
    torch.set_grad_enabled(False)
    batch = torch.tensor(sequences)
    covariance_type = "full" if covariances.ndim == 4 else "diag"

    def create_distribution(state):
        components = [
            Normal(torch.tensor(mean), torch.tensor(covariance), covariance_type=covariance_type)
            for mean, covariance in zip(means[state], covariances[state])
        ]
        return components[0] if len(components) == 1 else GeneralMixtureModel(components, torch.tensor(weights[state]))

    def create_model():
        distributions = [create_distribution(state) for state in range(len(start))]
        chain = {"edges": torch.tensor(transitions), "starts": torch.tensor(start), "ends": torch.ones(len(start))}
        return DenseHMM(distributions, **chain, check_data=False)

    def fit_model(iteration_count):
        # The model has no end state, so its end probabilities are reset after each update.
        model = create_model()
        for _ in range(iteration_count):
            model.summarize(batch)
            model.from_summaries()
            model.ends.zero_()
        return model

    initial_model = create_model()
    return (
        fit_model,
        lambda model=initial_model: float(model.log_probability(batch).sum()),
        lambda: sum(float(initial_model.log_probability(sequence[None])) for sequence in batch),
    )


PEERS = {
    "hmmlearn": [lambda **arrays: prepare_hmmlearn("log", **arrays), lambda **arrays: prepare_hmmlearn("scaling", **arrays)],
    "dynamax": [prepare_dynamax],
    "pomegranate": [prepare_pomegranate],
}

# A call that takes longer than this is timed once.
MAX_REPEATED_MILLISECONDS = 300


def measure_operation(operation, is_compiled):
    """Returns the median time of `operation` in milliseconds, and its result. A first call that compiles is not timed."""
    results = []
    milliseconds = measure_median_milliseconds(lambda: results.append(operation()), int(is_compiled), 1)
    if milliseconds < MAX_REPEATED_MILLISECONDS:
        milliseconds = measure_median_milliseconds(operation, 0, 5)
    return milliseconds, results[-1]


def measure_peers(iteration_count, **arrays):
    """Times fitting and scoring with every peer, and with both of hmmlearn's implementations."""
    results = {"fit": [], "score": [], "scoreEach": []}
    for name, variants in PEERS.items():
        for prepare in variants:
            fit, score, score_each = prepare(**arrays)
            for task, operation in {"score": score, "scoreEach": score_each, "fit": lambda: fit(iteration_count)}.items():
                milliseconds, result = measure_operation(operation, name == "dynamax")
                log_likelihood = score(result) if task == "fit" else result
                results[task].append({"name": name, "milliseconds": milliseconds, "logLikelihood": log_likelihood})
    return results

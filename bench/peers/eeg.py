"""The peers of suites/eeg.ts. Each also receives our result, and returns its difference from the peer's."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count

import numpy as np
from harness import measure_median_milliseconds
from scipy import fft, linalg, signal


def time_fastest(candidates, **timing):
    times = {name: measure_median_milliseconds(operation, **timing) for name, operation in candidates.items()}
    name = min(times, key=times.get)
    others = [f"{other} {time:.0f} ms" for other, time in times.items() if other != name]
    return {"name": name, "milliseconds": times[name], "others": others}


def compute_relative_error(ours, expected):
    return float(np.abs(ours - expected).max() / np.abs(expected).max())


def run_on_all_cores(operation):
    with fft.set_workers(cpu_count()):
        return operation()


def time_fir(sample_rate, data, ours, timing):
    import mne

    mne.set_log_level("ERROR")
    taps = mne.filter.create_filter(None, sample_rate, 1, 49)
    candidates = {
        "MNE": lambda: run_on_all_cores(lambda: mne.filter.filter_data(data, sample_rate, 1, 49)),
        "oaconvolve with defaults": lambda: signal.oaconvolve(data, taps[None], "same", axes=1),
        "oaconvolve with FFT workers": lambda: run_on_all_cores(lambda: signal.oaconvolve(data, taps[None], "same", axes=1)),
    }
    return {**time_fastest(candidates, **timing), "error": compute_relative_error(ours, candidates["MNE"]())}


def time_iir(sample_rate, data, ours, timing):
    def run_peer():
        return signal.sosfiltfilt(signal.butter(4, [1, 49], "bandpass", fs=sample_rate, output="sos"), data)

    return {**time_fastest({"SciPy": run_peer}, **timing), "error": compute_relative_error(ours, run_peer())}


def time_welch(sample_rate, data, ours, timing):
    def run_peer():
        return run_on_all_cores(lambda: signal.welch(data, sample_rate, nperseg=2 * sample_rate)[1])

    return {**time_fastest({"SciPy": run_peer}, **timing), "error": compute_relative_error(ours, run_peer())}


def time_resample(sample_rate, target_rate, data, ours, timing):
    def run_peer():
        means = data.mean(axis=1, keepdims=True)
        return signal.resample_poly(data - means, target_rate, sample_rate, axis=1, padtype="antireflect") + means

    fastest = time_fastest({"SciPy": lambda: signal.resample_poly(data, target_rate, sample_rate, axis=1)}, **timing)
    return {**fastest, "error": compute_relative_error(ours, run_peer())}


def compute_amari_distance(unmixing, mixing):
    """Returns a distance from 0 to 1, which is 0 if `unmixing @ mixing` is a scaled permutation matrix."""
    product = np.abs(unmixing @ mixing)
    size = len(product)
    return float(sum((product.sum(axis) / product.max(axis) - 1).sum() for axis in (0, 1)) / (2 * size * (size - 1)))


def time_fastica(tolerance, data, mixing, ours):
    from sklearn.decomposition import FastICA

    samples = np.ascontiguousarray(data.T)

    def run_peer():
        return FastICA(tol=tolerance, whiten_solver="eigh", random_state=0).fit(samples).components_

    return {**time_fastest({"scikit-learn": run_peer}), "amari": compute_amari_distance(run_peer(), mixing), "ourAmari": compute_amari_distance(ours, mixing)}


def time_infomax(tolerance, data, mixing, ours):
    from mne.preprocessing import infomax as mne_infomax
    from picard import picard

    unmixings = {}

    def run_picard():
        whitening, rotation, _ = picard(data, ortho=False, extended=True, tol=tolerance, fastica_it=10, random_state=0)
        unmixings["Picard"] = rotation @ whitening

    def run_mne():
        centered = data - data.mean(axis=1, keepdims=True)
        values, vectors = linalg.eigh(np.cov(centered))
        whitening = (vectors / np.sqrt(values)).T
        unmixings["MNE"] = mne_infomax((whitening @ centered).T, extended=True, random_state=0, verbose=False) @ whitening

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        timings = [time_fastest({"Picard": run_picard}, warmups=1, repeats=1), time_fastest({"MNE": run_mne}, warmups=0, repeats=1)]
    best = min(timings, key=lambda timing: timing["milliseconds"])
    return {**best, "amari": compute_amari_distance(unmixings[best["name"]], mixing), "ourAmari": compute_amari_distance(ours, mixing)}


def compute_fbcsp_features(data, labels, filters):
    """The paper's FBCSP, written for speed: one transform per trial, one band per thread, and features from covariances."""
    sample_count, half_length = data.shape[-1], max(len(taps) for taps in filters) // 2
    padded = np.pad(data, ((0, 0), (0, 0), (half_length, half_length)), "reflect", reflect_type="odd")
    size = fft.next_fast_len(padded.shape[-1], real=True)
    spectrum = fft.rfft(padded, size, workers=-1)

    def compute_band_features(taps):
        start = half_length + len(taps) // 2
        band = fft.irfft(spectrum * fft.rfft(taps, size), size, overwrite_x=True)[..., start : start + sample_count]
        means = band.mean(axis=-1)
        covariances = band @ band.transpose(0, 2, 1) / sample_count - means[:, :, None] * means[:, None, :]
        normalized = covariances / np.trace(covariances, axis1=1, axis2=2)[:, None, None]
        features = []
        for label in np.unique(labels):
            class_mean, rest_mean = normalized[labels == label].mean(axis=0), normalized[labels != label].mean(axis=0)
            weights = linalg.eigh(class_mean, class_mean + rest_mean)[1][:, [-1, -2, -3, 2, 1, 0]]
            variances = (covariances @ weights * weights).sum(axis=1)
            features.append(np.log(variances / variances.sum(axis=1, keepdims=True)))
        return np.hstack(features)

    with ThreadPoolExecutor(cpu_count()) as pool:
        return np.hstack(list(pool.map(compute_band_features, filters)))


def time_fbcsp(sample_rate, bands, data, labels, ours):
    from mne.filter import create_filter
    from threadpoolctl import threadpool_limits

    filters = [create_filter(None, sample_rate, low, high, verbose=False) for low, high in bands]
    with threadpool_limits(1):
        timing = time_fastest({"NumPy": lambda: compute_fbcsp_features(data, labels, filters)}, warmups=1, repeats=5)
    return {**timing, "error": compute_relative_error(ours, compute_fbcsp_features(data, labels, filters))}


def compute_infomax_loss(unmixing, data):
    """The negative log-likelihood per sample of extended Infomax, with sources scaled to unit variance."""
    sources = unmixing @ (data - data.mean(axis=1, keepdims=True))
    deviations = sources.std(axis=1, keepdims=True)
    sources, tanh = sources / deviations, np.tanh(sources / deviations)
    signs = np.sign((1 - tanh**2).mean(axis=1) - (tanh * sources).mean(axis=1))
    log_cosh = (np.logaddexp(sources, -sources) - np.log(2)).mean(axis=1)
    return float(len(sources) / 2 + signs @ log_cosh - np.linalg.slogdet(unmixing / deviations)[1])


def get_picard_options(tolerance):
    return {"ortho": False, "extended": True, "tol": tolerance, "fastica_it": 10}


def time_recorded_infomax(tolerance, data, ours):
    from picard import picard

    result = {}

    def run_peer():
        whitening, rotation, _, iterations = picard(data, **get_picard_options(tolerance), random_state=0, return_n_iter=True)
        result.update(unmixing=rotation @ whitening, iterations=iterations)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        timing = time_fastest({"Picard": run_peer}, warmups=0, repeats=1)
    losses = {"loss": compute_infomax_loss(result["unmixing"], data), "ourLoss": compute_infomax_loss(ours, data)}
    return {**timing, **losses, "iterations": result["iterations"]}


def time_cleaning(sample_rate, component_count, tolerance, max_iteration_count, data):
    """Times the steps of cleanRecording in MNE, without the detection of bad channels and artifact components."""
    import mne

    mne.set_log_level("ERROR")
    fit_params = get_picard_options(tolerance)
    ica = mne.preprocessing.ICA(component_count, method="picard", fit_params=fit_params, max_iter=max_iteration_count, random_state=0)

    def run_peer():
        raw = mne.io.RawArray(data * 1e-6, mne.create_info(len(data), sample_rate, "eeg"))
        raw.notch_filter(50).filter(1, 49).set_eeg_reference("average")
        ica.fit(raw).apply(raw, exclude=[0])

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        milliseconds = measure_median_milliseconds(run_peer, warmups=0, repeats=1)
    return {"name": "MNE with Picard", "milliseconds": milliseconds, "others": [f"peer {ica.n_iter_} iterations"]}


def time_tangent_space(covariances, ours):
    from pyriemann.tangentspace import TangentSpace
    from threadpoolctl import threadpool_limits

    def run_peer():
        return TangentSpace().fit_transform(covariances[:, 0])

    def run_single_threaded():
        with threadpool_limits(1):
            run_peer()

    timing = time_fastest({"pyRiemann": run_peer, "pyRiemann on one BLAS thread": run_single_threaded}, warmups=1, repeats=3)
    expected = run_peer()
    # Inner products do not depend on the basis, which differs between the libraries.
    return {**timing, "error": compute_relative_error(ours @ ours.T, expected @ expected.T)}


def time_morlet(sample_rate, frequencies, data, ours):
    from mne.time_frequency import tfr_array_morlet

    def run_peer(job_count=1):
        return tfr_array_morlet(data, sample_rate, frequencies, output="avg_power", n_jobs=job_count, verbose=False)

    timing = time_fastest({"MNE": run_peer, "MNE with n_jobs": lambda: run_peer(cpu_count())}, warmups=1, repeats=2)
    return {**timing, "error": compute_relative_error(ours, run_peer())}


def score_recentered_tangent_space(paths, subjects, start, end):
    """Leaves each subject out in turn. Returns the accuracies of pyRiemann's recentered tangent space with logistic regression."""
    import mne
    from pyriemann.estimation import Covariances
    from pyriemann.tangentspace import TangentSpace
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import LeaveOneGroupOut, cross_val_score

    mne.set_log_level("ERROR")
    covariances, labels, groups = [], [], []
    for path, subject in zip(paths, subjects):
        raw = mne.io.read_raw_edf(path, preload=True).filter(8, 30)
        events, _ = mne.events_from_annotations(raw, {"T1": 1, "T2": 2})
        epochs = mne.Epochs(raw, events, tmin=start, tmax=end - 1 / raw.info["sfreq"], baseline=None, preload=True)
        covariances.extend(Covariances("oas").transform(epochs.get_data(units="uV")))
        labels.extend(epochs.events[:, 2])
        groups.extend([subject] * len(epochs))
    covariances, groups = np.array(covariances), np.array(groups)
    vectors = np.zeros((len(groups), covariances.shape[1] * (covariances.shape[1] + 1) // 2))
    for subject in np.unique(groups):
        # The tangent space at a subject's own Riemannian mean is recentering, followed by the tangent space at the identity.
        vectors[groups == subject] = TangentSpace().fit_transform(covariances[groups == subject])
    return cross_val_score(LogisticRegression(max_iter=1000), vectors, labels, groups=groups, cv=LeaveOneGroupOut()).tolist()

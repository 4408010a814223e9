"""Fits one unit's rates, and its threads' shares, to whole models' latencies.

A unit with few latencies keeps its rates in about the proportions of a relative's. An NPU reads
weights while it multiplies, so its `weight` is only the part of that time which is not hidden. A
decoder's step hides nothing, and pays `streamed` too.
"""

import re
from collections.abc import Sequence

import numpy as np
from scipy.optimize import lsq_linear, nnls

from devices.kernels import dense_outputs
from protocol import Work
from tools.refit.reference import Run

TIMES = (
    "mac_s",
    "depthwise_s",
    "grouped_s",
    "dense_s",
    "weight_s",
    "output_s",
    "dense_output_s",
    "streamed_s",
    "head_s",
    "call_s",
)
MAC, DEPTHWISE, GROUPED, DENSE, WEIGHT, OUTPUT, DENSE_OUTPUT, STREAMED, HEAD, CALL = range(10)
SHARES = {
    "parallel": [MAC, DEPTHWISE],
    "grouped_parallel": [GROUPED],
    "memory_parallel": [WEIGHT, OUTPUT],
}
_NOISE = 0.15
"""The usual error of a price. Rows much further off than this count for less."""
_LEANING = 0.15
"""Doubling one of a relative's rates costs as much as one row that is this far off."""
_ROUNDS = 12


def counts(work: Work) -> list[float]:
    """What each of the `TIMES` multiplies."""
    special = [work.kernel_depthwise, work.kernel_grouped, work.kernel_dense]
    moved = [work.kernel_weights, work.kernel_outputs, dense_outputs(work), work.kernel_streamed]
    return [work.kernel_macs - sum(special), *special, *moved, work.kernel_heads, 1]


def least_squares(features, targets, floors, prior=None, known=0, votes=1):
    """Robust least squares on relative error, at or above `floors`, leaning towards `prior`.

    `known` is the part of each target that is already priced. `votes` is how much each counts.
    """
    weights = 1 / targets
    norms = np.linalg.norm(features * weights[:, None], axis=0)
    norms[norms == 0] = 1
    found = prior
    if prior is not None and np.any(known):
        # Transformers fall into slow and fast kinds: start from the kind that the relative has.
        weights = _weights(known + features @ prior, targets)
    for _ in range(_ROUNDS):
        weights = weights * np.sqrt(votes)
        matrix = features * weights[:, None]
        wanted = (targets - known - features @ floors) * weights
        if prior is not None:
            # Halving a rate costs as much as doubling it. One that the relative lacks is held as
            # if it gave a twentieth of the time.
            least = 0.05 * np.sqrt(len(targets)) / norms
            spread = np.maximum(np.sqrt(prior * found), least)
            matrix = np.vstack([matrix, np.diag(_LEANING / spread)])
            wanted = np.concatenate([wanted, _LEANING * (prior - floors) / spread])
        found = floors + nnls(matrix / norms, wanted)[0] / norms
        weights = _weights(known + features @ found, targets)
    return found


def _weights(priced, targets):
    outlying = np.log(priced / targets) / (2 * _NOISE)
    return 1 / np.sqrt(priced * targets * (1 + outlying**2))


def fit_times(runs: Sequence[Run], floors, relative=None):
    """The `TIMES` of one core or accelerator, from CNNs. An NPU's transformers then give the rest."""
    features = _with_outputs(np.array([counts(run.work) for run in runs]))
    seconds = np.array([run.seconds for run in runs])
    is_cnn = features[:, DENSE] == 0
    on_cpu = runs[0].setting.unit == "cpu"
    seen = [kind for kind in range(len(TIMES)) if features[is_cnn, kind].any()]
    free = [kind for kind in seen if kind != STREAMED and not (on_cpu and kind == CALL)]

    prior = None
    if relative is not None:
        prior = relative * np.median(seconds[is_cnn] / (features[is_cnn] @ relative))
    # A depthwise multiply-add is fitted as an ordinary one plus an extra, so it is never cheaper.
    folded = features[is_cnn]
    folded[:, MAC] += folded[:, DEPTHWISE]
    times = np.zeros(len(TIMES))
    times[free] = least_squares(
        folded[:, free],
        seconds[is_cnn],
        floors[free],
        None if prior is None else prior[free],
    )
    times[DEPTHWISE] += times[MAC]
    if GROUPED not in free:
        times[GROUPED] = prior[GROUPED] if on_cpu and prior is not None else times[MAC]

    products = [DENSE, DENSE_OUTPUT, HEAD]
    is_decoder = features[:, STREAMED] > features[:, :WEIGHT].sum(axis=1) / 2
    is_encoder = ~is_cnn & ~is_decoder
    if is_encoder.any():
        # A product's multiply-add is no cheaper than a convolution's, which uses the same kernel.
        times[products] = least_squares(
            features[is_encoder][:, products],
            seconds[is_encoder],
            np.array([times[MAC], 0, 0]),
            None if prior is None else prior[products],
            known=features[is_encoder] @ times,
            votes=votes_of([run for run, is_in in zip(runs, is_encoder, strict=True) if is_in]),
        )
    elif relative is not None:
        times[products] = relative[products] * times[MAC] / relative[MAC]
    if is_decoder.any():
        beyond_s = seconds[is_decoder] - features[is_decoder] @ times
        times[STREAMED] = np.median(beyond_s / features[is_decoder, STREAMED])
    return times


def votes_of(runs: Sequence[Run]):
    """Each family counts as one row, since its members are slow or fast together."""
    families = [run.family for run in runs]
    return np.array([1 / families.count(family) for family in families])


def _with_outputs(features):
    """A CNN with no count of activations takes the median of the others, for each multiply-add."""
    macs = features[:, :WEIGHT].sum(axis=1)
    is_cnn = features[:, DENSE] == 0
    known = is_cnn & (features[:, OUTPUT] > 0)
    usual = np.median(features[known, OUTPUT] / macs[known])
    features[is_cnn & ~known, OUTPUT] = usual * macs[is_cnn & ~known]
    return features


def clusters_in(cores: str) -> list[str]:
    """Such as ["large", "med"]."""
    return re.findall("[a-z]+", cores)


def fit_slowdowns(runs: Sequence[Run]) -> dict[str, float]:
    """The median time of one core of each of a phone's clusters against a large one's."""
    large_s = {(run.model, run.setting): run.seconds for run in runs if run.cores == "1large"}
    ratios: dict[str, list[float]] = {}
    for run in runs:
        if run.cores and run.threads == 1:
            ratio = run.seconds / large_s[run.model, run.setting]
            ratios.setdefault(clusters_in(run.cores)[0], []).append(ratio)
    return {cluster: float(np.median(ratios[cluster])) for cluster in sorted(ratios)}


def fit_shares(runs: Sequence[Run], times, slowdowns: dict[str, float]) -> dict[str, float]:
    """The parallel shares, from how much each model gains over one of its fastest cores.

    Small cores are left out, as threads take them last.
    """
    alone_s = {(run.model, run.cores): run.seconds for run in runs if run.threads == 1}
    rows = []
    gains = []
    for run in runs:
        if run.threads > 1 and "small" not in run.cores:
            used = clusters_in(run.cores)
            ratio = run.seconds / alone_s[run.model, f"1{used[0]}"]
            saved = 1 - slowdowns[used[-1]] / slowdowns[used[0]] / run.threads
            parts = np.array(counts(run.work)) * times
            rows.append(
                [parts[kinds].sum() / parts.sum() * saved / ratio for kinds in SHARES.values()]
            )
            gains.append((1 - ratio) / ratio)
    if not rows:
        return {}
    matrix = np.array(rows)
    shares = lsq_linear(matrix, gains, bounds=(0, 1), method="bvls").x
    return {
        name: float(share if column.any() else shares[0])
        for name, share, column in zip(SHARES, shares, matrix.T, strict=True)
    }

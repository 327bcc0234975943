# mypy: disable-error-code="import-not-found,import-untyped"
"""The steps of `choi` in NumPy and scikit-learn. Reads JSON on stdin and writes JSON on stdout."""

import json
import sys
import time
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.mixture import GaussianMixture

Floats = NDArray[np.float32]


def clusters_within(cells: Floats, reach: float, most: int) -> tuple[Floats, Floats] | None:
    """The means and sizes of hard clusters, or None if there would be too many."""
    means = np.zeros((most, cells.shape[1]), np.float32)
    sizes = np.zeros(most, np.float32)
    means[0], count = cells[0], 1
    for sample in cells:
        offsets = means[:count] - sample
        distances = np.einsum("ij,ij->i", offsets, offsets)
        nearest = int(distances.argmin())
        if distances[nearest] >= reach * reach:
            if count == most:
                return None
            nearest, count = count, count + 1
        sizes[nearest] += 1
        means[nearest] += (sample - means[nearest]) / sizes[nearest]
    return means[:count], sizes[:count]


def fit(cells: Floats, maps: Floats, columns: int, settings: dict[str, Any]) -> tuple[Any, int]:
    """The Gaussian process, and how many clusters it was fitted on."""
    reach = settings["new_cluster_distance"] * float(np.sqrt(cells.var(axis=0).sum()))
    while (found := clusters_within(cells, reach, settings["most_clusters"])) is None:
        reach *= 1.1
    means = found[0][found[1] >= settings["smallest_cluster"]]
    mixture = GaussianMixture(
        len(means),
        means_init=means,
        init_params="random_from_data",
        max_iter=settings["iterations"],
        tol=0,
        reg_covar=1e-4,
        random_state=0,
    )
    weights = mixture.fit(cells).predict_proba(cells)
    weights = weights[:, weights.sum(axis=0) >= settings["smallest_cluster"]]
    weights /= weights.sum(axis=0)
    peaks = (weights.T @ maps - maps.mean(axis=0)).argmax(axis=1)
    points = (np.c_[peaks % columns, peaks // columns] + 0.5) / [columns, maps.shape[1] / columns]
    kernel = kernels.ConstantKernel() * kernels.RBF() + kernels.WhiteKernel(0.02)
    process = GaussianProcessRegressor(kernel, normalize_y=True)
    return process.fit(weights.T @ cells, points), len(points)


def main() -> None:
    warnings.simplefilter("ignore")
    given = json.load(sys.stdin)
    cells = np.array(given["cells"], np.float32)
    maps = np.array(given["maps"], np.float32)[given["frames"]]
    seconds = []
    for _ in range(given["runs"]):
        started = time.perf_counter()
        process, clusters = fit(cells, maps, given["columns"], given["settings"])
        seconds.append(time.perf_counter() - started)
    gaze = process.predict(cells).tolist()
    json.dump({"seconds": min(seconds), "clusters": clusters, "gaze": gaze}, sys.stdout)


if __name__ == "__main__":
    main()

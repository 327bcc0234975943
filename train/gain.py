"""Gives the estimates their true scale.

Doubt draws a trained network's answer towards the usual gaze. That is its best guess for one eye in
one frame, but a calibration starts from both eyes in many frames.
"""

from network import ANGLE_RAD, LAYERS, Weights, estimate
from rendered import People


def with_true_scale(weights: Weights, people: People) -> Weights:
    """Stretches the angles about their mean, until a person's vary as much as their gaze does."""
    found = estimate(weights, people.pictures, people.angles("head")).angles[:, people.open]
    gaze = people.angles("gaze")[:, people.open] / ANGLE_RAD
    gain = (gaze.var(1).mean(0) / found.var(1).mean(0)).sqrt()

    last = LAYERS[-1]
    matrix, bias, head_matrix, head_bias = (
        part.clone() for name in (last.name, last.head.name) for part in weights[name]
    )
    for axis in range(2):
        for part in matrix, bias, head_matrix, head_bias:
            part[axis] *= gain[axis]
    bias[:2] += gaze.mean((0, 1)) - gain * found.mean((0, 1))
    # The logarithms of the deviations follow the angles.
    bias[2:4] += gain.log()
    return weights | {last.name: (matrix, bias), last.head.name: (head_matrix, head_bias)}

"""What training makes small: the error that is left after a personal fit."""

import torch  # type: ignore[import-not-found, unused-ignore]
from network import ANGLE_RAD, Estimate
from rendered import People
from torch.nn import functional  # type: ignore[import-not-found, unused-ignore]

# The ridge's penalty, for features with a deviation of 1.
PENALTY = 3.0
# A calibration's targets are never exact.
TARGET_NOISE_RAD = 0.02


def distance(miss: torch.Tensor) -> torch.Tensor:
    return (miss.square().sum(-1) + 1e-4).sqrt()


def misses_after_fit(
    found: Estimate, people: People, fitted: slice, noise_rad: float
) -> torch.Tensor:
    """Corrects each person's angles by a ridge on some frames, each left out of its own fit."""
    embedding = found.embedding / found.embedding[:, people.open].std((0, 1))
    features = torch.cat([found.angles, embedding], -1)
    features = features - features[:, fitted].mean(1, keepdim=True)
    miss = people.angles("gaze") / ANGLE_RAD - found.angles
    known = features[:, fitted]
    noise = torch.randn_like(miss[:, fitted]) * (noise_rad / ANGLE_RAD)
    targets = miss[:, fitted] + noise

    gram = known.mT @ known + PENALTY * torch.eye(known.shape[2])
    influence = features @ torch.linalg.solve(gram, known.mT) + 1 / known.shape[1]
    corrections = influence @ targets
    leverage = influence[:, fitted].diagonal(dim1=1, dim2=2)[..., None]
    left = miss - corrections
    left[:, fitted] = (targets - corrections[:, fitted]) / (1 - leverage) - noise
    return left


def loss(found: Estimate, people: People) -> torch.Tensor:
    miss = (people.angles("gaze") / ANGLE_RAD - found.angles)[:, people.open]
    # Nothing in a picture shows a person's constant miss, and each calibration takes it out.
    scatter = miss - miss.mean(1, keepdim=True)
    log_deviation = found.log_deviation[:, people.open]
    # A Laplace distribution, whose distance averages the square root of 3 deviations.
    surprise = 3**0.5 * distance(scatter / log_deviation.exp()) + log_deviation.sum(-1)

    is_open = torch.zeros_like(found.presence_logit)
    is_open[:, people.open] = 1
    presence = functional.binary_cross_entropy_with_logits(found.presence_logit, is_open)

    same, other = people.same_sitting, people.other_sittings
    after_one = misses_after_fit(found, people, same, TARGET_NOISE_RAD)
    after_many = misses_after_fit(found, people, other, TARGET_NOISE_RAD)
    fit = (
        0.3 * distance(after_one[:, same]).mean()
        + 0.3 * distance(after_one[:, other]).mean()
        + 0.6 * distance(after_many[:, same]).mean()
    )

    # Two pictures of one moment differ only in light and camera, which must not matter.
    relit = distance(miss[:, other][:, 0::2] - miss[:, other][:, 1::2]).mean()

    # Keeps the embedding's components apart, and near a deviation of 1.
    covariance = found.embedding[:, people.open].flatten(0, 1).T.cov()
    overlap = (covariance - torch.eye(len(covariance))).square().mean()
    return (
        0.1 * surprise.mean()
        + 0.08 * distance(miss).mean()
        + fit
        + 0.7 * relit
        + 0.3 * presence
        + 0.1 * overlap
    )

"""What training makes small: the error that is left after a personal fit."""

import torch  # type: ignore[import-not-found, unused-ignore]
from network import ANGLE_RAD, Estimate
from rendered import People
from torch.nn import functional  # type: ignore[import-not-found, unused-ignore]

# The ridge's penalty, for features with a deviation of 1.
PENALTY = 4.0
# A calibration's targets are never exact.
TARGET_NOISE_RAD = 0.02


def distance(miss: torch.Tensor) -> torch.Tensor:
    return (miss.square().sum(-1) + 1e-4).sqrt()


def misses_after_fit(
    found: Estimate, people: People, noise_rad: float
) -> tuple[torch.Tensor, torch.Tensor]:
    """Corrects each person's angles by a ridge on one sitting.

    Gives the misses in that sitting, each frame left out of its own fit, and in the others.
    """
    same, other = people.same_sitting, people.other_sittings
    embedding = found.embedding / found.embedding[:, people.open].std((0, 1))
    features = torch.cat([found.angles, embedding], -1)
    features = features - features[:, same].mean(1, keepdim=True)
    miss = people.angles("gaze") / ANGLE_RAD - found.angles
    fitted, frames = features[:, same], same.stop
    noise = torch.randn_like(miss[:, same]) * (noise_rad / ANGLE_RAD)
    targets = miss[:, same] + noise

    gram = fitted.mT @ fitted + PENALTY * torch.eye(features.shape[-1])
    influence = features @ torch.linalg.solve(gram, fitted.mT) + 1 / frames
    corrections = influence @ targets
    leverage = influence[:, same].diagonal(dim1=1, dim2=2)[..., None]
    left_out = (targets - corrections[:, same]) / (1 - leverage) - noise
    return left_out, (miss - corrections)[:, other]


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

    same, other = misses_after_fit(found, people, TARGET_NOISE_RAD)
    fit = 0.4 * distance(same).mean() + 0.6 * distance(other).mean()

    # Keeps the embedding's components apart, and near a deviation of 1.
    covariance = found.embedding[:, people.open].flatten(0, 1).T.cov()
    overlap = (covariance - torch.eye(len(covariance))).square().mean()
    return (
        0.1 * surprise.mean() + 0.15 * distance(miss).mean() + fit + 0.3 * presence + 0.1 * overlap
    )

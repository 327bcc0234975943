"""The model card's tables of errors on rendered people."""

import math

import torch  # type: ignore[import-not-found, unused-ignore]
from loss import misses_after_fit
from network import ANGLE_RAD, Weights, estimate
from rendered import People


def groups(people: People) -> dict[str, torch.Tensor]:
    """Which frames are of each group."""
    albedo, width = people.label("skin_albedo"), people.label("eye_width_px")
    return {
        "all": albedo > 0,
        "dark skin": albedo < 0.15,
        "middling skin": (albedo >= 0.15) & (albedo < 0.35),
        "light skin": albedo >= 0.35,
        "no glasses": people.label("glasses") == 0,
        "glasses": people.label("glasses") == 1,
        "children": people.label("child") == 1,
        "make-up": people.label("make_up") == 1,
        "epicanthic fold": people.label("fold") == 1,
        "eyes of 12 to 20 px": width < 20,
        "eyes of 20 to 35 px": (width >= 20) & (width < 35),
        "eyes of 35 to 60 px": width >= 35,
    }


def report(weights: Weights, people: People) -> str:
    found = estimate(weights, people.pictures, people.angles("head"))
    plain = people.angles("gaze") / ANGLE_RAD - found.angles
    fitted = misses_after_fit(found, people, people.same_sitting, noise_rad=0)
    is_seen = found.presence_logit[..., 0] > 0
    covered = slice(people.open.stop, None)

    heads = ["rendered people", "no calibration", "same sitting", "other sittings"]
    heads += ["open eyes missed", "covered eyes missed"]
    lines = [f"| {' | '.join(heads)} |", "|---" * len(heads) + "|"]
    for name, group in groups(people).items():
        misses = [
            plain[:, people.open][group[:, people.open]],
            fitted[:, people.same_sitting][group[:, people.same_sitting]],
            fitted[:, people.other_sittings][group[:, people.other_sittings]],
        ]
        wrong = [
            ~is_seen[:, people.open][group[:, people.open]],
            is_seen[:, covered][group[:, covered]],
        ]
        cells = [f"{math.degrees(ANGLE_RAD * miss.norm(dim=-1).mean()):.1f}°" for miss in misses]
        cells += [f"{share.float().mean():.1%}" for share in wrong]
        lines.append(f"| {name} | {' | '.join(cells)} |")
    return "\n".join(lines)

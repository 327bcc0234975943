# mypy: disable-error-code="import-not-found,import-untyped"
"""ETDQualitizer's measures of each target. Reads JSON on stdin and writes JSON on stdout."""

import json
import sys
from typing import Any

import numpy as np
from ETDQualitizer import DataQuality, ScreenConfiguration


def measure(target: dict[str, Any], screen: Any) -> list[float]:
    gaze = np.array([point or [np.nan, np.nan] for point in target["gaze"]])
    quality = DataQuality(gaze[:, 0], gaze[:, 1], target["seconds"], "pixels", screen)
    return [
        quality.accuracy(*screen.pix_to_deg(*target["target"]))[0],
        quality.precision_RMS_S2S()[0],
        quality.precision_STD()[0],
        quality.precision_BCEA()[0],
        quality.data_loss_from_invalid(),
        quality.effective_frequency(),
    ]


def main() -> None:
    given = json.load(sys.stdin)
    screen = ScreenConfiguration(*given["screen"])
    json.dump([measure(target, screen) for target in given["targets"]], sys.stdout)


if __name__ == "__main__":
    main()

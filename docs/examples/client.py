"""Sends webcam samples to Tacit, fetches their calibration, and applies it.

    python3 client.py URL TOKEN STUDY_ID RECORDING.json

The recording holds a `run` and its `batches`, as the API takes them. This prints the session's id
and each sample's gaze in screen pixels, as JSON. It needs only the standard library.
"""

import json
import math
import sys
import time
import urllib.request
from bisect import bisect_right
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def corrected(webcam: Json, correction: Json) -> Json | None:
    """A sample as its calibration reads it, or None if an eye that it needs is covered."""
    eye = correction["only_eye"]
    used = [0, 1] if eye is None else [eye, eye]
    head, eyes = webcam["head"], [webcam["eyes"][index] for index in used]
    estimates = [webcam["estimates"][index] for index in used if webcam.get("estimates")]
    if any(estimate["presence"] < 0.3 for estimate in estimates):
        return None
    if correction["mirrored"]:
        head = head | {key: -head[key] for key in ("yaw_rad", "roll_rad")}
        head["position"] = flipped(head["position"])
        eyes = [
            {
                "iris": flipped(eye["iris"]),
                "lids": [flipped(eye["lids"][index]) for index in (2, 1, 0, 5, 4, 3)],
                "grid": [row[::-1] for row in eye["grid"]],
            }
            for eye in eyes[::-1]
        ]
        estimates = [
            each | {"angles_rad": [-each["angles_rad"][0], each["angles_rad"][1]]}
            for each in estimates[::-1]
        ]
    return {"head": head, "eyes": eyes, "estimates": estimates}


def flipped(point: Json) -> Json:
    return point | {"x": -point["x"]}


def features(webcam: Json) -> list[float]:
    head, at = webcam["head"], webcam["head"]["position"]
    values = [at["x"] / at["z"], at["y"] / at["z"]]
    values += [head["yaw_rad"], head["pitch_rad"], head["roll_rad"]]
    for eye in webcam["eyes"]:
        values += [point[axis] for point in [eye["iris"], *eye["lids"]] for axis in "xy"]
        values += [(cell - 128) / 36 for row in eye["grid"] for cell in row]
    if eyes := webcam.get("estimates"):
        for axis in (0, 1):
            weights = [precision(eye, axis) for eye in eyes]
            angles = [eye["angles_rad"][axis] for eye in eyes]
            values.append(sum(w * a for w, a in zip(weights, angles, strict=True)) / sum(weights))
        values += [value / 32 for eye in eyes for value in eye["embedding"]]
    return values


def precision(eye: Json, axis: int) -> float:
    presence = min(max(eye["presence"], 0.01), 1)
    return float(presence / min(max(eye["deviation_rad"][axis], 0.001), 1) ** 2)


def drift(points: list[Json], time_ms: float, field: str) -> float:
    if not points:
        return 0.0
    index = bisect_right([point["time_ms"] for point in points], time_ms)
    before, after = points[max(index - 1, 0)], points[min(index, len(points) - 1)]
    span_ms = after["time_ms"] - before["time_ms"]
    share = (time_ms - before["time_ms"]) / span_ms if span_ms else 0.0
    return float(before[field] + share * (after[field] - before[field]))


def gaze(calibration: Json, sample: Json) -> tuple[float, float] | None:
    """Where a sample's eyes look, by a calibration whose model is `linear`."""
    webcam = sample["reading"].get("webcam")
    if webcam is None or (webcam := corrected(webcam, calibration["correction"])) is None:
        return None
    model, screen = calibration["parameters"], calibration["screen"]
    values, at = features(webcam), webcam["head"]["position"]

    def slope(axis: str) -> float:
        weights = model[axis]["weights"]
        terms = zip(weights, values[: len(weights)], strict=True)
        angle = model[axis]["intercept"] + sum(weight * value for weight, value in terms)
        angle += drift(model["drift"], sample["time_ms"], f"{axis}_rad")
        return math.tan(max(-1.4, min(1.4, angle)))

    x_mm = screen["width_mm"] / 2 - at["x"] + at["z"] * slope("horizontal")
    y_mm = at["y"] - 10 + at["z"] * slope("vertical")
    return (
        x_mm * screen["width_px"] / screen["width_mm"],
        y_mm * screen["height_px"] / screen["height_mm"],
    )


def main(url: str, token: str, study: str, recording_file: str) -> None:
    def call(path: str, body: Json | None = None) -> Json:
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"{url}/api/v1{path}", data, headers)
        with urllib.request.urlopen(request) as response:
            return dict(json.loads(response.read() or "{}"))

    recording = json.loads(Path(recording_file).read_text())
    batches = recording["batches"]
    session = call(f"/studies/{study}/sessions", {})["plan"]["session_id"]
    call(f"/sessions/{session}/runs", recording["run"])
    for batch in batches:
        call(f"/sessions/{session}/batches", batch)
    call(f"/sessions/{session}/finish", {"sent": [{"run": 1, "batches": len(batches)}]})

    while not (calibration := call(f"/sessions/{session}/calibration"))["complete"]:
        time.sleep(0.5)
    if calibration["state"] != "ready":
        sys.exit(calibration["message"])
    points = [gaze(calibration, sample) for batch in batches for sample in batch["samples"]]
    print(json.dumps({"session_id": session, "gaze": points}))


if __name__ == "__main__":
    main(*sys.argv[1:])

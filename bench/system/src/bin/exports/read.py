# mypy: disable-error-code="import-not-found,import-untyped"
"""Reads the exports in the folder that stdin names in JSON, and writes what it found as JSON."""

import json
import sys
from pathlib import Path

import polars as pl
import pymovements as pm


def main() -> None:
    folder = Path(json.load(sys.stdin))
    rows = {}
    for parquet in sorted((folder / "parquet").glob("*.parquet")):
        typed = pl.read_parquet(parquet)
        text = pl.read_csv(folder / "csv" / f"{parquet.stem}.csv", schema=typed.schema)
        if not text.equals(typed):
            sys.exit(f"{parquet.stem} differs between CSV and Parquet")
        rows[parquet.stem] = typed.height

    gaze = pm.gaze.from_csv(
        folder / "csv" / "gaze.csv",
        trial_columns=["session", "trial"],
        time_column="time",
        time_unit="ms",
        pixel_columns=["x", "y"],
        read_csv_kwargs={"infer_schema_length": None},
    )
    if gaze.samples.height != rows["gaze"]:
        sys.exit("pymovements did not load every sample")

    screen = pl.read_parquet(folder / "parquet" / "quality.parquet").row(0, named=True)
    regular = pm.gaze.from_csv(
        next((folder / "bids").glob(f"sub-{screen['subject']}/beh/*_physio.tsv.gz")),
        pm.Experiment(
            screen_width_px=int(screen["screen_width_px"]),
            screen_height_px=int(screen["screen_height_px"]),
            screen_width_cm=screen["screen_width_mm"] / 10,
            screen_height_cm=screen["screen_height_mm"] / 10,
            distance_cm=screen["distance_mm"] / 10,
            origin="upper left",
            sampling_rate=50,
        ),
        time_column="time",
        time_unit="ms",
        pixel_columns=["x", "y"],
        read_csv_kwargs={
            "separator": "\t",
            "has_header": False,
            "new_columns": ["time", "x", "y"],
            "null_values": "n/a",
        },
    )
    regular.pix2deg()
    regular.detect("idt", dispersion_threshold=8.0)
    found = {"rows": rows, "pymovements_fixations_in_one_bids_file": regular.events.frame.height}
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    main()

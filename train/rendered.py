"""Rendered people, as the `render-eyes` program writes them."""

import json
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch  # type: ignore[import-not-found, unused-ignore]


@dataclass(frozen=True)
class People:
    """Tensors by person and frame. Angles are radians in the axes of the eye's view."""

    pictures: torch.Tensor
    labels: torch.Tensor
    label_names: list[str]
    same_sitting: slice
    other_sittings: slice

    def __len__(self) -> int:
        return len(self.pictures)

    def __getitem__(self, people: torch.Tensor) -> "People":
        return replace(self, pictures=self.pictures[people], labels=self.labels[people])

    @property
    def open(self) -> slice:
        """The frames with an open eye. In the rest it is covered."""
        return slice(0, self.other_sittings.stop)

    def label(self, name: str) -> torch.Tensor:
        return self.labels[..., self.label_names.index(name)]

    def angles(self, name: str) -> torch.Tensor:
        return torch.stack([self.label(f"{name}_x"), self.label(f"{name}_y")], -1)


def render(program: Path, first_seed: int, count: int) -> People:
    command = [str(program), str(first_seed), str(count)]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    header = output[: output.index(b"\n") + 1]
    layout = json.loads(header)
    frame = np.dtype(
        [
            ("picture", "u1", (layout["rows"], layout["columns"])),
            ("labels", "<f4", len(layout["labels"])),
        ]
    )
    frames = np.frombuffer(output, frame, offset=len(header)).reshape(count, -1)
    same, other = layout["same_sitting"], layout["other_sittings"]
    return People(
        pictures=torch.from_numpy(frames["picture"].copy()),
        labels=torch.from_numpy(frames["labels"].copy()),
        label_names=layout["labels"],
        same_sitting=slice(0, same),
        other_sittings=slice(same, same + other),
    )

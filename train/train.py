"""Trains the eye model on rendered people. Run it as `./dev train`."""

import argparse
from pathlib import Path

import torch  # type: ignore[import-not-found, unused-ignore]
from export import rounded, to_onnx
from gain import with_true_scale
from loss import loss
from network import LAYERS, Weights, estimate, initial_weights
from rendered import People, render
from report import report

PEOPLE_PER_STEP = 8
MEASURED_PEOPLE = 1000
WARM_UP_STEPS = 50


def train(people: People, steps: int) -> Weights:
    weights = initial_weights()
    inner = [weights[layer.name][0] for layer in LAYERS[1:-1]]
    rest = [part for pair in weights.values() for part in pair if all(part is not m for m in inner)]
    optimisers = [
        # Muon (Jordan et al. 2024) is for the matrices of inner layers only.
        torch.optim.Muon(inner, lr=0.01, weight_decay=0.1, momentum=0.9),
        torch.optim.AdamW(rest, lr=0.003, weight_decay=0.0),
    ]

    def rate(step: int) -> float:
        return min((step + 1) / WARM_UP_STEPS, 1 - step / steps)

    schedules = [torch.optim.lr_scheduler.LambdaLR(optimiser, rate) for optimiser in optimisers]
    # Where the processor has 16-bit floats, they are about twice as quick.
    is_quick = torch.ops.mkldnn._is_mkldnn_bf16_supported()
    precision = torch.bfloat16 if is_quick else torch.float32
    rounds = steps * PEOPLE_PER_STEP // len(people) + 1
    order = torch.cat([torch.randperm(len(people)) for _ in range(rounds)])
    for step, chosen in enumerate(order.split(PEOPLE_PER_STEP)[:steps]):
        batch = people[chosen]
        error = loss(estimate(weights, batch.pictures, batch.angles("head"), precision), batch)
        error.backward()
        torch.nn.utils.clip_grad_norm_(inner + rest, 1.0)
        for optimiser, schedule in zip(optimisers, schedules):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        if step % 500 == 0:
            print(f"Step {step} of {steps}: the loss is {error.item():.3f}", flush=True)
    return {name: (matrix.detach(), bias.detach()) for name, (matrix, bias) in weights.items()}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev train", description=__doc__)
    parser.add_argument("--renderer", type=Path, required=True, help="the render-eyes program")
    parser.add_argument("--out", type=Path, required=True, help="the ONNX file to write")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--people", type=int, default=16_000)
    parser.add_argument("--steps", type=int, default=14_000)
    args = parser.parse_args()

    # The order of sums, and so the weights, would depend on the number of threads.
    torch.set_num_threads(1)
    torch.manual_seed(args.seed)
    print(f"Rendering {args.people} people", flush=True)
    # Seeds below 2^32 are never trained on, and so are free for tests.
    people = render(args.renderer, (args.seed + 1) << 32, args.people)
    weights = train(people, args.steps)
    some = people[torch.arange(min(len(people), MEASURED_PEOPLE))]
    weights = with_true_scale(weights, some)
    args.out.write_bytes(to_onnx(weights, some))
    held_out = render(args.renderer, 0, MEASURED_PEOPLE)
    print("Mean errors of one eye. These people are rendered, so this says nothing of real eyes.")
    print(report(rounded(weights), held_out))


if __name__ == "__main__":
    main()

"""The seeded, resumable loop that trains every network."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from mien.files.resumable import fingerprint

CHECKPOINT_EVERY = 250
WARM_UP_STEPS = 100

# The pictures, under "grey", and their targets.
Batch = dict[str, np.ndarray]
Loss = Callable[[Any, dict[str, Tensor]], dict[str, Tensor]]


@dataclass(frozen=True)
class Run:
    """Where and for how long to train. Without `steps`, each network has its own number."""

    data: Path
    work: Path
    steps: int | None = None
    seed: int = 0
    device: str = "cpu"
    minutes: float = math.inf
    start_from: Path | None = None
    compile: bool = False


@dataclass(frozen=True)
class Recipe:
    """How one network learns. The rate falls in a line to nothing over the last `cool_down`."""

    name: str
    steps: int
    batch_size: int
    rate: float
    weight_decay: float
    cool_down: float = 0.8


class FilterMuon(torch.optim.Muon):
    """Muon, which takes only matrices, for channels-last convolution filters."""

    def __init__(self, filters: Sequence[Tensor], rate: float, weight_decay: float) -> None:
        self._filters = filters
        matrices = [self._as_matrix(each.data) for each in filters]
        super().__init__(matrices, rate, weight_decay, adjust_lr_fn="match_rms_adamw")

    @staticmethod
    def _as_matrix(filters: Tensor) -> Tensor:
        return filters.permute(0, 2, 3, 1).flatten(1)

    def step(self, closure: Any = None) -> Any:
        for matrix, filters in zip(self.param_groups[0]["params"], self._filters, strict=True):
            matrix.grad = None if filters.grad is None else self._as_matrix(filters.grad)
        return super().step(closure)


def convolution_optimisers(network: nn.Module, recipe: Recipe) -> list[Optimizer]:
    """Muon for a convolutional network's wide filters, and AdamW for all else."""
    filters = [p for p in network.parameters() if p.ndim == 4 and min(p.shape[:2]) >= 16]
    others = [p for p in network.parameters() if all(p is not f for f in filters)]
    return [
        FilterMuon(filters, recipe.rate, recipe.weight_decay),
        torch.optim.AdamW(others, recipe.rate, weight_decay=0.02, fused=True),
    ]


def tuning_optimisers(network: nn.Module, recipe: Recipe) -> list[Optimizer]:
    """AdamW alone, for a trained network: Muon is slow on CPUs that have no bfloat16."""
    parameters = network.parameters()
    return [
        torch.optim.AdamW(parameters, recipe.rate, weight_decay=recipe.weight_decay, fused=True)
    ]


def mixed_precision(run: Run) -> torch.autocast:
    """Sums in bfloat16 where the device has it. Elsewhere that is several times slower."""
    kind = torch.device(run.device).type
    is_native = kind != "cpu" or torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.autocast(kind, torch.bfloat16, enabled=is_native)


def load_trained(network: nn.Module, name: str, run: Run) -> None:
    """Give a network the weights of its finished training."""
    path = run.work / f"{name}.pt"
    checkpoint = torch.load(path, map_location="cpu") if path.exists() else None
    if checkpoint is None or checkpoint["done"] < checkpoint["settings"]["steps"]:
        raise SystemExit(f"The {name} is not trained yet: run its step until it ends.")
    network.load_state_dict(checkpoint["network"])
    network.eval()


def train(
    network: nn.Module,
    recipe: Recipe,
    run: Run,
    draw: Callable[[int, np.random.Generator], Batch],
    loss: Loss,
    make_optimisers: Callable[[Any, Recipe], list[Optimizer]] = convolution_optimisers,
) -> bool:
    """Minimise the sum of the losses, and say whether that ended within the time limit.

    Each step has its own seed, so a resumed run sees the batches that an unbroken one would.
    """
    steps = run.steps or recipe.steps
    settings = {**vars(recipe), "steps": steps, "seed": run.seed}
    if run.start_from:
        settings["start_from"] = fingerprint(run.start_from)
    network.to(run.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimisers = make_optimisers(network, recipe)
    rates = [group["lr"] for optimiser in optimisers for group in optimiser.param_groups]
    path = run.work / f"{recipe.name}.pt"
    done = _resume(path, settings, network, optimisers)
    groups = [group for optimiser in optimisers for group in optimiser.param_groups]

    history, started = defaultdict(list), time.monotonic()
    network.train()
    while done < steps:
        torch.manual_seed(run.seed * 1_000_000 + done)
        arrays = draw(recipe.batch_size, np.random.default_rng([run.seed, done]))
        batch = {
            name: torch.from_numpy(values.astype(np.float32)).to(run.device)
            for name, values in arrays.items()
        }
        with mixed_precision(run):
            outputs = network(batch["grey"])
        losses = loss(outputs, batch)
        network.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        share = min((done + 1) / WARM_UP_STEPS, (1 - done / steps) / recipe.cool_down, 1)
        for group, rate in zip(groups, rates, strict=True):
            group["lr"] = rate * share
        for optimiser in optimisers:
            optimiser.step()
        for name, value in losses.items():
            history[name].append(value.item())

        done, seconds = done + 1, time.monotonic() - started
        out_of_time = seconds > 60 * run.minutes
        if done % CHECKPOINT_EVERY == 0 or done == steps or out_of_time:
            _save(path, settings, done, network, optimisers)
            means = ", ".join(f"{name} {np.mean(values):.4f}" for name, values in history.items())
            print(f"{recipe.name} {done}/{steps}, {seconds:.0f} s: {means}", flush=True)
            history.clear()
        if out_of_time:
            break
    network.eval()
    return done == steps


def _resume(
    path: Path, settings: dict[str, Any], network: nn.Module, optimisers: list[Optimizer]
) -> int:
    """Load the checkpoint, if there is one, and give the number of steps that it has done.

    Only the number of steps may differ from the checkpoint's, so that a run can be extended.
    """
    if not path.exists():
        return 0
    checkpoint = torch.load(path, map_location="cpu")
    steps = settings["steps"]
    if checkpoint["settings"] | {"steps": steps} != settings or checkpoint["done"] > steps:
        raise SystemExit(
            f"{path} was made with {checkpoint['settings']}, not {settings}. Use the same "
            "settings, or delete it to start again."
        )
    network.load_state_dict(checkpoint["network"])
    for optimiser, state in zip(optimisers, checkpoint["optimisers"], strict=True):
        optimiser.load_state_dict(state)
    return checkpoint["done"]


def _save(
    path: Path, settings: dict[str, Any], done: int, network: nn.Module, optimisers: list[Optimizer]
) -> None:
    checkpoint = {
        "settings": settings,
        "done": done,
        "network": network.state_dict(),
        "optimisers": [optimiser.state_dict() for optimiser in optimisers],
    }
    torch.save(checkpoint, draft := path.with_suffix(".partial"))
    draft.replace(path)

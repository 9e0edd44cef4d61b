"""The training loop. It saves as it goes, and a second run carries on from the last save."""

import time
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hack.train.formula.batches import Batch, Plan, make_batch, plan_batches
from hack.train.formula.model import CELL, Model, inked_cells, nearness, pick, squared_distances
from hack.train.formula.nesting import stacks_after
from hack.train.formula.typeset import Sample
from hack.train.formula.vocabulary import START, TOKEN_IDS

_BATCHES_PER_STEP, _WARM_UP_STEPS, _STEPS_PER_SAVE = 3, 60, 100
_RATE, _STEADY_SHARE, _FROZEN_NORM_SHARE = 2.5e-3, 0.35, 0.8
_PLACE_SPREAD = 0.42
"""In cells: how far from a glyph's centre the pointer is taught to land."""


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalised (Jordan and others, 2024). PyTorch's own takes no convolution kernels."""

    def __init__(self, parameters: list[nn.Parameter]) -> None:
        super().__init__(parameters, {"lr": _RATE})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for parameter in group["params"]:
            momentum = self.state[parameter].setdefault("momentum", torch.zeros_like(parameter))
            momentum.lerp_(parameter.grad, 0.07)
            update = _orthogonalise(parameter.grad.lerp(momentum, 0.93).flatten(1))
            parameter.mul_(1 - 0.05 * group["lr"])
            parameter.sub_(update.reshape(parameter.shape), alpha=group["lr"] * 0.2 * max(update.shape) ** 0.5)


def _orthogonalise(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalise(matrix.T).T
    matrix = (matrix / (matrix.norm() + 1e-12)).bfloat16().contiguous()
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix


def _losses(model: Model, batch: Batch) -> Tensor:
    """Summed over the batch: the loss of naming, of pointing and of spotting, then the count of wrong tokens."""
    features = model.stem(batch.images.contiguous(memory_format=torch.channels_last))
    middles = (torch.arange(features.shape[3]) + 0.5) * CELL
    inside = (middles > batch.spans[:, :1] - CELL / 2) & (middles < batch.spans[:, 1:] + CELL / 2)
    # Prose is hidden from the reader: one that had learnt to skip words would skip those of formulas too.
    memory, places, bias = model.encoder(features, inked_cells(batch.images) & inside[:, None, None])
    targets = _pointer_targets(batch, places, bias)
    cells = torch.multinomial(targets.flatten(0, 1), 1).view_as(batch.tokens)
    origins = _previous(pick(places, cells), 0)
    decoder = model.decoder
    image = decoder.remember(memory, places)
    arrivals = decoder.arrival(image[-1], places, origins, cells)
    said = _previous(batch.tokens, TOKEN_IDS[START])
    stacks = stacks_after(said)
    inputs = decoder.embedding(said) + decoder.nesting(stacks) + _previous(arrivals, 0)
    state, _ = decoder.think(inputs, torch.arange(cells.shape[1])[None], origins, image, bias, None)
    visited = _previous(nearness(places, pick(places, cells)), 0).cummax(dim=1).values
    pointer = decoder.point(state, origins, image[-2], visited, bias)
    real = batch.tokens > 0
    scores = decoder.say(state[real], arrivals[real], stacks[real])
    naming = functional.cross_entropy(scores, batch.tokens[real], reduction="sum")
    pointing = (torch.xlogy(targets, targets) - targets * pointer).sum(dim=2)[real].sum()
    wrong = (scores.argmax(dim=1) != batch.tokens[real]).sum()
    return torch.stack([naming, pointing, _spotting_loss(model, features, batch, inside), wrong])


def _previous(values: Tensor, first: float) -> Tensor:
    return torch.cat([torch.full_like(values[:, :1], first), values[:, :-1]], dim=1)


def _pointer_targets(batch: Batch, places: Tensor, bias: Tensor) -> Tensor:
    distances = squared_distances(places, batch.places.nan_to_num() / CELL - 0.5)
    scores = -distances / (2 * _PLACE_SPREAD**2) + bias[:, None]
    scores[..., 0] = torch.where(batch.places[..., 0].isnan(), 1e3, -1e3)
    return functional.threshold(scores.softmax(dim=2), 1e-4, 0)


def _spotting_loss(model: Model, features: Tensor, batch: Batch, inside: Tensor) -> Tensor:
    inked = inked_cells(batch.images).any(dim=2)[:, 0]
    # Lone formulas are most of the data, and at full weight would teach that a line is likely to be one.
    weights = inked * torch.where((inked & ~inside).sum(dim=1, keepdim=True) > 1, 1.0, 0.15)
    odds = model.spotter(features, batch.images).float()
    return functional.binary_cross_entropy_with_logits(odds, inside.float(), weights, reduction="sum")


def _plans(samples: list[Sample]) -> Iterator[Plan]:
    for epoch in count():
        yield from plan_batches(samples, np.random.default_rng(epoch))


def _optimisers(model: Model) -> list[torch.optim.Optimizer]:
    hidden = [
        module.weight
        for module in model.modules()
        if isinstance(module, nn.Linear | nn.Conv2d) and len(module.weight) > 1 and module is not model.decoder.name[1]
    ]
    others = [parameter for parameter in model.parameters() if all(parameter is not weight for weight in hidden)]
    return [Muon(hidden), torch.optim.AdamW(others, _RATE, (0.9, 0.98), weight_decay=0.0, fused=True)]


def train(samples: list[Sample], checkpoint: Path, steps: int, deadline: float) -> Model:
    """Train for `steps`, or anneal sooner so as to end by `deadline`, a Unix time."""
    torch.manual_seed(0)
    model = Model().to(memory_format=torch.channels_last)
    parts = [model, *(optimisers := _optimisers(model))]
    step, progress = 0, 0.0
    if checkpoint.exists():
        step, progress, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    plans = islice(_plans(samples), step * _BATCHES_PER_STEP, None)
    totals, tokens, seen, then = torch.zeros(4), 0, 0, time.time()
    while progress < 1:
        step += 1
        torch.manual_seed(step)
        random = np.random.default_rng(step)
        model.train(progress < _FROZEN_NORM_SHARE)
        for plan in islice(plans, _BATCHES_PER_STEP):
            batch = make_batch(plan, random)
            with torch.autocast("cpu", torch.bfloat16):
                losses = _losses(model, batch)
            (losses @ torch.tensor([1, 0.6, 0.4, 0]) / 1000).backward()
            totals, tokens, seen = totals + losses.detach(), tokens + int((batch.tokens > 0).sum()), seen + len(plan)
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = _RATE * min(
                step / _WARM_UP_STEPS, 1, (1 - progress) / (1 - _STEADY_SHARE)
            )
            optimiser.step()
            optimiser.zero_grad()
        now = time.time()
        progress += (1 - progress) * min(
            1, max(1 / max(steps - step + 1, 1), (now - then) / max(deadline - then, 1e-3))
        )
        then = now
        if step % _STEPS_PER_SAVE == 0 or progress >= 1:
            torch.save((step, progress, [part.state_dict() for part in parts]), checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            means = " ".join(f"{value:.3f}" for value in totals / tokens)
            print(
                f"step {step} {progress:.0%} cpu {time.process_time():.0f}s samples {seen} losses {means}", flush=True
            )
            totals, tokens = torch.zeros(4), 0
    return model.eval()

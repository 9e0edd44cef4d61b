"""A network over a lattice, with a state for each position, each line and each strip. Its cost is linear in each.

Lattices are small, so a call costs by its operators. States are therefore matrices, with one row an item of the batch:
onnxruntime then does a product, a sum and a rectifier in one step.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, pad

from docparse.inference.models.table import FEATURES, TOKENS
from docparse.tables.tokens import VOCABULARY

_WIDTH, _HIDDEN, _MESSAGE, _TOKEN, _NEAREST = 64, 96, 16, 12, 24
_AXIS, _POOLED = 64, 32
_LINE_STEPS, _STRIP_STEPS = ((1, 2), (1, 3), (1, 5), (1, 2), (1, 2)), (1, 2)
"""For each layer, how far up and down a line looks; and how far sideways a strip does."""


def _masked(values: Tensor, real: Tensor) -> Tensor:
    """Only batches are padded, and the exported model takes one lattice."""
    return values if torch.onnx.is_in_onnx_export() else values * real


def _numbered(real: Tensor) -> Tensor:
    """Each item's row, counted from 1. Padding has 0."""
    return _masked(torch.ones_like(real, dtype=torch.long).flatten().cumsum(0).reshape_as(real), real.long())


def _shifted(values: Tensor, axis: int, step: int) -> Tensor:
    """Each item's neighbour `step` further along the axis, or zeros."""
    padded = pad(values, [0, 0] * (values.dim() - 1 - axis) + [max(-step, 0), max(step, 0)])
    return padded[(slice(None),) * axis + (slice(step, None) if step > 0 else slice(None, step),)]


def _take(values: Tensor, rows: Tensor, width: int) -> Tensor:
    """These rows, counted from 1, side by side up to `width`. Row 0 is all zeros."""
    return pad(values, [0, 0, 1, 0]).index_select(0, rows).reshape(-1, width)


class Run:
    """What all layers need to know of the lines, or of the strips. `real` is (lattices, items, 1)."""

    def __init__(self, real: Tensor, steps: set[tuple[int, ...]]) -> None:
        self.real, self.shape = real, (-1, real.shape[1], _AXIS)
        rows, count = _numbered(real), real.cumsum(1)
        self.near = {
            each: torch.cat([rows, *(_shifted(rows, 1, sign * step) for sign in (1, -1) for step in each)], 2).flatten()
            for each in sorted(steps)
        }
        self.before, self.after = count.clamp(min=1), count[:, -1:] - count + 1


class Axis(nn.Module):
    """The lines, or the strips. Each hears from its own positions, from its neighbours and from all the others."""

    def __init__(self, steps: tuple[int, ...], across: int) -> None:
        super().__init__()
        self.steps, self.across = steps, across
        self.pool, self.pooled = nn.Linear(_WIDTH, _POOLED), nn.Linear(2 * _POOLED, _AXIS)
        self.norm, self.mix = nn.LayerNorm(_AXIS), nn.Linear((2 * len(steps) + 4) * _AXIS, 2 * _AXIS)
        self.out, self.down = nn.Linear(2 * _AXIS, _AXIS), nn.Linear(_AXIS, _HIDDEN)

    def forward(self, state: Tensor, positions: Tensor, real: Tensor, run: Run) -> Tensor:
        offered = _masked(self.pool(positions).relu().reshape(*real.shape[:3], -1), real)
        mean = offered.sum(self.across) / real.sum(self.across).clamp(min=1)
        state = state + self.pooled(torch.cat([mean, offered.amax(self.across)], dim=2).reshape(-1, 2 * _POOLED))
        flat = self.norm(state)
        normal = _masked(flat.reshape(run.shape), run.real)
        sums, strongest = normal.cumsum(1), normal.amax(1, keepdim=True).expand_as(normal)
        far = torch.cat([(sums - normal) / run.before, (sums[:, -1:] - sums) / run.after, strongest], dim=2)
        near = _take(flat, run.near[self.steps], (2 * len(self.steps) + 1) * _AXIS)
        return state + self.out(self.mix(torch.cat([near, far.reshape(-1, 3 * _AXIS)], dim=1)).relu())


class Layer(nn.Module):
    def __init__(self, steps: tuple[int, ...]) -> None:
        super().__init__()
        self.norm, self.message = nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 4 * _MESSAGE)
        self.lines, self.strips = Axis(steps, 2), Axis(_STRIP_STEPS, 1)
        self.mix, self.out = nn.Linear(_WIDTH + 4 * _MESSAGE, _HIDDEN, bias=False), nn.Linear(_HIDDEN, _WIDTH)

    def forward(
        self, state: Tensor, lines: Tensor, strips: Tensor, real: Tensor, runs: tuple[Run, Run], beside: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        normal, (_, height, width, _) = self.norm(state), real.shape
        lines, strips = self.lines(lines, normal, real, runs[0]), self.strips(strips, normal, real, runs[1])
        heard = _take(self.message(normal).reshape(-1, _MESSAGE), beside, 4 * _MESSAGE)
        of_line = self.lines.down(lines).reshape(-1, height, 1, _HIDDEN)
        told = (of_line + self.strips.down(strips).reshape(-1, 1, width, _HIDDEN)).reshape(-1, _HIDDEN)
        hidden = linear(torch.cat([normal, heard], dim=1), self.mix.weight, told)
        return state + self.out(hidden.relu()), lines, strips


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.token = nn.Embedding(VOCABULARY, _TOKEN, padding_idx=0)
        nn.init.normal_(self.token.weight[1:], std=0.02)
        self.embed = nn.Linear(FEATURES + TOKENS * _TOKEN, 2 * _WIDTH)
        self.own, self.offer = nn.Linear(2 * _WIDTH, _WIDTH), nn.Linear(2 * _WIDTH, 4 * _NEAREST)
        self.nearest = nn.Linear(4 * _NEAREST, _WIDTH, bias=False)
        self.layers = nn.ModuleList(Layer(steps) for steps in _LINE_STEPS)
        self.line_norm, self.strip_norm, self.norm = nn.LayerNorm(_AXIS), nn.LayerNorm(_AXIS), nn.LayerNorm(_WIDTH)
        self.line, self.strip, self.position = nn.Linear(_AXIS, 4), nn.Linear(_AXIS, 2), nn.Linear(_WIDTH, 2)

    def forward(self, features: Tensor, tokens: Tensor, neighbours: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Logits, in the order of `docparse.tables.predict.Odds`. `neighbours` count positions through the batch."""
        real = features[..., :1].float()
        _, height, width, _ = real.shape
        inputs = torch.cat([features, self.token(tokens).flatten(3).to(features.dtype)], dim=3)
        embedded = self.embed(inputs.reshape(-1, self.embed.in_features)).relu()
        slots = neighbours.long() * 4 + torch.arange(4, device=features.device)
        heard = self.offer(embedded).relu().reshape(-1, _NEAREST).index_select(0, slots.reshape(-1))
        state = linear(heard.reshape(-1, 4 * _NEAREST), self.nearest.weight, self.own(embedded))
        runs = Run(real[:, :, 0], set(_LINE_STEPS)), Run(real[:, 0], {_STRIP_STEPS})
        # A position has one message for each of the four beside it.
        messages = _numbered(real.expand(-1, -1, -1, 4)).split(1, dim=3)
        ways = zip(messages, ((1, 1), (1, -1), (2, 1), (2, -1)), strict=True)
        beside = torch.cat([_shifted(rows, *way) for rows, way in ways], dim=3).flatten()
        lines = strips = torch.zeros(1, device=features.device)
        for layer in self.layers:
            state, lines, strips = layer(state, lines, strips, real, runs, beside)
        return (
            self.line(self.line_norm(lines)).reshape(-1, height, 4),
            self.strip(self.strip_norm(strips)).reshape(-1, width, 2),
            self.position(self.norm(state)).reshape(-1, height, width, 2),
        )

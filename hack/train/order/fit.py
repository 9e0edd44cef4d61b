"""Training and export."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from docparse.ordering.features import PAIR_FEATURES, PIECE_FEATURES, describe
from docparse.ordering.network import LAYERS, WITNESSES, odds
from docparse.ordering.pieces import FLOATS
from hack.train.optimise import DEVICE, Learner
from hack.train.order.pages import Page

_PIECE, _PAIR, _TESTS = 48, 32, 2 * WITNESSES + 8
_PAIRS_PER_BATCH, _BATCHES_PER_STEP, _PADDED_TO, _MOST_PIECES = 4000, 3, 3, 70
_WARM_UP, _DECAYING_SHARE, _REPORT_EVERY = 50, 0.6, 200
_FLOAT_WEIGHT = 0.4
"""A figure has several right places."""
log = logging.getLogger(__name__)


class Network(nn.Module):
    """The weights that `odds` asks for."""

    def __init__(self) -> None:
        super().__init__()
        shapes = {"pieces": (PIECE_FEATURES, _PIECE), "pairs": (PAIR_FEATURES, _PAIR), "scores": (_PAIR, 2)}
        for name in ("pairs", *(f"{layer}.ends" for layer in range(LAYERS))):
            shapes |= {f"{name}.first": (_PIECE, _PAIR), f"{name}.second": (_PIECE, _PAIR)}
        for layer in range(LAYERS):
            own = {"tests": (_PAIR, _TESTS), "around": (_TESTS, _PIECE), "own": (_PIECE, _PIECE)}
            own |= {"pairs": (_PAIR, _PAIR), "third": (WITNESSES, _PAIR), "change": (_PAIR, _PAIR)}
            shapes |= {f"{layer}.{name}": shape for name, shape in own.items()}
        self._names = list(shapes)
        self.layers = nn.ModuleList(
            nn.Linear(*shape, bias=name.endswith(("pieces", "tests", "first"))) for name, shape in shapes.items()
        )

    def weights(self) -> dict[str, Tensor]:
        layers = list(zip(self._names, self.layers, strict=True))
        biases = {f"{name.removesuffix('.first')}.bias": each.bias for name, each in layers if each.bias is not None}
        return {name: each.weight.T for name, each in layers} | biases


def fit(network: Network, pages: Iterator[Page], steps: int, rate: float, checkpoint: Path) -> None:
    """Goes on from the step in the checkpoint, if there is one."""
    learner, batches = Learner(network, checkpoint), _batches(pages)
    (done,), loss, count = learner.resume() or (0,), 0.0, 0
    for step in range(int(done) + 1, steps + 1):
        for batch in islice(batches, _BATCHES_PER_STEP):
            ((own := _loss(network, batch)) / _PAIRS_PER_BATCH).backward()
            loss, count = loss + own.item(), count + len(batch)
        learner.step(rate * min(step / _WARM_UP, 1, (steps - step + 1) / (_DECAYING_SHARE * steps)))
        if step % _REPORT_EVERY == 0 or step == steps:
            log.info("step %d: %.3f for each of %d pages", step, loss / count, count)
            loss, count = 0.0, 0
            learner.save(step)


def _batches(pages: Iterator[Page]) -> Iterator[list[Page]]:
    waiting: defaultdict[int, list[Page]] = defaultdict(list)
    for page in pages:
        if 1 < len(page.pieces) <= _MOST_PIECES:
            size = -(-len(page.pieces) // _PADDED_TO) * _PADDED_TO
            waiting[size].append(page)
            if len(waiting[size]) * max(size * size, 150) >= _PAIRS_PER_BATCH:
                yield waiting.pop(size)


def _loss(network: Network, batch: list[Page]) -> Tensor:
    size = max(len(page.pieces) for page in batch)
    pieces = np.zeros((len(batch), size, PIECE_FEATURES), np.float32)
    pairs, weight = np.zeros((len(batch), size, size, PAIR_FEATURES), np.float32), np.zeros_like(pieces[..., 0])
    for row, page in enumerate(batch):
        count = len(page.pieces)
        pieces[row, :count], pairs[row, :count, :count] = describe(*page)
        weight[row, :count] = [_FLOAT_WEIGHT if piece.type in FLOATS else 1 for piece in page.pieces]
    own, related, weights = (torch.from_numpy(each).to(DEVICE) for each in (pieces, pairs, weight))
    steps = (rank := torch.arange(size, device=DEVICE)) - rank[:, None]
    weights = torch.minimum(weights[:, :, None], weights[:, None]) * (steps != 0)
    later, following = odds(network.weights(), own, related, (weights > 0)[..., None].float())
    # One wrong turn misplaces many pairs, so those that are far apart count for less.
    nearness = (steps > 0) * 2 / (1 + steps.abs()).sqrt()
    loss = binary_cross_entropy_with_logits(later, torch.ones_like(later), weights * nearness, reduction="sum")
    is_next = (steps == 1).float().expand_as(following)
    return loss + binary_cross_entropy_with_logits(following, is_next, weights, reduction="sum")


def export(network: Network, path: Path) -> None:
    weights = {name: each.detach().cpu().numpy().astype(np.float16) for name, each in network.weights().items()}
    np.savez(path, allow_pickle=False, **weights)

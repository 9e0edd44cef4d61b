"""Training and export."""

import logging
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import onnx
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from docparse.inference.engine import Tensors
from docparse.inference.models.table import FEATURES, TOKENS
from docparse.tables.tokens import CHARACTERS, VOCABULARY, describe
from hack.train.optimise import DEVICE, PRECISION, Learner
from hack.train.tables.network import Network
from hack.train.tables.pages import UNKNOWN
from hack.train.weights import fold_constants, halve, named_weights, state_shapes

_INPUTS, _OUTPUTS = ["features", "tokens", "neighbours"], ["lines", "strips", "positions"]
_WEIGHTS = torch.tensor([1, 3, 1.5, 0.4]), torch.tensor([2.0, 2]), torch.tensor([0.5, 0.5])
_WARM_UP, _DECAYING_SHARE, _REPORT_EVERY = 100, 0.7, 100
_BATCHES_PER_STEP = 3
_WORD_DROPOUT, _FOREIGN = 0.2, 0.12
_SMALL_LETTER, _CAPITAL = describe("a")[0], describe("A")[0]
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "8192")
log = logging.getLogger(__name__)


def fit(network: Network, batches: Iterator[Tensors], steps: int, rate: float, checkpoint: Path) -> None:
    """Goes on from the step in the checkpoint, if there is one."""
    learner = Learner(network, checkpoint)
    (done,), recent = learner.resume() or (0,), []
    for step in range(int(done) + 1, steps + 1):
        # A batch holds tables of one size, and a step should see several.
        for batch in islice(batches, _BATCHES_PER_STEP):
            losses = _losses(network, {name: torch.from_numpy(array).to(DEVICE) for name, array in batch.items()})
            losses.sum().backward()
            recent.append(losses.detach())
        learner.step(rate * min(step / _WARM_UP, 1, (steps - step + 1) / (_DECAYING_SHARE * steps)))
        if step % _REPORT_EVERY == 0 or step == steps:
            log.info("step %d: %s", step, " ".join(f"{loss:.3f}" for loss in torch.stack(recent).mean(0)))
            recent.clear()
            learner.save(step)


def _losses(network: Network, batch: dict[str, Tensor]) -> Tensor:
    """One for each of the model's outputs."""
    tokens = batch["tokens"]
    # Most words of a real page are new to the model, so it must do without them.
    tokens[..., 1::2] *= torch.rand(tokens[..., 1::2].shape, device=DEVICE) > _WORD_DROPOUT
    # In another language, a word has the token of some other word.
    foreign = torch.rand(len(tokens), 1, 1, 1, device=DEVICE) < _FOREIGN
    foreign = foreign & ((tokens[..., ::2] == _SMALL_LETTER) | (tokens[..., ::2] == _CAPITAL))
    tokens[..., 1::2] = torch.where(
        foreign, torch.randint_like(tokens[..., 1::2], CHARACTERS, VOCABULARY), tokens[..., 1::2]
    )
    with torch.autocast(DEVICE.type, torch.bfloat16, enabled=PRECISION is torch.bfloat16):
        outputs = network(batch["features"].to(PRECISION), tokens, batch["neighbours"])
    losses = []
    for name, logits, weights in zip(_OUTPUTS, outputs, _WEIGHTS, strict=True):
        each = binary_cross_entropy_with_logits(logits.float(), batch[name].clamp(min=0), reduction="none")
        losses.append((each * (batch[name] != UNKNOWN)).flatten(0, -2).sum(0) * weights.to(DEVICE))
    return torch.cat(losses) / 16


def load(path: Path) -> Network:
    """From an exported model."""
    network = Network()
    network.load_state_dict({name: torch.tensor(array) for name, array in named_weights(path, network.state_dict())})
    return network


def _sample() -> tuple[Tensor, ...]:
    shape = 1, 12, 7
    return torch.ones(*shape, FEATURES), *(torch.zeros(*shape, size, dtype=torch.int32) for size in (TOKENS, 4))


def export(network: Network, path: Path) -> None:
    axes = {name: {1: "line_count", 2: "strip_count"} for name in _INPUTS}
    torch.onnx.export(
        network.cpu().eval(),
        _sample(),
        path,
        input_names=_INPUTS,
        output_names=_OUTPUTS,
        dynamic_axes=axes,
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load(path)
    halve(model.graph)
    fold_constants(model.graph)
    state_shapes(model.graph, [(1, "line_count", 4), (1, "strip_count", 2), (1, "line_count", "strip_count", 2)])
    onnx.save(model, path)

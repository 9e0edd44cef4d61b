"""The training loop, and export to ONNX."""

import logging
import time
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, kl_div

from docparse.inference.models.layout import FEATURES
from docparse.structure.graph import Slot
from docparse.structure.labels import Label
from hack.train.layout.examples import UNKNOWN_LINK
from hack.train.layout.network import Network
from hack.train.layout.stock import Nodes, Stock
from hack.train.optimise import DEVICE, Learner
from hack.train.weights import fold_constants, named_weights, state_shapes

_NODES_PER_BATCH = 28_000 if DEVICE.type == "cuda" else 3000
_PEAK_RATE, _WARM_UP = 3e-3, 0.02
_FEATURE_DROPOUT, _SMOOTHING = 0.03, 0.01
_WEIGHTS = {Label.HEADING: 3.0, Label.FURNITURE: 2.5, Label.CAPTION: 1.5, Label.TABLE: 0.4, Label.FORMULA: 0.6}
"""Blocks of one segment count for more, so that every block matters about as much."""
_WEIGHT_OF_LABEL = torch.tensor([_WEIGHTS.get(label, 1.0) for label in Label], device=DEVICE)
_LINK_WEIGHT, _BREAK_WEIGHT = 2.0, 1.5
_SOFTNESS, _OWN_SHARE = 2.0, 0.3
_ADAPTING_RATE = 5e-3
log = logging.getLogger(__name__)


def fit(stock: Stock, epochs: int, seed: int, checkpoint: Path, teachers: Sequence[Network] = ()) -> Network:
    """Resumes from `checkpoint` if that exists. With `teachers`, it starts as the first and learns their mean too."""
    torch.manual_seed(seed)
    network, goals = (deepcopy(teachers[0]), _mean_logits(teachers, stock)) if teachers else (Network(), None)
    peak_rate = _PEAK_RATE / 2 if teachers else _PEAK_RATE
    return _train(network, stock, goals, peak_rate, epochs, seed, checkpoint)


def adapt(start: Network, stock: Stock, epochs: int, seed: int, checkpoint: Path) -> Network:
    """In place. At a gentle rate, the network hardly changes."""
    return _train(start, stock, None, _ADAPTING_RATE, epochs, seed, checkpoint)


def averaged(networks: Sequence[Network]) -> Network:
    """Of networks that were adapted from one start."""
    mean, states = Network(), [network.state_dict() for network in networks]
    mean.load_state_dict({name: torch.stack([state[name] for state in states]).mean(0) for name in states[0]})
    return mean


def _train(
    network: Network,
    stock: Stock,
    goals: Tensor | None,
    peak_rate: float,
    epochs: int,
    seed: int,
    checkpoint: Path,
) -> Network:
    learner = Learner(network, checkpoint)
    (done,) = learner.resume() or (0,)
    for epoch in range(done, epochs):
        torch.manual_seed(seed * 1000 + epoch)
        batches = stock.batches(_NODES_PER_BATCH, np.random.default_rng([seed, epoch]))
        totals, began = torch.zeros(2, device=DEVICE), time.time()
        for step, rows in enumerate(stock.rows(batches)):
            progress = (epoch + (step + 0.5) / len(batches)) / epochs
            losses = _losses(network, stock.nodes.at(rows), None if goals is None else goals[rows])
            (losses[0] + _LINK_WEIGHT * losses[1]).backward()
            learner.step(peak_rate * min(progress / _WARM_UP, 1 - progress))
            totals += losses.detach() / len(batches)
        learner.save(epoch + 1)
        log.info(
            "%s, epoch %d: labels %.4f, links %.4f, %.0f s", checkpoint.stem, epoch + 1, *totals, time.time() - began
        )
    return network


@torch.no_grad()
def _mean_logits(teachers: Sequence[Network], stock: Stock) -> Tensor:
    """For each node of the stock, those of its labels and then of its links."""
    goals = torch.zeros(len(stock.nodes.labels), len(Label) + len(Slot), device=DEVICE)
    for rows in stock.rows(stock.batches(_NODES_PER_BATCH, np.random.default_rng(0))):
        nodes = stock.nodes.at(rows)
        with torch.autocast(DEVICE.type, torch.bfloat16):
            logits = [torch.cat(teacher(nodes.features.bfloat16(), nodes.neighbours), dim=2) for teacher in teachers]
        goals[rows] = torch.stack(logits).float().mean(0)
    return goals


def _losses(network: Network, nodes: Nodes, goals: Tensor | None) -> Tensor:
    """Of the labels, and of the links."""
    features, neighbours, labels, links = nodes
    # A whole page loses a feature now and then, so that no one habit of the generator is relied on.
    kept = torch.rand(len(features), 1, FEATURES, device=DEVICE) > _FEATURE_DROPOUT
    kept[:, :, 0] = True
    with torch.autocast(DEVICE.type, torch.bfloat16):
        label_logits, link_logits = (logits.float() for logits in network(features.bfloat16() * kept, neighbours))
    allowed = labels[..., None] >> torch.arange(len(Label), device=DEVICE) & 1 == 1
    certain = allowed.sum(-1) == 1
    weights = torch.where(certain, _WEIGHT_OF_LABEL[allowed.int().argmax(-1)], (labels > 0).float())
    chances = label_logits.log_softmax(-1)
    surprise = -chances.masked_fill(~allowed, -1e4).logsumexp(-1) - _SMOOTHING * certain * chances.mean(-1)
    link_weights = (links != UNKNOWN_LINK) * weights[..., None].clamp(max=1) * torch.where(links == 0, _BREAK_WEIGHT, 1)
    link_loss = binary_cross_entropy_with_logits(link_logits, (links == 1).float(), link_weights, reduction="sum")
    label_loss = (surprise * weights).sum()
    if goals is not None:
        label_goal, link_goal = goals.split([len(Label), len(Slot)], dim=2)
        label_gap, link_gap = _gaps(label_logits, link_logits, label_goal, link_goal)
        is_node, is_link = features[..., 0] > 0, neighbours != torch.arange(labels.shape[1], device=DEVICE)[:, None]
        label_loss = _OWN_SHARE * label_loss + (label_gap * is_node * (label_goal.softmax(-1) @ _WEIGHT_OF_LABEL)).sum()
        link_loss = _OWN_SHARE * link_loss + (link_gap * is_node[..., None] * is_link).sum() / 2
    return torch.stack([label_loss, link_loss / 4]) / _NODES_PER_BATCH


def _gaps(labels: Tensor, links: Tensor, label_goal: Tensor, link_goal: Tensor) -> tuple[Tensor, Tensor]:
    """How far each answer is from the teachers'. Both are softened, so that their doubts count too."""
    label_gap = kl_div((labels / _SOFTNESS).log_softmax(-1), (label_goal / _SOFTNESS).softmax(-1), reduction="none")
    link_gap = binary_cross_entropy_with_logits(links / _SOFTNESS, (link_goal / _SOFTNESS).sigmoid(), reduction="none")
    return label_gap.sum(-1) * _SOFTNESS**2, link_gap * _SOFTNESS**2


def load(path: Path) -> Network:
    """The inverse of `export`."""
    network = Network()
    network.load_state_dict({name: torch.tensor(array) for name, array in named_weights(path, network.state_dict())})
    return network.to(DEVICE)


def export(network: Network, path: Path) -> None:
    inputs = torch.zeros(2, 64, FEATURES), torch.zeros(2, 64, len(Slot), dtype=torch.int32)
    names = ["features", "neighbours", "labels", "links"]
    axes = {name: {0: "pages", 1: "nodes"} for name in names}
    torch.onnx.export(
        network.cpu().eval(),
        inputs,
        path,
        input_names=names[:2],
        output_names=names[2:],
        dynamic_axes=axes,
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load(path)
    fold_constants(model.graph)
    state_shapes(model.graph, [("pages", "nodes", len(Label)), ("pages", "nodes", len(Slot))])
    onnx.save(model, path)
